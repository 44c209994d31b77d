package compat

import (
	"maps"
	"slices"
	"strconv"
	"sync"

	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/internal/plaintext"
	"github.com/mcpconform/mcp-conform/suites/internal/schemas"
)

func sortedSet(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}

func (f form) declared() (names []string) {
	for _, p := range f.parts {
		names = slices.AppendSeq(names, maps.Keys(p.Properties))
	}
	return sortedSet(names)
}

// declaredBeyond returns the names that a form declares and another does not.
func (f form) declaredBeyond(other form) []string {
	others := other.declared()
	return slices.DeleteFunc(f.declared(), func(name string) bool { _, found := slices.BinarySearch(others, name); return found })
}

func (f form) required() (names []string) {
	for _, p := range f.parts {
		names = append(names, p.Required...)
	}
	return sortedSet(names)
}

// mentioned returns the names that a form declares, requires, or requires beside another.
func (f form) mentioned() []string {
	names := slices.Concat(f.declared(), f.required())
	for _, p := range f.parts {
		for _, needed := range dependentNames(p) {
			names = append(names, needed...)
		}
	}
	return sortedSet(names)
}

// remainder is a schema for the members that its owners neither name nor match.
type remainder struct {
	*part
	owners allOf
}

func (f form) remainders() (all []remainder) {
	for _, p := range f.parts {
		if additional := asPart(p.AdditionalProperties); additional != nil {
			all = append(all, remainder{additional, allOf{p}})
		}
		if p.UnevaluatedProperties != nil && evaluatesPlainly(p) {
			all = append(all, remainder{p.UnevaluatedProperties, allOf{}.with(allOf{p})})
		}
	}
	return all
}

// evaluatesPlainly holds if unevaluatedProperties applies to the same names in every object.
func evaluatesPlainly(holder *part) bool {
	return !slices.ContainsFunc(allOf{}.with(allOf{holder}), func(p *part) bool {
		return p.AnyOf != nil || p.OneOf != nil || p.If != nil || len(dependentSchemas(p)) > 0 || p.AdditionalProperties != nil || p != holder && p.UnevaluatedProperties != nil
	})
}

// rest returns the schemas of a member that the form neither names nor matches.
func (f form) rest() (all allOf) {
	for _, r := range f.remainders() {
		all = append(all, r.part)
	}
	return all
}

// memberOf returns the schemas of a member. They are not known if a pattern cannot be tried.
func memberOf(r *schemas.Reading, f form, name string) (all allOf, known bool) {
	known = true
	var owners allOf
	for _, p := range f.parts {
		before := len(all)
		if named := p.Properties[name]; named != nil {
			all = append(all, named)
		}
		for pattern, sub := range p.PatternProperties {
			matched, judged := r.Matches(pattern, name)
			if known = known && judged; matched {
				all = append(all, sub)
			}
		}
		if len(all) > before {
			owners = append(owners, p)
		}
	}
	for _, rest := range f.remainders() {
		if !slices.ContainsFunc(rest.owners, func(p *part) bool { return slices.Contains(owners, p) }) {
			all = append(all, rest.part)
		}
	}
	return all, known
}

// patternsOf returns the schemas of patternProperties, by the text of their pattern.
func patternsOf(parts allOf) map[string]allOf {
	all := map[string]allOf{}
	for _, p := range parts {
		for pattern, sub := range p.PatternProperties {
			all[pattern.String()] = append(all[pattern.String()], sub)
		}
	}
	return all
}

func (f form) isClosed() bool { return f.rest().refusesAll() && len(patternsOf(f.parts)) == 0 }

// base returns a smallest object of a form, or nil.
func (s *subset) base(f form) map[string]any {
	sample, _ := s.inner.Sample(f.as(object), "", false)
	base, _ := sample.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(base)) {
		if smaller := without(base, name); !slices.Contains(f.required(), name) && s.innerAccepts(f.parts, smaller) {
			base = smaller
		}
	}
	return base
}

func without(value map[string]any, name string) map[string]any {
	smaller := maps.Clone(value)
	delete(smaller, name)
	return smaller
}

func with(value map[string]any, name string, member any) map[string]any {
	larger := map[string]any{}
	maps.Copy(larger, value)
	larger[name] = member
	return larger
}

// objects compares two forms of objects.
type objects struct {
	*subset
	f, o form
	// base is built on first use, since most objects have no gap.
	base func() map[string]any
}

func (s *subset) objectGaps(f, o form) []gap {
	c := objects{s, f, o, sync.OnceValue(func() map[string]any { return s.base(f) })}
	return slices.Concat(c.requiredGaps(), c.memberGaps(), c.restGaps(), c.nameGaps(), c.countGaps())
}

func (c objects) holding(names ...string) func(any) []any {
	return func(value any) (examples []any) {
		for _, name := range names {
			examples = append(examples, with(c.base(), name, value))
		}
		return examples
	}
}

func (c objects) requiredGaps() (found []gap) {
	always := c.f.required()
	for _, name := range c.o.required() {
		if _, isRequired := slices.BinarySearch(always, name); !isRequired {
			g := gap{path: jsonmatch.Member("", name), keyword: byRequired, sure: c.f.memberCounts().least <= len(always)}
			if c.base() != nil {
				g.examples = []any{without(c.base(), name)}
			}
			found = append(found, g)
		}
	}
	return found
}

