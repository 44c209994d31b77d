package tasks_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites/internal/checks/checktest"
)

func TestTasks(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "tasks")
}

// afterTask is a wire on which the task "a" has been started, with the progress token "p".
func afterTask(lines ...string) checktest.Wire {
	wire := checktest.Wire{Revision: protocol.Rev20251125, Lines: start(1, "a")}
	for _, line := range lines {
		wire.Lines += line
	}
	return wire
}

func start(id int, task string) string {
	return ask(id, "tools/call", `"name":"t","task":{},"_meta":{"progressToken":"p"}`) + answer(id, `"task":{`+is(task, "working")+`}`)
}

func ask(id int, method, params string) string {
	return fmt.Sprintf(`> {"jsonrpc":"2.0","id":%d,"method":%q,"params":{%s}}`+"\n", id, method, params)
}

func answer(id int, result string) string {
	return fmt.Sprintf(`< {"jsonrpc":"2.0","id":%d,"result":{%s}}`+"\n", id, result)
}

func notify(method, params string) string {
	return fmt.Sprintf(`< {"jsonrpc":"2.0","method":%q,"params":{%s}}`+"\n", method, params)
}

func elicit(params string) string {
	return `< {"jsonrpc":"2.0","id":"e","method":"elicitation/create","params":{` + params + "}}\n"
}

func is(task, status string) string { return fmt.Sprintf(`"taskId":%q,"status":%q`, task, status) }

func naming(task string) string {
	return fmt.Sprintf(`"_meta":{"io.modelcontextprotocol/related-task":{"taskId":%q}}`, task)
}

const status = "notifications/tasks/status"

var get, await = ask(2, "tasks/get", `"taskId":"a"`), ask(3, "tasks/result", `"taskId":"a"`)

var _ = DescribeTable("A task that has ended", checktest.HasVerdict,
	Entry("may be reported so again", "task-status-final", reports.Pass, afterTask(notify(status, is("a", "failed")), get, answer(2, is("a", "failed")))),
	Entry("may not work again", "task-status-final", reports.Fail, afterTask(notify(status, is("a", "failed")), get, answer(2, is("a", "working")))),
	Entry("may be working in the answer to an earlier request", "task-status-final", reports.Pass,
		afterTask(get, notify(status, is("a", "failed")), answer(2, is("a", "working")))),
	Entry("may not end another way, even there", "task-status-final", reports.Fail,
		afterTask(get, notify(status, is("a", "failed")), answer(2, is("a", "completed")))),
	Entry("is not mistaken for a later one with its id", "task-status-final", reports.Skip, afterTask(notify(status, is("a", "failed")), start(4, "a"))),
)

var _ = DescribeTable("Related-task metadata", checktest.HasVerdict,
	Entry("is in the result of a task", "task-metadata", reports.Pass, afterTask(await, answer(3, naming("a")))),
	Entry("may not be missing there", "task-metadata", reports.Fail, afterTask(await, answer(3, ""))),
	Entry("may not name another task there", "task-metadata", reports.Fail, afterTask(await, answer(3, naming("b")))),
	Entry("is due in a task's progress", "task-metadata", reports.Fail, afterTask(notify("notifications/progress", `"progressToken":"p","progress":1`))),
	Entry("is not due once a plain call has the token", "task-metadata", reports.Skip,
		afterTask(ask(4, "tools/call", `"name":"t","_meta":{"progressToken":"p"}`), notify("notifications/progress", `"progressToken":"p","progress":1`))),
	Entry("is due in a question while only a task is awaited", "task-metadata", reports.Fail, afterTask(await, elicit(""))),
	Entry("is not due in one that another call may have caused", "task-metadata", reports.Skip, afterTask(await, ask(4, "tools/call", `"name":"t"`), elicit(""))),
	Entry("may name a task that nobody awaits", "task-metadata", reports.Pass, afterTask(start(4, "b"), await, elicit(naming("b")))),
	Entry("is left out of a task's state", "task-metadata-redundant", reports.Pass, afterTask(get, answer(2, is("a", "working")), await, answer(3, naming("a")))),
	Entry("is redundant in a status notification", "task-metadata-redundant", reports.Warn, afterTask(notify(status, is("a", "failed")+","+naming("a")))),
)

var _ = DescribeTable("Progress of a task that is cancelled", func(want reports.Verdict, last string) {
	checktest.HasVerdict("progress-stops", want, checktest.Wire{Revision: protocol.Rev20251125, Lines: `
		> {"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t","_meta":{"progressToken":1},"task":{}}}
		< {"jsonrpc":"2.0","id":1,"result":{"task":{"taskId":"a","status":"working"}}}
		> {"jsonrpc":"2.0","id":2,"method":"tasks/cancel","params":{"taskId":"a"}}
		< {"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":1,"progress":1}}
		< {"jsonrpc":"2.0","id":2,"result":{"taskId":"a","status":"cancelled"}}
		` + last})
},
	Entry("may cross the request", reports.Pass, ""),
	Entry("may not follow the answer", reports.Fail, `< {"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":1,"progress":2}}`),
)
