package compat

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/plaintext"
	"github.com/mcpconform/mcp-conform/suites/internal/patterns"
	"github.com/mcpconform/mcp-conform/suites/internal/schemas"
)

// maxExampleSize is the length of the longest text, and of the longest array, that is built as an example.
const maxExampleSize = 10_001

// counts is the bounds on a length.
type counts struct{ least, most int }

// unlimited is a count that no value reaches. Larger ones are read as this.
const unlimited = math.MaxInt32

func countsOf(f form, of func(*part) (least, most *int)) counts {
	c := counts{0, unlimited}
	for _, p := range f.parts {
		least, most := of(p)
		c = counts{max(c.least, *cmp.Or(least, &c.least)), min(c.most, *cmp.Or(most, &c.most))}
	}
	return c
}

// outside returns the counts of c that lie below other's, and those above. Either may be empty.
func (c counts) outside(other counts) (below, above counts) {
	return counts{c.least, min(c.most, other.least-1)}, counts{max(c.least, other.most+1), c.most}
}

func (c counts) isEmpty() bool { return c.least > c.most }

// texts is the strings of a form.
type texts struct {
	counts
	patterns []string
	format   string
}

func textsOf(r *schemas.Reading, f form) texts {
	t := texts{counts: countsOf(f, func(p *part) (least, most *int) { return p.MinLength, p.MaxLength })}
	for _, p := range f.parts {
		if p.Pattern != nil {
			t.patterns = append(t.patterns, p.Pattern.String())
		}
		t.format = cmp.Or(t.format, r.Source(p).Text("format"))
	}
	return t
}

func (s *subset) textGaps(f, o form) (found []gap) {
	inner, outer := textsOf(s.inner, f), textsOf(s.outer, o)
	// An SDK may spell a format out as a pattern or a length. Only a text of that format then shows a gap.
	sameFormat := inner.format != "" && inner.format == outer.format
	if sameFormat {
		inner.least = max(1, inner.least)
	}
	look := func(keyword, what string, length counts, avoids ...string) {
		if length.isEmpty() {
			return
		}
		g := gap{keyword: keyword, what: what}
		if inner.patterns == nil && avoids == nil {
			if g.sure = true; length.least <= maxExampleSize {
				g.examples = []any{strings.Repeat("a", length.least)}
			}
		} else if example, exists, decided := patterns.Find(patterns.Query{Matches: inner.patterns, Avoids: avoids, MinLength: length.least, MaxLength: length.most}); exists {
			g.examples = []any{example}
		} else if decided {
			return
		} else {
			g.examples = refusedBy(s.outer, o, length, avoids, s.variety(f, text))
		}
		if sameFormat {
			ordinary := schemas.Texts(inner.format, "")
			g.sure, g.examples = false, refusedBy(s.outer, o, length, avoids, ordinary[:min(1, len(ordinary))])
		}
		found = append(found, g)
	}
	shorter, longer := inner.outside(outer.counts)
	if outer.least == 1 {
		look("minLength", "an empty string", shorter)
	} else {
		look("minLength", fmt.Sprintf("strings shorter than %d characters", outer.least), shorter)
	}
	look("maxLength", "strings longer than "+plaintext.Count(outer.most, "character"), longer)
	if inner.format != "" && outer.format != "" && !sameFormat { // their patterns only say the same at length
		return append(found, gap{keyword: byFormat, what: "strings of the format " + show(inner.format), examples: schemas.Texts(inner.format, "")})
	}
	for _, pattern := range outer.patterns {
		if !slices.Contains(inner.patterns, pattern) {
			look("pattern", "strings that do not match "+show(pattern), inner.counts, pattern)
		}
	}
	if outer.format != "" && !sameFormat { // which some servers and clients enforce, and others do not
		found = append(found, gap{keyword: byFormat, what: "strings that lack the format " + show(outer.format)})
	}
	return found
}

// refusedBy keeps the candidates that have a length, and that none of some patterns of a form match.
func refusedBy(r *schemas.Reading, o form, length counts, avoids []string, candidates []any) []any {
	return slices.DeleteFunc(candidates, func(candidate any) bool {
		value, _ := candidate.(string)
		runes := len([]rune(value))
		return runes < length.least || runes > length.most || slices.ContainsFunc(o.parts, func(p *part) bool {
			if p.Pattern == nil || !slices.Contains(avoids, p.Pattern.String()) {
				return false
			}
			matched, _ := r.Matches(p.Pattern, value)
			return matched
		})
	})
}
