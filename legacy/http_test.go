package legacy_test

import (
	"errors"
	"net/http"
	"strings"

	"github.com/jarcoal/httpmock"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/legacy"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport"
)

var _ = Describe("HTTPTransport alone", func() {
	var (
		w *wire
		t *legacy.HTTPTransport
	)
	BeforeEach(func(ctx SpecContext) {
		w = newWire()
		t = w.transport()
		Expect(t.Send(ctx, []byte(initialize))).To(Succeed())
		Expect(t.Receive(ctx)).To(ContainSubstring("serverInfo"))
	})

	It("sends the session, the negotiated revision and the caller's headers, up to one DELETE", func(ctx SpecContext) {
		Expect(t.SessionID()).To(Equal("s1"))
		Expect(t.Send(ctx, []byte(note))).To(Succeed())
		Expect(t.Send(ctx, []byte(work))).To(Succeed())
		Expect(t.Receive(ctx)).To(BeEquivalentTo(worked))
		Expect(errors.Join(t.Close(), t.Close())).To(Succeed())

		Expect(w.story()).To(HaveExactElements("initialize", "note s1 2025-06-18", "work s1 2025-06-18", "DELETE s1 2025-06-18"))
		Expect(w.seen()).To(HaveEach(HaveField("Header", And(
			HaveKeyWithValue("Authorization", []string{"Bearer token"}), HaveKeyWithValue("X-Tenant", []string{"blue"})))))
		Expect(w.seen("work")[0].Header.Get("Accept")).To(Equal("application/json, text/event-stream"))
		Expect(t.Send(ctx, []byte(work))).To(MatchError(transport.ErrClosed))
		Expect(t.Receive(ctx)).Error().To(MatchError(transport.ErrClosed))
	})

	It("queues every payload of an event stream in order", func(ctx SpecContext) {
		w.on("work", events("id: 0\rdata:\r\r: hi\n\nevent: other\ndata: x\n\ndata: "+note+"\r\n\r\ndata: "+worked+"\n\ndata: [\ndata: ]\n\n"))
		Expect(t.Send(ctx, []byte(work))).To(Succeed())
		for _, want := range []string{note, worked, "[\n]"} {
			Expect(t.Receive(ctx)).To(BeEquivalentTo(want))
		}
	})

	It("returns from Send while the server waits for an answer", func(ctx SpecContext) {
		w.on("work", openStream(`data: {"id":2,"method":"ping"}`+"\n\n"))
		Expect(t.Send(ctx, []byte(work))).To(Succeed())
		Expect(t.Receive(ctx)).To(ContainSubstring("ping"))
		Expect(t.Send(ctx, []byte(worked))).To(Succeed())
	})

	It("names the request whose reply broke off, and goes on", func(ctx SpecContext) {
		w.on("work", events("data: "+note+"\n\n"), result("{}"))
		Expect(t.Send(ctx, []byte(work))).To(Succeed())
		Expect(t.Receive(ctx)).To(BeEquivalentTo(note))
		_, err := t.Receive(ctx)
		broken, _ := errors.AsType[*transport.ReplyError](err)
		Expect(broken).To(And(HaveField("ID", protocol.IntID(2)), MatchError(transport.ErrNoReply)))
		Expect(t.Send(ctx, []byte(work))).To(Succeed())
	})

	It("says that the session has expired", func(ctx SpecContext) {
		w.on("work", status(404))
		Expect(t.Send(ctx, []byte(work))).To(And(MatchError(legacy.ErrSessionExpired), haveStatus(404)))
	})

	It("closes although the DELETE gets no answer", func() {
		w.on("DELETE", silence)
		Expect(t.Close()).To(Succeed())
		Expect(w.seen("DELETE")).To(HaveLen(1))
	})

	It("reconnects the GET stream from its last event", func(ctx SpecContext) {
		w.on("GET", events("retry: 1\nid: a\ndata: 1\n\n"), openStream("data: 2\n\n"))
		Expect(t.Listen(ctx)).To(Succeed())
		Expect(t.Receive(ctx)).To(BeEquivalentTo("1"))
		Expect(t.Receive(ctx)).To(BeEquivalentTo("2"))
		Expect(w.story("GET")).To(HaveExactElements("GET s1 2025-06-18", "GET s1 2025-06-18 a"))
	})

	It("reports a refused GET stream and keeps the session", func(ctx SpecContext) {
		Expect(t.Listen(ctx)).To(haveStatus(405))
		Expect(t.Send(ctx, []byte(work))).To(Succeed())
	})
})

