package suites_test

import (
	"encoding/base64"
	"net/http"
	"path/filepath"
	"strings"
	"testing/fstest"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
	. "github.com/mcpconform/mcp-conform/suites/internal/testbed"
)

var (
	july     = []protocol.Revision{protocol.Rev20260728}
	notGreen = []reports.Verdict{reports.Fail, reports.Warn, reports.Advice, reports.Error}
)

func ownFeature(text string) suites.Options {
	return suites.Options{Features: fstest.MapFS{"my.feature": {Data: []byte("Feature: F\n" + text)}}, Rules: []string{"my.*"}, Revisions: july}
}

var _ = Describe("The rules of an extension", func() {
	DescribeTable("pass on a server that has it", func(transport features.Transport, skipped ...string) {
		target := JudgeFake(transport, fakeserver.Options{Tasks: true, Apps: true}, suites.Options{Revisions: july, Rules: []string{"ext-*"}, Inputs: suites.InputsFew})
		Expect(MessagesOf(target, notGreen...)).To(BeEmpty())
		Expect(MessagesOf(target, reports.Skip)).To(HaveLen(len(skipped)))
		for _, rule := range skipped {
			Expect(MessagesOf(target, reports.Skip)).To(HaveKey(rule))
		}
	},
		Entry(nil, features.HTTP, "ext-tasks-token-checked"),
		Entry(nil, features.Stdio, "ext-tasks-token-checked", "ext-tasks-name-header-checked"),
	)

	It("skip in one line on a server that does not, though it declares Apps and has another kind of widget", func() {
		target := JudgeFake(features.Stdio, fakeserver.Options{Script: script(`{
			"capabilities": {"tools": {}, "resources": {}, "extensions": {"io.modelcontextprotocol/ui": {}}},
			"tools": [{"name": "t", "annotations": {"readOnlyHint": true}, "steps": [{"text": "a"}]}],
			"resources": [{"uri": "ui://widget", "name": "w", "mimeType": "text/html+skybridge", "text": "<p>"}]}`)}, suites.Options{Rules: []string{"ext-*"}, Inputs: suites.InputsFew})
		var text strings.Builder
		Expect((&reports.Report{Targets: []reports.Target{target}}).Write(&text, reports.Terminal, reports.Options{Verbose: true})).To(Succeed())
		Expect(strings.Count(text.String(), "SKIP")).To(Equal(2), text.String())
		Expect(text.String()).To(MatchRegexp(`SKIP \d+ rules  in 2025-11-25, 2026-07-28, the server does not use the extension io.modelcontextprotocol/ui\n`))
	})

	It("may be a user's own, for any extension", func() {
		const scenario = "\nScenario: %\nWhen the client calls the tool \"t\"\nThen the text is \"declared\"\n"
		target := JudgeFake(features.HTTP, fakeserver.Options{Script: script(`{
			"capabilities": {"tools": {}, "extensions": {"com.example/a": {}}}, "tools": [{"name": "t", "steps": [{"text": "plain"}]}],
			"reactions": [{"when": {"method": "tools/call", "capabilities": {"extensions": {"com.example/a": {}}}}, "steps": [{"text": "declared"}]}]}`)},
			ownFeature("@extension:com.example/a"+strings.Replace(scenario, "%", "A", 1)+"@extension:com.example/b"+strings.Replace(scenario, "%", "B", 1)))
		Expect(MessagesOf(target, reports.Pass)).To(HaveKey("my.a"))
		Expect(MessagesOf(target, reports.Skip)).To(Equal(map[string]string{"my.b": "the server does not use the extension com.example/b"}))
	})
})

