package conduct_test

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conduct"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

func TestConduct(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "conduct")
}

const (
	initialize = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"c","version":"1"}}}`
	accepted   = `{"jsonrpc":"2.0","id":0,"result":{"protocolVersion":"2025-11-25","capabilities":{"tools":{}}}}`
	confirm    = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
	list       = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`
	listed     = `{"jsonrpc":"2.0","id":1,"result":{"tools":[]}}`
	firstPage  = `{"jsonrpc":"2.0","id":1,"result":{"tools":[],"nextCursor":"2"}}`
	meta       = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`
	discover   = `{"jsonrpc":"2.0","id":0,"method":"server/discover","params":{` + meta + `}}`
)

// stdio makes a transcript of one process. The server's lines start with <, and one that ends with … has no newline.
func stdio(lines ...string) (entries []transcript.Entry) {
	for _, line := range lines {
		text, fromServer := strings.CutPrefix(line+"\n", "<")
		kind := map[bool]transcript.Kind{false: transcript.Sent, true: transcript.Received}[fromServer]
		entries = append(entries, transcript.Entry{Kind: kind, Conn: 1, Data: []byte(strings.TrimSuffix(text, "…\n"))})
	}
	return entries
}

func inSession(lines ...string) []transcript.Entry {
	return stdio(append([]string{initialize, "<" + accepted, confirm}, lines...)...)
}

// exchange is a POST, unless it has no body. Its headers are correct for a legacy session, apart from those given.
type exchange struct {
	sent, reply string
	status      int
	issues      string
	header      http.Header
}

func web(exchanges ...exchange) (entries []transcript.Entry) {
	for i, e := range exchanges {
		header := http.Header{"Accept": {"application/json, text/event-stream"}, "Content-Type": {"application/json"}, "Mcp-Protocol-Version": {"2025-11-25"}}
		maps.Copy(header, e.header)
		method := map[bool]string{false: http.MethodPost, true: http.MethodGet}[e.sent == ""]
		entries = append(entries,
			transcript.Entry{Kind: transcript.Request, Stream: i + 1, Method: method, URL: "http://127.0.0.1/mcp", Header: header, Data: []byte(e.sent)},
			transcript.Entry{Kind: transcript.Response, Stream: i + 1, Status: max(e.status, 200), Header: http.Header{"Mcp-Session-Id": {e.issues}}},
			transcript.Entry{Kind: transcript.Received, Stream: i + 1, Data: []byte(e.reply)},
		)
	}
	return entries
}

func session(id string) http.Header { return http.Header{"Mcp-Session-Id": {id}} }

func modernCall(arguments string, header http.Header) exchange {
	header["Mcp-Protocol-Version"], header["Mcp-Method"], header["Mcp-Name"] = []string{"2026-07-28"}, []string{"tools/call"}, []string{"route"}
	return exchange{sent: `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"route","arguments":` + arguments + `,` + meta + `}}`, header: header}
}

var modernList = exchange{
	sent:   `{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{` + meta + `}}`,
	reply:  `{"jsonrpc":"2.0","id":1,"result":{"tools":[{"name":"route","inputSchema":{"type":"object","properties":{"to":{"type":"string","x-mcp-header":"To"}}}}]}}`,
	header: http.Header{"Mcp-Protocol-Version": {"2026-07-28"}, "Mcp-Method": {"tools/list"}},
}

func passiveRules() []features.Rule {
	return slices.DeleteFunc(features.Client(), func(rule features.Rule) bool { return !rule.Passive })
}

var _ = DescribeTable("The findings on", func(ctx SpecContext, entries []transcript.Entry, want ...string) {
	talks, err := conduct.Read(entries, protocol.LatestLegacy, 0)
	Expect(err).NotTo(HaveOccurred())
	Expect(talks).NotTo(BeEmpty())
	var found []string
	for _, talk := range talks {
		for _, rule := range slices.DeleteFunc(passiveRules(), func(rule features.Rule) bool { return !rule.Covers(talk.Revision, talk.Transport) }) {
			plan, mistakes := conduct.Registry().Plan(rule.Cases[0].Steps)
			Expect(mistakes).To(BeEmpty())
			broken, _ := plan.Execute(ctx, &conduct.Case{Revision: talk.Revision, Talks: []conduct.Talk{talk}}, nil).Err.(scenario.BrokenError) //nolint:errorlint // it is not wrapped
			for _, f := range broken {
				found = append(found, strings.TrimSpace(rule.ID+" "+f.Code+" "+f.Path))
			}
		}
	}
	Expect(found).To(ConsistOf(want))
},
	Entry("a log line on stdin", inSession("Connected!"), "client-message-valid wrong-format"),
	Entry("bytes that are not UTF-8", inSession(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"`+"\xe9"+`"}}`), "client-message-valid wrong-format"),
	Entry("a message without its newline", stdio(initialize+"…"), "client-message-valid missing:newline"),
	Entry("a message without jsonrpc", web(exchange{sent: `{"id":1,"method":"ping"}`, status: 400}), "client-message-valid wrong-value $.jsonrpc"),
	Entry("a request without an id", inSession(`{"jsonrpc":"2.0","method":"tools/list"}`), "client-message-valid wrong-type $.id"),
	Entry("a null id", inSession(`{"jsonrpc":"2.0","id":null,"method":"tools/list"}`), "client-message-valid wrong-type $.id"),
	Entry("a response with both members", inSession(`<{"jsonrpc":"2.0","id":7,"method":"ping"}`, `{"jsonrpc":"2.0","id":7,"result":{},"error":null}`), "client-message-valid wrong-format:kind"),
	Entry("an error that is a text", inSession(`<{"jsonrpc":"2.0","id":7,"method":"ping"}`, `{"jsonrpc":"2.0","id":7,"error":"no"}`), "client-message-valid wrong-format $.error"),
	Entry("a response whose id has changed its type", inSession(`<{"jsonrpc":"2.0","id":7,"method":"ping"}`, `{"jsonrpc":"2.0","id":"7","result":{}}`), "client-response-matches wrong-value $.id"),
	Entry("a handshake that is not awaited", stdio(initialize, confirm, list, "<"+accepted), "client-handshake-order misplaced:result"),
	Entry("a cancelled handshake", stdio(initialize, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":0}}`), "client-cancels-own unexpected:initialize"),
	Entry("a change of undeclared roots", inSession(`{"jsonrpc":"2.0","method":"notifications/roots/list_changed"}`), "client-capability-negotiated undeclared"),
	Entry("a task that the server does not offer", inSession(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t","task":{}}}`), "client-capability-negotiated undeclared"),
	Entry("a modern request without _meta, after discovery",
		stdio(discover, `<{"jsonrpc":"2.0","id":0,"result":{}}`, list), "client-request-meta missing:protocolVersion", "client-request-meta missing:clientCapabilities"),
	Entry("a GET without Accept or its session",
		web(exchange{sent: initialize, reply: accepted, issues: "s"}, exchange{header: http.Header{"Accept": nil}, status: 400}),
		"client-accept-header missing:accept", "client-session-id-reused missing"),
	Entry("an argument without its header", web(modernList, modernCall(`{"to":"é"}`, http.Header{})), "client-param-headers missing:To"),
	Entry("an argument that is not encoded", web(modernList, modernCall(`{"to":"é"}`, http.Header{"Mcp-Param-To": {"é"}})), "client-param-headers wrong-value:To"),
	Entry("one page, beside a client that reads them all", slices.Concat(
		inSession(list, "<"+firstPage, `{"jsonrpc":"2.0","id":2,"method":"tools/list","params":{"cursor":"2"}}`),
		[]transcript.Entry{{Kind: transcript.Started, Conn: 1}}, inSession(list, "<"+firstPage),
	), "client-every-page missing"),

	Entry("an argument in base64", web(modernList, modernCall(`{"to":"é"}`, http.Header{"Mcp-Param-To": {"=?base64?w6k=?="}}))),
	Entry("a call of a tool that was not listed", web(modernCall(`{"to":"a"}`, http.Header{}))),
	Entry("a probe with the id of the handshake", stdio(discover, `<{"jsonrpc":"2.0","id":0,"error":{"code":-32601,"message":"No"}}`, initialize, "<"+accepted, confirm, list)),
	Entry("a probe that is cancelled", stdio(discover, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":0}}`, initialize, "<"+accepted, confirm, list)),
	Entry("a modern id that is free again", stdio(discover, `<{"jsonrpc":"2.0","id":0,"result":{}}`, discover)),
	Entry("a ping ahead of the handshake", stdio(`{"jsonrpc":"2.0","id":9,"method":"ping"}`, initialize, "<"+accepted, confirm, list)),
	Entry("a method of the client's own", inSession(`{"jsonrpc":"2.0","id":1,"method":"example/sync"}`, `{"jsonrpc":"2.0","method":"example/tick"}`)),
	Entry("a session from before the recording", web(exchange{sent: `{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{"cursor":"old"}}`, reply: listed, header: session("old")})),
	Entry("a request that is sent again after a 401", web(
		exchange{sent: initialize, reply: accepted, issues: "s"}, exchange{sent: confirm, header: session("s")},
		exchange{sent: list, header: session("s"), status: 401}, exchange{sent: list, reply: listed, header: session("s")},
	)),
	Entry("two clients of a server without sessions", web(
		exchange{sent: initialize, reply: accepted}, exchange{sent: initialize, reply: accepted}, exchange{sent: confirm}, exchange{sent: confirm},
		exchange{sent: list, reply: listed}, exchange{sent: list, reply: listed},
	)),
)

var _ = It("defines no step that no feature uses", func() {
	var used []string
	for _, rule := range passiveRules() {
		used = append(used, rule.Cases[0].Steps[0].Text)
	}
	Expect(conduct.Definitions()).To(HaveEach(HaveField("Phrase", BeElementOf(used))))
})
