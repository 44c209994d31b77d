package compat

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/suites/internal/schemas"
)

// gap is some values that the inner of two schemas may accept, and the outer not.
type gap struct {
	// path leads from the schemas' value to the place of the difference, as in ".tags[*]".
	path    string
	keyword string
	// what names those values, as in "numbers above 50".
	what string
	// examples are values of the schemas that show the gap. The validator has confirmed them.
	examples []any
	// sure is set if the gap is there even though no example could be built.
	sure bool
}

func (g gap) isShown() bool { return g.sure || len(g.examples) > 0 }

// The keywords of gaps that have wordings of their own.
const (
	byType     = "type"
	byEnum     = "enum"
	byForm     = "anyOf"
	byFormat   = "format"
	byRequired = "required"
	// byClosure is for an object that allows no member but its own, and byAbsence for one member that it does not allow.
	byClosure = "additionalProperties"
	byAbsence = "properties"
)

const (
	maxSteps    = 50_000
	maxGaps     = 500
	maxExamples = 4
)

// subset finds the gaps between the parts of two schemas. Where it finds none, the outer accepts all that the inner
// does, apart from the members that docs/contracts.md takes to be absent.
type subset struct {
	inner, outer *schemas.Reading
	steps        int
	// known holds the gaps of the objects and arrays that have been compared, and nil for those that are being compared.
	known map[string][]gap
	// assumed are the keys without gaps, in order. They may rest on an earlier one, and fall with it.
	assumed []string
}

func gapsBetween(inner, outer *schemas.Reading, root allOf) []gap {
	s := &subset{inner: inner, outer: outer, known: map[string][]gap{}}
	return s.gaps(append(allOf{inner.Root}, root...), allOf{outer.Root})
}

var tooComplex = gap{keyword: "size", what: "some values: the schemas are too large to compare"}

func (s *subset) gaps(inner, outer allOf) []gap {
	if outer.acceptsAll() || slices.EqualFunc(inner, outer, same) {
		return nil
	}
	innerForms, innerComplete := formsOf(inner)
	outerForms, outerComplete := formsOf(outer)
	if s.steps += len(innerForms) + len(outerForms); s.steps > maxSteps || !innerComplete || !outerComplete {
		return []gap{tooComplex}
	}
	var found []gap
	var lost lostValues
	for _, k := range kinds {
		allowing := slices.DeleteFunc(slices.Clone(innerForms), func(f form) bool { return !f.allows(k) })
		for _, f := range allowing {
			found = append(found, s.gapsOfKind(f, k, len(allowing) > 1, outer, outerForms, &lost)...)
		}
	}
	return s.confirmed(append(lost.gaps(), found...), inner, outer)
}

func (s *subset) gapsOfKind(f form, k kind, isAlternative bool, outer allOf, outerForms []form, lost *lostValues) []gap {
	allowing := slices.DeleteFunc(slices.Clone(outerForms), func(o form) bool {
		values, all := o.listed(k)
		return !o.allows(k) || all && len(values) == 0
	})
	open := slices.DeleteFunc(slices.Clone(allowing), func(o form) bool { _, all := o.listed(k); return all })
	values, all := f.listed(k)
	if !all && k == number && (len(open) != 1 || len(allowing) > 1) {
		values, all = rangeOf(f).few()
	}
	switch {
	case all:
		return s.refusedAmong(values, f, outer, len(allowing) == 0, lost)
	case len(allowing) == 0:
		lost.addKind(nounOf(f, k), s.samples(f, k), !f.isIntricate(k))
		return nil
	case len(open) == 0:
		return []gap{{keyword: byEnum, what: "other values than " + listing(listedIn(allowing, k)), examples: s.variety(f, k)}}
	}
	return s.closest(f, k, open, isAlternative || len(allowing) > 1)
}

// closest returns the gaps to the outer form that has the fewest. An alternative that none of them is meant for is one gap.
func (s *subset) closest(f form, k kind, outerForms []form, isUnion bool) (fewest []gap) {
	if isUnion {
		outerForms = slices.DeleteFunc(outerForms, func(o form) bool { return s.areDisjoint(f, k, o, maxDisjointDepth) })
	}
	if len(outerForms) == 0 {
		return []gap{{keyword: byForm, what: s.describe(f, k), examples: s.samples(f, k)}}
	}
	isOnly := len(outerForms) == 1
	// An open object passes any member that it does not name, but the server will not read that.
	if naming := slices.DeleteFunc(slices.Clone(outerForms), func(o form) bool { return len(f.declaredBeyond(o)) > 0 }); k == object && len(naming) > 0 {
		outerForms = naming
	}
	for _, o := range outerForms {
		found := s.gapsOfForms(f, k, o)
		if len(found) == 0 {
			return nil
		}
		if fewest == nil || len(found) < len(fewest) {
			fewest = slices.Clone(found)
		}
	}
	for i := range fewest {
		fewest[i].sure = fewest[i].sure && isOnly && !f.isIntricate(k)
	}
	return fewest
}

