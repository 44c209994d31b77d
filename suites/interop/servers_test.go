package interop_test

import (
	"fmt"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
)

// findingsOf returns a line for each rule that neither passes nor is skipped in some revision:
// "VERDICT RULE", followed by those revisions unless it is all in which the rule was judged.
func findingsOf(target reports.Target) (lines []string) {
	where, judged := map[string][]protocol.Revision{}, map[string]int{}
	for _, result := range target.Results {
		if result.Verdict != reports.Skip {
			judged[result.Rule]++
		}
		if result.Verdict != reports.Pass && result.Verdict != reports.Skip {
			key := string(result.Verdict) + " " + result.Rule
			where[key] = append(where[key], result.Revision)
		}
	}
	for key, revisions := range where {
		if _, rule, _ := strings.Cut(key, " "); len(revisions) < judged[rule] {
			key += fmt.Sprint(" ", revisions)
		}
		lines = append(lines, key)
	}
	slices.Sort(lines)
	return lines
}

// startRules time a launch. Beside other specs they would time the machine's load, so they have a spec that runs alone.
var startRules = []string{"start-prompt", "handshake-after-discover"}

var _ = DescribeTable("A quick start is quick enough to start", Label("timed"),
	func(ctx SpecContext, to reach) {
		report, err := suites.Run(ctx, to(ctx), suites.Options{Rules: startRules})
		Expect(err).NotTo(HaveOccurred())
		Expect(findingsOf(report.Targets[0])).To(BeEmpty())
		Expect(report.Outcome(features.Advice)).To(Equal(reports.Clean))
	},
	Entry("TypeScript 1", overStdio(&all.TypeScript1)), Entry("TypeScript 2", overStdio(&all.TypeScript)),
	Entry("the Python SDK", overStdio(&all.PythonSDK)), Entry("fastmcp", overStdio(&all.FastMCP)),
	Entry("go-sdk", overStdio(&all.GoSDK)), Entry("mcp-go", overStdio(&all.MCPGo)),
)

// runWithFindings runs the suite, and expects a whole run whose findings are want.
func runWithFindings(ctx SpecContext, to reach, options suites.Options, want []string) *reports.Report {
	GinkgoHelper()
	options.Skip = slices.Concat(options.Skip, startRules)
	report, err := suites.Run(ctx, to(ctx), options)
	Expect(err).NotTo(HaveOccurred())
	Expect(report.Write(GinkgoWriter, reports.Terminal, reports.Options{})).To(Succeed())
	target := report.Targets[0]
	Expect(target.Problem).To(BeNil())
	Expect(target.SDK).NotTo(BeEmpty())
	Expect(findingsOf(target)).To(ConsistOf(want))
	// A run that skipped everything would have no findings either.
	Expect(target.Results).To(ContainElement(And(HaveField("Rule", "tool-result-shape"), HaveField("Verdict", reports.Pass))))
	return report
}

