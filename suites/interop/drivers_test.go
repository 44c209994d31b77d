package interop_test

import (
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
	"github.com/mcpconform/mcp-conform/suites/interop/internal/peers"
)

func typeScriptDriver(d peers.Drivers) []string { return d.TypeScript }
func pythonDriver(d peers.Drivers) []string     { return d.Python }
func goDriver(d peers.Drivers) []string         { return d.Go }

// Each finding has been checked against the specification, and against the SDK's source:
//   - session-renewed: after a 404, "Session Management" wants a new initialize. All three only return the error.
//   - oauth-needs-pkce: "Authorization Code Protection" wants a refusal without code_challenge_methods_supported.
//   - sse-line-ends, sse-noise: the standard for event streams has CR as a line end, and skips a leading byte-order mark.
//   - roots-unsupported: "Error Handling" of roots gives -32601 for a client without them.
//   - name-header-base64, standard-headers: "Value Encoding" wants base64 for a name that is not ASCII.
//   - unknown-result-type, empty-cursor: "ResultType" and "Pagination" of 2026-07-28 say so in as many words.
//   - modern-error-stands: "Backward Compatibility" of both transports rules out initialize after -32022.
var _ = DescribeTable("The findings on the example driver of", Label("drivers"),
	func(ctx SpecContext, driver func(peers.Drivers) []string, transport features.Transport, speaks []protocol.Revision, want ...string) {
		drivers, err := peers.BuildDrivers(ctx, GinkgoT().TempDir())
		Expect(err).NotTo(HaveOccurred())
		client := suites.Client{Command: driver(drivers), Transport: transport, Binary: all.Binary}
		// Few at once and much patience, since other specs share the machine.
		report, err := suites.JudgeClient(ctx, client, suites.Options{Jobs: 4, Timeout: 30 * time.Second, StartTimeout: 2 * time.Minute})
		Expect(err).NotTo(HaveOccurred())
		target := report.Targets[0]
		Expect(target.Problem).To(BeNil())
		Expect(target.Revisions).To(Equal(speaks))
		var found []string
		for _, result := range target.Results {
			Expect(result.Verdict).NotTo(Equal(reports.Error), "%s: %s", result.Rule, result.Message)
			for _, finding := range result.Findings {
				row := strings.Trim(strings.TrimPrefix(finding.Subject, "example"), " |")
				found = append(found, strings.TrimSpace(strings.TrimPrefix(result.Rule, "client-")+" "+row))
			}
		}
		Expect(slices.Compact(slices.Sorted(slices.Values(found)))).To(ConsistOf(want))
		if transport == features.HTTP {
			Expect(target.Results).To(ContainElement(And(HaveField("Rule", "client-oauth-step-up"), HaveField("Verdict", reports.Pass))))
		}
	},
	Entry("TypeScript, on HTTP", typeScriptDriver, features.HTTP, bothEras, "session-renewed", "oauth-needs-pkce", `sse-line-ends \r`),
	Entry("TypeScript, on stdio", typeScriptDriver, features.Stdio, bothEras),
	Entry("Python, on HTTP", pythonDriver, features.HTTP, bothEras[:1],
		"session-renewed", "oauth-needs-pkce", "oauth-needs-s256", `sse-noise \uFEFF`, "roots-unsupported the error"),
	Entry("Python, on stdio", pythonDriver, features.Stdio, bothEras[:1], "roots-unsupported the error"),
	Entry("Go, on HTTP", goDriver, features.HTTP, bothEras,
		"session-renewed", "oauth-needs-s256", `sse-line-ends \r`, `sse-noise \uFEFF`,
		"name-header-base64", "standard-headers", "unknown-result-type", "empty-cursor", "modern-error-stands"),
	Entry("Go, on stdio", goDriver, features.Stdio, bothEras, "unknown-result-type", "empty-cursor", "modern-error-stands", "stdout-junk"),
)

var bothEras = []protocol.Revision{protocol.LatestLegacy, protocol.LatestModern}
