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

var _ = Describe("A script", func() {
	DescribeTable("with a mistake is refused",
		func(script, message string) {
			Expect(fakeserver.New(scripted(script))).Error().To(MatchError(ContainSubstring(message)))
		},
		func(_, message string) string { return message },
		Entry(nil, `{"tools":[{"name":"a"},{"name":"a"}]}`, `tools[1]: "a" is declared twice`),
		Entry(nil, `{"tools":[{"name":"a","inputSchema":{"type":"array"}}]}`, "tools[0].inputSchema: its type"),
		Entry(nil, `{"tools":[{"name":"a","outputSchema":{"type":5}}]}`, "tools[0].outputSchema.type: not JSON Schema"),
		Entry(nil, `{"tools":[{"name":"a","inputSchema":{"type":"object","x-mcp-header":"A"}}]}`, "tools[0].inputSchema: x-mcp-header"),
		Entry(nil, `{"tools":[{"name":"a","steps":[{"text":"x","cut":true}]}]}`, "tools[0].steps[0]: a step has one action, and this has 2 [text cut]"),
		Entry(nil, `{"tools":[{"name":"a","steps":[{"proceed":true}]}]}`, "only a reaction can proceed"),
		Entry(nil, `{"prompts":[{"name":"a","steps":[{"text":"${args.x}"}]}]}`, "prompts[0].steps[0].text: ${args.x}"),
		Entry(nil, `{"resources":[{"name":"a","uri":"a"}]}`, "resources[0].uri"),
		Entry(nil, `{"templates":[{"name":"a","uriTemplate":"a://{"}]}`, "templates[0].uriTemplate"),
		Entry(nil, `{"completions":[{"prompt":"a","argument":"b"}]}`, `completions[0]: "a" is not declared`),
		Entry(nil, `{"reactions":[{}]}`, "reactions[0].when: it has no method"),
		Entry(nil, `{"reactions":[{"when":{"method":"GET"},"steps":[{"reply":{}}]}]}`, "GET has no response"),
		Entry(nil, `{"reactions":[{"when":{"method":"ping"},"steps":[{"log":{"level":"loud"}}]}]}`, "reactions[0].steps[0].log.level"),
		Entry(nil, `{"reactions":[{"when":{"method":"ping"},"steps":[{"ask":[{"key":"k","method":"x"}]}]}]}`, "steps[0].ask[0].method"),
		Entry(nil, `{"reactions":[{"when":{"method":"ping"},"steps":[{"change":{"tools":[{}]}}]}]}`, "steps[0].change.tools[0]: it has no name"),
	)

	It("is refused for JSON that does not parse", func() {
		Expect(fakeserver.New(fakeserver.Options{Script: fakeserver.Script{Reactions: []fakeserver.Reaction{
			{When: fakeserver.Match{Method: "ping"}, Steps: []fakeserver.Step{{Reply: []byte("{")}}},
		}}})).Error().To(MatchError(ContainSubstring("reactions[0].steps[0].reply: it is not valid JSON")))
	})

	It("replaces the default content, and the capabilities with it", func() {
		client := overPipes(scripted(`{"tools":[{"name":"only"}],"instructions":"Hi"}`))
		handshake := decode(client.ask(initialize(protocol.LatestLegacy))).Result
		Expect(at(handshake, "capabilities")).To(MatchJSON(`{"tools":{"listChanged":true},"logging":{}}`))
		Expect(at(handshake, "instructions")).To(Equal(`"Hi"`))
		Expect(string(client.call("tools/list", "{}").Result)).To(MatchJSON(`{"tools":[{"name":"only","inputSchema":{"type":"object"}}]}`))
		Expect(string(client.call("tools/call", `{"name":"only"}`).Result)).To(MatchJSON(`{"content":[]}`))
		Expect(client.call("prompts/list", "{}").Error).To(HaveField("Code", -32601))
	})

	It("runs the first reaction that matches, and knows those that never ran", func() {
		options := scripted(`{"reactions":[
			{"when":{"method":"tools/call","name":"motto"},"steps":[{"text":"by name"}]},
			{"when":{"method":"tools/call","capabilities":{"sampling":{}}}},
			{"when":{"method":"tools/call","arguments":{"text":"x"},"capabilities":{"sampling":null}},"steps":[{"text":"by argument"}]},
			{"when":{"method":"tools/call","name":"echo","nth":2},"steps":[{"fail":{"code":7,"message":"second"}}]}]}`)
		server, client := listening(options)
		client = client.inSession(protocol.LatestLegacy)
		call := func(params string) string { return client.post(request("tools/call", params)).Body }
		Expect(call(`{"name":"motto"}`)).To(ContainSubstring("by name"))
		Expect(call(`{"name":"echo","arguments":{"text":"x","more":1}}`)).To(ContainSubstring("by argument"))
		Expect(call(`{"name":"echo","arguments":{"text":"y"}}`)).To(ContainSubstring(`"code":7`))
		Expect(call(`{"name":"echo","arguments":{"text":"y"}}`)).To(ContainSubstring(`"structuredContent":{"text":"y"}`))
		Expect(server.CheckReactionsUsed()).To(MatchError(MatchRegexp(`^fakeserver: reactions\[1\] never ran: .*$`)))
	})

	It("quotes values with their types, and never what a client sent in turn", func() {
		client := capable(reacting("ping", `{"delay":"1ms"},{"reply":{
			"${id}":["${params.n}","${params.n}!","${params.s}","${params.none}","${params.none:-x}","$${id}",""]}}`), "{}")
		Expect(string(client.call("ping", `{"n":9007199254740993,"s":"${id}"}`).Result)).
			To(Equal(`{"${id}":[9007199254740993,"9007199254740993!","${id}",null,"x","${id}",""]}`))
	})

	Context("over HTTP", func() {
		session := func(method, steps string) webClient {
			return overHTTP(reacting(method, steps)).inSession(protocol.LatestLegacy)
		}

		It("sets a status and headers, for any HTTP method", func() {
			const refuse = `{"status":429},{"header":{"Retry-After":"3"}}`
			refused := And(HaveField("Status", 429), HaveField("Body", ""), HaveField("Header", HaveKeyWithValue("Retry-After", []string{"3"})))
			Expect(session("ping", refuse).post(ping)).To(refused)
			Expect(session(protocol.NotifyInitialized, refuse).post(initialized)).To(refused)
			Expect(session("GET", refuse).do(http.MethodGet, "")).To(refused)
			Expect(session("DELETE", refuse).do(http.MethodDelete, "")).To(refused)
			Expect(session("ping", `{"status":500},{"proceed":true}`).post(ping)).To(And(HaveField("Status", 500), HaveField("Body", pong)))
		})

		It("opens a session behind a scripted handshake", func() {
			client := session("initialize", `{"notify":{"method":"early"}},{"reply":{"protocolVersion":"2025-11-25"}}`)
			Expect(client.post(request("tools/list", "{}")).Body).To(ContainSubstring("echo"))
		})

		It("writes raw bytes and nothing else", func() {
			reply := session("ping", `{"raw":{"chunks":["data: ${id}\r"],"size":1,"pause":"1ms"}},{"raw":{"chunks":["/w=="],"base64":true}}`).
				post(`{"jsonrpc":"2.0","id":"a","method":"ping"}`)
			Expect(reply.Body).To(Equal("data: \"a\"\r\xff"))
			Expect(reply.Header.Get("Content-Type")).To(Equal("text/event-stream"))
		})

		It("expires the session, before an answer or after it", func() {
			Expect(session("ping", `{"expireSession":true}`).post(ping).Status).To(Equal(404))
			client := session("ping", `{"expireSession":true},{"proceed":true}`)
			Expect(client.post(ping).Body).To(ContainSubstring(pong))
			Expect(client.post(ping).Status).To(Equal(404))
		})

		DescribeTable("breaks the connection",
			func(step string, goesOn bool) {
				server, client := listening(reacting("ping", `{"notify":{"method":"last"}},`+step))
				_, body := client.inSession(protocol.LatestLegacy).open(http.MethodPost, ping)
				read, err := io.ReadAll(body)
				Expect(string(read)).To(And(ContainSubstring("last"), Not(ContainSubstring("result"))))
				Expect(err).To(MatchError(io.ErrUnexpectedEOF))
				var out strings.Builder
				_ = server.ServeStdio(context.Background(), strings.NewReader(initialize(protocol.LatestLegacy)), &out) // fails after an exit
				Expect(out.Len() > 0).To(Equal(goesOn))
			},
			Entry("at a cut", `{"cut":true}`, true), Entry("at an exit", `{"exit":0}`, false),
		)
	})

	Context("on stdio", func() {
		It("writes raw bytes, passes over what only HTTP has, and exits", func() {
			client := capable(reacting("ping", `{"status":500},{"closeStream":{}},{"raw":{"chunks":["banner\n"]}},{"proceed":true},{"exit":3}`), "{}")
			client.tell(ping)
			out, err := io.ReadAll(client.stdout)
			Expect(string(out)).To(Equal("banner\n" + pong + "\n"))
			Expect(err).To(Equal(&fakeserver.ExitError{Code: 3}))
		})

		It("stops waiting at the end of stdin", func(ctx context.Context) {
			var out strings.Builder
			Expect(newServer(reacting("ping", `{"wait":true}`)).ServeStdio(ctx, strings.NewReader(ping), &out)).To(Succeed())
			Expect(out.String()).To(BeEmpty())
		})
	})
})

