package suites_test

import (
	"strings"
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

var _ = Describe("a server with tasks", func() {
	november := []protocol.Revision{protocol.Rev20251125}

	DescribeTable("passes every task rule, and breaks no other", Slow, func(transport features.Transport) {
		target := JudgeFake(transport, fakeserver.Options{Tasks: true}, suites.Options{})
		Expect(MessagesOf(target, reports.Fail, reports.Warn, reports.Advice, reports.Error)).To(BeEmpty())
		for _, result := range target.Results {
			if strings.HasPrefix(result.Rule, "task-") && result.Rule != "task-param-ignored" && result.Rule != "task-request-declared" {
				Expect(result.Verdict).To(Equal(reports.Pass), "%s: %s", result.Rule, result.Message)
			}
		}
	}, Entry(nil, features.HTTP), Entry(nil, features.SSE), Entry(nil, features.Stdio))

	It("is green without sessions", func() {
		target := JudgeFake(features.HTTP, fakeserver.Options{Tasks: true, NoSessions: true, Replies: fakeserver.JSON}, suites.Options{Revisions: november})
		expectGreen(target)
		Expect(MessagesOf(target, reports.Pass)).To(HaveKey("task-result-final"))
	})

	It("has no task started with a tool that the run may not call", func() {
		called, target := toolsCalled(fakeserver.Options{Script: script(`{"tools": [{"name": "writes", "execution": {"taskSupport": "required"}}]}`)},
			suites.Options{Revisions: november})
		Expect(called).NotTo(HaveKey("writes"))
		Expect(MessagesOf(target, reports.Skip)).To(HaveKeyWithValue("task-created", ContainSubstring("--call-tools all")))
	})

	It("has a slow task cancelled and skipped", Slow, func() {
		server := fakeserver.Start(fakeserver.Options{Script: script(`{"tools": [
			{"name": "stuck", "annotations": {"readOnlyHint": true}, "execution": {"taskSupport": "required"}, "steps": [{"wait": true}]}]}`)})
		defer server.Close()
		target := Judge(suites.Target{URL: server.URL}, suites.Options{Revisions: november, Rules: []string{"task-*"}, Timeout: 2 * time.Second})
		Expect(MessagesOf(target, reports.Fail, reports.Warn, reports.Advice, reports.Error)).To(BeEmpty())
		Expect(MessagesOf(target, reports.Skip)).To(HaveKeyWithValue("task-result-final", "no task ended within --timeout"))

		started, cancelled := 0, map[string]bool{}
		for _, received := range server.Received() {
			switch params := string(received.Message.Params); {
			case received.Message.Method == protocol.MethodCallTool && strings.Contains(params, `"task":`):
				started++
			case received.Message.Method == "tasks/cancel" && !strings.Contains(params, "unknown"):
				cancelled[params] = true
			}
		}
		Expect(cancelled).To(And(Not(BeEmpty()), HaveLen(started)))
	})
})
