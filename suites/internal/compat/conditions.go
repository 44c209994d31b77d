package compat

import (
	"maps"
	"slices"
)

// condition is a keyword that is compared only by how it is written. Its part holds nothing else.
type condition struct {
	keyword string
	*part
}

// conditions returns those of a form that bear on the values of a kind.
func (f form) conditions(k kind) (all []condition) {
	add := func(applies bool, keyword string, only part) {
		if applies {
			all = append(all, condition{keyword, &only})
		}
	}
	for _, p := range f.parts {
		add(p.Not != nil, "not", part{Not: p.Not})
		add(p.If != nil && (p.Then != nil || p.Else != nil), "if", part{If: p.If, Then: p.Then, Else: p.Else})
		add(k == array && p.Contains != nil, "contains", part{Contains: p.Contains, MinContains: p.MinContains, MaxContains: p.MaxContains})
		// What these two apply to depends on all the keywords beside them.
		add(k == array && p.UnevaluatedItems != nil, "unevaluatedItems", *p)
		add(k == object && p.UnevaluatedProperties != nil && !evaluatesPlainly(p), "unevaluatedProperties", *p)
		names, dependents := dependentNames(p), dependentSchemas(p)
		for _, name := range slices.Sorted(maps.Keys(names)) {
			for _, needed := range names[name] {
				add(k == object, "dependentRequired", part{DependentRequired: map[string][]string{name: {needed}}})
			}
		}
		for _, name := range slices.Sorted(maps.Keys(dependents)) {
			add(k == object, "dependentSchemas", part{DependentSchemas: map[string]*part{name: dependents[name]}})
		}
	}
	for _, c := range f.chosen {
		for i, rival := range c.holder.OneOf {
			add(i != c.index, "oneOf", part{Not: rival})
		}
	}
	return all
}

// isIntricate holds for a form that may accept fewer values than its plain keywords say.
func (f form) isIntricate(k kind) bool { return len(f.conditions(k)) > 0 }

// conditionGaps has one for each keyword of the outer form that the inner one is not known to meet. An example
// cannot say which keyword has refused it, so there are some only if the forms differ in nothing else.
func (s *subset) conditionGaps(f form, k kind, o form, alone bool) (found []gap) {
	wanted := o.conditions(k)
	if len(wanted) == 0 {
		return nil
	}
	met := f.conditions(k)
	for _, c := range wanted {
		if s.steps++; slices.ContainsFunc(found, func(g gap) bool { return g.keyword == c.keyword }) ||
			(c.keyword == "not" || c.keyword == "oneOf") && s.excludes(f, k, allOf{c.Not}, maxDisjointDepth) ||
			slices.ContainsFunc(met, func(own condition) bool { return same(own.part, c.part) }) {
			continue
		}
		g := gap{keyword: c.keyword, what: `values that "` + c.keyword + `" refuses`}
		if alone && found == nil {
			g.examples = s.variety(f, k)
			if c.Not != nil {
				refused, _ := s.outer.Sample(allOf{ofKind[k], c.Not}, "", false)
				g.examples = append(g.examples, refused)
			}
		}
		found = append(found, g)
	}
	return found
}

// maxDisjointDepth is how far into two objects the member may lie that tells them apart.
const maxDisjointDepth = 3

// excludes reports whether it is known that no value of a kind satisfies both an inner form and outer schemas.
func (s *subset) excludes(f form, k kind, outer allOf, depth int) bool {
	forms, complete := formsOf(outer)
	return complete && !slices.ContainsFunc(forms, func(o form) bool { return !s.areDisjoint(f, k, o, depth) })
}

// areDisjoint is excludes for one outer form.
func (s *subset) areDisjoint(f form, k kind, o form, depth int) bool {
	if !f.allows(k) || !o.allows(k) {
		return true
	}
	mayShare := func(value any) bool {
		inside, insideJudged := s.inner.Accepts(f.parts, value)
		outside, outsideJudged := s.outer.Accepts(o.parts, value)
		return (inside || !insideJudged) && (outside || !outsideJudged)
	}
	for _, side := range []form{f, o} {
		if values, all := side.listed(k); all {
			return !slices.ContainsFunc(values, mayShare)
		}
	}
	return k == object && depth > 0 && slices.ContainsFunc(slices.Concat(f.required(), o.required()), func(name string) bool {
		own, ownKnown := memberOf(s.inner, f, name)
		other, otherKnown := memberOf(s.outer, o, name)
		forms, complete := formsOf(own)
		return ownKnown && otherKnown && complete && !slices.ContainsFunc(forms, func(member form) bool {
			return slices.ContainsFunc(kinds, func(k kind) bool { return member.allows(k) && !s.excludes(member, k, other, depth-1) })
		})
	})
}