var _ = Describe("A tool that answers with a task", func() {
	const job = `"name": "job", "annotations": {"readOnlyHint": true}, "execution": {"taskSupport": "required"}`

	It("has its result held to its outputSchema, on an input that the run has to find, and an audit agrees", func(ctx SpecContext) {
		recording := filepath.Join(GinkgoT().TempDir(), "run.jsonl")
		options := fakeserver.Options{Script: script(`{"tools": [{` + job + `,
			"inputSchema": {"type": "object", "required": ["unit"], "properties": {"unit": {"enum": ["m", "ft", "yd"]}}},
			"outputSchema": {"type": "object", "properties": {"unit": {"enum": ["m", "yd"]}}}, "steps": [{"structured": {"unit": "${arguments.unit}"}}]}]}`)}
		target := JudgeFake(features.HTTP, options, suites.Options{Revisions: july, Record: recording, Inputs: suites.InputsMany})
		Expect(MessagesOf(target, notGreen...)).To(And(HaveLen(1), HaveKey("tool-output-matches-schema")))
		finding := resultOf(target, "tool-output-matches-schema").Findings[0]
		Expect([]string{finding.Subject, finding.Path, finding.Input}).To(HaveExactElements(`tool "job"`, "$.result.structuredContent.unit", `{"unit":"ft"}`))
		Expect(target.Coverage.Tools).To(Equal(&reports.Count{Listed: 1, Called: 1, Succeeded: 1}))

		Expect(MessagesOf(JudgeFake(features.HTTP, options, ownFeature(finding.Scenario)), reports.Fail)).To(HaveLen(1))
		entries, err := readRecording(recording)
		Expect(err).NotTo(HaveOccurred())
		audit, err := suites.Audit(ctx, recording, entries, suites.Options{})
		Expect(err).NotTo(HaveOccurred())
		Expect(MessagesOf(audit.Targets[0], notGreen...)).To(And(HaveLen(1), HaveKey("tool-output-matches-schema")))
	})

	It("has its questions and its content judged like any other's", func() {
		target := JudgeFake(features.Stdio, fakeserver.Options{Script: script(`{"tools": [{` + job + `, "steps": [
			{"ask": [{"key": "k", "method": "roots/list", "unchecked": true}]}, {"reply": {"content": [{"type": "image", "data": "AA=="}]}}]}]}`)},
			suites.Options{Revisions: july, Inputs: suites.InputsFew})
		Expect(MessagesOf(target, reports.Fail, reports.Error)).To(And(HaveLen(2), HaveKey("tool-result-shape"), HaveKey("input-required-capability")))
	})

	It("is followed in a user's scenario, which gives its input", func() {
		target := JudgeFake(features.Stdio, fakeserver.Options{Tasks: true}, ownFeature(`Scenario: Needs a task
			Given the user will accept with {"colour": "teal"}
			When the client calls the tool "survey"
			Then the user was asked "colour"
			And the text is "The colour is teal."
		Scenario: May choose
			When the client calls the tool "digest" with {"text": "a"}
			Then the server reported progress`))
		Expect(MessagesOf(target, reports.Pass)).To(HaveLen(2))
	})

	It("passes the scenario in the manual", func() {
		options := Own(CodeIn("extensions.md", "gherkin")[0])
		Expect(MessagesOf(JudgeFake(features.HTTP, fakeserver.Options{Tasks: true}, options), notGreen...)).To(BeEmpty())
	})

	It("is cancelled if it takes too long, and is still judged as a task", Slow, func() {
		server := fakeserver.Start(fakeserver.Options{Script: script(`{"tools": [{` + job + `, "steps": [{"wait": true}]}]}`)})
		defer server.Close()
		target := Judge(suites.Target{URL: server.URL}, suites.Options{Revisions: july, Rules: []string{"ext-tasks-cancel-*", "ext-tasks-required", "ext-tasks-end-announced"}, Timeout: 2 * time.Second})
		Expect(MessagesOf(target, reports.Pass)).To(HaveLen(2))
		Expect(MessagesOf(target, reports.Skip)).To(HaveKeyWithValue("ext-tasks-end-announced", "no task ended within --timeout"))
		started, cancelled := 0, map[string]bool{}
		for _, received := range server.Received() {
			if received.Message.Method == protocol.MethodCancelTask {
				cancelled[received.Header.Get(protocol.HeaderName)] = true
			} else if received.Message.Method == protocol.MethodCallTool && received.Status == http.StatusOK {
				started++
			}
		}
		Expect(cancelled).To(And(Not(BeEmpty()), HaveLen(started)))
	})

	DescribeTable("is legal if it", Slow, func(wrap middleware, reactions string) {
		options := fakeserver.Options{Tasks: true, Script: script(`{"reactions": [` + reactions + `]}`)}
		target := Judge(behind(wrap, options, "/mcp"), suites.Options{Revisions: july, Rules: []string{"ext-tasks-*", "result-*", "tool-result-shape"}, Inputs: suites.InputsFew})
		Expect(MessagesOf(target, notGreen...)).To(BeEmpty())
		Expect(MessagesOf(target, reports.Pass)).To(HaveKey("ext-tasks-end-final"))
	},
		Entry("ignores each cancellation that it may take", rewritingEvents(),
			`{"when": {"method": "tasks/cancel", "params": {"taskId": "mcp-conform-unknown"}}}, {"when": {"method": "tasks/cancel", "capabilities": {"extensions": {}}}, "steps": [{"reply": {}}]}`),
		Entry("has no subscriptions to tasks", rewritingEvents(), `{"when": {"method": "subscriptions/listen", "params": {"notifications": {"toolsListChanged": null, "promptsListChanged": null}}}, "steps": [{"fail": {"code": -32601, "message": "No"}}]}`),
		Entry("suggests no interval, and has members of its own", rewritingEvents(`"pollIntervalMs":10`, `"com.example/queue":10`), ``),
		Entry("is kept for no time", rewritingEvents(`"ttlMs":null`, `"ttlMs":0`), ``),
		Entry("is created in another status", rewritingEvents(`"resultType":"task","status":"working"`, `"resultType":"task","status":"input_required"`), ``),
		Entry("puts off a poll that comes too soon", rewritingEvents(), `{"when": {"method": "tasks/get", "nth": 2}, "steps": [{"status": 429}]}`),
		Entry("does so with the code of a lost task", rewritingEvents(), `{"when": {"method": "tasks/get", "nth": 2}, "steps": [{"fail": {"code": -32602, "message": "Polling too fast"}}]}`),
		Entry("wants an Mcp-Name for a method that it lacks", rewritingEvents(), `{"when": {"method": "tasks/result"}, "steps": [{"fail": {"code": -32020, "message": "No Mcp-Name"}}]}`),
	)
})