var _ = Describe("a call over HTTP", func() {
	var (
		w      *wire
		client *legacy.Client
	)
	BeforeEach(func(ctx SpecContext) {
		w = newWire()
		client = w.client(ctx, legacy.Options{})
	})
	huge := strings.Repeat(" ", 1000) + worked

	DescribeTable("fails alone, and is not sent again",
		func(ctx SpecContext, responder httpmock.Responder, want OmegaMatcher) {
			w.on("work", responder)
			Expect(client.Call(ctx, "work", nil, nil)).To(want)
			Expect(client.Ping(ctx)).To(Succeed())
			Expect(w.seen("work", "GET")).To(HaveLen(1))
		},
		Entry("500", status(500), haveStatus(500)),
		Entry("400 with a JSON-RPC error", httpmock.NewStringResponder(400, `{"id":null,"error":{"code":-32602}}`),
			And(haveStatus(400), MatchError(&protocol.Error{Code: -32602}))),
		Entry("401 with control characters", httpmock.NewStringResponder(401, "\x1b[2J"), MatchError(`work: HTTP 401 Unauthorized: "\x1b[2J"`)),
		Entry("a network error", httpmock.NewErrorResponder(http.ErrServerClosed), MatchError(http.ErrServerClosed)),
		Entry("202", status(202), MatchError(transport.ErrNoReply)),
		Entry("a web page", body("text/html", "data: "+worked+"\n\n"), MatchError(ContainSubstring(`"text/html"`))),
		Entry("half a JSON body", body("application/json", worked[:30]), MatchError(protocol.ErrMalformed)),
		Entry("another request's id", body("application/json", `{"id":9,"result":{}}`), MatchError(transport.ErrNoReply)),
		Entry("an error with a null id", body("application/json", `{"id":null,"error":{"code":7}}`), MatchError(&protocol.Error{Code: 7})),
		Entry("an event that is cut off", events("id: 1\ndata: "+worked+"\n"), MatchError(transport.ErrNoReply)),
		Entry("a body over the bound", body("application/json", huge), MatchError(transport.ErrTooLarge)),
		Entry("a declared length over the bound", body("application/json", huge).SetContentLength(), MatchError(transport.ErrTooLarge)),
		Entry("an event over the bound", events("id: 1\n\ndata: "+huge+"\n\n"), MatchError(transport.ErrTooLarge)),
	)

	DescribeTable("succeeds",
		func(ctx SpecContext, responder httpmock.Responder) {
			w.on("work", responder)
			Expect(client.Call(ctx, "work", nil, nil)).To(Succeed())
		},
		Entry("with a batch", body("application/json", "["+note+","+worked+"]")),
		Entry("with a batch in an event", events("data: ["+note+","+worked+"]\n\n")),
		Entry("with a byte-order mark", body("Application/JSON", "\ufeff"+worked)),
		Entry("when the stream stays open", openStream("data: "+worked+"\n\n")),
	)

	It("follows a 301 as a POST, and leaves credentials behind at the origin", func(ctx SpecContext) {
		const moved = "http://127.0.0.1:81/mcp"
		w.on("work", status(301).HeaderSet(http.Header{"Location": {moved}}))
		var header http.Header
		w.RegisterResponder("POST", moved, func(r *http.Request) (*http.Response, error) {
			header = r.Header
			return result("{}")(r)
		})
		Expect(client.Call(ctx, "work", nil, nil)).To(Succeed())
		Expect(header).To(And(HaveKey("Mcp-Protocol-Version"), Not(HaveKey("Authorization")), Not(HaveKey("X-Tenant"))))
	})

	It("resumes from the last whole event", func(ctx SpecContext) {
		w.on("work", events("retry: 1\nid: a\ndata:\n\nid: lost\ndata: {"))
		w.on("GET", status(503), events("id: b\ndata: "+note+"\n\n"), events("data: "+worked+"\n\n"))
		Expect(client.Call(ctx, "work", nil, nil)).To(Succeed())
		Expect(w.story("GET")).To(HaveExactElements("GET s1 2025-06-18 a", "GET s1 2025-06-18 a", "GET s1 2025-06-18 b"))
	})

	DescribeTable("stops resuming, and does not post again",
		func(ctx SpecContext, responder httpmock.Responder, tries int) {
			w.on("work", events("retry: 0\nid: a\n\n"))
			w.on("GET", responder)
			Expect(client.Call(ctx, "work", nil, nil)).To(MatchError(transport.ErrNoReply))
			Expect(w.seen("GET")).To(HaveLen(tries))
			Expect(w.seen("work")).To(HaveLen(1))
		},
		Entry("at a 404", status(404), 1),
		Entry("after five empty streams", events(""), 5),
		Entry("after five repeats of one event", events("id: a\ndata: "+note+"\n\n"), 5),
		Entry("after five errors", status(500), 5),
	)
})
