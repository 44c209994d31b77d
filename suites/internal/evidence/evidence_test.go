package evidence_test

import (
	"net/http"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/internal/redact"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites/internal/evidence"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

func TestEvidence(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "evidence")
}

const (
	call        = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"find","arguments":{"who":"Ada"}}}`
	callOutline = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"find","arguments":"[object withheld]"}}`
	found       = `{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"Ada"}],"age":36,"isError":false}}`
	outline     = `{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"[withheld]"}],"age":"[number withheld]","isError":false}}`
	list        = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`
	token       = "hunter2hunter2"
)

// export makes evidence of a run's POST, and of the events that came back.
func export(detail evidence.Detail, sent string, events ...string) reports.Exchange {
	entries := []transcript.Entry{
		{Kind: transcript.Request, Method: http.MethodPost, URL: "http://127.0.0.1/mcp", Data: []byte(sent), Mark: transcript.Mark{Call: 1}, Header: http.Header{
			"Authorization": {"Bearer " + token}, "Mcp-Param-Who": {"Ada"}, "User-Agent": {"test"},
		}},
		{Kind: transcript.Response, Status: http.StatusOK, Header: http.Header{"Content-Type": {"text/event-stream"}, "Date": {"today"}}},
	}
	for _, event := range events {
		entries = append(entries, transcript.Entry{Kind: transcript.Received, Data: []byte("data: " + event + "\n\n")})
	}
	var log traffic.Log
	redactor := redact.New()
	for _, entry := range entries {
		entry.Stream = 1
		redactor.Learn(entry)
		log.Add(entry)
	}
	return evidence.Export(log.Marked(1), detail, redactor)
}

var _ = Describe("Evidence", func() {
	DescribeTable("of a tool call", func(detail evidence.Detail, sent, received, header string) {
		exchange := export(detail, call, found)
		Expect(exchange.Sent).To(Equal(sent))
		Expect(exchange.Received).To(ConsistOf("data: " + received))
		Expect(exchange.RequestHeaders).To(ContainElement("Mcp-Param-Who: " + header))
	},
		Entry("has only outlines", evidence.Outlined, callOutline, outline, traffic.Withheld),
		Entry("has what the run sent, for a finding", evidence.OfFinding, call, outline, "Ada"),
		Entry("has all, verbatim", evidence.Verbatim, call, found, "Ada"),
	)

	It("keeps what it withholds for those who ask", func() {
		Expect(export(evidence.Outlined, call, found).Verbatim).To(HaveValue(Equal(export(evidence.Verbatim, call, found))))
	})

	It("shows what a server offers, but not a tool's result in its place", func() {
		const tools = `{"jsonrpc":"2.0","id":1,"result":{"tools":[{"name":"find"}]}}`
		Expect(export(evidence.Outlined, list, tools)).To(And(HaveField("Received", ConsistOf("data: "+tools)), HaveField("Verbatim", BeNil())))
		Expect(export(evidence.Outlined, list, found).Received).To(ConsistOf("data: " + outline))
	})

	It("shows text that is no message only for a finding, and a broken message only in outline", func() {
		Expect(export(evidence.Outlined, call, "asked for Ada").Received).To(ConsistOf("data: " + traffic.Withheld))
		Expect(export(evidence.OfFinding, call, "asked for Ada").Received).To(ConsistOf("data: asked for Ada"))
		Expect(export(evidence.OfFinding, call, found[:len(found)-3]).Received).
			To(ConsistOf(And(ContainSubstring(`"text":"[withheld]"`), Not(ContainSubstring("Ada")))))
	})

	It("has the headers that matter, and no secret even when verbatim", func() {
		Expect(export(evidence.Verbatim, list, "you sent "+token)).To(Equal(reports.Exchange{
			Request: "POST /mcp", RequestHeaders: []string{"Authorization: [redacted]", "Mcp-Param-Who: Ada"}, Sent: list,
			Status: http.StatusOK, ResponseHeaders: []string{"Content-Type: text/event-stream"}, Received: []string{"data: you sent [redacted]"},
		}))
	})

	It("has the last frames, cut short", func() {
		received := export(evidence.Verbatim, list, append(strings.Fields("1 2 3 4 5 6 7 8 9"), strings.Repeat("long ", 2000))...).Received
		Expect(received).To(HaveLen(8))
		Expect(received[0]).To(Equal("data: 3"))
		Expect(len(received[7])).To(BeNumerically("~", 2000, 100))
	})

	It("of a line of stdout has the request that it answers", func() {
		log := traffic.Read([]transcript.Entry{{Kind: transcript.Sent, Data: []byte(call + "\n")}, {Kind: transcript.Received, Data: []byte(found + "\n")}})
		// No run has sent this one, so even a finding withholds its arguments.
		Expect(evidence.Export(log.Frames()[0], evidence.OfFinding, redact.New())).
			To(And(HaveField("Request", "stdin"), HaveField("Sent", callOutline), HaveField("Received", ConsistOf(outline))))
	})
})
