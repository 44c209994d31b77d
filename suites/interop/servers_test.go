package interop_test

import (
	"fmt"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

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

var _ = DescribeTable("The findings on a real server, in every revision that it speaks", Label("findings"),
	func(ctx SpecContext, to reach, revisions int, want ...string) {
		report, err := suites.Run(ctx, to(ctx), suites.Options{Revisions: protocol.Revisions()})
		Expect(err).NotTo(HaveOccurred())
		Expect(report.Write(GinkgoWriter, reports.Terminal, reports.Options{})).To(Succeed())
		target := report.Targets[0]
		Expect(target.Problem).To(BeNil())
		Expect(findingsOf(target)).To(ConsistOf(want))
		Expect(target.Revisions).To(HaveLen(revisions))
		// A run that skipped everything would have no findings either.
		Expect(target.Results).To(ContainElement(And(HaveField("Rule", "tool-result-shape"), HaveField("Verdict", reports.Pass))))
	},
	Entry("server-everything on HTTP", overHTTP(&all.Everything), 4),
	Entry("server-everything on HTTP+SSE", overHTTP(&all.EverythingSSE), 4),
	Entry("server-everything on stdio", overStdio(&all.Everything), 4),
	Entry("server-memory", overStdio(&all.Memory), 4),
	Entry("server-filesystem", overStdio(&all.Filesystem), 4),
	Entry("the TypeScript SDK on HTTP", overHTTP(&all.TypeScript), 5),
	Entry("the TypeScript SDK on stdio", overStdio(&all.TypeScript), 5),
	Entry("go-sdk, stateful", overHTTP(&all.GoSDK), 4),
	Entry("go-sdk, stateless", overHTTP(&all.GoSDK, "-stateless"), 5),
	Entry("go-sdk, JSON", overHTTP(&all.GoSDK, "-json"), 4),
	Entry("go-sdk on stdio", overStdio(&all.GoSDK), 5),
	Entry("mcp-go on HTTP", overHTTP(&all.MCPGo), 5),
	Entry("mcp-go on stdio", overStdio(&all.MCPGo), 5),
)
