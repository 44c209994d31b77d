package traffic_test

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// sessionsOf has a letter for each exchange, which is the same for those of one session.
func sessionsOf(log *traffic.Log) string {
	var seen []*traffic.Session
	var letters []rune
	for _, exchange := range log.Exchanges() {
		if !slices.Contains(seen, exchange.Session) {
			seen = append(seen, exchange.Session)
		}
		letters = append(letters, 'a'+rune(slices.Index(seen, exchange.Session)))
	}
	return string(letters)
}

var _ = Describe("Sessions", func() {
	in := func(id string) web { return web{sent: ping("1"), header: []string{sessionID, id}} }
	by := func(agent, sent string) web { return web{sent: sent, header: []string{"User-Agent", agent}} }
	probe := func(conn int, w web) web {
		w.conn, w.mark.Call = conn, conn
		return w
	}

	DescribeTable("are told apart alike in a live log and in a recording", func(want string, entries []transcript.Entry) {
		Expect(sessionsOf(traffic.Read(entries))).To(Equal(want))
		Expect(sessionsOf(live(new(traffic.Log), entries))).To(Equal(want))
	},
		Entry("by their ids", "abab", overHTTP(opening("x"), opening("y"), in("x"), in("y"))),
		Entry("by an id from before the recording", "aba", overHTTP(in("old"), opening("x"), in("old"))),
		Entry("by the user agent, where there are no ids", "abab",
			overHTTP(by("one", initialize), by("two", initialize), by("one", ping("1")), by("two", ping("1")))),
		Entry("by the endpoint of HTTP+SSE", "abba", overHTTP(
			web{path: "/sse", events: []string{"event: endpoint\ndata: /m?s=1"}}, web{path: "/sse", events: []string{"event: endpoint\ndata: m?s=2"}},
			web{path: "/m?s=2", sent: initialize}, web{path: "/m?s=1", sent: initialize})),
		Entry("request by request in 2026-07-28, with a cancellation beside its request", "aba", overHTTP(
			web{sent: request("1", "tools/list", modernMeta)}, web{sent: request("2", "tools/list", modernMeta)},
			web{sent: notification(protocol.NotifyCancelled, `{"requestId":1}`), header: []string{protocol.HeaderProtocolVersion, "2026-07-28"}})),
		Entry("by the client in a run, whatever id it names or is given", "abba", overHTTP(
			probe(1, opening("same")), probe(2, opening("same")), probe(2, in("made-up")), web{conn: 1, header: []string{sessionID, "same"}})),
		Entry("by each launch of a process", "aab", slices.Concat(
			process("> "+initialize, "> "+ping("1")), []transcript.Entry{{Kind: transcript.Started}}, process("> "+initialize))),
	)

	It("leave out of a recording what is not MCP, which a live log keeps as evidence", func() {
		entries := overHTTP(opening("x"), web{path: "/token", sent: "grant_type=refresh_token", body: "{}"}, web{path: "/sse", status: 404})
		Expect(sessionsOf(traffic.Read(entries))).To(Equal("a"))
		Expect(sessionsOf(live(new(traffic.Log), entries))).To(Equal("abc"))
	})

	It("of a run all have the transport that it fell back to", func() {
		entries := traffic.Split(overHTTP(probe(1, web{sent: initialize, status: 405}), probe(2, web{events: []string{"event: endpoint\ndata: /m"}})))
		Expect(entries).To(HaveEach(And(HaveField("Session.Transport", traffic.SSE), HaveField("Session.Probe", true))))
	})

	It("have the revision and the capabilities that the server answered with", func() {
		log := traffic.Read(process("> "+initialize, `{"jsonrpc":"2.0","id":0,"result":{"protocolVersion":"2025-03-26","capabilities":{"tools":{}}}}`))
		Expect(log.View(revision).Calls).To(BeEmpty())
		Expect(log.View(protocol.Rev20250326).Calls).To(ConsistOf(HaveField("Exchange.Session.Capabilities", HaveKey("tools"))))
	})

	It("are viewed without 429s, and with their redirects apart", func() {
		limited, moved := in("x"), in("x")
		limited.status, moved.status = 429, 307
		view := traffic.Read(overHTTP(opening("x"), limited, moved, in("x"))).View(revision)
		Expect(view.Exchanges).To(HaveExactElements(HaveField("Status", 200), HaveField("Status", 200)))
		Expect(view.Redirects).To(ConsistOf(HaveField("Status", 307)))
	})
})
