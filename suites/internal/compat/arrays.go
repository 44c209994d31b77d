package compat

import (
	"slices"

	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/internal/plaintext"
)

// item returns the schemas of the item at an index.
func (f form) item(i int) (all allOf) {
	for _, p := range f.parts {
		if prefix, rest := itemsOf(p); i < len(prefix) {
			all = append(all, prefix[i])
		} else if rest != nil {
			all = append(all, rest)
		}
	}
	return all
}

// tupleLength is how many items have schemas of their own.
func (f form) tupleLength() (length int) {
	for _, p := range f.parts {
		prefix, _ := itemsOf(p)
		length = max(length, len(prefix))
	}
	return length
}

func (f form) itemCounts() counts {
	c := countsOf(f, func(p *part) (least, most *int) { return p.MinItems, p.MaxItems })
	for i := range f.tupleLength() + 1 {
		if f.item(i).refusesAll() {
			c.most = min(c.most, i)
		}
	}
	return c
}

func (f form) isUnique() bool {
	return slices.ContainsFunc(f.parts, func(p *part) bool { return p.UniqueItems })
}

func (s *subset) arrayGaps(f, o form) (found []gap) {
	inner, outer := f.itemCounts(), o.itemCounts()
	shorter, longer := inner.outside(outer)
	if !shorter.isEmpty() {
		g := gap{keyword: "minItems", what: "arrays of fewer than " + plaintext.Count(outer.least, "item"), examples: s.arrays(f, shorter.least)}
		if outer.least == 1 {
			g.what = "an empty array"
		}
		found = append(found, g)
	}
	if !longer.isEmpty() {
		found = append(found, gap{keyword: "maxItems", what: "arrays of more than " + plaintext.Count(outer.most, "item"), examples: s.arrays(f, longer.least), sure: !f.isUnique()})
	}
	if o.isUnique() && !f.isUnique() && inner.most > 1 {
		g := gap{keyword: "uniqueItems", what: "arrays with the same item twice"}
		for _, value := range s.variety(form{parts: f.item(1)}, kinds...) {
			for _, example := range s.arraysWith(f, 1, value) {
				example.([]any)[0] = value
				g.examples = append(g.examples, example)
			}
		}
		found = append(found, g)
	}
	tuple := max(f.tupleLength(), o.tupleLength())
	for i := range min(tuple+1, inner.most, outer.most) {
		step := "[*]"
		if i < tuple {
			step = jsonmatch.Item("", i)
		}
		found = append(found, under(step, s.gaps(f.item(i), o.item(i)), func(value any) []any { return s.arraysWith(f, i, value) })...)
	}
	return found
}

// arrays returns one of a length, if its items can be built.
func (s *subset) arrays(f form, length int) []any {
	if length > maxExampleSize {
		return nil
	}
	items := make([]any, length)
	var choices []any
	for i := range items {
		if i <= f.tupleLength() {
			if choices = s.variety(form{parts: f.item(i)}, kinds...); len(choices) == 0 {
				return nil
			}
		}
		if items[i] = choices[0]; f.isUnique() {
			items[i] = choices[i%len(choices)]
		}
	}
	return []any{items}
}

// arraysWith returns the shortest one that has a value at an index.
func (s *subset) arraysWith(f form, i int, value any) []any {
	length := max(i+1, f.itemCounts().least)
	if length == 1 {
		return []any{[]any{value}}
	}
	built := s.arrays(f, length)
	for _, items := range built {
		items.([]any)[i] = value
	}
	return built
}