func (s *subset) gapsOfForms(f form, k kind, o form) []gap {
	var found []gap
	switch k {
	case number:
		found = numberGaps(rangeOf(f), rangeOf(o))
	case text:
		found = s.textGaps(f, o)
	case array:
		found = s.once(f, k, o, s.arrayGaps)
	case object:
		found = s.once(f, k, o, s.objectGaps)
	}
	return append(slices.Clip(found), s.conditionGaps(f, k, o, len(found) == 0)...)
}

// once takes two forms that meet again within themselves to have no gap there, which ends the recursion.
func (s *subset) once(f form, k kind, o form, compare func(f, o form) []gap) []gap {
	key := string(k) + f.key() + "<" + o.key()
	if s.isRoot(f) {
		key = "$" + key
	}
	if found, met := s.known[key]; met {
		return found
	}
	mark := len(s.assumed)
	s.known[key], s.assumed = nil, append(s.assumed, key)
	found := compare(f, o)
	if len(found) > 0 {
		for _, later := range s.assumed[mark:] {
			delete(s.known, later)
		}
		s.assumed, s.known[key] = s.assumed[:mark], found
	}
	return found
}

// isRoot holds for the form of the whole, if that declares no member by which it could be met again.
func (s *subset) isRoot(f form) bool {
	return len(f.parts) > 0 && f.parts[0] == s.inner.Root && len(f.declared()) == 0
}

// confirmed keeps the examples that the validator agrees with, and each gap once.
func (s *subset) confirmed(found []gap, inner, outer allOf) (kept []gap) {
	seen := map[[3]string]int{}
	for _, g := range found {
		candidates := g.examples
		g.examples = nil
		for _, value := range candidates {
			if len(g.examples) == maxExamples || !s.innerAccepts(inner, value) {
				continue
			}
			if accepted, judged := s.outer.Accepts(outer, value); accepted {
				g.sure = false
			} else if judged {
				g.examples = append(g.examples, value)
			}
		}
		g.sure = g.isShown()
		key := [3]string{g.path, g.keyword, g.what}
		if at, again := seen[key]; !again {
			seen[key], kept = len(kept), append(kept, g)
		} else if len(kept[at].examples) == 0 && g.sure {
			kept[at] = g
		}
	}
	if len(kept) > maxGaps {
		slices.SortStableFunc(kept, func(a, b gap) int {
			return cmp.Or(min(1, len(b.examples))-min(1, len(a.examples)), len(a.path)-len(b.path))
		})
		kept = append(kept[:maxGaps-1], tooComplex)
	}
	return kept
}

func (s *subset) innerAccepts(parts allOf, value any) bool {
	accepted, judged := s.inner.Accepts(parts, value)
	return accepted && judged
}

// refusedAmong lets the validator decide on each value of a form that has few.
func (s *subset) refusedAmong(values []any, f form, outer allOf, wholeKind bool, lost *lostValues) (doubts []gap) {
	for _, value := range values {
		inside, insideJudged := s.inner.Accepts(f.parts, value)
		outside, outsideJudged := s.outer.Accepts(outer, value)
		switch {
		case insideJudged && !inside, outsideJudged && outside:
		case !insideJudged || !outsideJudged:
			doubts = append(doubts, gap{keyword: byEnum, what: listing([]any{value})})
		case wholeKind && (value == nil || kindOf(value) == boolean && len(values) > 1):
			lost.addKind(nounOf(f, kindOf(value)), []any{value}, false)
		default:
			lost.values = append(lost.values, value)
		}
	}
	return doubts
}

// lostValues gathers the kinds and the single values that several forms have lost, for one gap each.
type lostValues struct {
	nouns    []string
	examples []any
	sure     bool
	values   []any
}

func (l *lostValues) addKind(noun string, examples []any, sure bool) {
	if !slices.Contains(l.nouns, noun) {
		l.nouns = append(l.nouns, noun)
	}
	l.examples, l.sure = append(l.examples, examples...), l.sure || sure
}

func (l *lostValues) gaps() (found []gap) {
	if slices.Sort(l.nouns); l.nouns != nil {
		found = append(found, gap{keyword: byType, what: strings.Join(l.nouns, " or "), examples: l.examples, sure: l.sure})
	}
	if l.values != nil {
		found = append(found, gap{keyword: byEnum, what: listing(l.values), examples: l.values})
	}
	return found
}

func listedIn(forms []form, k kind) (values []any) {
	for _, f := range forms {
		listed, _ := f.listed(k)
		values = append(values, listed...)
	}
	return values
}

// under returns the gaps of a member or an item as those of the value that holds it.
func under(step string, found []gap, holding func(value any) []any) []gap {
	moved := make([]gap, len(found))
	for i, g := range found {
		moved[i] = gap{path: step + g.path, keyword: g.keyword, what: g.what, sure: g.sure}
		for _, value := range g.examples {
			moved[i].examples = append(moved[i].examples, holding(value)...)
		}
	}
	return moved
}
