package compat

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/suites/internal/schemas"
)

// place is all that a schema says of one place in a value, in whichever alternative.
type place struct {
	reading *schemas.Reading
	// roots are the schemas that are written there, and parts all that those bring in.
	roots, parts allOf
}

func placeOf(r *schemas.Reading, roots allOf) place {
	p := place{reading: r, roots: slices.DeleteFunc(roots, func(s *part) bool { return s == nil })}
	seen := map[*part]bool{nil: true}
	for queue := slices.Clone(p.roots); len(queue) > 0; queue = queue[1:] {
		if s := queue[0]; !seen[s] {
			seen[s], p.parts = true, append(p.parts, s)
			queue = append(append(queue, s.Ref, s.Then, s.Else), slices.Concat(s.AllOf, s.AnyOf, s.OneOf)...)
		}
	}
	return p
}

func (p place) members() map[string]allOf {
	members := map[string]allOf{}
	for _, s := range p.parts {
		for name, member := range s.Properties {
			if !refusesAll(member) {
				members[name] = append(members[name], member)
			}
		}
	}
	return members
}

// unnamed returns the schemas of its items, and those of the members that it does not name.
func (p place) unnamed() (items, others allOf) {
	for _, s := range p.parts {
		prefix, rest := itemsOf(s)
		items = append(append(items, prefix...), rest)
		others = append(slices.AppendSeq(others, maps.Values(s.PatternProperties)), asPart(s.AdditionalProperties))
	}
	return items, others
}

// says returns the values of an annotation, one in each line. pydantic's "default": null says only that a member is optional.
func (p place) says(keyword string) string {
	var values []string
	for _, s := range p.parts {
		switch value := p.reading.Source(s).Get(keyword); {
		case value == nil:
		case keyword == "default":
			values = append(values, show(value))
		default:
			values = append(values, fmt.Sprint(value))
		}
	}
	return strings.Join(sortedSet(values), "\n")
}

func (p place) types() (types []string) {
	for _, s := range p.parts {
		if s.Types != nil {
			types = append(types, s.Types.ToStrings()...)
		}
	}
	return sortedSet(types)
}

func (p place) isNullable() bool { return p.says("nullable") == "true" }

func (p place) refusesNull() bool {
	return !p.isNullable() && len(p.types()) > 0 && !slices.Contains(p.types(), string(null))
}

// title is the outermost one. Others are the names of classes.
func (p place) title() string {
	for _, s := range p.roots {
		if title := p.reading.Source(s).Text("title"); title != "" {
			return title
		}
	}
	return ""
}

// declarations is how two schemas differ in what they name and what they say, whatever values they accept.
type declarations struct {
	gone, added []string
	// renamed holds the new path of a member by its old one.
	renamed map[string]string
	// goneFrom names the alternative that has lost a member which others keep.
	goneFrom map[string]string
	// lostNull and gainedNull are the paths where only "nullable", which is OpenAPI's keyword, says so.
	lostNull, gainedNull []string
	reworded             []Change
	met                  map[string]bool
}

// pair is one place in both schemas.
type pair struct {
	path, name string
	// variant describes the alternative that the two are narrowed to, if any.
	variant       string
	before, after place
}

func compareDeclarations(before, after *schemas.Reading) *declarations {
	d := &declarations{renamed: map[string]string{}, goneFrom: map[string]string{}, met: map[string]bool{}}
	var compared []pair
	// By breadth, so that a definition which is used twice is reported at its shortest path.
	for queue := []pair{{before: placeOf(before, allOf{before.Root}), after: placeOf(after, allOf{after.Root})}}; len(queue) > 0 && len(d.met) < maxSteps; queue = queue[1:] {
		at := queue[0]
		if len(at.before.parts) == 0 || len(at.after.parts) == 0 {
			continue
		}
		d.compareWords(at.path, at.name, at.before, at.after)
		if d.meets(at) {
			d.compareNames(at)
			compared, queue = append(compared, at), append(queue, at.children()...)
		}
	}
	d.compareVariants(compared)
	return d
}

// meets reports whether it is the first time.
func (d *declarations) meets(p pair) bool {
	key := form{parts: p.before.parts}.key() + "<" + form{parts: p.after.parts}.key()
	first := !d.met[key]
	d.met[key] = true
	return first
}

// children returns the members that both name, the items, and the other members.
func (p pair) children() (all []pair) {
	add := func(path, name string, old, now allOf) {
		all = append(all, pair{path, name, p.variant, placeOf(p.before.reading, old), placeOf(p.after.reading, now)})
	}
	old, now := p.before.members(), p.after.members()
	for _, name := range slices.Sorted(maps.Keys(old)) {
		if now[name] != nil {
			add(jsonmatch.Member(p.path, name), name, old[name], now[name])
		}
	}
	oldItems, oldOthers := p.before.unnamed()
	nowItems, nowOthers := p.after.unnamed()
	add(p.path+"[*]", "", oldItems, nowItems)
	add(p.path+".*", "", oldOthers, nowOthers)
	return all
}

// takesAnyMember holds for an object that now takes anything, and for what is no object.
func (p pair) takesAnyMember() bool {
	return len(p.after.members()) == 0 && p.path != "" && !(form{parts: p.after.parts}).rest().refusesAll()
}

// generatedTitle matches what SDKs put on a whole schema.
var generatedTitle = regexp.MustCompile(`(Arguments|Output)$`)

func (d *declarations) compareWords(path, name string, before, after place) {
	for _, keyword := range []string{"description", "default"} {
		if old, now := before.says(keyword), after.says(keyword); !SameWords(old, now) {
			d.reworded = append(d.reworded, Change{Effect: Reworded, Path: path, Keyword: keyword, Before: old, After: now})
		}
	}
	if before.isNullable() && after.refusesNull() {
		d.lostNull = append(d.lostNull, path)
	} else if after.isNullable() && before.refusesNull() {
		d.gainedNull = append(d.gainedNull, path)
	}
	// Some SDKs make a title of each name, and others write none.
	old, now := before.title(), after.title()
	if old != "" && now != "" && Fold(old) != Fold(now) && (path != "" || !generatedTitle.MatchString(old)) && (path == "" || name != "") {
		d.reworded = append(d.reworded, Change{Effect: Reworded, Path: path, Keyword: "title", Before: old, After: now})
	}
}

func (d *declarations) compareNames(at pair) {
	if at.takesAnyMember() {
		return
	}
	path, before, after := at.path, at.before, at.after
	old, now := before.members(), after.members()
	missing := func(from, in map[string]allOf) []string {
		return slices.DeleteFunc(slices.Sorted(maps.Keys(from)), func(name string) bool { return in[name] != nil })
	}
	gone, added := missing(old, now), missing(now, old)
	renamed := PairUp(&gone, &added, Fold, Fold)
	for _, alike := range []func(a, b string) bool{SameWords, func(a, b string) bool { return Overlap(a, b) >= 0.9 }} {
		maps.Copy(renamed, PairAlike(&gone, &added, func(from, to string) bool {
			a, b := placeOf(before.reading, old[from]), placeOf(after.reading, now[to])
			return slices.Equal(a.types(), b.types()) && alike(a.says("description"), b.says("description"))
		}))
	}
	for from, to := range renamed {
		d.renamed[jsonmatch.Member(path, from)] = jsonmatch.Member(path, to)
	}
	for _, name := range gone {
		d.gone = append(d.gone, jsonmatch.Member(path, name))
	}
	for _, name := range added {
		d.added = append(d.added, jsonmatch.Member(path, name))
	}
}
