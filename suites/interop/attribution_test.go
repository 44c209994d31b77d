package interop_test

import (
	"flag"
	"os"
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
	"github.com/mcpconform/mcp-conform/suites/internal/sdks"
)

const quickStartsFile = "../internal/sdks/quickstarts.txt"

var update = flag.Bool("update", false, "write the findings on the quick starts to "+quickStartsFile+"; run it without --procs")

// isRace holds for the lines of a race in the Python SDK, which a run may or may not meet. Once seen, they stay.
// One is between a call and its cancellation. In the other, the log of a refused POST comes as the session ends.
var isRace = regexp.MustCompile(`^python.* (cancel-|sse fail logging-declared)`).MatchString

var _ = DescribeTable("The findings that come with an SDK are those on its quick start", Label("attribution"), longestFirst,
	func(ctx SpecContext, sdk features.SDK, ways ...reach) {
		var found []string
		for _, to := range ways {
			report, err := suites.Run(ctx, to(ctx), suites.Options{Revisions: protocol.Revisions(), Skip: startRules})
			Expect(err).NotTo(HaveOccurred())
			target := report.Targets[0]
			Expect(target.SDK).To(Equal(sdk))
			for _, result := range target.Results {
				for _, f := range result.Findings {
					found = append(found, sdks.Line(sdk, target.Transport, result, f))
				}
			}
		}
		text, err := os.ReadFile(quickStartsFile)
		Expect(err).NotTo(HaveOccurred())
		var listed, others []string
		for line := range strings.Lines(string(text)) {
			if strings.HasPrefix(line, string(sdk)+" ") {
				listed = append(listed, line)
			} else {
				others = append(others, line)
			}
		}
		sorted := func(lines []string) []string { return slices.Compact(slices.Sorted(slices.Values(lines))) }
		if *update {
			races := slices.DeleteFunc(listed, func(line string) bool { return !isRace(line) })
			Expect(os.WriteFile(quickStartsFile, []byte(strings.Join(sorted(slices.Concat(others, races, found)), "")), 0o644)).To(Succeed())
			return
		}
		Expect(slices.DeleteFunc(sorted(found), isRace)).To(ConsistOf(slices.DeleteFunc(listed, isRace)), "run: go test . -ginkgo.label-filter=attribution -update")
	},
	Entry(nil, features.TypeScript1, overStdio(&all.TypeScript1), overHTTP(&all.TypeScript1), overHTTP(&all.TypeScript1, "-stateful"), overHTTP(&all.TypeScript1SSE)),
	Entry(nil, features.TypeScript2, overStdio(&all.TypeScript), overHTTP(&all.TypeScript)),
	Entry(nil, features.Python, overStdio(&all.PythonSDK), overHTTP(&all.PythonSDK), overHTTP(&all.PythonSDKSSE)),
	Entry(nil, features.FastMCP, overStdio(&all.FastMCP), overHTTP(&all.FastMCP), overHTTP(&all.FastMCPSSE)),
	Entry(nil, features.GoSDK, overStdio(&all.GoSDK), overHTTP(&all.GoSDK), overHTTP(&all.GoSDK, "-stateless")),
	Entry(nil, features.MCPGo, overStdio(&all.MCPGo), overHTTP(&all.MCPGo)),
)

// ownRules returns the broken rules that are not put down to the SDK.
func ownRules(target reports.Target) (rules []string) {
	for _, result := range target.Results {
		if result.Verdict.Broken() && result.Cause != reports.CauseSDK && !slices.Contains(rules, result.Rule) {
			rules = append(rules, result.Rule)
		}
	}
	return rules
}

var _ = DescribeTable("A server that is no quick start", Label("attribution"),
	func(ctx SpecContext, to reach, sdk features.SDK, own ...string) {
		report, err := suites.Run(ctx, to(ctx), suites.Options{Skip: startRules})
		Expect(err).NotTo(HaveOccurred())
		Expect(report.Targets[0].SDK).To(Equal(sdk))
		Expect(ownRules(report.Targets[0])).To(ConsistOf(own))
	},
	Entry("server-everything answers for its own code", overHTTP(&all.Everything), features.TypeScript1,
		"session-ended-404", "logging-level-invalid", "task-forbidden", "content-fits-older-session"),
	Entry("server-memory answers for nothing", overStdio(&all.Memory), features.TypeScript1),
	Entry("server-filesystem answers for nothing", overStdio(&all.Filesystem), features.TypeScript1),
	Entry("a low-level server answers for what its handlers say", overStdio(&all.TypeScript1Low), features.TypeScript1, "tool-unknown-protocol-error"),
)
