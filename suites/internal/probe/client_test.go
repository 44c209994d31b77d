package probe_test

import (
	"context"
	"net/http"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
)

var _ = Describe("A client", func() {
	DescribeTable("opens a connection to the fake, and is served", func(transport features.Transport, revision protocol.Revision, hasSession bool) {
		fake := fakeserver.Start(fakeserver.Options{})
		DeferCleanup(fake.Close)
		server, run := start(probe.Config{URL: map[features.Transport]string{features.HTTP: fake.URL, features.SSE: fake.SSEURL}[transport]})
		server.Transport = transport
		client, err := server.Dial(run, revision)
		Expect(err).NotTo(HaveOccurred())
		Expect(client.Open(run).Result()).To(HaveKey("capabilities"))
		Expect(client.Do(run, probe.Request{Method: protocol.MethodListTools}).Result()).To(HaveKey("tools"))
		Expect(client.SessionID() != "").To(Equal(hasSession))
	},
		Entry(nil, features.HTTP, protocol.LatestLegacy, true),
		Entry(nil, features.HTTP, protocol.LatestModern, false),
		Entry(nil, features.SSE, protocol.Rev20241105, false),
	)

	It("goes on in the session and the revision that the server chose, and ends the session", func() {
		web, arrivals := scripted(respond(200, `{"jsonrpc":"2.0","id":1,"result":{"protocolVersion":"2025-06-18"}}`, protocol.HeaderSessionID, "s"), respond(202, ""))
		client, run := clientOf(web, probe.Config{})
		client.Open(run)
		client.Close()
		inSession := HaveField("Header", And(
			HaveKeyWithValue(protocol.HeaderSessionID, ConsistOf("s")), HaveKeyWithValue("Mcp-Protocol-Version", ConsistOf("2025-06-18"))))
		Expect(<-arrivals).To(HaveField("Text", ContainSubstring(protocol.MethodInitialize)))
		Expect(<-arrivals).To(And(HaveField("Text", ContainSubstring(protocol.NotifyInitialized)), inSession))
		Eventually(arrivals, time.Minute).Should(Receive(And(HaveField("Method", http.MethodDelete), inSession)))
	})

	// It takes the race detector to fail this.
	It("can be made while the run ends the others, as is one that checks a token", func() {
		server, run := start(probe.Config{URL: "http://127.0.0.1/mcp"})
		for range 200 {
			made := make(chan *probe.Client)
			go func() { made <- server.NewClient(run, protocol.LatestLegacy) }()
			var client *probe.Client
			for client == nil {
				select {
				case client = <-made:
				default:
				}
				server.Close()
			}
			Expect(client.IsClosed()).To(BeTrue())
		}
	})

	It("sends what it is told to, and repairs nothing", func() {
		web, arrivals := scripted(respond(400, "No"))
		client, run := clientOf(web, probe.Config{})
		reply := client.Do(run, probe.Request{Raw: []byte("{broken"), Header: http.Header{"Accept": nil}, Negative: true})
		Expect(reply).To(And(HaveField("Status", 400), HaveField("Body", "No"), HaveField("Negative", true), HaveField("Err", BeNil())))
		Expect(<-arrivals).To(And(HaveField("Text", "{broken"), HaveField("Header", Not(HaveKey("Accept")))))
	})

	It("answers the server's requests as far as its capabilities go", func() {
		web, arrivals := scripted(events(`data: {"jsonrpc":"2.0","id":"a","method":"roots/list"}`+"\n\n"+
			`data: {"jsonrpc":"2.0","id":"b","method":"elicitation/create"}`+"\n\ndata: "+pong), respond(202, ""))
		client, run := clientOf(web, probe.Config{})
		client.Capabilities = tree.Object{"roots": tree.Object{}}
		client.Do(run, ping)
		<-arrivals
		Expect([]string{(<-arrivals).Text, (<-arrivals).Text}).To(ConsistOf(
			MatchJSON(`{"jsonrpc":"2.0","id":"a","result":{"roots":[]}}`), And(ContainSubstring(`"id":"b"`), ContainSubstring("-32601"))))
	})

	It("does not take an endpoint of HTTP+SSE on another origin", func() {
		other, atOther := scripted(respond(202, ""))
		web, _ := scripted(events("event: endpoint\ndata: " + other.URL))
		server, run := start(probe.Config{URL: web.URL})
		server.Transport = features.SSE
		Expect(server.Dial(run, protocol.Rev20241105)).Error().To(HaveField("Foreign", true))
		Expect(atOther).To(BeEmpty())
	})

	Describe("that gets a 429", func() {
		It("asks again", func() {
			web, arrivals := scripted(respond(429, "", "Retry-After", "0"), respond(200, pong))
			client, run := clientOf(web, probe.Config{})
			Expect(client.Do(run, ping).Result()).NotTo(BeNil())
			Expect(arrivals).To(HaveLen(2))
		})

		It("gives up if the wait is too long", func() {
			web, arrivals := scripted(respond(429, "", "Retry-After", "3600"))
			client, run := clientOf(web, probe.Config{})
			Expect(client.Do(run, ping).Err).To(MatchError(probe.ErrRateLimited))
			Expect(arrivals).To(HaveLen(1))
		})
	})

	Describe("whose reply ends before the response", func() {
		It("resumes it from the latest event, as often as it takes", func() {
			web, arrivals := scripted(events("id: a\ndata:"), events("id: b\ndata:"), events("id: c\ndata: "+pong))
			client, run := clientOf(web, probe.Config{})
			Expect(client.Do(run, ping).Result()).NotTo(BeNil())
			<-arrivals
			for _, id := range []string{"a", "b"} {
				get := <-arrivals
				Expect(get.Method + " " + get.Header.Get(protocol.HeaderLastEventID)).To(Equal("GET " + id))
			}
		})

		It("says that the server refused to resume", func() {
			web, _ := scripted(events("id: a\ndata:"), respond(405, ""))
			client, run := clientOf(web, probe.Config{})
			Expect(client.Do(run, ping).Err).To(And(MatchError(probe.ErrLost), MatchError(ContainSubstring("HTTP 405"))))
		})

		DescribeTable("does not resume", func(revision protocol.Revision, event string) {
			web, arrivals := scripted(events(event))
			client, run := clientOf(web, probe.Config{})
			client.Switch(revision)
			Expect(client.Do(run, ping).Response).To(BeNil())
			Expect(arrivals).To(HaveLen(1))
		},
			Entry("without an event id", protocol.LatestLegacy, "data:"),
			Entry("in 2026-07-28", protocol.LatestModern, "id: a\ndata:"),
		)
	})

	Describe("that gets no reply", func() {
		var client *probe.Client
		var run context.Context
		BeforeEach(func() {
			web, _ := scripted(silence)
			client, run = clientOf(web, probe.Config{Timeout: 10 * time.Millisecond})
		})

		It("times out, and stops the run the fourth time", func() {
			for range 4 {
				Expect(run.Err()).To(Succeed())
				Expect(client.Do(run, ping).Err).To(MatchError(probe.ErrTimeout))
			}
			Expect(context.Cause(run)).To(MatchError(probe.ErrStalled))
		})

		It("does not count a request that may be slow", func() {
			for range 5 {
				Expect(client.Do(run, probe.Request{Method: protocol.MethodCallTool, MayBeSlow: true}).Err).To(MatchError(probe.ErrTimeout))
			}
			Expect(run.Err()).To(Succeed())
		})
	})

	It("reports a dropped connection, and lets the run go on", func() {
		web, _ := scripted(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
		client, run := clientOf(web, probe.Config{})
		Expect(client.Do(run, ping).Err).To(MatchError(probe.ErrLost))
		Expect(run.Err()).To(Succeed())
	})

	It("stops the run at a flood", func() {
		web, _ := scripted(respond(200, strings.Repeat("x", 100_000)))
		client, run := clientOf(web, probe.Config{MaxTrafficBytes: 10_000})
		Expect(client.Do(run, ping).Err).To(MatchError(traffic.ErrFlood))
		Expect(context.Cause(run)).To(MatchError(traffic.ErrFlood))
	})
})
