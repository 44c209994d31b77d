package suites_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
	. "github.com/mcpconform/mcp-conform/suites/internal/testbed"
)

// withTool returns a fake with one tool that the run may call.
func withTool(steps ...string) fakeserver.Options {
	GinkgoHelper()
	return Scripted(`{"tools": [{"name": "t", "annotations": {"readOnlyHint": true}, "steps": [` + strings.Join(steps, ",") + `]}]}`)
}

var _ = Describe("A client with a part of a capability", func() {
	It("finds nothing in a server that checks each part", func() {
		report := JudgeFake(features.HTTP, withTool(
			`{"ask": [{"key": "a", "method": "elicitation/create", "params": {"mode": "url", "message": "Sign in.", "url": "https://sign-in.invalid/"}}]}`,
			`{"ask": [{"key": "b", "method": "sampling/createMessage", "params": {"messages": [], "maxTokens": 1, "tools": []}}]}`,
			`{"text": "Done."}`,
		), suites.Options{Rules: []string{"capabilities-respected", "input-required-capability"}})
		Expect(MessagesOf(report, reports.Pass)).To(HaveLen(2))
	})
})

var _ = Describe("Content that older revisions lack", func() {
	const link = `{"reply": {"content": [{"type": "resource_link", "uri": "fake://a", "name": "a"}]}}`
	verdictOf := func(server fakeserver.Options, revisions ...protocol.Revision) reports.Verdict {
		server.Revisions = revisions
		return resultOf(JudgeFake(features.HTTP, server, suites.Options{Rules: []string{"content-fits-older-session"}}), "content-fits-older-session").Verdict
	}

	It("is no finding if the server accepts none of them", func() {
		Expect(verdictOf(withTool(link), protocol.Rev20250618, protocol.Rev20251125)).To(Equal(reports.Skip))
	})

	It("is found in the oldest, if the server accepts no other", func() {
		Expect(verdictOf(withTool(link), protocol.Rev20241105, protocol.Rev20251125)).To(Equal(reports.Fail))
	})
})
