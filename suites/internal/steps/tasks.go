package steps

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

const (
	methodGetTask    = "tasks/get"
	methodTaskResult = "tasks/result"
	methodListTasks  = "tasks/list"
	methodCancelTask = "tasks/cancel"
	notifyTaskStatus = "notifications/tasks/status"
	metaRelatedTask  = "io.modelcontextprotocol/related-task"

	// maxTaskTools is small because a task is costly work, and several scenarios start their own.
	maxTaskTools = 4
	// taskLifetime is the ttl asked for, so that a server soon forgets what the run has started.
	taskLifetime = 5 * time.Minute
)

func (w *World) taskSteps(v *scenario.Vocabulary) {
	v.Add(scenario.Working, `the client calls each tool that supports tasks, with a "task" param`, func() error { return w.startTasks(1) })
	v.Add(scenario.Working, "a new task of each tool that supports them", func() error { return w.haveNewTasks(1) })
	v.Add(scenario.Working, "two new tasks of each tool that supports them", func() error { return w.haveNewTasks(2) })
	v.Add(scenario.Working, `the client starts a task of each tool that supports them, sends "tasks/result" at once, and after the answer "tasks/get"`, w.haveAwaitedTasks)
	v.Add(scenario.Working, "a finished task of each tool that supports them", w.haveFinishedTasks)
	v.Add(scenario.Working, "the client sends {string} for each task", func(method string) error { return w.sendForTasks(method, nil) })
	v.Add(scenario.Working, "the client sends {string} for each task, with related-task metadata that names another", func(method string) error {
		return w.sendForTasks(method, tree.Object{metaRelatedTask: tree.Object{"taskId": "mcp-conform-unknown"}})
	})
	w.taskSupportSteps(v)
	w.taskCheckSteps(v)
	w.taskTrafficSteps(v)
}

// taskWork is the state of a scenario about tasks.
type taskWork struct {
	tasks      []task
	unfinished []task // for Finish to cancel
	plainTool  tool
}

// task is one that the run has started.
type task struct {
	tool    tool
	id      string
	expires time.Time // zero for never
	// outcome answers the first tasks/result, and state the tasks/get after it.
	outcome, state probe.Reply
	// reply answers the scenario's latest request about the task.
	reply probe.Reply
}

func (t task) request(method string) probe.Request {
	return probe.Request{Method: method, Params: tree.Object{"taskId": t.id}}
}

// mayBeGone reports whether reply refuses a task that the server was free to delete.
func (t task) mayBeGone(reply probe.Reply) bool {
	return reply.ErrorCode() == protocol.CodeInvalidParams && !t.expires.IsZero() && time.Now().After(t.expires)
}

// createdTask returns the id of the task that a result hands over.
func createdTask(result tree.Object) (id string, found bool) {
	return result.LookupText("task", "taskId")
}

func statusOf(reply probe.Reply) string { return reply.Result().Text("status") }

func isTerminal(status string) bool {
	return status == "completed" || status == "failed" || status == "cancelled"
}

func isUnderWay(status string) bool { return status == "working" || status == "input_required" }

func (e entry) taskSupport() string { return e.Text("execution", "taskSupport") }

// taskTools returns the tools that the run may call and whose taskSupport is one of those given.
func (w *World) taskTools(support ...string) (tools []tool, err error) {
	if err := cmp.Or(w.declares("tasks.requests.tools.call"), given(w.MayCall != nil, noToolCalls)); err != nil {
		return nil, err
	}
	listed, err := w.entriesOf(protocol.MethodListTools)
	if err != nil {
		return nil, err
	}
	unsuited := func(e entry) bool { return !slices.Contains(support, e.taskSupport()) }
	if len(slices.DeleteFunc(slices.Clone(listed.entries), unsuited)) == 0 {
		return nil, scenario.Skip("no tool is listed with such task support")
	}
	allowed := slices.DeleteFunc(w.allowedTools(listed.entries), unsuited)
	if len(allowed) == 0 {
		return nil, scenario.Skip("no tool with such task support declares readOnlyHint; --call-tools all calls the others too")
	}
	slices.SortFunc(allowed, func(a, b entry) int { return cmp.Compare(a.id, b.id) })
	for _, e := range allowed {
		if len(tools) == maxTaskTools {
			w.addRemark(fmt.Sprintf("tried %d of the %d tools with task support", maxTaskTools, len(allowed)))
			break
		}
		if t, ok := w.withArguments(e); ok {
			tools = append(tools, t)
		}
	}
	return tools, given(tools != nil, "no arguments could be made for any tool with task support")
}

