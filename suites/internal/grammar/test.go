package grammar

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// Test is a predicate with its arguments read.
type Test struct {
	Holds func(Item) bool
	// Explain says why Holds is not what is wanted.
	Explain func(item Item, want bool) []Flaw
	// Tally, if set, replaces both where the test is all that every item has to pass.
	Tally func(*judge.Tally, Item)
	// OfAbsence is set if the test says something about a value that is not there.
	OfAbsence bool
	// Misfit, if set, names the kind of value that the test is about, for an item of another kind.
	Misfit func(Item) string
}

// Flaw is why an item does not pass. Its key gets the item's place.
type Flaw struct {
	Key           flaw.Key
	Expected, Got string
	// LeftTo is the rule that should report the cause instead.
	LeftTo scenario.BlockedError
	// Unjudged replaces all else if the test could not tell.
	Unjudged error
}

// Expecting words what a test wants, or that it must not be so.
func Expecting(wants string, want bool) string {
	if want {
		return wants
	}
	return "anything but " + wants
}

// ReplyTest returns a test of a message or an HTTP reply as a whole. outcome gives the key of a flaw.
func ReplyTest(wants string, outcome func(probe.Reply) flaw.Key, holds func(probe.Reply) bool) Test {
	return Test{
		Holds: func(item Item) bool { return holds(item.Reply) },
		Explain: func(item Item, want bool) []Flaw {
			return []Flaw{{Key: outcome(item.Reply), Expected: Expecting(wants, want), Got: cmp.Or(item.Reply.String(), "no response")}}
		},
	}
}

// ValueTest returns a test of a value, which has to be there.
func ValueTest(wants string, kind flaw.Key, holds func(value any) bool) Test {
	return Test{
		Holds: func(item Item) bool { return !item.Absent && holds(item.Value) },
		Explain: func(item Item, want bool) []Flaw {
			return []Flaw{item.Flaw(kind, Expecting(wants, want), item.Show())}
		},
	}
}

// Flaw returns a flaw in the item's value.
func (i Item) Flaw(kind flaw.Key, expected, got string) Flaw {
	if i.Absent {
		kind, got = flaw.Missing, i.Show()
	}
	return Flaw{Key: kind.At(i.Path), Expected: expected + " at " + cmp.Or(i.Written, i.Path), Got: got}
}

// Not is the opposite of t. A value that is not there, or is of a kind that t is not about, passes neither:
// a mistake in a path would otherwise pass. Nor does a request that has had no response.
func Not(t Test, looks Aspect) Test {
	needsValue := looks == JSON && !t.OfAbsence
	misfit := func(item Item) string {
		if t.Misfit == nil || item.Absent {
			return ""
		}
		return t.Misfit(item)
	}
	return Test{
		OfAbsence: t.OfAbsence,
		Holds: func(item Item) bool {
			return !t.Holds(item) && (!needsValue || !item.Absent) && misfit(item) == "" && !item.isUnanswered()
		},
		Explain: func(item Item, want bool) []Flaw {
			if item.isUnanswered() && !t.Holds(item) {
				return []Flaw{item.unanswered()}
			}
			if kind := misfit(item); kind != "" {
				return []Flaw{item.Flaw(flaw.WrongType, kind, item.Type())}
			}
			return t.Explain(item, !want)
		},
	}
}

func allOf(tests []Test) Test {
	if len(tests) == 1 {
		return tests[0]
	}
	return Test{
		Holds: func(item Item) bool { return !slices.ContainsFunc(tests, func(t Test) bool { return !t.Holds(item) }) },
		Explain: func(item Item, want bool) (flaws []Flaw) {
			if !want {
				return tests[0].Explain(item, want)
			}
			for _, t := range tests {
				if !t.Holds(item) {
					flaws = append(flaws, t.Explain(item, want)...)
				}
			}
			return flaws
		},
	}
}

// anyOf keys a failure by the first of its tests, which is the one that the others are exceptions to.
func anyOf(tests []Test) Test {
	if len(tests) == 1 {
		return tests[0]
	}
	return Test{
		Holds: func(item Item) bool { return slices.ContainsFunc(tests, func(t Test) bool { return t.Holds(item) }) },
		Explain: func(item Item, want bool) (flaws []Flaw) {
			var alternatives []string
			for _, t := range tests {
				if t.Holds(item) == want {
					continue
				}
				if more := t.Explain(item, want); !want || flaws == nil || more[0].Unjudged != nil {
					flaws = append(flaws, more...)
				} else {
					alternatives = append(alternatives, ", or "+more[0].Expected)
				}
			}
			rest := strings.Join(alternatives, "")
			if len(rest) > maxAlternativesBytes || strings.Contains(rest, "[*]") {
				rest = ", or another of the step's alternatives"
			}
			for i := range flaws {
				flaws[i].Expected += rest
			}
			return flaws
		},
	}
}

// maxAlternativesBytes keeps the exceptions in a step from burying what it is about.
const maxAlternativesBytes = 50