func (c objects) memberGaps() (found []gap) {
	own := c.f.mentioned()
	// An object with members of its own is taken to have no others, unless its schema says what they are like, or asks for some.
	hasOthers := !c.f.rest().acceptsAll() || len(own) == 0 && !c.isRoot(c.f) || c.f.memberCounts().least > len(c.f.required())
	for _, name := range sortedSet(slices.Concat(own, c.o.declared())) {
		inner, innerKnown := memberOf(c.inner, c.f, name)
		outer, outerKnown := memberOf(c.outer, c.o, name)
		if _, isOwn := slices.BinarySearch(own, name); !isOwn && !hasOthers && inner.acceptsAll() && innerKnown {
			continue
		}
		gaps := c.gapsOfMember(inner, outer, byAbsence)
		if !innerKnown || !outerKnown {
			gaps = []gap{{keyword: "patternProperties", what: "some values: a pattern cannot be tried on its name"}}
		}
		found = append(found, under(jsonmatch.Member("", name), gaps, c.holding(name))...)
	}
	return found
}

// gapsOfMember gives one gap with that keyword for a member that is not allowed at all.
func (c objects) gapsOfMember(inner, outer allOf, keyword string) []gap {
	if outer.refusesAll() && !inner.refusesAll() {
		return c.confirmed([]gap{{keyword: keyword, examples: c.variety(form{parts: inner}, kinds...)}}, inner, outer)
	}
	return c.gaps(inner, outer)
}

// restGaps looks at the members that neither form names: those of each inner pattern, and the others.
func (c objects) restGaps() (found []gap) {
	own, others := patternsOf(c.f.parts), patternsOf(c.o.parts)
	compare := func(inner, outer allOf, patterns ...string) {
		if gaps := c.gapsOfMember(inner, outer, byClosure); len(gaps) > 0 {
			for i := range gaps {
				gaps[i].sure = gaps[i].sure && len(own)+len(others) == 0 && c.f.memberCounts().most == unlimited && len(c.f.names()) == 0
			}
			found = append(found, under(".*", gaps, c.holding(c.freeNames(patterns...)...))...)
		}
	}
	for _, pattern := range slices.Sorted(maps.Keys(others)) {
		if own[pattern] != nil {
			compare(own[pattern], others[pattern], pattern)
			continue
		}
		compare(c.f.rest(), others[pattern], pattern)
		for _, ownPattern := range slices.Sorted(maps.Keys(own)) {
			compare(own[ownPattern], others[pattern], ownPattern, pattern)
		}
	}
	for _, rest := range c.o.remainders() {
		compare(c.f.rest(), allOf{rest.part})
		for _, pattern := range slices.Sorted(maps.Keys(own)) {
			if patternsOf(rest.owners)[pattern] == nil {
				compare(own[pattern], allOf{rest.part}, pattern)
			}
		}
	}
	return found
}

// freeNames returns some names that neither form has, and that may match patterns.
func (c objects) freeNames(patterns ...string) (names []string) {
	candidates := slices.Concat([]any{"extra"}, c.variety(form{parts: c.f.names()}, text))
	for _, pattern := range patterns {
		candidates = append(schemas.Texts("", pattern), candidates...)
	}
	taken := slices.Concat(c.f.declared(), c.o.declared())
	for _, candidate := range candidates {
		if name := candidate.(string); !slices.Contains(taken, name) && len(names) < 2*maxExamples {
			names = append(names, name)
		}
	}
	return names
}

// names returns the schemas of the members' names.
func (f form) names() (all allOf) {
	for _, p := range f.parts {
		if p.PropertyNames != nil {
			all = append(all, p.PropertyNames)
		}
	}
	return all
}

func (c objects) nameGaps() (found []gap) {
	if len(c.o.names()) == 0 {
		return nil
	}
	var gaps []gap
	if c.f.isClosed() {
		var lost lostValues
		for _, name := range c.f.declared() {
			gaps = append(gaps, c.refusedAmong([]any{name}, form{parts: c.f.names()}, c.o.names(), false, &lost)...)
		}
		gaps = append(gaps, lost.gaps()...)
	} else {
		gaps = c.gaps(append(allOf{ofKind[text]}, c.f.names()...), c.o.names())
	}
	for _, g := range gaps {
		named := gap{keyword: "propertyNames", what: "members whose names are " + g.what}
		for _, name := range g.examples {
			member, _ := memberOf(c.inner, c.f, name.(string))
			if value, ok := c.inner.Sample(member, "", false); ok {
				named.examples = append(named.examples, with(c.base(), name.(string), value))
			}
		}
		found = append(found, named)
	}
	return found
}

func (f form) memberCounts() counts {
	c := countsOf(f, func(p *part) (least, most *int) { return p.MinProperties, p.MaxProperties })
	if c.least = max(c.least, len(f.required())); f.isClosed() {
		c.most = min(c.most, len(f.declared()))
	}
	return c
}

func (c objects) countGaps() (found []gap) {
	outer := countsOf(c.o, func(p *part) (least, most *int) { return p.MinProperties, p.MaxProperties })
	fewer, more := c.f.memberCounts().outside(outer)
	if !fewer.isEmpty() {
		found = append(found, gap{keyword: "minProperties", what: "objects of fewer than " + plaintext.Count(outer.least, "member"), examples: c.ofSize(fewer)})
	}
	if !more.isEmpty() {
		found = append(found, gap{keyword: "maxProperties", what: "objects of more than " + plaintext.Count(outer.most, "member"), examples: c.ofSize(more)})
	}
	return found
}

// ofSize adds members to the base until it has enough.
func (c objects) ofSize(size counts) []any {
	names := c.f.declared()
	for i := range min(size.least, maxExampleSize) {
		names = append(names, "extra"+strconv.Itoa(i))
	}
	value := map[string]any{}
	maps.Copy(value, c.base())
	for _, name := range names {
		if len(value) >= size.least {
			break
		}
		member, _ := memberOf(c.inner, c.f, name)
		if sample, ok := c.inner.Sample(member, name, false); ok {
			value[name] = sample
		}
	}
	if len(value) < size.least || len(value) > size.most {
		return nil
	}
	return []any{value}
}
