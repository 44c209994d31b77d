package steps

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// taskSupportSteps call a tool in the way that its taskSupport rules out.
func (w *World) taskSupportSteps(v *scenario.Vocabulary) {
	v.Add(scenario.Working, `the client calls each tool that requires a task, without a "task" param`, func() error {
		tools, err := w.taskTools("required")
		if err != nil {
			return err
		}
		return w.callForTasks(tools, func(_ int, t tool) probe.Request { return asNegative(w.callRequest(t, t.least)) })
	})
	v.Add(scenario.Working, "a tool that works, and is not listed with task support", w.findPlainTool)
	v.Add(scenario.Working, `the client calls that tool with a "task" param`, func() error {
		err := w.callForTasks([]tool{w.plainTool}, func(_ int, t tool) probe.Request { return asNegative(w.taskRequest(t)) })
		for i := range w.replies {
			w.replies[i].name = "" // the flaw is the server's: any other tool might have been picked to show it
		}
		return err
	})
	v.Add(scenario.Shared, "each gets the tool's own result", func() error {
		return w.each("the result that the call gets without the param", func(reply namedReply) bool {
			return reply.Result() != nil && (reply.Result().Has("content") || !reply.Result().Has("task"))
		})
	})
	v.Add(scenario.Shared, "each is refused with the error {int}", func(code int) error {
		return w.each(fmt.Sprintf("error %d", code), func(reply namedReply) bool { return reply.Response.IsErrorWith(code) })
	})
	v.Add(scenario.Shared, "each is refused with the error {int} or {int}", func(code, other int) error {
		return w.each(fmt.Sprintf("error %d", code), func(reply namedReply) bool {
			return reply.Response.IsErrorWith(code) || reply.Response.IsErrorWith(other)
		})
	})
}

func asNegative(request probe.Request) probe.Request {
	request.Negative = true
	return request
}

// findPlainTool takes the first by name that succeeded in the workout, so that a refusal can only be about the task.
func (w *World) findPlainTool() error {
	calls, err := w.workout()
	if err != nil {
		return err
	}
	calls = slices.SortedFunc(slices.Values(calls), func(a, b toolCall) int { return cmp.Compare(a.name, b.name) })
	i := slices.IndexFunc(calls, func(call toolCall) bool {
		return call.plain && completes(call.Reply) && call.tool.taskSupport() != "optional"
	})
	if i < 0 {
		return scenario.Skip("no tool without task support gave a result")
	}
	w.plainTool = calls[i].tool
	return nil
}
