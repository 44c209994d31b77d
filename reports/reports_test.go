package reports_test

import (
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
)

func TestReports(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "reports")
}

func reportOf(results ...reports.Result) *reports.Report {
	return &reports.Report{Targets: []reports.Target{{
		Name: "http://127.0.0.1:3000/mcp", Transport: features.HTTP, Server: "demo 1.0",
		Revisions: []protocol.Revision{protocol.Rev20251125}, Results: results,
	}}}
}

func resultOf(rule string, verdict reports.Verdict, message string) reports.Result {
	return reports.Result{
		Rule: rule, Title: "Title", Topic: "Sessions", Revision: protocol.Rev20251125,
		Level: features.Must, Verdict: verdict, Message: message,
	}
}

func endedSession() reports.Result {
	result := resultOf("session-ended-404", reports.Fail, "expected HTTP 404, got HTTP 400")
	result.Title = "An ended session is answered with 404"
	result.Findings = []reports.Finding{{Expected: "HTTP 404", Got: "HTTP 400"}}
	result.Why, result.Fix = "Only 404 starts a new session.", "answer 404."
	result.Spec, result.Rerun = "https://spec.invalid/#sessions", "mcp-conform run --demo"
	result.Steps = []reports.Step{
		{Keyword: "Given", Text: "a session", Verdict: reports.Pass},
		{Keyword: "Then", Text: "the HTTP status is 404", Verdict: reports.Fail},
	}
	headers := []string{"Accept: application/json", "Mcp-Session-Id: 5f1c0a77"}
	result.Evidence = []reports.Exchange{
		{Request: "DELETE /mcp", RequestHeaders: headers, Status: 200},
		{
			Request: "POST /mcp", RequestHeaders: headers, Sent: `{"jsonrpc":"2.0","id":2,"method":"ping"}`,
			Status: 400, ResponseHeaders: []string{"Content-Type: application/json"}, Received: []string{`{"error":1}`},
		},
	}
	return result
}

func written(report *reports.Report, format reports.Format, options reports.Options) string {
	GinkgoHelper()
	var out strings.Builder
	Expect(report.Write(&out, format, options)).To(Succeed())
	return out.String()
}
