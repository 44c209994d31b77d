package interop_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
	"github.com/mcpconform/mcp-conform/suites/interop/internal/peers"
)

// verdicts holds each rule that neither passes nor is skipped.
type verdicts map[string]reports.Verdict

var _ = DescribeTable("The findings on a real server, in 2025-11-25",
	func(ctx SpecContext, peer *peers.Peer, transport features.Transport, want verdicts) {
		target := suites.Target{Command: peer.Stdio}
		if transport == features.HTTP {
			server, err := peer.Start(ctx)
			Expect(err).NotTo(HaveOccurred())
			DeferCleanup(server.Close)
			target = suites.Target{URL: server.URL}
		}

		report, err := suites.Run(ctx, target, suites.Options{Revisions: []protocol.Revision{protocol.Rev20251125}})
		Expect(err).NotTo(HaveOccurred())
		Expect(report.Write(GinkgoWriter, reports.Terminal, reports.Options{})).To(Succeed())
		Expect(report.Targets).To(HaveLen(1))
		Expect(report.Targets[0].Problem).To(BeNil())

		got, passedTopics := verdicts{}, map[string]bool{}
		for _, result := range report.Targets[0].Results {
			if result.Verdict == reports.Pass {
				passedTopics[result.Topic] = true
			} else if result.Verdict != reports.Skip {
				got[result.Rule] = result.Verdict
			}
		}
		Expect(got).To(Equal(want))
		// A run that skipped everything would have no findings either.
		Expect(passedTopics).To(And(HaveKey("Tools"), HaveKey("Resources"), HaveKey("Prompts")))
	},
	Entry("server-everything on HTTP", SpecTimeout(2*time.Minute), &everything, features.HTTP, verdicts{
		"origin-foreign-refused": reports.Fail,
		"session-ended-404":      reports.Fail,
	}),
	Entry("server-everything on stdio", SpecTimeout(2*time.Minute), &everything, features.Stdio, verdicts{}),
	Entry("go-sdk on HTTP", SpecTimeout(2*time.Minute), &goSDK, features.HTTP, verdicts{
		"origin-foreign-refused": reports.Fail,
		"session-missing-400":    reports.Warn,
	}),
	Entry("go-sdk on stdio", SpecTimeout(2*time.Minute), &goSDK, features.Stdio, verdicts{}),
)
