package fakeserver_test

import (
	"context"
	"net/http"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/protocol"
)

var _ = Describe("A session", func() {
	It("reports progress if there is a token, in an event stream even where replies are JSON", func() {
		client := overHTTP(fakeserver.Options{Replies: fakeserver.JSON}).inSession("2025-06-18")
		Expect(client.post(request("tools/call", `{"name":"count"}`)).Body).To(HavePrefix("{"))
		events := client.post(request("tools/call", `{"name":"count","_meta":{"progressToken":"t"}}`)).events()
		Expect(events).To(HaveLen(4))
		Expect(at(events[2].Data, "params")).To(MatchJSON(`{"progressToken":"t","progress":3,"total":3,"message":"Three"}`))
	})

	It("keeps its own log level", func() {
		sessionless := overHTTP(fakeserver.Options{})
		quiet, other := sessionless.inSession("2025-06-18"), sessionless.inSession("2025-06-18")
		Expect(quiet.post(request("logging/setLevel", `{"level":"loud"}`)).message().Error).To(HaveField("Code", -32602))
		quiet.post(request("logging/setLevel", `{"level":"error"}`))
		Expect(quiet.post(request("tools/call", `{"name":"log"}`)).events()).To(HaveLen(2))
		Expect(other.post(request("tools/call", `{"name":"log"}`)).events()).To(HaveLen(5))
	})

	It("completes arguments", func() {
		client := capable(fakeserver.Options{}, "{}")
		complete := func(ref, argument string) protocol.Message {
			return client.call("completion/complete", `{"ref":`+ref+`,"argument":`+argument+`}`)
		}
		Expect(at(complete(`{"type":"ref/prompt","name":"greet"}`, `{"name":"name","value":"every"}`).Result, "completion")).
			To(MatchJSON(`{"values":["everybody","everyone"],"total":2,"hasMore":false}`))
		Expect(at(complete(`{"type":"ref/resource","uri":"fake://greeting/{text}"}`, `{"name":"text","value":"x"}`).Result, "completion", "values")).To(Equal("[]"))
		Expect(complete(`{"type":"ref/prompt","name":"none"}`, `{"name":"name","value":""}`).Error).To(HaveField("Code", -32602))
	})

	It("does not answer a cancelled request", func(ctx context.Context) {
		server, client := listening(reacting("ping", `{"wait":true}`))
		client = client.inSession("2025-06-18")
		stream := client.stream(http.MethodPost, ping)
		Expect(client.post(cancelFirst).Status).To(Equal(202))
		stream.expectEnd()
		Expect(server.Await(ctx, cancelled)).To(HaveField("Message.Method", "ping"))
	})

	It("hears of changes on its GET stream, even those from before it opened", func() {
		client := overHTTP(reacting("ping", `{"update":{"uri":"fake://docs/readme"}},{"change":{"remove":["echo"]}}`)).inSession(protocol.LatestLegacy)
		client.post(request("resources/subscribe", `{"uri":"fake://docs/readme"}`))
		client.post(ping)
		stream := client.stream(http.MethodGet, "")
		Expect(stream.next().Method).To(Equal(protocol.NotifyResourceUpdated))
		Expect(stream.next().Method).To(Equal(protocol.NotifyToolsChanged))
		client.post(request("resources/unsubscribe", `{"uri":"fake://docs/readme"}`))
		client.post(ping)
		client.do(http.MethodDelete, "")
		stream.expectEnd()
	})

	DescribeTable("resumes a stream after its last event, and no other stream",
		func(revision protocol.Revision) {
			client := overHTTP(reacting("ping", `{"notify":{"method":"before"}},{"closeStream":{"retry":"70ms"}},
				{"notify":{"method":"aside","standalone":true}},{"notify":{"method":"after"}}`)).inSession(revision)
			events := client.post(ping).events()
			last := events[len(events)-1]
			Expect(last.Retry).To(Equal(70 * time.Millisecond))
			stream := client.with(protocol.HeaderLastEventID, last.ID).stream(http.MethodGet, "")
			Expect(stream.next().Method).To(Equal("after"))
			Expect(stream.next().ID).To(Equal(protocol.IntID(1)))
			stream.expectEnd()
			Expect(client.stream(http.MethodGet, "").next().Method).To(Equal("aside"))
		},
		Entry(nil, protocol.Rev20250326), Entry(nil, protocol.Rev20251125),
	)

	It("sends the notifications of a batch ahead of its responses", func() {
		counting := request("tools/call", `{"name":"count","_meta":{"progressToken":7}}`)
		events := overHTTP(fakeserver.Options{}).inSession("2025-03-26").post("[" + counting + `,{"jsonrpc":"2.0","id":2,"method":"ping"}]`).events()
		Expect(events).To(HaveLen(4))
		Expect(protocol.DecodeBatch(events[3].Data)).To(HaveExactElements(HaveField("ID", protocol.IntID(1)), HaveField("ID", protocol.IntID(2))))
	})
})

var _ = Describe("HTTP+SSE", func() {
	connect := func(options fakeserver.Options) (opener, poster webClient, stream eventStream) {
		server, client := listening(options)
		opener = webClient{server.SSEURL, client.header}
		stream = opener.stream(http.MethodGet, "")
		endpoint, err := stream.Next()
		Expect(err).NotTo(HaveOccurred())
		Expect(endpoint.Type).To(Equal("endpoint"))
		return opener, webClient{strings.TrimSuffix(server.SSEURL, "/sse") + string(endpoint.Data), client.header}, stream
	}

	It("carries requests in both directions", func() {
		_, client, stream := connect(fakeserver.Options{})
		Expect(client.post(capableHandshake(everyCapability))).To(And(HaveField("Status", 202), HaveField("Body", "")))
		Expect(at(stream.next().Result, "protocolVersion")).To(Equal(`"2025-11-25"`))
		client.post(initialized)
		client.post(request("tools/call", `{"name":"ask_roots"}`))
		client.post(result(stream.next().ID, `{"roots":[{"uri":"file:///a"}]}`))
		Expect(string(stream.next().Result)).To(ContainSubstring("file:///a"))
	})

	It("checks Origin, method and session", func() {
		opener, client, _ := connect(fakeserver.Options{})
		Expect(opener.with("Origin", "http://foreign.invalid").do(http.MethodGet, "").Status).To(Equal(403))
		Expect(client.with("Origin", "http://foreign.invalid").post(ping).Status).To(Equal(403))
		Expect(opener.post(ping).Status).To(Equal(405))
		Expect(webClient{client.url + "x", client.header}.post(ping).Status).To(Equal(404))
	})

	It("shows the faults of event streams", func() {
		_, client, stream := connect(fakeserver.Options{Faults: []string{"sse-keep-alive-as-data", "sse-no-blank-line"}})
		client.post(initialize("2024-11-05"))
		stream.next()
		client.post(request("tools/list", "{}"))
		Expect(stream.Next()).To(HaveField("Data", BeEquivalentTo("keep-alive")))
		stream.next()
		client.post(request("resources/templates/list", "{}"))
		Expect(stream.Next()).To(HaveField("CutOff", true))
	})
})
