package suites

import (
	"errors"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// row says how the keys of a test case differ from those of the other rows of its outline: a user's row, and the start
// of a driven one, stand before the subject. Any other is a probe. The first cell of a server rule's row is its name.
func (t *testCase) row() (prefix, probe string) {
	switch {
	case t.example == nil:
		return "", ""
	case t.rule.Custom:
		return "example | " + strings.Join(t.example, " | ") + " | ", ""
	case t.rule.Driven:
		return "example | " + t.example[0] + " | ", ""
	case strings.HasPrefix(t.rule.ID, "client-"):
		return "", "row-" + flaw.Digest(t.example...)
	}
	return "", t.example[0]
}

func withPrefix(prefix, subject string) string {
	if prefix == "" {
		return subject
	}
	return strings.TrimSpace(prefix + subject)
}

// findings returns those of all the rule's cases, each key once.
func (rule *plannedRule) findings() (findings scenario.BrokenError) {
	seen := map[flaw.Key]bool{}
	for _, t := range rule.cases {
		prefix, probe := t.row()
		broken, _ := errors.AsType[scenario.BrokenError](t.outcome.Err)
		for _, f := range broken.On(probe) {
			if f.Subject = withPrefix(prefix, f.Subject); !seen[scenario.KeyOf(f)] {
				findings, seen[scenario.KeyOf(f)] = append(findings, f), true
			}
		}
	}
	return findings
}