var _ = DescribeTable("A view is legal if it", func(view string) {
	const link = `{"ui": {"resourceUri": "ui://v"}, "ui/resourceUri": "ui://v"}`
	target := JudgeFake(features.HTTP, fakeserver.Options{Script: script(`{"tools": [
		{"name": "show", "annotations": {"readOnlyHint": true}, "_meta": ` + link + `, "steps": [{"text": "Three."}]},
		{"name": "refresh", "annotations": {"readOnlyHint": true}, "_meta": {"ui": {"resourceUri": "ui://v", "visibility": ["app"]}}, "steps": [{"reply": {"content": [], "structuredContent": {}}}]}],` + view + `}`)},
		suites.Options{Rules: []string{"ext-apps-*"}, Skip: []string{"ext-apps-negotiated"}})
	Expect(MessagesOf(target, notGreen...)).To(BeEmpty())
	Expect(MessagesOf(target, reports.Pass)).To(And(HaveKey("ext-apps-view-html"), HaveKey("ext-apps-csp-declared"), HaveKey("ext-apps-content-meaningful")))
},
	Entry("is a blob, with a comment ahead of its doctype", `"resources": [{"uri": "ui://v", "name": "v", "mimeType": "text/html;profile=mcp-app", "blob": "`+
		base64.StdEncoding.EncodeToString([]byte("\ufeff<!-- v2 -->\n<!doctype HTML><a href='https://a.test'>"))+`"}]`),
	Entry("is not listed", `"reactions": [{"when": {"method": "resources/read", "name": "ui://v"}, "steps": [
		{"reply": {"contents": [{"uri": "ui://v", "mimeType": "text/html;profile=mcp-app", "text": "<!DOCTYPE html>", "_meta": {"ui": {"com.example/theme": 1, "csp": {}}}}]}}]}]`),
	Entry("has its CSP in the list alone", `"resources": [{"uri": "ui://v", "name": "v", "mimeType": "text/html;profile=mcp-app", "_meta": {"ui": {"csp": {"resourceDomains": ["https://a.test"]}}}, "text": "x"}],
		"reactions": [{"when": {"method": "resources/read"}, "steps": [
		{"reply": {"contents": [{"uri": "ui://v", "mimeType": "text/html;profile=mcp-app", "text": "<!DOCTYPE html><img src='https://a.test/x'>"}]}}]}]`),
)

var _ = It("holds each variant of a tool to its own definition, and finds a view that only a host with views is shown", func() {
	const ofHost = `"capabilities": {"extensions": {"io.modelcontextprotocol/ui": {"mimeTypes": ["text/html;profile=mcp-app"]}}}`
	target := JudgeFake(features.HTTP, fakeserver.Options{Script: script(`{
		"tools": [{"name": "show", "annotations": {"readOnlyHint": true}, "steps": [{"text": "Three."}]}],
		"reactions": [
			{"when": {"method": "tools/list", ` + ofHost + `}, "steps": [{"reply": {"tools": [{"name": "show", "annotations": {"readOnlyHint": true}, "inputSchema": {"type": "object"},
				"outputSchema": {"type": "object", "required": ["n"], "properties": {"n": {}}}, "_meta": {"ui": {"resourceUri": "ui://gone"}}}]}}]},
			{"when": {"method": "tools/call", "name": "show", ` + ofHost + `}, "steps": [{"structured": {"n": 3}}]}]}`)}, suites.Options{})
	Expect(MessagesOf(target, notGreen...)).To(And(HaveLen(1), HaveKey("ext-apps-view-exists")))
	Expect(MessagesOf(target, reports.Pass)).To(And(HaveKey("tool-output-matches-schema"), HaveKey("ext-apps-negotiated"), HaveKey("ext-apps-fallback")))
})
