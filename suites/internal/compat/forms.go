package compat

import (
	"fmt"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcpconform/mcp-conform/suites/internal/schemas"
)

type part = jsonschema.Schema

// allOf is the schemas that apply to one value. Without any, all values pass.
type allOf []*part

// kind is a type of JSON. An integer is a number whose step is 1.
type kind string

const (
	null    kind = "null"
	boolean kind = "boolean"
	number  kind = "number"
	text    kind = "string"
	array   kind = "array"
	object  kind = "object"
)

var kinds = []kind{text, number, boolean, array, object, null}

func kindOf(value any) kind {
	switch value.(type) {
	case nil:
		return null
	case bool:
		return boolean
	case string:
		return text
	case []any:
		return array
	case map[string]any:
		return object
	}
	return number
}

// form is one way to satisfy some schemas: all that they refer to, with one alternative of each anyOf and oneOf.
// Of each part, only the keywords that hold no such choice or reference still count.
type form struct {
	parts allOf
	// chosen are the alternatives of oneOf, whose rivals a value must not satisfy.
	chosen []choice
}

type choice struct {
	holder *part
	index  int
}

const maxForms = 2000

// formsOf is not complete if there are too many.
func formsOf(all allOf) (forms []form, complete bool) {
	tries := 0
	var grow func(f form, pending allOf, decided int)
	grow = func(f form, pending allOf, decided int) {
		f.parts = f.parts.with(pending)
		if tries++; tries > 2*maxForms || slices.ContainsFunc(f.parts, refusesAll) {
			return
		}
		// Each part has two choices: its anyOf, and then its oneOf.
		for ; decided < 2*len(f.parts); decided++ {
			holder, exclusive := f.parts[decided/2], decided%2 == 1
			alternatives := holder.AnyOf
			if exclusive {
				alternatives = holder.OneOf
			}
			for i, alternative := range alternatives {
				next := f
				if exclusive {
					next.chosen = append(slices.Clip(f.chosen), choice{holder, i})
				}
				grow(next, allOf{alternative}, decided+1)
			}
			if alternatives != nil {
				return
			}
		}
		forms = append(forms, f)
	}
	grow(form{}, all, 0)
	return forms, tries <= 2*maxForms
}

// with adds schemas, and those that their $ref and allOf bring in.
func (a allOf) with(more allOf) allOf {
	a = slices.Clip(a)
	for queue := slices.Clone(more); len(queue) > 0; queue = queue[1:] {
		if p := queue[0]; p != nil && !slices.Contains(a, p) {
			a, queue = append(a, p), append(append(queue, p.Ref), p.AllOf...)
		}
	}
	return a
}

func refusesAll(p *part) bool { return p.Bool != nil && !*p.Bool || p.Not != nil && acceptsAll(p.Not) }

func acceptsAll(p *part) bool { return p.Bool != nil && *p.Bool || same(p, &part{}) }

func (a allOf) acceptsAll() bool {
	return !slices.ContainsFunc(a, func(p *part) bool { return !acceptsAll(p) })
}

func (a allOf) refusesAll() bool { return slices.ContainsFunc(allOf{}.with(a), refusesAll) }

func (f form) allows(k kind) bool {
	return !slices.ContainsFunc(f.parts, func(p *part) bool {
		return p.Types != nil && !slices.ContainsFunc(p.Types.ToStrings(), func(name string) bool { return name == string(k) || name == "integer" && k == number })
	})
}

// listed returns the values of a kind that a form may have, if its keywords name them all.
func (f form) listed(k kind) (values []any, all bool) {
	for _, p := range f.parts {
		switch {
		case p.Const != nil:
			values = []any{*p.Const}
		case p.Enum != nil:
			values = slices.Clone(p.Enum.Values)
		default:
			continue
		}
		return slices.DeleteFunc(values, func(value any) bool { return kindOf(value) != k }), true
	}
	switch k {
	case null:
		return []any{nil}, true
	case boolean:
		return []any{true, false}, true
	}
	return nil, false
}

// as returns the form's schemas for the values of one kind.
func (f form) as(k kind) allOf { return append(allOf{ofKind[k]}, f.parts...) }

var ofKind = func() map[kind]*part {
	parts := map[kind]*part{}
	for _, k := range kinds {
		parts[k] = schemas.OfType(string(k))
	}
	return parts
}()

// key is the same for forms that differ only in the references by which they were reached.
func (f form) key() (key string) {
	for _, p := range f.parts {
		if hasOwnKeywords(p) {
			key += fmt.Sprintf("%p", p)
		}
	}
	return key
}

// asPart turns a keyword that the library keeps as a schema or a boolean into a schema. It is nil if there is none, or true.
func asPart(keyword any) *part {
	if keyword == any(false) {
		return schemas.Nothing
	}
	p, _ := keyword.(*part)
	return p
}