// Each fail has been checked against the specification. Some are less plain than the others:
//   - server-everything sends resource_link in revisions that are older than that kind of content.
//   - The TypeScript SDK on stdio checks the version of a process's first request only.
//   - Stateful go-sdk checks the version header of a POST, but opens a GET stream for one that is no date.
var _ = DescribeTable("The findings on a real server, in every revision that it speaks", Label("findings"),
	func(ctx SpecContext, to reach, revisions int, want ...string) {
		report := runWithFindings(ctx, to, suites.Options{Revisions: protocol.Revisions()}, want)
		Expect(report.Targets[0].Revisions).To(HaveLen(revisions))
	},
	Entry("server-everything on HTTP", overHTTP(&all.Everything), 4,
		"fail origin-foreign-refused", "fail session-ended-404", "fail tool-result-shape [2024-11-05 2025-03-26]",
		"warn cursor-invalid-error", "warn logging-level-invalid", "warn resource-unknown-error", "warn task-forbidden",
		"advice id-large-preserved", "advice tool-output-schema-draft-07", "advice tool-unknown-protocol-error",
	),
	Entry("server-everything on HTTP+SSE", overHTTP(&all.EverythingSSE), 4,
		"fail batch-accepted", "fail origin-foreign-refused", "fail tool-result-shape [2024-11-05 2025-03-26]",
		"warn cursor-invalid-error", "warn logging-level-invalid", "warn resource-unknown-error", "warn task-forbidden",
		"advice id-large-preserved", "advice tool-output-schema-draft-07", "advice tool-unknown-protocol-error", "advice stream-unbuffered",
	),
	Entry("server-everything on stdio", overStdio(&all.Everything), 4,
		"fail batch-accepted", "fail tool-result-shape [2024-11-05 2025-03-26]",
		"warn cursor-invalid-error", "warn logging-level-invalid", "warn resource-unknown-error", "warn task-forbidden",
		"advice id-large-preserved", "advice tool-output-schema-draft-07", "advice tool-unknown-protocol-error",
	),
	Entry("server-memory", overStdio(&all.Memory), 4,
		"fail batch-accepted",
		"warn cursor-invalid-error", "warn resource-unknown-error",
		"advice id-large-preserved", "advice task-param-ignored", "advice tool-output-schema-draft-07", "advice tool-unknown-protocol-error",
	),
	Entry("server-filesystem", overStdio(&all.Filesystem), 4,
		"fail batch-accepted",
		"warn cursor-invalid-error",
		"advice id-large-preserved", "advice task-param-ignored", "advice tool-output-schema-draft-07", "advice tool-unknown-protocol-error",
	),
	Entry("the TypeScript SDK on HTTP", overHTTP(&all.TypeScript), 5,
		"warn cursor-invalid-error", "warn resource-unknown-error", "warn sse-priming-event",
		"advice id-large-preserved",
	),
	Entry("the TypeScript SDK on stdio", overStdio(&all.TypeScript), 5,
		"fail batch-accepted", "fail version-unsupported-error",
		"warn cursor-invalid-error", "warn resource-unknown-error",
		"advice id-large-preserved",
	),
	Entry("go-sdk, stateful", overHTTP(&all.GoSDK), 4,
		"fail origin-foreign-refused", "fail version-header-invalid-400",
		"warn logging-level-invalid", "warn resource-unknown-error", "warn session-missing-400", "warn sse-priming-event",
		"advice id-large-preserved", "advice method-unknown-code", "advice stream-unbuffered",
	),
	Entry("go-sdk, stateless", overHTTP(&all.GoSDK, "-stateless"), 5,
		"fail header-name-decoded", "fail origin-foreign-refused",
		"warn logging-level-invalid", "warn resource-unknown-error", "warn sse-no-buffering-header", "warn sse-priming-event",
		"advice id-large-preserved", "advice method-unknown-code [2024-11-05 2025-03-26 2025-06-18 2025-11-25]", "advice stream-unbuffered",
	),
	Entry("go-sdk, JSON", overHTTP(&all.GoSDK, "-json"), 4,
		"fail origin-foreign-refused", "fail version-header-invalid-400",
		"warn logging-level-invalid", "warn resource-unknown-error", "warn session-missing-400",
		"advice id-large-preserved", "advice method-unknown-code", "advice stream-unbuffered",
	),
	Entry("go-sdk on stdio", overStdio(&all.GoSDK), 5,
		"fail batch-forms-accepted",
		"warn logging-level-invalid", "warn resource-unknown-error",
		"advice id-large-preserved", "advice malformed-survived",
	),
	Entry("mcp-go on HTTP", overHTTP(&all.MCPGo), 5,
		"fail batch-accepted", "fail origin-foreign-refused", "fail session-ended-404",
		"warn session-missing-400", "warn sse-no-buffering-header", "warn sse-priming-event", "advice stream-unbuffered",
	),
	Entry("mcp-go on stdio", overStdio(&all.MCPGo), 5,
		"fail batch-accepted",
	),
)

// fastmcp ends the session about once in ten times when a call and its cancellation come together,
// so its verdicts on cancellation cannot be pinned.
var withoutCancellation = suites.Options{Skip: []string{"cancel-*"}}

