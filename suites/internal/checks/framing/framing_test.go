package framing_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites/internal/checks/checktest"
)

func TestFraming(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "framing")
}

func in(revision protocol.Revision, lines string) checktest.Wire {
	return checktest.Wire{Revision: revision, Lines: lines}
}

func legacy(lines string) checktest.Wire { return in(protocol.Rev20251125, lines) }

const (
	ping = `{"jsonrpc":"2.0","id":1,"method":"ping"}`
	pong = `{"jsonrpc":"2.0","id":1,"result":{}}`
	note = `{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}`
)

func stdout(text string) checktest.Wire { return legacy("> " + ping + "\n< " + text) }

func replied(head, body string) checktest.Wire {
	return legacy("1> POST " + ping + "\n1= " + head + "\n1< " + body + "\n1. server")
}

func streamed(body string) checktest.Wire { return replied("200 text/event-stream", body) }

func notified(head string) checktest.Wire {
	return legacy(`1> POST {"jsonrpc":"2.0","method":"notifications/roots/list_changed"}` + "\n1= " + head + "\n1. server")
}

var _ = DescribeTable("stdout", checktest.HasVerdict,
	Entry("a blank line is no log", "stdout-only-messages", reports.Pass, stdout(pong+`\n`)),
	Entry("a log", "stdout-only-messages", reports.Fail, stdout(`ready\n`+pong)),
	Entry("a log without a message", "stdout-one-per-line", reports.Pass, stdout("ready\n< "+pong)),
	Entry("two messages on a line", "stdout-one-per-line", reports.Fail, stdout(note+pong)),
	Entry("a message over two lines", "stdout-one-per-line", reports.Fail, stdout(`{"jsonrpc":"2.0",\n"id":1,"result":{}}`)),
	Entry("a log is no blank line", "stdout-blank-lines", reports.Pass, stdout(`ready\n`+pong)),
	Entry("a blank line", "stdout-blank-lines", reports.Advice, legacy("> "+ping+"\n< "+pong+"\n<")),
)

var _ = DescribeTable("events", checktest.HasVerdict,
	Entry("a comment that is cut off", "sse-event-complete", reports.Pass, streamed(`data: `+pong+`\n\n`+"\n1< : bye")),
	Entry("a message that is cut off", "sse-event-complete", reports.Fail, streamed(`data: `+pong+`\n`)),
	Entry("a message on a line that is no field", "sse-event-complete", reports.Fail, streamed(pong+`\n\n`)),
	Entry("text in an event of another name", "stream-data-is-message", reports.Pass, streamed(`event: beat\ndata: tick\n\n`)),
	Entry("a message over two data lines", "stream-data-is-message", reports.Pass, streamed(`data: {"jsonrpc":"2.0",\ndata: "id":1,"result":{}}\n\n`)),
	Entry("text as the data", "stream-data-is-message", reports.Advice, streamed(`data: tick\n\n`)),
	Entry("two messages in an event", "stream-data-is-message", reports.Advice, streamed(`data: `+note+`\ndata: `+pong+`\n\n`)),
	Entry("a message in an event of another name", "stream-data-is-message", reports.Advice, streamed(`event: response\ndata: `+pong+`\n\n`)),
)

var _ = DescribeTable("HTTP replies", checktest.HasVerdict,
	Entry("JSON with a charset", "http-content-type", reports.Pass, replied("200 application/json;charset=utf-8", pong)),
	Entry("an error page", "http-content-type", reports.Pass, replied("404 text/html", "<p>")),
	Entry("a response as plain text", "http-content-type", reports.Fail, replied("200 text/plain", pong)),
	Entry("a notification as the body", "http-content-type", reports.Fail, replied("200 application/json", note)),
	Entry("a notification that is accepted", "notification-status", reports.Pass, notified("202")),
	Entry("a notification that is refused", "notification-status", reports.Pass, notified("400")),
	Entry("a notification that gets 204", "notification-status", reports.Fail, notified("204")),
	Entry("a redirect of a negative probe", "endpoint-no-redirect", reports.Pass, legacy("1>! GET\n1= 307 | Location: /mcp/\n1. server")),
	Entry("a redirect", "endpoint-no-redirect", reports.Advice, notified("307 | Location: /mcp/")),
)

var _ = It("tells a log in a handler by its code, and not by its text", func() {
	Expect(stdout(`ready\n` + pong).Judge("stdout-only-messages").Findings).To(ConsistOf(HaveField("Code", "unexpected@later")))
})
