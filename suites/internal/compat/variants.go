package compat

import (
	"maps"
	"slices"

	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
)

// maxVariantPairs bounds the work of matching the alternatives of two unions.
const maxVariantPairs = 10_000

// compareVariants finds the members that are gone from one alternative of a union, while another still has them.
// It takes the places that have been compared as a whole.
func (d *declarations) compareVariants(queue []pair) {
	for ; len(queue) > 0 && len(d.met) < maxSteps; queue = queue[1:] {
		at := queue[0]
		if at.variant == "" {
			queue = append(queue, at.variants()...)
			continue
		}
		if len(at.before.parts) == 0 || len(at.after.parts) == 0 || !d.meets(at) {
			continue
		}
		now, takesAny := at.after.members(), at.takesAnyMember()
		for _, name := range slices.Sorted(maps.Keys(at.before.members())) {
			path := jsonmatch.Member(at.path, name)
			if now[name] == nil && !takesAny && d.renamed[path] == "" && !slices.Contains(d.gone, path) {
				d.gone, d.goneFrom[path] = append(d.gone, path), at.variant
			}
		}
		queue = append(append(queue, at.children()...), at.variants()...)
	}
}

// variants pairs each alternative of the old place with the new one that is most like it, if any can hold its values.
func (p pair) variants() (pairs []pair) {
	old, now := p.before.objectForms(), p.after.objectForms()
	if len(old) < 2 || len(old)*len(now) > maxVariantPairs {
		return nil
	}
	s := &subset{inner: p.before.reading, outer: p.after.reading}
	for _, f := range old {
		var best *form
		most := 0
		for _, o := range now {
			if shared := len(f.declared()) - len(f.declaredBeyond(o)); shared > most && !s.areDisjoint(f, object, o, maxDisjointDepth) {
				best, most = &o, shared
			}
		}
		if best != nil {
			pairs = append(pairs, pair{path: p.path, variant: s.describe(f, object), before: p.before.only(f), after: p.after.only(*best)})
		}
	}
	return pairs
}

func (p place) objectForms() (all []form) {
	for _, root := range p.roots {
		forms, _ := formsOf(allOf{root})
		all = append(all, slices.DeleteFunc(forms, func(f form) bool { return !f.allows(object) })...)
	}
	return all
}

// only narrows a place to one of its alternatives.
func (p place) only(f form) place {
	var conditional allOf
	for _, s := range f.parts {
		conditional = append(conditional, s.Then, s.Else)
	}
	return place{reading: p.reading, parts: slices.Concat(f.parts, placeOf(p.reading, conditional).parts)}
}
