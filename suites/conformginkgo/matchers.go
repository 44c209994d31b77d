package conformginkgo

import (
	"errors"
	"fmt"
	"slices"

	"github.com/onsi/gomega/types"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites/internal/gate"
)

// Conform succeeds for a *reports.Report that is fully judged, with no finding of level failOn or
// stronger beyond the baseline applied to it.
func Conform(failOn features.Level) types.GomegaMatcher {
	return &matcher{fmt.Sprintf("conform at the level %q", failOn), func(report *reports.Report) (bool, string, error) {
		return report.Outcome(failOn) == reports.Clean, gate.Text(report, failOn), nil
	}}
}

// PassRule succeeds for a *reports.Report in which the rule passes, in every revision where it applies.
// A rule that was only skipped has not passed.
func PassRule(id string) types.GomegaMatcher {
	return ruleMatcher("pass "+id, id, func(verdicts []reports.Verdict) bool {
		return slices.Contains(verdicts, reports.Pass) &&
			!slices.ContainsFunc(verdicts, func(v reports.Verdict) bool { return v != reports.Pass && v != reports.Skip })
	})
}

// BreakRule succeeds for a *reports.Report in which the rule has a finding, at any level and in any revision.
func BreakRule(id string) types.GomegaMatcher {
	return ruleMatcher("break "+id, id, func(verdicts []reports.Verdict) bool { return slices.ContainsFunc(verdicts, reports.Verdict.Broken) })
}

// ruleMatcher gives an error for a rule that the report lacks, so that a typo cannot satisfy NotTo.
func ruleMatcher(claim, id string, holds func([]reports.Verdict) bool) types.GomegaMatcher {
	return &matcher{claim, func(report *reports.Report) (bool, string, error) {
		part := gate.Only(report, id)
		var verdicts []reports.Verdict
		for _, result := range gate.Results(part) {
			verdicts = append(verdicts, result.Verdict)
		}
		if verdicts == nil {
			return false, "", fmt.Errorf("the report has no result for the rule %q:\n%s", id, gate.Text(report, ""))
		}
		return holds(verdicts), gate.Text(part, ""), nil
	}}
}

type matcher struct {
	claim string
	check func(*reports.Report) (holds bool, shown string, err error)
}

func (m *matcher) Match(actual any) (bool, error) {
	report, ok := actual.(*reports.Report)
	if !ok {
		return false, fmt.Errorf("expected a *reports.Report, got %T", actual)
	}
	if report == nil {
		return false, errors.New("the report is nil")
	}
	holds, _, err := m.check(report)
	return holds, err
}

func (m *matcher) FailureMessage(actual any) string { return m.message("to", actual) }

func (m *matcher) NegatedFailureMessage(actual any) string { return m.message("not to", actual) }

func (m *matcher) message(to string, actual any) string {
	_, shown, _ := m.check(actual.(*reports.Report))
	return fmt.Sprintf("Expected the server %s %s\n\n%s", to, m.claim, shown)
}