func (w *World) taskRequest(t tool) probe.Request {
	request := w.callRequest(t, t.least)
	request.Params["task"] = tree.Object{"ttl": taskLifetime.Milliseconds()}
	return request
}

// startTasks calls each tool that supports tasks so many times.
func (w *World) startTasks(times int) error {
	tools, err := w.taskTools("optional", "required")
	if err != nil {
		return err
	}
	return w.callForTasks(slices.Repeat(tools, times), func(_ int, t tool) probe.Request { return w.taskRequest(t) })
}

// callForTasks keeps the replies, and as w.tasks the tasks in them. Finish cancels those.
func (w *World) callForTasks(tools []tool, requestFor func(int, tool) probe.Request) error {
	began := time.Now()
	calls, err := w.callEach(tools, requestFor)
	var replies []namedReply
	w.tasks = nil
	for _, call := range calls {
		replies = append(replies, call.namedReply)
		if id, found := createdTask(call.Result()); found {
			started := task{tool: call.tool, id: id, reply: call.Reply}
			if ttl, limited := call.Result().Get("task", "ttl").(float64); limited {
				started.expires = began.Add(time.Duration(min(ttl, float64(taskLifetime.Milliseconds()))) * time.Millisecond)
			}
			w.tasks, w.unfinished = append(w.tasks, started), append(w.unfinished, started)
		}
	}
	w.keepAll(replies)
	requests := make([]namedRequest, len(tools))
	for i, t := range tools {
		requests[i].name = t.subject
	}
	w.missUnanswered(requests, replies)
	return err
}

func (w *World) haveNewTasks(times int) error {
	return cmp.Or(w.startTasks(times), w.someTaskStarted())
}

func (w *World) someTaskStarted() error {
	for _, reply := range w.replies {
		switch {
		case w.tasks != nil:
			return nil
		case reply.Result().Has("task"):
			return scenario.BlockedError{By: "tool-result-shape", Reason: "the task has no readable id"}
		case completes(reply.Reply):
			return scenario.BlockedError{By: "task-created", Reason: "the server created no task"}
		}
	}
	return scenario.Skip("no tool accepted a task with the arguments made from its inputSchema")
}

// cancelTasks stops the work that the scenario has started, where the server lets it.
func (w *World) cancelTasks() {
	const patience = time.Second
	if w.unfinished == nil || !w.capabilities().Declares("tasks.cancel") {
		return
	}
	client := cmp.Or(w.client, w.borrowed.Load())
	var group errgroup.Group
	for _, t := range w.unfinished {
		group.Go(func() error { return client.Send(w.ctx, t.request(methodCancelTask)).WaitAtMost(w.ctx, patience).Err })
	}
	_ = group.Wait() // another rule judges cancellation
	w.unfinished = nil
}

func (w *World) sendForTasks(method string, meta tree.Object) (err error) {
	w.replies = nil
	for i := range w.tasks {
		t := &w.tasks[i]
		request := t.request(method)
		if meta != nil {
			request.Params["_meta"], request.Negative = meta, true // a client is not meant to send it
		}
		if t.reply, err = w.ask(request); err != nil {
			return err
		}
		w.replies = append(w.replies, namedReply{name: t.tool.subject, Reply: t.reply})
	}
	w.keepAll(w.replies)
	return nil
}
