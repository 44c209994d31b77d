package messages_test

import (
	"context"
	"testing/fstest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
)

var _ = It("sends a batch with the credentials that its step names", func(ctx context.Context) {
	const feature = `@http
Feature: F
Scenario: It
When the client sends 2 harmless requests in one batch, with no token
Then the reply has the status 401
`
	server := fakeserver.Start(fakeserver.Options{Protected: true})
	DeferCleanup(server.Close)
	report, err := suites.Run(ctx, suites.Target{URL: server.URL, Token: fakeserver.Token}, suites.Options{
		Features: fstest.MapFS{"my.feature": {Data: []byte(feature)}}, Rules: []string{"my.*"}, Revisions: []protocol.Revision{protocol.Rev20250326},
	})
	Expect(err).NotTo(HaveOccurred())
	Expect(report.Targets[0].Results).To(HaveExactElements(HaveField("Verdict", reports.Pass)))
})
