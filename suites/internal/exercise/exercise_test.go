package exercise_test

import (
	"context"
	"testing"
	"testing/fstest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
)

func TestExercise(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "exercise")
}

var _ = DescribeTable("A user's scenario calls the tools in its own session alone",
	func(ctx context.Context, step string) {
		server := fakeserver.Start(fakeserver.Options{})
		DeferCleanup(server.Close)
		report, err := suites.Run(ctx, suites.Target{URL: server.URL}, suites.Options{
			Features:  fstest.MapFS{"my.feature": {Data: []byte("Feature: F\nScenario: It\nWhen " + step + "\nThen no reply is the error -32601\n")}},
			Rules:     []string{"my.*"},
			Revisions: []protocol.Revision{protocol.Rev20251125},
		})
		Expect(err).NotTo(HaveOccurred())
		Expect(report.Targets[0].Results).To(HaveExactElements(HaveField("Verdict", reports.Pass)))
		sessions := map[string]bool{}
		for _, received := range server.Received() {
			if received.Message.Method == protocol.MethodCallTool {
				sessions[received.Header.Get(protocol.HeaderSessionID)] = true
			}
		}
		Expect(sessions).To(HaveLen(1))
	},
	Entry("before invalid calls", "the client calls each tool that it may call, without a required argument or with one of the wrong type"),
	Entry("to find one that works", "the client sends a request of each method that has worked"),
)
