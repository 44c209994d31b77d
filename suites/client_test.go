package suites_test

import (
	"context"
	"fmt"
	"log"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
)

var _ = Describe("RunClient", func() {
	It("finds that the client keeps every rule, in every revision that has it", func(ctx SpecContext) {
		report, err := suites.RunClient(ctx, suites.Options{Revisions: protocol.Revisions()})
		Expect(err).NotTo(HaveOccurred())
		ran := map[string]bool{}
		for _, target := range report.Targets {
			for _, result := range target.Results {
				Expect(result.Verdict).To(Equal(reports.Pass), "%s, %s in %s: %s", target.Name, result.Rule, result.Revision, result.Message)
				ran[result.Rule] = true
			}
		}
		Expect(ran).To(HaveLen(len(features.Client())))
	})

	It("runs a rule of an older revision by default, with its traffic as evidence", func(ctx SpecContext) {
		report, err := suites.RunClient(ctx, suites.Options{Rules: []string{"client-batch-received"}})
		Expect(err).NotTo(HaveOccurred())
		Expect(report.Targets).To(HaveLen(3))
		Expect(report.Targets).To(HaveEach(HaveField("Results", ConsistOf(And(
			HaveField("Revision", protocol.Rev20250326),
			HaveField("Evidence", ContainElement(HaveField("Sent", ContainSubstring("tools/call")))),
		)))))
	})

	It("does not call a stopped run clean", func(ctx SpecContext) {
		stopped, stop := context.WithCancel(ctx)
		stop()
		report, err := suites.RunClient(stopped, suites.Options{})
		Expect(err).NotTo(HaveOccurred())
		Expect(report.Outcome(features.Must)).To(Equal(reports.Incomplete))
	})
})

func ExampleRunClient() {
	report, err := suites.RunClient(context.Background(), suites.Options{Rules: []string{"client-answers-ping"}})
	if err != nil {
		log.Fatal(err)
	}
	for _, target := range report.Targets {
		fmt.Println(target.Name, target.Results[0].Revision, target.Results[0].Verdict)
	}
	// Output:
	// mcpclient over Streamable HTTP 2025-11-25 pass
	// mcpclient over HTTP+SSE 2025-11-25 pass
	// mcpclient over stdio 2025-11-25 pass
}
