package conformginkgo_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/reports"
	. "github.com/mcpconform/mcp-conform/suites/conformginkgo"
)

func TestMatchers(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "conformginkgo")
}

var _ = Describe("the matchers", func() {
	report := &reports.Report{Targets: []reports.Target{{Results: []reports.Result{
		{Rule: "kept", Level: features.Must, Verdict: reports.Pass},
		{Rule: "kept", Level: features.Must, Verdict: reports.Skip},
		{Rule: "skipped", Level: features.Must, Verdict: reports.Skip, Message: "no tools"},
		{Rule: "bent", Level: features.Should, Verdict: reports.Pass},
		{Rule: "bent", Level: features.Should, Verdict: reports.Warn, Findings: []reports.Finding{{Expected: "HTTP 404", Got: "HTTP 400"}}},
	}}}}

	It("read verdicts over all revisions", func() {
		Expect(report).To(And(Conform(features.Must), PassRule("kept"), BreakRule("bent")))
		Expect(report).NotTo(Or(Conform(features.Should), PassRule("bent"), PassRule("skipped"), BreakRule("kept")))
		Expect(&reports.Report{Targets: []reports.Target{{Problem: &reports.Problem{Cause: "down"}}}}).NotTo(Conform(features.Must))
	})

	It("show the finding or the reason", func() {
		Expect(Conform(features.Should).FailureMessage(report)).To(MatchRegexp(`(?s)to conform at the level "should".*WARN bent.*got +HTTP 400`))
		Expect(PassRule("skipped").FailureMessage(report)).To(And(ContainSubstring("no tools"), Not(ContainSubstring("bent"))))
		Expect(BreakRule("bent").NegatedFailureMessage(report)).To(ContainSubstring("not to break bent"))
	})

	It("refuse what they cannot judge", func() {
		Expect(BreakRule("typo").Match(report)).Error().To(MatchError(ContainSubstring(`no result for the rule "typo"`)))
		Expect(Conform(features.Must).Match("text")).Error().To(MatchError(ContainSubstring("got string")))
		Expect(Conform(features.Must).Match((*reports.Report)(nil))).Error().To(HaveOccurred())
	})
})
