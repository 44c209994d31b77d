package legacy_test

import (
	"context"
	"net/http"
	"net/http/httptrace"
	"os"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/legacy"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport"
)

var _ = Describe("against the fake server", func() {
	converse := func(ctx context.Context, client *legacy.Client) {
		GinkgoHelper()
		var page struct {
			Tools []protocol.Tool `json:"tools"`
		}
		Expect(client.Call(ctx, protocol.MethodListTools, nil, &page)).To(Succeed())
		Expect(page.Tools).NotTo(BeEmpty())
		Expect(client.Call(ctx, "no/such", nil, nil)).To(MatchError(&protocol.Error{Code: protocol.CodeMethodNotFound}))
		Expect(client.Ping(ctx)).To(Succeed())
	}

	DescribeTable("converses over one HTTP connection",
		func(ctx SpecContext, options fakeserver.Options, revision protocol.Revision) {
			server := fakeserver.Start(options)
			DeferCleanup(server.Close)
			var dials atomic.Int32
			counted := httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{ConnectStart: func(_, _ string) { dials.Add(1) }})
			client, err := legacy.ConnectHTTP(counted, server.URL, "spec", "1", transport.HTTPOptions{})
			Expect(err).NotTo(HaveOccurred())
			DeferCleanup(client.Close)
			for range 10 {
				converse(counted, client)
			}
			Expect(client.Server().ProtocolVersion).To(Equal(revision))
			Expect(dials.Load()).To(BeEquivalentTo(1))
		},
		Entry("SSE replies", fakeserver.Options{Replies: fakeserver.SSE}, protocol.Rev20251125),
		Entry("JSON replies", fakeserver.Options{Replies: fakeserver.JSON}, protocol.Rev20251125),
		Entry("no sessions", fakeserver.Options{NoSessions: true}, protocol.Rev20251125),
		Entry("an older server", fakeserver.Options{Revisions: []protocol.Revision{protocol.Rev20250326}}, protocol.Rev20250326),
	)

	It("carries on in a new session when the server has ended the first", func(ctx SpecContext) {
		server := fakeserver.Start(fakeserver.Options{})
		DeferCleanup(server.Close)
		t, err := legacy.NewHTTPTransport(server.URL, transport.HTTPOptions{})
		Expect(err).NotTo(HaveOccurred())
		client := legacy.NewClient("spec", "1", t, legacy.Options{OnNotification: func(string, jsontext.Value) {}})
		DeferCleanup(client.Close)
		Expect(client.Initialize(ctx)).Error().NotTo(HaveOccurred())

		first := t.SessionID()
		request, _ := http.NewRequestWithContext(ctx, http.MethodDelete, server.URL, nil)
		request.Header.Set(protocol.HeaderSessionID, first)
		response, err := http.DefaultClient.Do(request)
		Expect(err).NotTo(HaveOccurred())
		Expect(response.Body.Close()).To(Succeed())

		converse(ctx, client)
		Expect(t.SessionID()).NotTo(BeElementOf(first, ""))
	})

	It("converses over a pair of pipes", func(ctx SpecContext) {
		server, err := fakeserver.New(fakeserver.Options{})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(server.Close)
		serverIn, clientOut, _ := os.Pipe()
		clientIn, serverOut, _ := os.Pipe()
		DeferCleanup(serverIn.Close)
		DeferCleanup(serverOut.Close)
		go func() { _ = server.ServeStdio(ctx, serverIn, serverOut) }()

		client := legacy.NewClient("spec", "1", transport.NewStream(clientIn, clientOut, transport.StreamOptions{}), legacy.Options{})
		DeferCleanup(client.Close)
		Expect(client.Initialize(ctx)).Error().NotTo(HaveOccurred())
		converse(ctx, client)
	})
})
