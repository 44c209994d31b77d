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
	renamed  map[string]string
	reworded []Change
	met      map[string]bool
}

func compareDeclarations(before, after *schemas.Reading) *declarations {
	d := &declarations{renamed: map[string]string{}, met: map[string]bool{}}
	type pair struct {
		path, name    string
		before, after place
	}
	// By breadth, so that a definition which is used twice is reported at its shortest path.
	for queue := []pair{{"", "", placeOf(before, allOf{before.Root}), placeOf(after, allOf{after.Root})}}; len(queue) > 0 && len(d.met) < maxSteps; queue = queue[1:] {
		at := queue[0]
		if len(at.before.parts) == 0 || len(at.after.parts) == 0 {
			continue
		}
		d.compareWords(at.path, at.name, at.before, at.after)
		key := form{parts: at.before.parts}.key() + "<" + form{parts: at.after.parts}.key()
		if d.met[key] {
			continue
		}
		d.met[key] = true
		descend := func(path, name string, old, now allOf) {
			queue = append(queue, pair{path, name, placeOf(before, old), placeOf(after, now)})
		}
		old, now := at.before.members(), at.after.members()
		for _, name := range slices.Sorted(maps.Keys(old)) {
			if now[name] != nil {
				descend(jsonmatch.Member(at.path, name), name, old[name], now[name])
			}
		}
		d.compareNames(at.path, at.before, at.after)
		oldItems, oldOthers := at.before.unnamed()
		nowItems, nowOthers := at.after.unnamed()
		descend(at.path+"[*]", "", oldItems, nowItems)
		descend(at.path+".*", "", oldOthers, nowOthers)
	}
	return d
}

// generatedTitle matches what SDKs put on a whole schema.
var generatedTitle = regexp.MustCompile(`(Arguments|Output)$`)

func (d *declarations) compareWords(path, name string, before, after place) {
	for _, keyword := range []string{"description", "default"} {
		if old, now := before.says(keyword), after.says(keyword); !SameWords(old, now) {
			d.reworded = append(d.reworded, Change{Effect: Reworded, Path: path, Keyword: keyword, Before: old, After: now})
		}
	}
	// Some SDKs make a title of each name, and others write none.
	old, now := before.title(), after.title()
	if old != "" && now != "" && Fold(old) != Fold(now) && (path != "" || !generatedTitle.MatchString(old)) && (path == "" || name != "") {
		d.reworded = append(d.reworded, Change{Effect: Reworded, Path: path, Keyword: "title", Before: old, After: now})
	}
}

func (d *declarations) compareNames(path string, before, after place) {
	old, now := before.members(), after.members()
	if len(now) == 0 && path != "" && !(form{parts: after.parts}).rest().refusesAll() {
		return // an object that now takes anything, or no object
	}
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
