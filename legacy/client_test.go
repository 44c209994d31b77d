package legacy_test

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/legacy"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport"
)

var _ = Describe("Client", func() {
	var w *wire
	BeforeEach(func() { w = newWire() })

	It("makes one handshake, and claims no capability without a handler", func(ctx SpecContext) {
		client := w.client(ctx, legacy.Options{Capabilities: protocol.ClientCapabilities{Roots: &protocol.ListCapability{}}})
		Expect(client.Initialize(ctx)).To(HaveField("Name", "mock"))
		Expect(client.Server().ProtocolVersion).To(Equal(protocol.Rev20250618))
		Expect(w.story()).To(HaveExactElements("initialize", "notifications/initialized s1 2025-06-18"))
		Expect(w.seen()[0].Body).To(MatchJSON(`{"jsonrpc":"2.0","id":1,"method":"initialize",
			"params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"spec","version":"1"}}}`))
	})

	It("allows only ping before the handshake, and sends no DELETE without a session", func(ctx SpecContext) {
		client := legacy.NewClient("spec", "1", w.transport(), legacy.Options{})
		Expect(client.Call(ctx, "work", nil, nil)).To(MatchError(legacy.ErrNotInitialized))
		Expect(client.Ping(ctx)).To(Succeed())
		Expect(client.Close()).To(Succeed())
		Expect(w.story()).To(HaveExactElements("ping"))
	})

	It("refuses a revision other than the pinned one", func(ctx SpecContext) {
		client := legacy.NewClient("spec", "1", w.transport(), legacy.Options{Revision: protocol.Rev20250326})
		DeferCleanup(client.Close)
		Expect(client.Initialize(ctx)).Error().To(MatchError(legacy.ErrUnsupportedRevision))
	})

	It("ends the session of a handshake that failed", func(ctx SpecContext) {
		w.on("initialize", result(`{"protocolVersion":"2099-01-01"}`).HeaderSet(http.Header{"Mcp-Session-Id": {"s"}}))
		Expect(legacy.ConnectHTTP(ctx, endpoint, "spec", "1", w.options())).Error().To(MatchError(legacy.ErrUnsupportedRevision))
		Expect(w.seen()).To(HaveExactElements(HaveField("Name", "initialize"), HaveField("Name", "DELETE")))
	})

	It("does not take a wrong path for an expired session, or a bare host for a URL", func(ctx SpecContext) {
		w.on("initialize", status(404))
		Expect(legacy.ConnectHTTP(ctx, endpoint, "spec", "1", w.options())).Error().To(And(haveStatus(404), Not(MatchError(legacy.ErrSessionExpired))))
		Expect(legacy.ConnectHTTP(ctx, "localhost:3000", "spec", "1", w.options())).Error().To(MatchError(ContainSubstring("http://")))
	})

	It("makes one new handshake for all the calls that meet a 404", func(ctx SpecContext) {
		var renewals atomic.Int32
		client := w.client(ctx, legacy.Options{OnRenewal: func(context.Context) { renewals.Add(1) }})
		w.on("work", func(r *http.Request) (*http.Response, error) {
			if r.Header.Get("Mcp-Session-Id") == "s1" {
				return status(404)(r)
			}
			return result("{}")(r)
		})
		failures := make([]error, 8)
		var calls sync.WaitGroup
		for i := range failures {
			calls.Go(func() { failures[i] = client.Call(ctx, "work", nil, nil) })
		}
		calls.Wait()
		Expect(failures).To(HaveEach(Succeed()))
		Expect(w.story("initialize")).To(HaveExactElements("initialize", "initialize"))
		Expect(renewals.Load()).To(BeEquivalentTo(1))
	})

	It("gives up when the new session expires too, even within OnRenewal", func(ctx SpecContext) {
		var client *legacy.Client
		client = w.client(ctx, legacy.Options{OnRenewal: func(ctx context.Context) { _ = client.Ping(ctx) }})
		w.on("ping", status(404))
		Expect(client.Ping(ctx)).To(MatchError(legacy.ErrSessionExpired))
		Expect(w.seen("initialize")).To(HaveLen(2))
	})

	It("sends raw text as it is, and returns the response as it came", func(ctx SpecContext) {
		const request, response = `{ "id":9007199254740993, "method":"work" }`, `{"error":{"code":1}, "id":9007199254740993}`
		client := w.client(ctx, legacy.Options{})
		w.on("work", events("data: "+note+"\n\ndata: "+response+"\n\n"))
		w.on("POST", body("application/json", `{"id":null,"error":{"code":-32700}}`))
		Expect(client.SendRaw(ctx, []byte(request))).To(BeEquivalentTo(response))
		Expect(w.seen("work")[0].Body).To(Equal(request))
		Expect(client.SendRaw(ctx, []byte(note))).To(BeNil())
		Expect(client.SendRaw(ctx, []byte("{"))).To(ContainSubstring("-32700"))
	})

	It("listens when it has a handler, and answers a ping", func(ctx SpecContext) {
		heard := make(chan string, 1)
		w.on("GET", openStream("data: "+note+"\n\n"+`data: {"id":"p","method":"ping"}`+"\n\n"))
		w.client(ctx, legacy.Options{OnNotification: func(method string, _ jsontext.Value) { heard <- method }})
		Eventually(ctx, heard).Should(Receive(Equal("note")))
		Eventually(ctx, w.seen).WithArguments("POST").Should(ConsistOf(HaveField("Body", `{"jsonrpc":"2.0","id":"p","result":{}}`)))
	}, SpecTimeout(10*time.Second))

	It("connects although the GET stream never sends its headers", func(ctx SpecContext) {
		w.on("GET", silence)
		Expect(w.client(ctx, legacy.Options{OnNotification: func(string, jsontext.Value) {}}).Ping(ctx)).To(Succeed())
	})

	It("tells the server of an abandoned call before it ends the session", func(ctx SpecContext) {
		client := w.client(ctx, legacy.Options{})
		abandoned, cancel := context.WithCancel(ctx)
		w.on("work", func(r *http.Request) (*http.Response, error) {
			cancel()
			return silence(r)
		})
		Expect(client.Call(abandoned, "work", nil, nil)).To(MatchError(context.Canceled))
		Expect(client.Close()).To(Succeed())
		Expect(w.seen()[3:]).To(HaveExactElements(HaveField("Body", ContainSubstring(`"requestId":2`)), HaveField("Name", "DELETE")))
	})

	It("fails a call in flight on Close", func(ctx SpecContext) {
		client := w.client(ctx, legacy.Options{})
		w.on("work", func(r *http.Request) (*http.Response, error) {
			go client.Close()
			return silence(r)
		})
		Expect(client.Call(ctx, "work", nil, nil)).To(MatchError(transport.ErrClosed))
		Expect(client.Err()).To(MatchError(transport.ErrClosed))
	})

	It("fails only the call whose reply broke off, behind a wrapper that hides Exchange", func(ctx SpecContext) {
		client := legacy.NewClient("spec", "1", struct{ transport.Transport }{w.transport()}, legacy.Options{})
		DeferCleanup(client.Close)
		w.on("ping", events("data: "+note+"\n\n"), result("{}"))
		Expect(client.Ping(ctx)).To(MatchError(transport.ErrNoReply))
		Expect(client.Ping(ctx)).To(Succeed())
	})
})

// This is a plain test because synctest, whose clock is simulated, needs a *testing.T.
func TestRetryAndTimeoutOnASimulatedClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, w := NewWithT(t), newWire()
		client, err := legacy.ConnectHTTP(t.Context(), endpoint, "spec", "1", w.options())
		g.Expect(err).NotTo(HaveOccurred())
		defer client.Close()

		w.on("work", events("id: a\nretry: 7000\n\n"), silence)
		w.on("GET", events("data: "+worked+"\n\n"))
		began := time.Now()
		g.Expect(client.Call(t.Context(), "work", nil, nil)).To(Succeed())
		g.Expect(time.Since(began)).To(Equal(7 * time.Second))

		g.Expect(client.Call(t.Context(), "work", nil, nil)).To(MatchError(context.DeadlineExceeded))
		g.Expect(time.Since(began)).To(Equal(37 * time.Second))
	})
}
