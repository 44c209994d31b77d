package schemas

import (
	"maps"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// Arguments returns arguments that the schema accepts, if it can find any. They are the required
// properties, and the optional numbers that have a default, because a default may ask for much work and
// a generated number asks for the least. With full they are all the properties.
func (s *Schema) Arguments(full bool) (map[string]any, bool) {
	if s.compileOnce.Do(s.compile); !s.usable() {
		return nil, false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.meter.reset(maxGenerated)
	g := generator{meter: &s.meter, full: full}
	value, ok := g.value(allOf{s.readings[0]}, place{})
	arguments, isObject := value.(map[string]any)
	if !ok || !isObject || s.meter.spent {
		return nil, false
	}
	return arguments, true
}

// wrongValues has, for each type, a value that no lenient parser turns into one of it. The clearest come first.
var wrongValues = []struct {
	forType string
	value   any
}{
	{"integer", "not a number"},
	{"number", "not a number"},
	{"string", map[string]any{"not": "a string"}},
	{"object", true},
	{"array", map[string]any{"not": "an array"}},
	{"boolean", map[string]any{"not": "a boolean"}},
}

// InvalidArguments returns up to two sets of arguments that plainly break the schema: one lacks a required
// property, and one has a value of the wrong type.
func (s *Schema) InvalidArguments() (sets []map[string]any) {
	valid, ok := s.Arguments(false)
	if !ok {
		return nil
	}
	root := allOf{s.readings[0]}.expand()
	var lacking, mistyped []map[string]any
	const maxTries = 8
	for _, name := range root.required() {
		// A server may well fill in a default, or take a missing value for null.
		property := root.property(name).expand()
		if len(lacking) < maxTries && property.defaults() == nil && !property.nullable() {
			arguments := maps.Clone(valid)
			delete(arguments, name)
			lacking = append(lacking, arguments)
		}
	}
	for _, names := range [][]string{root.required(), root.properties()} {
		for _, wrong := range wrongValues {
			for _, name := range names {
				if len(mistyped) < maxTries && slices.Equal(root.property(name).expand().types(), []string{wrong.forType}) {
					arguments := maps.Clone(valid)
					arguments[name] = wrong.value
					mistyped = append(mistyped, arguments)
				}
			}
		}
	}
	for _, candidates := range [][]map[string]any{lacking, mistyped} {
		if i := slices.IndexFunc(candidates, s.refuses); i >= 0 {
			sets = append(sets, candidates[i])
		}
	}
	return sets
}

func (s *Schema) refuses(arguments map[string]any) bool {
	problems, _ := s.Validate(arguments)
	return problems != nil
}

// allOf is the schemas that apply to one value.
type allOf []*jsonschema.Schema

// expand adds the schemas that $ref and allOf bring in.
func (a allOf) expand() (expanded allOf) {
	seen := map[*jsonschema.Schema]bool{nil: true}
	for queue := slices.Clone(a); len(queue) > 0; queue = queue[1:] {
		if s := queue[0]; !seen[s] {
			seen[s], expanded = true, append(expanded, s)
			queue = append(append(queue, s.Ref), s.AllOf...)
		}
	}
	return expanded
}

// types returns the types that the first schema to name any allows, without null.
func (a allOf) types() []string {
	for _, s := range a {
		if s.Types != nil {
			return slices.DeleteFunc(s.Types.ToStrings(), func(name string) bool { return name == "null" })
		}
	}
	return nil
}

func (a allOf) nullable() bool {
	allowsNull := func(s *jsonschema.Schema) bool { return s.Types != nil && slices.Contains(s.Types.ToStrings(), "null") }
	return slices.ContainsFunc(a, func(s *jsonschema.Schema) bool {
		return allowsNull(s) || slices.ContainsFunc(s.AnyOf, allowsNull) || slices.ContainsFunc(s.OneOf, allowsNull)
	})
}

func (a allOf) defaults() (values []any) {
	for _, s := range a {
		if s.Default != nil {
			values = append(values, *s.Default)
		}
	}
	return values
}

func (a allOf) required() (names []string) {
	for _, s := range a {
		names = append(names, s.Required...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (a allOf) properties() (names []string) {
	for _, s := range a {
		names = slices.AppendSeq(names, maps.Keys(s.Properties))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (a allOf) property(name string) (schemas allOf) {
	for _, s := range a {
		if named := s.Properties[name]; named != nil {
			schemas = append(schemas, named)
		} else if other, ok := s.AdditionalProperties.(*jsonschema.Schema); ok {
			schemas = append(schemas, other)
		}
	}
	return schemas
}

func (a allOf) item(i int) (schemas allOf) {
	for _, s := range a {
		prefix, rest := s.PrefixItems, s.Items2020
		switch items := s.Items.(type) {
		case *jsonschema.Schema:
			rest = items
		case []*jsonschema.Schema:
			prefix = items
			rest, _ = s.AdditionalItems.(*jsonschema.Schema)
		}
		if i < len(prefix) {
			schemas = append(schemas, prefix[i])
		} else if rest != nil {
			schemas = append(schemas, rest)
		}
	}
	return schemas
}
