package streams_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites/internal/checks/checktest"
)

func TestStreams(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "streams")
}

func in(revision protocol.Revision, lines string) checktest.Wire {
	return checktest.Wire{Revision: revision, Lines: lines}
}

func legacy(lines string) checktest.Wire { return in(protocol.Rev20251125, lines) }

const (
	ping    = `{"jsonrpc":"2.0","id":1,"method":"ping"}`
	pong    = `data: {"jsonrpc":"2.0","id":1,"result":{}}\n\n`
	call    = `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"count","_meta":{"progressToken":0}}}`
	ask     = `data: {"jsonrpc":"2.0","id":"a","method":"roots/list"}\n\n`
	changed = `data: {"jsonrpc":"2.0","method":"notifications/tools/list_changed"}\n\n`
	step    = `data: {"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":0,"progress":1}}\n\n`
	primed  = `id: 1\ndata:\n\n`
)

// stream opens the nth exchange, and writes events to it.
func stream(n, request string, events ...string) string {
	lines := n + "> " + request + "\n" + n + "= 200 text/event-stream\n"
	for _, event := range events {
		lines += n + "< " + event + "\n"
	}
	return lines
}

func pinged(events ...string) string { return stream("1", "POST "+ping, events...) }

var _ = DescribeTable("where a message travels", checktest.HasVerdict,
	Entry("a response on a resumed stream", "response-on-own-stream", reports.Pass, legacy(pinged(primed)+"1. server\n"+stream("2", "GET | Last-Event-ID: 1", pong))),
	Entry("a response on a GET stream", "response-on-own-stream", reports.Fail, legacy(pinged()+stream("2", "GET", pong))),
	Entry("progress on a GET stream, before 2026-07-28", "response-on-own-stream", reports.Pass, legacy(stream("1", "POST "+call)+stream("2", "GET", step))),
	Entry("progress in its own reply", "notification-on-own-stream", reports.Pass, in(protocol.LatestModern, stream("1", "POST "+call, step))),
	Entry("progress in another reply", "notification-on-own-stream", reports.Fail, in(protocol.LatestModern, stream("2", "POST "+call)+pinged(step))),
)

var _ = DescribeTable("what comes twice", checktest.HasVerdict,
	Entry("a greeting on each stream", "message-on-one-stream", reports.Pass, legacy(stream("1", "GET")+stream("2", "GET", changed)+"1< "+changed)),
	Entry("equal messages far apart", "message-on-one-stream", reports.Pass, legacy(stream("1", "GET")+stream("2", "POST "+call, changed)+"+ 1s\n1< "+changed)),
	Entry("a broadcast", "message-on-one-stream", reports.Fail, legacy(stream("1", "GET")+stream("2", "POST "+call, changed)+"1< "+changed)),
	Entry("an event that is replayed", "sse-event-id-unique", reports.Pass, legacy(pinged(primed)+"1. server\n"+stream("2", "GET | Last-Event-ID: 1", primed))),
	Entry("an event id on two streams", "sse-event-id-unique", reports.Fail, legacy(pinged(primed)+stream("2", "POST "+call, primed))),
	Entry("a request that is broadcast, which has its own rule", "server-request-id-unique", reports.Pass, legacy(stream("1", "GET")+stream("2", "POST "+call, ask)+"1< "+ask)),
	Entry("two requests with one id", "server-request-id-unique", reports.Fail, legacy(stream("1", "POST "+call, ask, ask))),
)

var _ = DescribeTable("the evidence of what comes twice has both", func(rule string, wire checktest.Wire, shown string) {
	Expect(wire.Judge(rule).Evidence).To(HaveExactElements(
		HaveField("Received", ContainElement(ContainSubstring(shown))), HaveField("Received", ContainElement(ContainSubstring(shown)))))
},
	Entry(nil, "message-on-one-stream", legacy(stream("1", "GET")+stream("2", "POST "+call, changed)+"1< "+changed), "list_changed"),
	Entry(nil, "sse-event-id-unique", legacy(pinged(primed)+stream("2", "POST "+call, primed)), "id: 1"),
	Entry(nil, "server-request-id-unique", legacy(pinged(ask)+stream("2", "POST "+call, ask)), "roots/list"),
)

var _ = DescribeTable("how a reply stream starts and ends", checktest.HasVerdict,
	Entry("a comment and a retry field ahead of the priming event", "sse-priming-event", reports.Pass, legacy(pinged(`: hi\n\n`, `retry: 5\n\n`, primed, pong))),
	Entry("an id on the first message", "sse-priming-event", reports.Warn, legacy(pinged(`id: 1\n`+pong))),
	Entry("a client that hangs up at once", "stream-ends-after-response", reports.Pass, legacy(pinged(pong)+"1. client")),
	Entry("a stream that lingers", "stream-ends-after-response", reports.Warn, legacy(pinged(pong)+"+ 600ms\n1. client")),
	Entry("an early end that cannot be resumed, which has its own rule", "stream-open-until-response", reports.Pass, in(protocol.Rev20250618, pinged()+"1. server")),
	Entry("an early end to resume", "stream-open-until-response", reports.Warn, in(protocol.Rev20250618, pinged(primed)+"1. server")),
	Entry("no early end", "sse-retry-before-close", reports.Skip, legacy(pinged(primed, pong)+"1. server")),
	Entry("a retry field of 0", "sse-retry-before-close", reports.Pass, legacy(pinged(primed, `retry: 0\n\n`)+"1. server")),
	Entry("no retry field", "sse-retry-before-close", reports.Warn, legacy(pinged(primed)+"1. server")),
)

var _ = It("makes one finding of a first event that has data and no id, and quotes none of it", func() {
	result := legacy(pinged(pong)).Judge("sse-priming-event")
	Expect(result.Findings).To(ConsistOf(And(HaveField("Code", "missing"), HaveField("Path", ""))))
	Expect(result.Message).NotTo(ContainSubstring("jsonrpc"))
})
