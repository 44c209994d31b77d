// Package conformtest judges an MCP server from a test of the standard testing package.
package conformtest

import (
	"testing"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
	"github.com/mcpconform/mcp-conform/suites/internal/gate"
)

// Options adjust [Run]. The zero value is ready to use.
type Options struct {
	suites.Options
	// FailOn is the weakest level that fails a test. Weaker findings are logged. It defaults to features.Must.
	FailOn features.Level
	// Baseline is the path of a file of known findings, which are logged. A stale entry fails.
	Baseline string
	// UpdateBaseline first writes this run's findings to Baseline, which need not exist yet, and drops its stale
	// entries. A run that was not judged to the end writes nothing.
	UpdateBaseline bool
}

// Run judges target once, and reports each rule as a subtest named by its id. A rule that could
// not be judged fails. A server that could not be judged to the end fails t, with no subtests.
func Run(t *testing.T, target suites.Target, options Options) *reports.Report {
	t.Helper()
	report, err := gate.Run(t.Context(), target, gate.Options(options), func(note string) { t.Log(note) })
	if err != nil {
		t.Fatal(err)
	}
	if report.Targets[0].Problem != nil {
		t.Fatal("\n" + gate.Text(report, options.FailOn))
	}
	seen := map[string]bool{}
	for _, result := range gate.Results(report) {
		if seen[result.Rule] {
			continue
		}
		seen[result.Rule] = true
		t.Run(result.Rule, func(t *testing.T) {
			t.Helper()
			switch decision := gate.Decide(report, result.Rule, options.FailOn); {
			case decision.Failed:
				t.Error("\n" + decision.Text)
			case decision.Skipped:
				t.Skip(decision.Text)
			case decision.Text != "":
				t.Log("\n" + decision.Text)
			}
		})
	}
	return report
}
