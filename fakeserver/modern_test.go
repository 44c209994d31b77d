package fakeserver_test

import (
	"context"
	"io"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/protocol"
)

var _ = Describe("2026-07-28", func() {
	var server *fakeserver.HTTPServer
	var client webClient
	BeforeEach(func() { server, client = listening(fakeserver.Options{}) })
	discover := modern("server/discover", "", "{}")
	refusal := func(status, code int) OmegaMatcher {
		return And(HaveField("Status", status), WithTransform(webReply.message, And(
			HaveField("ID", protocol.IntID(1)), HaveField("Error.Code", code))))
	}

	It("is discovered, with no session and no event id", func() {
		reply := client.postModern(discover)
		Expect(reply.Header).To(And(HaveKeyWithValue("X-Accel-Buffering", []string{"no"}), Not(HaveKey(protocol.HeaderSessionID))))
		Expect(reply.events()).To(HaveExactElements(HaveField("HasID", false)))
		Expect(string(reply.message().Result)).To(MatchJSON(`{"resultType":"complete","ttlMs":60000,"cacheScope":"public",
			"supportedVersions":["2026-07-28","2025-11-25","2025-06-18","2025-03-26","2024-11-05"],
			"capabilities":{"tools":{"listChanged":true},"prompts":{"listChanged":true},
				"resources":{"listChanged":true,"subscribe":true},"logging":{},"completions":{}},
			"_meta":{"io.modelcontextprotocol/serverInfo":{"name":"fakeserver","version":"1.0.0"}}}`))
	})

	It("gives caching hints to lists and reads alone", func() {
		for _, method := range []string{"tools/list", "prompts/list", "resources/list", "resources/templates/list", "resources/read"} {
			Expect(at(client.postModern(modern(method, `"uri":"fake://docs/readme",`, "{}")).message().Result, "ttlMs")).NotTo(BeEmpty(), method)
		}
		called := client.postModern(modern("tools/call", `"name":"motto",`, "{}")).message().Result
		Expect([]string{at(called, "resultType"), at(called, "ttlMs")}).To(Equal([]string{`"complete"`, ""}))
	})

	DescribeTable("refuses",
		func(body string, status, code int) { Expect(client.postModern(body)).To(refusal(status, code)) },
		Entry("no _meta", request("tools/list", "{}"), 400, -32602),
		Entry("no capabilities", modern("tools/list", "", "null"), 400, -32602),
		Entry("an unknown log level", modern("tools/list", "", "{}", `"io.modelcontextprotocol/logLevel":"loud",`), 400, -32602),
		Entry("an unknown method", modern("no/such", "", "{}"), 404, -32601),
		Entry("ping", modern("ping", "", "{}"), 404, -32601),
		Entry("initialize", modern("initialize", "", "{}"), 404, -32601),
		Entry("logging/setLevel", modern("logging/setLevel", `"level":"info",`, "{}"), 404, -32601),
		Entry("resources/subscribe", modern("resources/subscribe", `"uri":"fake://docs/readme",`, "{}"), 404, -32601),
		Entry("an unknown resource", modern("resources/read", `"uri":"fake://none",`, "{}"), 200, -32602),
		Entry("a call that needs a capability", modern("tools/call", `"name":"ask_user",`, `{"roots":{}}`), 400, -32021),
	)

	It("lists its revisions for one that it does not speak", func() {
		reply := client.mirroring(discover).with(protocol.HeaderProtocolVersion, "2099-01-01").
			post(strings.Replace(discover, "2026-07-28", "2099-01-01", 1))
		Expect(reply).To(refusal(400, -32022))
		Expect(string(reply.message().Error.Data)).To(MatchRegexp(`"supported":\["2026-07-28",.*"requested":"2099-01-01"`))
	})

	DescribeTable("compares the headers with the body",
		func(name, value string, accepted bool) {
			body := modern("tools/call", `"name":"route","arguments":{"region":"é","shard":42},`, "{}")
			sender := client.mirroring(body).with("Mcp-Param-Region", "=?base64?w6k=?=").with("Mcp-Param-Shard", "42").with(name, value)
			if value == "" {
				sender.header.Del(name)
			}
			if reply := sender.post(body); accepted {
				Expect(reply.Body).To(ContainSubstring("Routed to é."))
			} else {
				Expect(reply).To(refusal(400, -32020))
			}
		},
		EntryDescription("%s: %q, accepted: %t"),
		Entry(nil, "Mcp-Name", "=?base64?cm91dGU=?=", true),
		Entry(nil, "Mcp-Param-Shard", "42.0", true),
		Entry(nil, "Mcp-Param-Unknown", "x", true),
		Entry(nil, "Mcp-Session-Id", "ignored", true),
		Entry(nil, "Mcp-Protocol-Version", "", false),
		Entry(nil, "Mcp-Protocol-Version", "2025-11-25", false),
		Entry(nil, "Mcp-Method", "", false),
		Entry(nil, "Mcp-Method", "Tools/Call", false),
		Entry(nil, "Mcp-Name", "", false),
		Entry(nil, "Mcp-Name", "echo", false),
		Entry(nil, "Mcp-Param-Region", "", false),
		Entry(nil, "Mcp-Param-Region", "é", false),
		Entry(nil, "Mcp-Param-Region", "=?base64?w6k?=", false),
		Entry(nil, "Mcp-Param-Shard", "43", false),
		Entry(nil, "Mcp-Param-Urgent", "true", false),
	)

	It("takes notifications, but no responses or batches", func() {
		sender := client.with(protocol.HeaderProtocolVersion, "2026-07-28")
		Expect(sender.post(cancelFirst)).To(And(HaveField("Status", 202), HaveField("Body", "")))
		Expect(sender.post(pong).Status).To(Equal(400))
		Expect(sender.post("[" + discover + "]").Status).To(Equal(400))
	})

	It("logs only at the level that a request names", func() {
		Expect(client.postModern(modern("tools/call", `"name":"log",`, "{}")).events()).To(HaveLen(1))
		Expect(client.postModern(modern("tools/call", `"name":"log",`, "{}", `"io.modelcontextprotocol/logLevel":"warning",`)).events()).
			To(HaveExactElements(HaveField("Data", ContainSubstring(`"warning"`)), HaveField("Data", ContainSubstring(`"error"`)),
				HaveField("Data", ContainSubstring("Logged."))))
	})

	It("takes a hang-up for cancellation", func(ctx context.Context) {
		server, client = listening(reacting("tools/list", `{"wait":true}`))
		body := modern("tools/list", "", "{}")
		_, stream := client.mirroring(body).open(http.MethodPost, body)
		Expect(stream.(io.Closer).Close()).To(Succeed())
		Expect(server.Await(ctx, cancelled)).To(HaveField("Message.Method", "tools/list"))
	})

	It("shares a stdio process with a handshake", func() {
		both := afterHandshake("2025-06-18", fakeserver.Options{})
		Expect(both.ask(modern("tools/list", "", "{}"))).To(ContainSubstring("resultType"))
		Expect(both.ask(request("tools/list", "{}"))).To(And(ContainSubstring("echo"), Not(ContainSubstring("resultType"))))
		Expect(overPipes(fakeserver.Options{}).call("tools/list", "{}").Error).To(HaveField("Code", -32602))
	})

	It("is unknown to a legacy server", func() {
		options := fakeserver.Options{Revisions: []protocol.Revision{protocol.LatestLegacy}}
		Expect(decode(overPipes(options).ask(discover)).Error).To(HaveField("Code", -32601))
		reply := overHTTP(options).postModern(discover)
		Expect([]int{reply.Status, reply.message().Error.Code}).To(Equal([]int{400, -32600}))
	})

	It("can be all that a server speaks", func() {
		options := fakeserver.Options{Revisions: []protocol.Revision{protocol.LatestModern}}
		server, client = listening(options)
		handshake := initialize(protocol.LatestLegacy)
		Expect(client.post(handshake)).To(And(refusal(400, -32020), HaveField("Body", ContainSubstring("2026-07-28"))))
		Expect(decode(overPipes(options).ask(handshake)).Error).To(HaveField("Message", ContainSubstring("2026-07-28")))
		Expect(client.do(http.MethodGet, "").Status).To(Equal(405))
		Expect(client.with(protocol.HeaderSessionID, "x").do(http.MethodDelete, "").Status).To(Equal(405))
		Expect(webClient{server.SSEURL, client.header}.do(http.MethodGet, "").Status).To(Equal(404))
	})

	Describe("a subscription", func() {
		listen := modern("subscriptions/listen", `"notifications":{"toolsListChanged":true,"resourceSubscriptions":["fake://docs/readme"]},`, "{}")
		changing := func() fakeserver.Options {
			return reacting("prompts/list", `{"change":{"remove":["greet"]}},{"update":{"uri":"fake://docs/settings"}},
				{"change":{"tools":[{"name":"new"}]}},{"update":{"uri":"fake://docs/readme","text":"New"}}`)
		}
		const tag = `"_meta":{"io.modelcontextprotocol/subscriptionId":1}`

		It("is acknowledged, hears only what it asked for, and ends with a result", func() {
			server, client = listening(changing())
			stream := client.mirroring(listen).stream(http.MethodPost, listen)
			Expect(string(stream.next().Params)).
				To(MatchJSON(`{` + tag + `,"notifications":{"toolsListChanged":true,"resourceSubscriptions":["fake://docs/readme"]}}`))
			Expect(client.postModern(modern("prompts/list", "", "{}")).Body).To(And(ContainSubstring("introduce"), Not(ContainSubstring("greet"))))
			Expect(stream.next()).To(And(HaveField("Method", protocol.NotifyToolsChanged), HaveField("Params", MatchJSON(`{`+tag+`}`))))
			Expect(string(stream.next().Params)).To(MatchJSON(`{` + tag + `,"uri":"fake://docs/readme"}`))
			Expect(client.postModern(modern("resources/read", `"uri":"fake://docs/readme",`, "{}")).Body).To(ContainSubstring(`"text":"New"`))
			server.Close()
			Expect(at(stream.next().Result, "_meta", protocol.MetaSubscriptionID)).To(Equal("1"))
		})

		It("falls silent when it is cancelled on stdio", func() {
			pipes := overPipes(changing())
			Expect(decode(pipes.ask(listen)).Method).To(Equal(protocol.NotifyAcknowledged))
			pipes.tell(cancelFirst)
			Expect(pipes.ask(modern("prompts/list", "", "{}"))).To(ContainSubstring("introduce"))
		})

		It("is torn down at the end of stdin", func() {
			pipes := overPipes(fakeserver.Options{})
			pipes.ask(listen)
			Expect(pipes.stdin.Close()).To(Succeed())
			Expect(pipes.next().Method).To(Equal(protocol.NotifyCancelled))
			Expect(pipes.next().ID).To(Equal(protocol.IntID(1)))
			Expect(io.ReadAll(pipes.stdout)).To(BeEmpty())
		})
	})
})
