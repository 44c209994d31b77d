package fakeserver_test

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/protocol"
)

var _ = Describe("New", func() {
	DescribeTable("names the option that it cannot honour",
		func(options fakeserver.Options, cause string) {
			Expect(fakeserver.New(options)).Error().To(MatchError(ContainSubstring(cause)))
			Expect(func() { fakeserver.Start(options) }).To(PanicWith(MatchError(ContainSubstring(cause))))
		},
		Entry("a fault", fakeserver.Options{Faults: []string{"no-such"}}, `"no-such"`),
		Entry("a revision", fakeserver.Options{Revisions: []protocol.Revision{"1999-01-01"}}, `"1999-01-01"`),
		Entry("a page size", fakeserver.Options{PageSize: -1}, "page size -1"),
		Entry("a reply style", fakeserver.Options{Replies: 7}, "reply style 7"),
	)
})

var _ = Describe("The handshake", func() {
	negotiate := func(asked protocol.Revision, spoken ...protocol.Revision) protocol.Revision {
		var result protocol.InitializeResult
		reply := decode(overPipes(fakeserver.Options{Revisions: spoken}).ask(initialize(asked)))
		Expect(protocol.Unmarshal(reply.Result, &result)).To(Succeed())
		return result.ProtocolVersion
	}

	It("agrees to each legacy revision", func() {
		for _, revision := range []protocol.Revision{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"} {
			Expect(negotiate(revision)).To(Equal(revision))
		}
	})

	It("offers its newest revision for any other", func() {
		Expect(negotiate("2099-01-01")).To(Equal(protocol.Rev20251125))
		Expect(negotiate("2025-11-25", "2025-06-18", "2024-11-05")).To(Equal(protocol.Rev20250618))
	})

	It("comes once, and ahead of all but ping", func() {
		client := overPipes(fakeserver.Options{Revisions: []protocol.Revision{protocol.LatestLegacy}})
		Expect(client.ask(ping)).To(MatchJSON(pong))
		Expect(client.call("tools/list", "{}").Error).To(HaveField("Code", -32600))
		Expect(client.call("initialize", "{}").Error).To(HaveField("Code", -32602))
		Expect(decode(client.ask(initialize("2025-11-25"))).Error).To(BeNil())
		Expect(decode(client.ask(initialize("2025-11-25"))).Error).To(HaveField("Code", -32600))
	})
})

