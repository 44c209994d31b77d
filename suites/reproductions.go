package suites

import (
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites/internal/explore"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
)

// reporters are the rules that report each kind of bug.
var reporters = map[explore.Kind][]string{
	explore.Ends:          {"request-answered"},
	explore.Drops:         {"request-answered"},
	explore.Prints:        {"stdout-only-messages"},
	explore.BrokenOutput:  {"tool-output-matches-schema"},
	explore.Malformed:     {"tool-result-shape", "prompt-result-shape", "resource-contents-shape"},
	explore.Internal:      {"input-handled", "resource-readable", "prompt-gettable"},
	explore.Undeclared:    {"tool-arguments-declared"},
	explore.AlwaysFails:   {"tool-succeeds"},
	explore.NotReadOnly:   {"tool-read-only-kept"},
	explore.NotIdempotent: {"tool-idempotent-kept"},
}

// addReproductions gives each finding that an exploration has confirmed its input and its regression test.
func (e exporter) addReproductions(result *reports.Result, bugs []explore.Bug) {
	for i, f := range result.Findings {
		candidates := slices.DeleteFunc(slices.Clone(bugs), func(bug explore.Bug) bool {
			return !slices.Contains(reporters[bug.Kind], result.Rule) || f.Subject == "" || f.Subject != e.text(bug.Subject) && f.Subject != e.text(bug.Read)
		})
		if len(candidates) == 0 {
			continue
		}
		bug := candidates[max(0, slices.IndexFunc(candidates, func(bug explore.Bug) bool {
			return bug.Key.Code == f.Code && strings.HasSuffix(f.Path, strings.TrimPrefix(bug.Key.Path, "$"))
		}))]
		result.Findings[i].Input, result.Findings[i].Scenario = e.whole(bug.Input), e.whole(bug.Scenario)
		result.Findings[i].Fatal = bug.Kind == explore.Ends
	}
}

// markFatal marks the findings about a call that has ended the process when sent alone.
func (e exporter) markFatal(findings []reports.Finding, evidence []traffic.Evidence) {
	for _, piece := range evidence {
		call, isCall := piece.(*traffic.Call)
		for i, f := range findings {
			if isCall && call.Exchange.Fatal != "" && f.Subject != "" && f.Subject == e.text(inventory.SubjectOf(call)) {
				findings[i].Fatal = true
			}
		}
	}
}

// whole is text for what would be of no use once cut.
func (e exporter) whole(text string) string {
	const most = 60 << 10 // a feature file has no longer line
	return e.redactor.Excerpt(text, most)
}
