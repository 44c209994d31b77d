package interop_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
)

// The findings that are not the SDK's have been checked against the example's source and the texts:
//   - It registers its tool with a view before any host has said what it can show. "Server Behavior" asks it to look first.
//   - On HTTP it asks the SDK for the host 0.0.0.0, which turns the check of Origin off, and keeps the 100 kB limit of Express.
var _ = DescribeTable("The findings on the published example of Apps", Label("findings", "apps"),
	func(ctx SpecContext, to reach, own []string, want ...string) {
		// Its one tool tells the time, and is not marked read-only.
		target := runWithFindings(ctx, to, suites.Options{Revisions: protocol.Revisions(), CallTools: suites.CallAll}, want).Targets[0]
		Expect(ownRules(target)).To(ConsistOf(own))
		for _, rule := range []string{"tool-meta", "view-exists", "view-type", "view-html", "csp-declared", "content-meaningful", "fallback"} {
			Expect(target.Results).To(ContainElement(And(HaveField("Rule", "ext-apps-"+rule), HaveField("Verdict", reports.Pass))))
		}
	},
	Entry("on stdio", overStdio(&all.BasicApp), []string{"ext-apps-negotiated"},
		"fail batch-accepted",
		"warn cursor-invalid-error", "warn resource-unknown-error",
		"advice ext-apps-negotiated", "advice id-large-preserved",
	),
	Entry("on HTTP", overHTTP(&all.BasicApp), []string{"ext-apps-negotiated", "origin-foreign-refused", "request-size-usual"},
		"fail origin-foreign-refused",
		"warn cursor-invalid-error", "warn resource-unknown-error", "warn sse-priming-event",
		"advice ext-apps-negotiated", "advice id-large-preserved", "advice request-size-usual",
	),
)
