package fakeserver_test

import (
	"bufio"
	"fmt"
	"net/http"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// ofProcess makes a recording on stdio. The client's lines start with "> ".
func ofProcess(lines ...string) (entries []transcript.Entry) {
	for _, line := range lines {
		entry := transcript.Entry{Kind: transcript.Received, Conn: 1}
		text, sent := strings.CutPrefix(line, "> ")
		if entry.Data = []byte(text + "\n"); sent {
			entry.Kind = transcript.Sent
		}
		entries = append(entries, entry)
	}
	return entries
}

// ofExchange makes the recording of an HTTP exchange in the session "old". An empty body makes it a GET.
func ofExchange(stream int, body string, status int, mediaType string, pieces ...string) []transcript.Entry {
	session := http.Header{protocol.HeaderSessionID: {"old"}, "Accept": {"text/event-stream"}}
	entries := []transcript.Entry{
		{Kind: transcript.Request, Method: map[bool]string{true: "GET", false: "POST"}[body == ""], Header: session, Data: []byte(body)},
		{Kind: transcript.Response, Status: status, Header: http.Header{protocol.HeaderSessionID: {"old"}, "Content-Type": {mediaType}}},
	}
	for _, piece := range pieces {
		entries = append(entries, transcript.Entry{Kind: transcript.Received, Data: []byte(piece)})
	}
	entries = append(entries, transcript.Entry{Kind: transcript.Ended, Note: transcript.EndedByServer})
	for i := range entries {
		entries[i].Conn, entries[i].Stream = 1, stream
	}
	return entries
}

var _ = Describe("A replay", func() {
	const (
		events  = "text/event-stream"
		changed = `{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}`
	)
	call := func(id, params string) string {
		return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"method":"tools/call","params":%s}`, id, params)
	}
	answer := func(id string, n int) string {
		return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":{"n":%d}}`, id, n)
	}
	progress := func(token string) string {
		return `{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":` + token + `,"progress":1}}`
	}
	replaying := func(parts ...[]transcript.Entry) fakeserver.Options {
		return fakeserver.Options{Replay: slices.Concat(parts...)}
	}
	handshake := ofProcess("> "+initialize(protocol.LatestLegacy), answer("1", 0), "> "+initialized)
	webHandshake := ofExchange(1, initialize(protocol.LatestLegacy), 200, "application/json", answer("1", 0))

	It("matches whatever the id, the token and the order of keys, and answers with the live ones", func() {
		client := overPipes(replaying(ofProcess(
			"> "+call("7", `{"name":"a","arguments":{"x":1.0,"y":2},"_meta":{"progressToken":7}}`), progress("7"), answer("7", 1))))
		Expect(client.ask(call(`"live"`, `{"_meta":{"progressToken":"p"},"arguments":{"y":2,"x":1},"name":"a"}`))).To(MatchJSON(progress(`"p"`)))
		Expect(client.next().ID).To(Equal(protocol.StringID("live")))
		Expect(client.ask(call("8", `{"name":"a","arguments":{"x":1,"y":2}}`))).To(MatchJSON(answer("8", 1)))
	})

	It("serves equal requests in order, then the last again, and each session from the start", func() {
		const params = `{"name":"next"}`
		server := overHTTP(replaying(handshake, ofProcess("> "+call("2", params), answer("2", 1), "> "+call("3", params), answer("3", 2))))
		first, second := server.inSession(protocol.LatestLegacy), server.inSession(protocol.LatestLegacy)
		for _, client := range []webClient{first, second} {
			for _, n := range []int{1, 2, 2} {
				Expect(client.post(call("9", params)).Body).To(ContainSubstring(answer("9", n)))
			}
		}
		Expect(first.do(http.MethodDelete, "").Status).To(Equal(http.StatusOK))
		Expect(first.post(call("9", params)).Status).To(Equal(http.StatusNotFound))
	})

	It("names the nearest request for one that it does not hold, and lets anything stand for a secret", func() {
		client := overPipes(replaying(ofProcess(
			"> "+call("1", `{"name":"login","arguments":{"key":"[redacted]"}}`), answer("1", 1),
			"> "+call("2", `{"name":"weather","arguments":{"city":"Oslo"}}`), answer("2", 2))))
		Expect(client.call("tools/call", `{"name":"weather","arguments":{"city":"Rome"}}`).Error).To(Equal(&protocol.Error{
			Code:    protocol.CodeInvalidParams,
			Message: `the recording does not hold tools/call {"arguments":{"city":"Rome"},"name":"weather"}; the nearest is tools/call {"arguments":{"city":"Oslo"},"name":"weather"}`,
		}))
		Expect(client.call("prompts/list", `{}`).Error.Code).To(Equal(protocol.CodeMethodNotFound))
		Expect(client.ask(call("1", `{"name":"login","arguments":{"key":"the real one"}}`))).To(MatchJSON(answer("1", 1)))
	})

	It("holds a reply back until the client has answered the server's request", func() {
		const ask, roots = `{"jsonrpc":"2.0","id":0,"method":"roots/list"}`, `{"jsonrpc":"2.0","id":0,"result":{"roots":[]}}`
		client := overPipes(replaying(ofProcess("> "+call("5", `{}`), ask, "> "+roots, answer("5", 1), "> "+ping, pong)))
		Expect(client.ask(call("6", `{}`))).To(MatchJSON(ask))
		Expect(client.ask(ping)).To(MatchJSON(pong))
		Expect(client.ask(roots)).To(MatchJSON(answer("6", 1)))
	})

	It("tags a subscription with its live id, and sends a change after the call that led to it", func() {
		tagged := func(method, id string) string {
			return fmt.Sprintf(`{"jsonrpc":"2.0","method":%q,"params":{"_meta":{%q:%s}}}`, method, protocol.MetaSubscriptionID, id)
		}
		listen := modern(protocol.MethodListen, `"notifications":{"toolsListChanged":true},`, `{}`)
		client := overPipes(replaying(ofProcess(
			"> "+listen, tagged(protocol.NotifyAcknowledged, "1"), "> "+call("2", `{}`), answer("2", 1), tagged(protocol.NotifyToolsChanged, "1"))))
		Expect(client.ask(strings.Replace(listen, `"id":1`, `"id":"s"`, 1))).To(MatchJSON(tagged(protocol.NotifyAcknowledged, `"s"`)))
		Expect(client.ask(call("3", `{}`))).To(MatchJSON(answer("3", 1)))
		Expect(client.stdout.ReadString('\n')).To(MatchJSON(tagged(protocol.NotifyToolsChanged, `"s"`)))
	})

	It("keeps a process's faults on stdio, and only its messages elsewhere", func() {
		options := replaying(ofProcess("Listening…", "> "+ping, pong))
		Expect(overPipes(options).ask(ping)).To(Equal("Listening…\n"))
		Expect(overHTTP(options).post(ping).Body).To(Equal("event: message\ndata: " + pong + "\n\n"))
	})

	It("keeps the status and bytes of HTTP, but not a refusal of credentials or the session id", func() {
		options := replaying(ofExchange(3, ping, 401, "text/plain", "who?"), webHandshake, ofExchange(2, ping, 500, "text/html", "caf\xe9"))
		client := overHTTP(options).inSession(protocol.LatestLegacy)
		reply := client.post(ping)
		Expect(reply).To(And(HaveField("Status", 500), HaveField("Body", "caf\xe9")))
		Expect(reply.Header.Get("Content-Type")).To(Equal("text/html"))
		Expect(reply.Header.Get(protocol.HeaderSessionID)).To(And(Equal(client.header.Get(protocol.HeaderSessionID)), Not(Equal("old"))))
		Expect(decode(overPipes(options).ask(ping)).Error.Message).To(ContainSubstring("HTTP 500 with no response"))
	})

	It("sends on the GET stream what came there", func() {
		client := overHTTP(replaying(webHandshake, ofExchange(2, ping, 200, "application/json", pong), ofExchange(3, "", 200, events, "data: "+changed+"\n\n"))).
			inSession(protocol.LatestLegacy)
		Expect(client.post(ping).Body).To(Equal(pong))
		_, stream := client.open(http.MethodGet, "")
		Expect(bufio.NewReader(stream).ReadString('\n')).To(Equal("data: " + changed + "\n"))
	})

	It("joins a reply to its resumption, and refuses a GET that the server refused", func() {
		resumed := ofExchange(3, "", 200, events, "id: b\ndata: "+pong+"\n\n")
		resumed[0].Header.Set(protocol.HeaderLastEventID, "a")
		client := overHTTP(replaying(webHandshake, ofExchange(2, ping, 200, events, "id: a\ndata:\n\n"), resumed)).inSession(protocol.LatestLegacy)
		Expect(client.post(ping).Body).To(Equal("id: a\ndata:\n\nid: b\ndata: " + pong + "\n\n"))

		client = overHTTP(replaying(webHandshake, ofExchange(2, "", 405, "text/plain"))).inSession(protocol.LatestLegacy)
		Expect(client.do(http.MethodGet, "").Status).To(Equal(http.StatusMethodNotAllowed))
	})

	It("keeps what it received, and checks the Origin", func() {
		server := fakeserver.Start(replaying(handshake))
		defer server.Close()
		client := webClient{server.URL, http.Header{"Origin": {"http://foreign.invalid"}}}
		Expect(client.post(ping).Status).To(Equal(http.StatusForbidden))
		Expect(server.Received()).To(ConsistOf(HaveField("Message.Method", "ping")))
	})

	It("is refused at the start if it cannot work", func() {
		Expect(fakeserver.New(replaying(ofProcess("> " + ping)))).Error().To(MatchError(ContainSubstring("no MCP request with a response")))
		Expect(fakeserver.New(fakeserver.Options{Replay: handshake, Tasks: true})).Error().To(MatchError(ContainSubstring("takes no script")))
	})
})