var _ = Describe("What was received", func() {
	It("is in order, with headers and statuses, refused requests too", func() {
		server, sessionless := listening(fakeserver.Options{})
		client := sessionless.inSession("2025-03-26").with("X-Trace", "t")
		client.post("[" + initialized + "," + pong + "]")
		client.post("{")
		client.do(http.MethodDelete, "")
		client.post(ping)
		entry := func(verb, method string, status int) OmegaMatcher {
			return And(HaveField("HTTPMethod", verb), HaveField("Message.Method", method), HaveField("Status", status))
		}
		Expect(server.Received()).To(HaveExactElements(
			entry("POST", "initialize", 200),
			entry("POST", protocol.NotifyInitialized, 202),
			And(entry("POST", "", 202), HaveField("Message.Result", MatchJSON("{}"))),
			And(entry("POST", "", 400), HaveField("Body", BeEquivalentTo("{"))),
			And(entry("DELETE", "", 204), HaveField("Header", HaveKeyWithValue("X-Trace", []string{"t"}))),
			entry("POST", "ping", 404),
		))
	})

	It("can be awaited, until the context ends", func(ctx context.Context) {
		server := newServer(reacting("ping", `{"wait":true}`))
		go func() { _ = server.ServeStdio(ctx, strings.NewReader(ping+"\n"+cancelFirst+"\n"), io.Discard) }()
		Expect(server.Await(ctx, cancelled)).To(HaveField("Message.Method", "ping"))
		ended, end := context.WithCancel(ctx)
		end()
		Expect(server.Await(ended, func(r fakeserver.Received) bool { return r.Status != 0 })).Error().To(MatchError(context.Canceled))
	})
})