// These are judged in the default revisions only, since a launch of Python costs a second of CPU.
var _ = DescribeTable("The findings and the exit code on a quick start", Label("findings", "quick-starts"),
	func(ctx SpecContext, to reach, options suites.Options, outcome reports.Outcome, want ...string) {
		report := runWithFindings(ctx, to, options, want)
		Expect(report.Outcome(features.Must)).To(Equal(outcome))
		Expect(ownRules(report.Targets[0])).To(BeEmpty())
		var text strings.Builder
		Expect(report.Write(&text, reports.Terminal, reports.Options{})).To(Succeed())
		Expect(strings.Count(text.String(), "\n")).To(BeNumerically("<=", 25))
	},
	Entry("the Python SDK on HTTP", overHTTP(&all.PythonSDK), suites.Options{}, reports.Clean,
		"warn cursor-invalid-error", "warn prompt-argument-missing-error", "warn prompt-unknown-error", "warn resource-unknown-error", "warn sse-priming-event",
		"advice method-unknown-code", "advice tool-unknown-protocol-error",
	),
	Entry("the Python SDK on HTTP+SSE", overHTTP(&all.PythonSDKSSE), suites.Options{}, reports.Clean,
		"warn cursor-invalid-error", "warn prompt-argument-missing-error", "warn prompt-unknown-error", "warn resource-unknown-error",
		"advice logging-declared", "advice method-unknown-code", "advice tool-unknown-protocol-error",
	),
	Entry("the Python SDK on stdio", overStdio(&all.PythonSDK), suites.Options{}, reports.Clean,
		"warn cursor-invalid-error", "warn prompt-argument-missing-error", "warn prompt-unknown-error", "warn resource-unknown-error",
		"advice cancel-burst-survived", "advice logging-declared", "advice method-unknown-code", "advice tool-unknown-protocol-error",
	),
	Entry("fastmcp on HTTP", overHTTP(&all.FastMCP), withoutCancellation, reports.Findings,
		"fail origin-foreign-refused",
		"warn cursor-invalid-error", "warn prompt-argument-missing-error", "warn prompt-unknown-error", "warn sse-priming-event",
		"advice method-unknown-code", "advice tool-unknown-protocol-error",
	),
	Entry("fastmcp on HTTP+SSE", overHTTP(&all.FastMCPSSE), withoutCancellation, reports.Findings,
		"fail origin-foreign-refused",
		"warn cursor-invalid-error", "warn prompt-argument-missing-error", "warn prompt-unknown-error",
		"advice logging-declared", "advice method-unknown-code", "advice tool-unknown-protocol-error",
	),
	Entry("fastmcp on stdio", overStdio(&all.FastMCP), withoutCancellation, reports.Clean,
		"warn cursor-invalid-error", "warn prompt-argument-missing-error", "warn prompt-unknown-error",
		"advice logging-declared", "advice method-unknown-code", "advice tool-unknown-protocol-error",
	),
	Entry("the TypeScript SDK 1.x on HTTP", overHTTP(&all.TypeScript1), suites.Options{}, reports.Findings,
		"fail origin-foreign-refused",
		"warn cursor-invalid-error", "warn resource-unknown-error", "warn sse-priming-event",
		"advice id-large-preserved", "advice task-param-ignored", "advice tool-unknown-protocol-error", "advice request-size-usual", "advice tool-output-schema-draft-07",
	),
	Entry("the TypeScript SDK 1.x on stdio", overStdio(&all.TypeScript1), suites.Options{}, reports.Clean,
		"warn cursor-invalid-error", "warn resource-unknown-error",
		"advice id-large-preserved", "advice task-param-ignored", "advice tool-unknown-protocol-error", "advice tool-output-schema-draft-07",
	),
)

var _ = DescribeTable("Twenty runs in a row give the same verdicts", Label("stability"), longestFirst,
	func(ctx SpecContext, to reach) {
		target := to(ctx)
		verdicts := func() map[string]reports.Verdict {
			report, err := suites.Run(ctx, target, suites.Options{Skip: startRules})
			Expect(err).NotTo(HaveOccurred())
			Expect(report.Targets[0].Problem).To(BeNil())
			all := map[string]reports.Verdict{}
			for _, result := range report.Targets[0].Results {
				all[result.Rule+" "+string(result.Revision)] = result.Verdict
			}
			return all
		}
		first := verdicts()
		for run := 2; run <= 20; run++ {
			Expect(verdicts()).To(BeComparableTo(first), "run %d", run)
		}
	},
	Entry("server-everything on HTTP", overHTTP(&all.Everything)),
	Entry("server-memory", overStdio(&all.Memory)),
	Entry("the TypeScript SDK on HTTP", overHTTP(&all.TypeScript)),
	Entry("go-sdk, stateless", overHTTP(&all.GoSDK, "-stateless")),
	Entry("go-sdk on stdio", overStdio(&all.GoSDK)),
	Entry("mcp-go on HTTP", overHTTP(&all.MCPGo)),
	Entry("mcp-go on stdio", overStdio(&all.MCPGo)),
)
