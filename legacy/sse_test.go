package legacy_test

import (
	"context"
	"time"

	"github.com/jarcoal/httpmock"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/legacy"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport"
)

var _ = Describe("SSETransport", func() {
	var w *wire
	BeforeEach(func() { w = newWire() })

	It("posts to the announced endpoint, survives a failed POST, and ends with its stream", func(ctx SpecContext) {
		w.on("GET", events(": hi\n\nevent: endpoint\ndata: post?session=1\n\nevent: message\ndata: "+worked+"\n\n"))
		w.RegisterMatcherResponder("POST", "http://127.0.0.1/post?session=1",
			httpmock.HeaderIs("Authorization", "Bearer token"), status(500).Then(status(202)))
		t, err := legacy.DialSSE(ctx, endpoint, w.options())
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(t.Close)

		Expect(t.Send(ctx, []byte(work))).To(haveStatus(500))
		Expect(t.Send(ctx, []byte(work))).To(Succeed())
		Expect(t.Receive(ctx)).To(BeEquivalentTo(worked))
		Expect(t.Receive(ctx)).Error().To(MatchError(transport.ErrClosed))
	})

	DescribeTable("refuses",
		func(ctx SpecContext, responder httpmock.Responder, want OmegaMatcher) {
			w.on("GET", responder)
			Expect(legacy.DialSSE(ctx, endpoint, w.options())).Error().To(want)
		},
		Entry("an endpoint on another host", openStream("event: endpoint\ndata: //other.invalid/post\n\n"), MatchError(legacy.ErrForeignEndpoint)),
		Entry("an endpoint on another port", openStream("event: endpoint\ndata: http://127.0.0.1:81/\n\n"), MatchError(legacy.ErrForeignEndpoint)),
		Entry("a stream that starts with a message", openStream("data: "+note+"\n\n"), MatchError(protocol.ErrMalformed)),
		Entry("an empty stream", events(""), MatchError(ContainSubstring("no endpoint event"))),
		Entry("a web page", body("text/html", "<p>"), MatchError(ContainSubstring("text/html"))),
		Entry("a 401", status(401), haveStatus(401)),
	)

	It("stops waiting for the endpoint when its context ends", func(ctx SpecContext) {
		w.on("GET", openStream(""))
		brief, cancel := context.WithTimeout(ctx, time.Millisecond)
		defer cancel()
		Expect(legacy.DialSSE(brief, endpoint, w.options())).Error().To(MatchError(context.DeadlineExceeded))
	})
})
