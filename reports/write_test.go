package reports_test

import (
	"io"

	"github.com/go-json-experiment/json"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/reports"
)

const hostile = "::error::a\n::error::b\r\n\x1b[2J\u009b31m\u202e\u2028\x00\x7f\U000e0041 ##[error]c ##vso[task.logissue]d"

func reportFullOf(text string) *reports.Report {
	finding := resultOf("a", reports.Fail, text)
	finding.Findings = []reports.Finding{{Subject: text, Expected: text, Got: text, Input: text, Scenario: text, Witness: text, Diff: text}}
	finding.Rerun = text
	finding.Steps = []reports.Step{{Keyword: "Then", Text: text}}
	finding.Evidence = []reports.Exchange{
		{Request: text, RequestHeaders: []string{text}, Sent: text, Status: 200, ResponseHeaders: []string{text}, Received: []string{text, text}},
		{Received: []string{text}},
	}
	report := reportOf(finding, resultOf("b", reports.Error, text), resultOf("c", reports.Skip, text), resultOf("d", reports.Pass, text))
	report.Targets[0].Name, report.Targets[0].Server = text, text
	report.Targets[0].Problem = &reports.Problem{Cause: text, Try: text, Output: text}
	report.Targets[0].Changes = []reports.Change{{Subject: text, Path: text, Text: text}}
	report.Targets[0].Coverage = &reports.Coverage{Tools: &reports.Count{}}
	report.Targets[0].Tools = []reports.Tool{{Name: text, Reason: text}, {Name: text, Called: true, Tried: []string{text}, Reason: text}}
	return report
}

var _ = Describe("Write", func() {
	It("refuses an unknown format, and lists the known ones", func() {
		Expect(reportOf().Write(io.Discard, "pdf", reports.Options{})).To(MatchError(And(ContainSubstring(`"pdf"`), ContainSubstring("json"))))
	})
})

var _ = Describe("The JSON report", func() {
	It("has its version, and no null for an empty list", func() {
		report := &reports.Report{Targets: []reports.Target{{}, {Results: []reports.Result{{}}}}}
		Expect(written(report, reports.JSON, reports.Options{})).To(MatchJSON(`{"formatVersion": 1, "targets": [
			{"name": "", "transport": "", "revisions": [], "results": []},
			{"name": "", "transport": "", "revisions": [], "results": [{"rule": "", "revision": "", "level": "",
				"verdict": "", "message": "", "spec": "", "evidence": [], "title": "", "topic": ""}]}]}`))
	})

	It("gives escaped text back exactly", func() {
		var read reports.Report
		Expect(json.Unmarshal([]byte(written(reportFullOf(hostile), reports.JSON, reports.Options{})), &read)).To(Succeed())
		Expect(read.Targets[0].Results[0]).To(Equal(reportFullOf(hostile).Targets[0].Results[0]))
	})
})
