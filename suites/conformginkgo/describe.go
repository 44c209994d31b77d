// Package conformginkgo judges an MCP server from a Ginkgo suite, and has Gomega matchers for a report.
package conformginkgo

import (
	"cmp"
	"strings"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
	"github.com/mcpconform/mcp-conform/suites/internal/gate"
)

// Options adjust [DescribeServer]. The zero value is ready to use.
type Options struct {
	suites.Options
	// FailOn is the weakest level that fails a spec. Weaker findings become report entries. It defaults to features.Must.
	FailOn features.Level
	// Baseline is the path of a file of known findings, which become report entries. A stale entry fails.
	Baseline string
	// UpdateBaseline first writes this run's findings to Baseline, which need not exist yet, and drops its stale
	// entries. A run that was not judged to the end writes nothing.
	UpdateBaseline bool
}

// DescribeServer declares a container with one It for each rule, labelled rule:ID, level:LEVEL and
// topic:TOPIC. The server is judged once, before the first of them runs. Only then is target
// called, which may use DeferCleanup. The container is Ordered, so it cannot be inside another that is.
func DescribeServer(text string, target func() suites.Target, options Options) bool {
	location := types.NewCodeLocation(1)
	return ginkgo.Describe(text, location, ginkgo.Ordered, ginkgo.ContinueOnFailure, func() {
		rules, err := suites.Rules(options.Options)
		if err != nil {
			panic(err.Error()) // this stops the suite, where a filter could leave a failing spec out
		}
		var report *reports.Report
		ginkgo.BeforeAll(location, func(ctx ginkgo.SpecContext) {
			log := func(note string) { ginkgo.AddReportEntry("baseline", note) }
			if report, err = gate.Run(ctx, target(), gate.Options(options), log); err != nil {
				ginkgo.Fail(err.Error())
			}
			if report.Targets[0].Problem != nil {
				ginkgo.Fail(gate.Text(report, options.FailOn))
			}
		})
		for _, rule := range rules {
			ginkgo.It(rule.ID+": "+rule.Title, location, labelsOf(rule), func() {
				switch decision := gate.Decide(report, rule.ID, options.FailOn); {
				case decision.Failed:
					ginkgo.Fail(decision.Text)
				case decision.Skipped:
					ginkgo.Skip(decision.Text)
				case decision.Text != "":
					ginkgo.AddReportEntry(rule.ID, decision.Text)
				}
			})
		}
	})
}

func labelsOf(rule features.Rule) ginkgo.Labels {
	return ginkgo.Label("rule:"+labelText(rule.ID), "level:"+string(rule.Level), "topic:"+labelText(rule.Topic))
}

// labelText leaves out the characters that Ginkgo keeps for its filters.
func labelText(text string) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return strings.ContainsRune("&|!,()/{}: \t", r) })
	return cmp.Or(strings.Join(words, "-"), "none")
}
