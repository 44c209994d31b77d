package reports_test

import (
	"fmt"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/reports"
)

func ExampleReport_Outcome() {
	report := reports.Report{Targets: []reports.Target{{Results: []reports.Result{
		{Rule: "session-ended-404", Level: features.Must, Verdict: reports.Pass},
		{Rule: "an-example-rule", Level: features.Should, Verdict: reports.Warn},
	}}}}
	fmt.Println(report.Outcome(features.Must) == reports.Clean)
	fmt.Println(report.Outcome(features.Should) == reports.Findings)
	// Output:
	// true
	// true
}
