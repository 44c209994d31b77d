package interop_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing/fstest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
	"github.com/mcpconform/mcp-conform/suites/interop/internal/peers"
)

// ruleFor has the verdict and the rule that each kind of planted bug is owed. Both tools that always
// fail do so by an exception, which is the better finding.
var ruleFor = map[string]string{
	"crash":               "fail request-answered",
	"stdout":              "fail stdout-only-messages",
	"output-schema":       "fail tool-output-matches-schema",
	"exception":           "advice input-handled",
	"always-fails":        "advice input-handled",
	"undeclared-argument": "advice tool-arguments-declared",
	"not-read-only":       "advice tool-read-only-kept",
	"not-idempotent":      "advice tool-idempotent-kept",
}

// planted returns "VERDICT RULE SUBJECT" for each bug of a manifest.
func planted(manifest string, withWriters bool) (lines []string) {
	GinkgoHelper()
	var bugs []struct {
		Subject, Kind string
		Writes        bool
	}
	text, err := os.ReadFile("internal/peers/" + manifest)
	Expect(err).NotTo(HaveOccurred())
	Expect(json.Unmarshal(text, &bugs)).To(Succeed())
	for _, bug := range bugs {
		rule := ruleFor[bug.Kind]
		if strings.HasPrefix(bug.Subject, "resource ") {
			rule = "advice resource-readable"
		}
		if withWriters || !bug.Writes {
			lines = append(lines, rule+" "+bug.Subject)
		}
	}
	return lines
}

// judged runs the suite, and returns a line like those of planted for each finding that is not among the SDK's, and their scenarios.
func judged(ctx SpecContext, command []string, options suites.Options, ofSDK []string) (lines, scenarios []string) {
	GinkgoHelper()
	report, err := suites.Run(ctx, suites.Target{Command: command}, options)
	Expect(err).NotTo(HaveOccurred())
	Expect(report.Write(GinkgoWriter, reports.Terminal, reports.Options{})).To(Succeed())
	Expect(report.Targets[0].Problem).To(BeNil())
	for _, result := range report.Targets[0].Results {
		Expect(result.Verdict).NotTo(Equal(reports.Error), result.Rule)
		for _, finding := range result.Findings {
			if !slices.Contains(ofSDK, result.Rule) {
				Expect(result.Cause).To(BeEmpty(), result.Rule)
				lines, scenarios = append(lines, string(result.Verdict)+" "+result.Rule+" "+finding.Subject), append(scenarios, finding.Scenario)
			}
		}
	}
	return lines, scenarios
}

func verdictsOf(ctx SpecContext, command, scenarios []string) (verdicts []reports.Verdict) {
	GinkgoHelper()
	feature := fstest.MapFS{"my.feature": {Data: []byte("Feature: Regressions\n\n" + strings.Join(scenarios, "\n"))}}
	report, err := suites.Run(ctx, suites.Target{Command: command}, suites.Options{Features: feature, Rules: []string{"my.*"}})
	Expect(err).NotTo(HaveOccurred())
	Expect(report.Write(GinkgoWriter, reports.Terminal, reports.Options{})).To(Succeed())
	for _, result := range report.Targets[0].Results {
		verdicts = append(verdicts, result.Verdict)
	}
	return verdicts
}

// The peers and their bugs were written from the list of kinds alone, without sight of how inputs are made.
// They need a quiet machine, since a run gives its inputs a minute.
var _ = DescribeTableSubtree("A server with planted bugs", Label("planted", "timed"), Serial,
	func(peer *peers.Peer, manifest string, ofSDK ...string) {
		fixed := func() []string { return slices.Concat(peer.Stdio, []string{"-fixed"}) }

		It("shows a default run those of its read-only parts", func(ctx SpecContext) {
			found, _ := judged(ctx, peer.Stdio, suites.Options{}, ofSDK)
			Expect(found).To(ConsistOf(planted(manifest, false)))
		})

		It("shows all to a run that may call every tool, each with a scenario that fails until it is fixed", func(ctx SpecContext) {
			found, scenarios := judged(ctx, peer.Stdio, suites.Options{CallTools: suites.CallAll}, ofSDK)
			Expect(found).To(ConsistOf(planted(manifest, true)))
			Expect(verdictsOf(ctx, peer.Stdio, scenarios)).To(And(HaveLen(len(found)), HaveEach(reports.Fail)))
			Expect(verdictsOf(ctx, fixed(), scenarios)).To(And(HaveLen(len(found)), HaveEach(reports.Pass)))
		})

		It("is clean once they are fixed", func(ctx SpecContext) {
			found, _ := judged(ctx, fixed(), suites.Options{CallTools: suites.CallAll}, ofSDK)
			Expect(found).To(BeEmpty())
		})
	},
	Entry("on the TypeScript SDK", &all.Tracker, "tracker/bugs.json",
		"cursor-invalid-error", "resource-unknown-error", "id-large-preserved", "task-param-ignored", "tool-output-schema-draft-07", "tool-unknown-protocol-error"),
	Entry("on the Python SDK", &all.Shop, "shop_bugs.json",
		"completion-unknown-prompt", "cursor-invalid-error", "prompt-argument-missing-error", "prompt-unknown-error", "resource-unknown-error",
		"cancel-burst-survived", "logging-declared", "method-unknown-code", "tool-unknown-protocol-error", "tool-schema-inline"),
)
