package suites_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/mcpclient"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

var _ = Describe("RunClient", func() {
	It("finds that the client keeps every rule, in every revision that has it", func(ctx SpecContext) {
		report, err := suites.RunClient(ctx, suites.Options{Revisions: protocol.Revisions()})
		Expect(err).NotTo(HaveOccurred())
		ran := map[string]bool{}
		for _, target := range report.Targets {
			for _, result := range target.Results {
				want := reports.Pass
				// The routine cancels nothing, and older revisions have no scenario with a token.
				if result.Verdict == reports.Skip && (result.Rule == "client-cancels-own" || result.Revision < protocol.LatestLegacy && result.Rule == "client-token-in-header") {
					want = reports.Skip
				}
				Expect(result.Verdict).To(Equal(want), "%s, %s in %s: %s", target.Name, result.Rule, result.Revision, result.Message)
				ran[result.Rule] = true
			}
		}
		Expect(ran).To(HaveLen(len(features.Client())))
	})

	It("finds that its cancellations are right too, in its traffic", func(ctx SpecContext) {
		server := fakeserver.Start(fakeserver.Options{})
		DeferCleanup(server.Close)
		var entries []transcript.Entry
		calling, cancel := context.WithCancel(ctx)
		tap := transcript.NewRecorder(func(entry transcript.Entry) {
			if entries = append(entries, entry); bytes.Contains(entry.Data, []byte(`"wait"`)) {
				cancel()
			}
		}).NewTap()
		web := &http.Client{Transport: tap.RoundTripper(&http.Transport{DisableKeepAlives: true})}
		client, err := mcpclient.ConnectURL(ctx, server.URL, mcpclient.Options{Revision: protocol.LatestLegacy, HTTPClient: web})
		Expect(err).NotTo(HaveOccurred())
		Expect(client.CallTool(calling, protocol.CallToolParams{Name: "wait"})).Error().To(MatchError(context.Canceled))
		Expect(server.Await(ctx, func(r fakeserver.Received) bool { return r.Message.Method == protocol.NotifyCancelled })).Error().NotTo(HaveOccurred())
		Expect(client.Close()).To(Succeed())
		report, err := suites.AuditClient(ctx, "traffic", entries, suites.Options{})
		Expect(err).NotTo(HaveOccurred())
		Expect(brokenRules(report.Targets[0])).To(BeEmpty())
		Expect(report.Targets[0].Results).To(ContainElement(And(HaveField("Rule", "client-cancels-own"), HaveField("Verdict", reports.Pass))))
	})

	It("runs a rule of an older revision by default, with its traffic as evidence", func(ctx SpecContext) {
		report, err := suites.RunClient(ctx, suites.Options{Rules: []string{"client-batch-received"}})
		Expect(err).NotTo(HaveOccurred())
		Expect(report.Targets).To(HaveLen(3))
		Expect(report.Targets).To(HaveEach(HaveField("Results", ConsistOf(And(
			HaveField("Revision", protocol.Rev20250326),
			HaveField("Evidence", ContainElement(HaveField("Sent", ContainSubstring("tools/list")))),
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
