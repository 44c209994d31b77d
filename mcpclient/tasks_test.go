package mcpclient_test

import (
	"context"
	"errors"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/mcpclient"
	"github.com/mcpconform/mcp-conform/protocol"
)

var _ = Describe("A tool that answers with a task", func() {
	var fake *fakeserver.HTTPServer
	const tools = `
formatVersion: 1
tools:
  - {name: quick, execution: {taskSupport: optional}, steps: [{structured: {id: 9007199254740993}}]}
  - {name: stuck, execution: {taskSupport: required}, steps: [{wait: true}]}
  - {name: broken, execution: {taskSupport: required}, steps: [{fail: {code: 4001, message: No quota}}]}
  - {name: sorry, execution: {taskSupport: required}, steps: [{reply: {content: [], isError: true}}]}
  - name: asking
    execution: {taskSupport: required}
    steps:
      - ask: [{key: before, method: roots/list}]
      - startTask: true
      - ask: [{key: during, method: roots/list}]
      - ask: [{key: during, method: roots/list}]
      - text: ${answers.before.roots.0.uri} ${answers.during.roots.0.uri}
`
	connect := func(ctx context.Context, options mcpclient.Options, reactions string) *mcpclient.Client {
		GinkgoHelper()
		script, err := fakeserver.ParseScript("tasks.yaml", []byte(tools+reactions))
		Expect(err).NotTo(HaveOccurred())
		fake = fakeserver.Start(fakeserver.Options{Script: script})
		DeferCleanup(fake.Close)
		client, err := mcpclient.ConnectURL(ctx, fake.URL, options)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(client.Close)
		return client
	}
	call := func(name string) protocol.CallToolParams { return protocol.CallToolParams{Name: name} }
	sent := func(method string) (count int) {
		for _, received := range fake.Received() {
			if received.Message.Method == method {
				count++
			}
		}
		return count
	}
	roots := func(asked *int) mcpclient.Options {
		return mcpclient.Options{Roots: func(context.Context) ([]protocol.Root, error) {
			*asked++
			return []protocol.Root{{URI: "file:///" + strings.Repeat("a", *asked)}}, nil
		}}
	}

	It("gives its result through CallTool", func(ctx SpecContext) {
		client := connect(ctx, mcpclient.Options{}, "")
		Expect(client.CallTool(ctx, call("quick"))).To(HaveField("StructuredContent", BeEquivalentTo(`{"id":9007199254740993}`)))
		Expect(sent(protocol.MethodGetTask)).NotTo(BeZero())
		Expect(client.CallTool(ctx, call("sorry"))).To(HaveField("IsError", true))
		_, err := client.CallTool(ctx, call("broken"))
		Expect(err).To(MatchError(&protocol.Error{Code: 4001}))
		Expect(sent(protocol.MethodCancelTask)).To(BeZero())
	})

	It("gets input before the task and during it", func(ctx SpecContext) {
		asked := 0
		result, err := connect(ctx, roots(&asked), "").CallTool(ctx, call("asking"))
		Expect(err).NotTo(HaveOccurred())
		Expect(result.Content).To(HaveExactElements(HaveField("Text", "file:///a file:///aaa")))
	})

	It("is answered once for a key that goes on showing", func(ctx SpecContext) {
		const asking = `{reply: {taskId: t, status: input_required, pollIntervalMs: 1, inputRequests: {k: {method: roots/list}}}}`
		asked := 0
		client := connect(ctx, roots(&asked), `reactions:
  - {when: {method: tasks/update}, steps: [{reply: {}}]}
  - {when: {method: tasks/get, nth: 3}, steps: [{reply: {taskId: t, status: completed, result: {content: []}}}]}
  - {when: {method: tasks/get}, steps: [`+asking+`]}`)
		Expect(client.AwaitTask(ctx, "t")).NotTo(BeNil())
		Expect([]int{asked, sent(protocol.MethodUpdateTask)}).To(HaveEach(1))
	})

	It("hands over its id, to look at and to cancel", func(ctx SpecContext) {
		client := connect(ctx, mcpclient.Options{}, "")
		result, task, err := client.StartTool(ctx, call("stuck"))
		Expect(result, err).To(BeNil())
		Expect(client.GetTask(ctx, task.ID)).To(HaveField("Status", protocol.TaskWorking))
		Expect(client.CancelTask(ctx, task.ID)).To(Succeed())
		_, err = client.AwaitTask(ctx, task.ID)
		Expect(err).To(MatchError(mcpclient.ErrTaskCancelled))
	})

	It("is cancelled when the caller gives up", func(ctx SpecContext) {
		client := connect(ctx, mcpclient.Options{}, "")
		calling, giveUp := context.WithCancel(ctx)
		go func() {
			defer giveUp()
			_, _ = fake.Await(ctx, func(r fakeserver.Received) bool { return r.Message.Method == protocol.MethodGetTask })
		}()
		_, err := client.CallTool(calling, call("stuck"))
		Expect(err).To(MatchError(context.Canceled))
		Expect(sent(protocol.MethodCancelTask)).To(Equal(1))
	})

	It("is not polled again before its interval, nor beyond the deadline", func(ctx SpecContext) {
		client := connect(ctx, mcpclient.Options{}, "reactions: [{when: {method: tasks/get}, steps: [{reply: {taskId: t, status: working, pollIntervalMs: 1e300}}]}]")
		waiting, cancel := context.WithTimeout(ctx, 300*time.Millisecond)
		defer cancel()
		_, err := client.AwaitTask(waiting, "t")
		Expect(err).To(MatchError(mcpclient.ErrTimeout))
		Expect(sent(protocol.MethodGetTask)).To(BeNumerically("<=", 1))
	})

	It("is malformed if it ends with nothing to show", func(ctx SpecContext) {
		client := connect(ctx, mcpclient.Options{}, "reactions: [{when: {method: tasks/get}, steps: [{reply: {taskId: t, status: completed}}]}]")
		_, err := client.CallTool(ctx, call("quick"))
		Expect(err).To(MatchError(protocol.ErrMalformed))
	})

	It("runs at once, or not at all, under NoTasks", func(ctx SpecContext) {
		client := connect(ctx, mcpclient.Options{NoTasks: true}, "")
		Expect(client.CallTool(ctx, call("quick"))).NotTo(BeNil())
		_, err := client.CallTool(ctx, call("stuck"))
		Expect(errors.Is(err, mcpclient.ErrCapabilityMissing)).To(BeTrue())
		Expect(sent(protocol.MethodGetTask)).To(BeZero())
	})
})
