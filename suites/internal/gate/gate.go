// Package gate decides what a run means to a test, in the same way for every test framework.
package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/baselinefile"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
)

// Options are those of every adapter, which documents them.
type Options struct {
	suites.Options
	FailOn         features.Level
	Baseline       string
	UpdateBaseline bool
}

// Run judges target, and applies the baseline if one is named. What there is to say of the baseline goes to log.
// The error is for a wrong call, or a baseline that cannot be read or written.
func Run(ctx context.Context, target suites.Target, options Options, log func(note string)) (*reports.Report, error) {
	if !slices.Contains([]features.Level{"", features.Must, features.Should, features.Advice}, options.FailOn) {
		return nil, fmt.Errorf("%q is not a level; use must, should or advice", options.FailOn)
	}
	baseline, err := baselinefile.Open(baselinefile.Options{
		Path: options.Baseline, Update: options.UpdateBaseline, PathName: "Options.Baseline", UpdateName: "Options.UpdateBaseline",
	})
	if err != nil {
		return nil, err
	}
	report, err := suites.Run(ctx, target, options.Options)
	if err != nil {
		return nil, err
	}
	notes, err := baseline.Apply(report)
	for _, note := range notes {
		log(note)
	}
	return report, err
}

// Decision is what becomes of the test for one rule.
type Decision struct {
	Failed, Skipped bool
	// Text is the failure, the reason for the skip, or something to log. It is empty for a plain pass.
	Text string
}

// Decide sums up one rule over every revision. A Problem is left to the caller.
func Decide(report *reports.Report, rule string, failOn features.Level) Decision {
	part := Only(report, rule)
	var reasons []string
	judged, noteworthy := false, false
	for _, result := range Results(part) {
		if result.Verdict == reports.Skip {
			reasons = append(reasons, result.Message)
		} else {
			judged, noteworthy = true, noteworthy || result.Verdict != reports.Pass || result.Message != ""
		}
	}
	switch failed := part.Outcome(cmp.Or(failOn, features.Must)) != reports.Clean; {
	case failed || noteworthy:
		return Decision{Failed: failed, Text: Text(part, failOn)}
	case judged:
		return Decision{}
	case reasons == nil:
		return Decision{Skipped: true, Text: "the rule is in none of the revisions that were judged"}
	}
	// A reason may quote the server.
	return Decision{Skipped: true, Text: strings.Map(graphic, strings.Join(slices.Compact(reasons), "; "))}
}

func graphic(r rune) rune {
	if unicode.IsGraphic(r) {
		return r
	}
	return unicode.ReplacementChar
}

// Only returns the part of report that is about one rule.
func Only(report *reports.Report, rule string) *reports.Report {
	part := &reports.Report{FormatVersion: report.FormatVersion}
	for _, target := range report.Targets {
		target.Problem = nil
		target.Results = slices.DeleteFunc(slices.Clone(target.Results), func(r reports.Result) bool { return r.Rule != rule })
		target.Stale = slices.DeleteFunc(slices.Clone(target.Stale), func(e reports.BaselineEntry) bool { return e.Rule != rule })
		part.Targets = append(part.Targets, target)
	}
	return part
}

// Results returns the results of every target.
func Results(report *reports.Report) (results []reports.Result) {
	for _, target := range report.Targets {
		results = append(results, target.Results...)
	}
	return results
}

// Text returns the terminal report.
func Text(report *reports.Report, failOn features.Level) string {
	var text strings.Builder
	_ = report.Write(&text, reports.Terminal, reports.Options{FailOn: failOn, Unfolded: true}) // neither the format nor the writer can fail
	return text.String()
}
