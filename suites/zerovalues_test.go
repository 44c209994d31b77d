package suites_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
	. "github.com/mcpconform/mcp-conform/suites/internal/testbed"
)

// rewriting changes what a pattern matches in the reply to each POST.
func rewriting(pattern, replacement string) middleware {
	matcher := regexp.MustCompile(pattern)
	return buffered(func(w http.ResponseWriter, reply *httptest.ResponseRecorder) {
		w.WriteHeader(reply.Code)
		_, _ = io.WriteString(w, matcher.ReplaceAllString(reply.Body.String(), replacement))
	})
}

// only returns the options that judge some rules in one revision.
func only(revision protocol.Revision, rules ...string) suites.Options {
	return suites.Options{Revisions: []protocol.Revision{revision}, Rules: rules}
}

// reacting returns a server that meets one method with one step.
func reacting(method, step string) fakeserver.Options {
	return Scripted(`{"reactions": [{"when": {"method": "` + method + `"}, "steps": [` + step + `]}]}`)
}

var _ = Describe("a zero value is not absence", func() {
	const legacy, modern = protocol.LatestLegacy, protocol.LatestModern
	emptySessionID := buffered(func(w http.ResponseWriter, reply *httptest.ResponseRecorder) {
		w.Header().Set(protocol.HeaderSessionID, "")
		w.WriteHeader(reply.Code)
		_, _ = reply.Body.WriteTo(w)
	})
	calling := func(steps string) fakeserver.Options {
		return Scripted(`{"tools": [{"name": "t", "annotations": {"readOnlyHint": true}, "steps": [` + steps + `]}]}`)
	}

	DescribeTable("so it gives a finding, and no error", func(wrap middleware, server fakeserver.Options, options suites.Options, rule, got string) {
		target := Judge(behind(wrap, server, "/mcp"), options)
		Expect(MessagesOf(target, reports.Error)).To(BeEmpty())
		Expect(BrokenRules(target)).To(HaveKeyWithValue(rule, ContainSubstring(got)))
	},
		Entry("the error code 0, for one request", rewriting(`"code":-32602`, `"code":0`), fakeserver.Options{},
			only(legacy), "prompt-unknown-error", "got error 0"),
		Entry("the error code 0, for several", rewriting(`"code":-32602`, `"code":0`), fakeserver.Options{},
			only(legacy, "prompt-argument-*"), "prompt-argument-missing-error", "got error 0"),
		Entry("no code, where no other rule looks", rewriting(`"code":-32020,`, ``), fakeserver.Options{},
			only(modern, "header-method-checked"), "header-method-checked", "expected error -32020"),
		Entry("no code, under an HTTP error", rewriting(`"code":-32020,`, ``), fakeserver.Options{},
			only(modern, "error-shape"), "error-shape", `an integer "code"`),
		Entry("an empty version", rewriting(`"protocolVersion":"[^"]*"`, `"protocolVersion":""`), fakeserver.Options{},
			only(legacy), "version-exists", `at $.result.protocolVersion, got ""`),
		Entry("an empty counter-offer", middleware(unchanged), Scripted(`{"reactions": [{"when": {"method": "initialize", "params": {"protocolVersion": "2099-01-01"}},
			"steps": [{"reply": {"protocolVersion": "", "capabilities": {}, "serverInfo": {"name": "n", "version": "1"}}}]}]}`),
			only(legacy, "version-offer-*"), "version-offer-latest", `protocolVersion ""`),
		Entry("an empty task id", rewriting(`"taskId":"[^"]*"`, `"taskId":""`), Scripted(`{"tools": [{"name": "t",
			"annotations": {"readOnlyHint": true}, "execution": {"taskSupport": "optional"}, "steps": [{"text": "done"}]}]}`),
			only(legacy, "task-*"), "task-id-unique", `"" and ""`),
		Entry("an empty session id", emptySessionID, fakeserver.Options{NoSessions: true}, only(legacy, "session-*"), "session-id-unique", `"" and ""`),
		Entry("an empty session id later on", emptySessionID, fakeserver.Options{Revisions: []protocol.Revision{modern}},
			only(modern, "legacy-headers-ignored"), "legacy-headers-ignored", "Mcp-Session-Id"),
		Entry("an empty name, twice", middleware(unchanged), reacting("tools/list", `{"reply": {"tools": [{"name": ""}, {"name": ""}]}}`),
			only(legacy, "tool-name-unique"), "tool-name-unique", `tool ""`),
		Entry("an empty name of a tool", rewriting(`"name":"t"`, `"name":""`), calling(`{"text": "done"}`), only(legacy, "tool-callable"), "tool-callable", `tool ""`),
		Entry("an empty name of a prompt", middleware(unchanged), reacting("prompts/list", `{"reply": {"prompts": [{"name": ""}]}}`),
			only(legacy, "prompt-gettable"), "prompt-gettable", `prompt ""`),
		Entry("an empty URI in a list", middleware(unchanged), reacting("resources/list", `{"reply": {"resources": [{"uri": "", "name": "n"}]}}`),
			only(legacy, "resource-readable"), "resource-readable", `resource ""`),
		Entry("an empty URI in contents", middleware(unchanged), reacting("resources/read", `{"reply": {"contents": [{"uri": "", "text": ""}]}}`),
			only(legacy, "resource-contents-uri"), "resource-contents-uri", `contents of ""`),
		Entry("an empty method", rewriting(`notifications/message`, ``), calling(`{"log": {"level": "info", "data": "Hello."}}`),
			only(legacy, "server-method-known"), "server-method-known", "another"),
	)

	It("so an empty template matches no other URI", func() {
		server := reacting("resources/templates/list", `{"reply": {"resourceTemplates": [{"uriTemplate": "", "name": "n"}]}}`)
		Expect(MessagesOf(JudgeFake(features.HTTP, server, only(legacy, "resource-unknown-error")), reports.Pass)).To(HaveLen(1))
	})

	It("so an empty variable of a template is sent", func() {
		server := fakeserver.Start(Scripted(`{"templates": [{"uriTemplate": "note://days/{day}", "name": "day", "text": "Empty."}]}`))
		defer server.Close()
		options := only(legacy, "resource-readable")
		options.Arguments.Templates = map[string]map[string]string{"note://days/{day}": {"day": ""}}
		Judge(suites.Target{URL: server.URL}, options)
		Expect(server.Received()).To(ContainElement(HaveField("Message.Params", ContainSubstring(`"note://days/"`))))
	})

	DescribeTable("and a reply without an error has no code 0", func(check string, verdict reports.Verdict) {
		target := JudgeFake(features.HTTP, calling(`{"reply": {"content": [], "isError": true}}`), OneScenario("When the client calls the tool \"t\"\nThen "+check))
		Expect(target.Results).To(HaveEach(HaveField("Verdict", verdict)))
	}, Entry(nil, "the call fails with the error 0", reports.Fail), Entry(nil, "the reply is the error 0", reports.Fail))
})