var _ = Describe("Requests", func() {
	latest := func() pipeClient { return afterHandshake(protocol.LatestLegacy, fakeserver.Options{}) }

	It("get their id back as it was written", func() {
		client := latest()
		for _, id := range []string{`0`, `-7`, `9007199254740993`, `"1"`, `""`, `"é 🙂"`} {
			Expect(client.ask(`{"jsonrpc":"2.0","id":` + id + `,"method":"ping"}`)).
				To(Equal(`{"jsonrpc":"2.0","id":` + id + `,"result":{}}` + "\n"))
		}
	})

	DescribeTable("for a list",
		func(method, key string, total int) {
			pageLengths := func(client pipeClient) (lengths []int) {
				for params := "{}"; ; {
					var result map[string]jsontext.Value
					var entries []jsontext.Value
					Expect(protocol.Unmarshal(client.call(method, params).Result, &result)).To(Succeed())
					Expect(protocol.Unmarshal(result[key], &entries)).To(Succeed())
					if lengths = append(lengths, len(entries)); result["nextCursor"] == nil {
						return lengths
					}
					params = fmt.Sprintf(`{"cursor":%s}`, result["nextCursor"])
				}
			}
			Expect(pageLengths(latest())).To(Equal(append(slices.Repeat([]int{2}, total/2), 1)))
			Expect(pageLengths(afterHandshake(protocol.LatestLegacy, fakeserver.Options{PageSize: 99}))).To(Equal([]int{total}))
			Expect(latest().call(method, `{"cursor":"invented"}`).Error).To(HaveField("Code", -32602))
		},
		Entry("of tools", "tools/list", "tools", 11),
		Entry("of resources", "resources/list", "resources", 3),
		Entry("of templates", "resources/templates/list", "resourceTemplates", 3),
		Entry("of prompts", "prompts/list", "prompts", 3),
	)

	DescribeTable("that are valid get a result",
		func(method, params, result string) {
			Expect(string(latest().call(method, params).Result)).To(MatchJSON(result))
		},
		Entry("a tool call", "tools/call", `{"name":"swap","arguments":{"a":1,"b":2},"_meta":{"progressToken":1}}`,
			`{"content":[{"type":"text","text":"{\"a\":2,\"b\":1}"}],"structuredContent":{"a":2,"b":1}}`),
		Entry("a tool that fails", "tools/call", `{"name":"ask_roots"}`,
			`{"content":[{"type":"text","text":"This needs the client capabilities {\"roots\":{}}"}],"isError":true}`),
		Entry("a text resource", "resources/read", `{"uri":"fake://docs/settings"}`,
			`{"contents":[{"uri":"fake://docs/settings","mimeType":"application/json","text":"{\"theme\":\"dark\"}"}]}`),
		Entry("a blob", "resources/read", `{"uri":"fake://data/bytes"}`,
			`{"contents":[{"uri":"fake://data/bytes","mimeType":"application/octet-stream","blob":"AAH+/w=="}]}`),
		Entry("a template", "resources/read", `{"uri":"fake://greeting/a%20b"}`,
			`{"contents":[{"uri":"fake://greeting/a%20b","mimeType":"text/plain","text":"Hello, a b."}]}`),
		Entry("a prompt", "prompts/get", `{"name":"greet"}`,
			`{"description":"Asks for a greeting.","messages":[{"role":"user","content":{"type":"text","text":"Greet me."}}]}`),
	)

	DescribeTable("that are invalid get the specification's code",
		func(method, params string, code int) {
			Expect(latest().call(method, params).Error).To(HaveField("Code", code))
		},
		Entry("an unknown method", "no/such", `{}`, -32601),
		Entry("an unknown tool", "tools/call", `{"name":"none"}`, -32602),
		Entry("arguments that are no object", "tools/call", `{"name":"echo","arguments":[]}`, -32602),
		Entry("an unknown resource", "resources/read", `{"uri":"fake://none"}`, -32002),
		Entry("no uri", "resources/read", `{}`, -32602),
		Entry("an unknown prompt", "prompts/get", `{"name":"none"}`, -32602),
		Entry("a missing prompt argument", "prompts/get", `{"name":"summarize"}`, -32602),
	)

	It("may leave out a tool's arguments", func() {
		Expect(string(latest().call("tools/call", `{"name":"motto"}`).Result)).To(ContainSubstring("structuredContent"))
	})

	It("report invalid tool arguments as each revision asks", func() {
		const params = `{"name":"echo","arguments":{"text":5}}`
		Expect(string(latest().call("tools/call", params).Result)).To(ContainSubstring(`"isError":true`))
		Expect(afterHandshake("2025-06-18", fakeserver.Options{}).call("tools/call", params).Error).To(HaveField("Code", -32602))
	})

	It("get no field from a later revision", func() {
		Expect(string(latest().call("tools/list", "{}").Result)).To(MatchRegexp(`outputSchema.*readOnlyHint`))
		old := afterHandshake("2024-11-05", fakeserver.Options{})
		Expect(string(old.call("tools/list", "{}").Result)).To(And(ContainSubstring("echo"), Not(MatchRegexp(`outputSchema|annotations`))))
		Expect(string(old.call("tools/call", `{"name":"motto"}`).Result)).To(And(ContainSubstring("content"), Not(ContainSubstring("structured"))))
	})

	It("may come in a batch in 2025-03-26 only", func() {
		batch := "[" + ping + "," + initialized + `,{"jsonrpc":"2.0","id":2,"method":"ping"}]`
		Expect(afterHandshake("2025-03-26", fakeserver.Options{}).ask(batch)).
			To(MatchJSON("[" + pong + `,{"jsonrpc":"2.0","id":2,"result":{}}]`))
		Expect(decode(latest().ask(batch)).Error).To(HaveField("Code", -32600))
	})
})
