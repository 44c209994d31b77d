package faults

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/protocol"
)

func extensionTaskFaults() []Fault {
	where := inModern
	calling, getting, updating, cancelling := calls(protocol.MethodCallTool), calls(protocol.MethodGetTask), calls(protocol.MethodUpdateTask), calls(protocol.MethodCancelTask)
	listening := func(c server.Call) bool {
		return c.Method == protocol.MethodListen && jsonmatch.Lookup(c.Params, "notifications", "taskIds") != nil
	}
	undeclared := func(when callFilter) callFilter {
		return func(c server.Call) bool {
			return when(c) && c.Revision.Modern() && !c.Declares(protocol.ExtensionTasks)
		}
	}
	withOldOptIn := func(c server.Call) bool { return c.Revision.Modern() && server.AsTask(c) }
	acknowledging := func(c server.Call) { c.Succeed(object{}) }
	all := []Fault{
		{"ext-tasks-undeclared", "ext-tasks-declared", where, "Makes tasks, and does not declare the extension.", undeclaring("extensions")},
		{"ext-tasks-unasked", "ext-tasks-on-request", where, "Runs digest as a task for any client.", misreading(undeclared(callsTool("digest")), declaringTasks)},
		{"ext-tasks-in-handshake", "ext-tasks-not-in-handshake", inLegacy, "Marks a result of digest as a task if the handshake has the extension.",
			editingResult(callsTool("digest"), func(c server.Call, result object) {
				if !c.Revision.Modern() && c.Declares(protocol.ExtensionTasks) && !server.AsTask(c) {
					result["resultType"] = "task"
				}
			})},
		{"ext-tasks-required-other-error", "ext-tasks-required", where, "Answers -32602 when survey is called without the extension.",
			failing(undeclared(callsTool("survey")), server.InvalidParams("This tool needs a task"))},
		{"ext-tasks-required-unnamed", "ext-tasks-required", where, "Does not name the extension in error -32021.",
			setting(undeclared(callsTool("survey")), object{}, "error", "data", "requiredCapabilities")},
		{"ext-tasks-poll-ungated", "ext-tasks-methods-gated", where, "Answers tasks/get for a client that has not declared the extension.", misreading(undeclared(getting), declaringTasks)},
		{"ext-tasks-gate-other-error", "ext-tasks-methods-gated", where, "Answers such a client's tasks/cancel with -32601.",
			failing(undeclared(cancelling), server.MethodNotFound(protocol.MethodCancelTask))},
		{"ext-tasks-listen-ungated", "ext-tasks-listen-gated", where, "Lets such a client subscribe to tasks.", misreading(undeclared(listening), declaringTasks)},
		{"ext-tasks-for-prompt", "ext-tasks-only-tool-calls", where, `Gives the result of prompts/get the resultType "task".`,
			setting(func(c server.Call) bool {
				return c.Method == protocol.MethodGetPrompt && c.Declares(protocol.ExtensionTasks)
			}, "task", "result", "resultType")},
		{"ext-tasks-old-opt-in-obeyed", "ext-tasks-old-opt-in-ignored", where, `Takes the "task" param for the extension.`, misreading(withOldOptIn, declaringTasks)},
		{"ext-tasks-old-opt-in-refused", "ext-tasks-old-opt-in-ignored", where, `Refuses a call that has the "task" param.`, failing(withOldOptIn, server.InvalidParams("Unknown param: task"))},
		{"ext-tasks-old-capability", "ext-tasks-old-surface-gone", where, `Declares "tasks" beside the extension.`,
			setting(calls(protocol.MethodDiscover), object{"cancel": object{}}, "result", "capabilities", "tasks")},
		{"ext-tasks-old-method", "ext-tasks-old-surface-gone", where, "Still knows tasks/result.",
			failing(func(c server.Call) bool { return c.Revision.Modern() && c.Method == server.MethodTaskResult }, server.InvalidParams("Unknown task"))},

		{"ext-tasks-handle-complete", "ext-tasks-result-type", where, `Gives a new task the resultType "complete".`,
			editingResult(calling, func(_ server.Call, result object) {
				if result["resultType"] == "task" {
					result["resultType"] = "complete"
				}
			})},
		{"ext-tasks-poll-typed-task", "ext-tasks-result-type", where, `Gives the result of tasks/get the resultType "task".`, setting(getting, "task", "result", "resultType")},
		{"ext-tasks-no-ttl", "ext-tasks-shape", where, "Leaves ttlMs out of the result of tasks/get.", removing(getting, "result", "ttlMs")},
		{"ext-tasks-stored-late", "ext-tasks-retrievable", where, "Does not know a task at its first poll.", withServer(storingLate)},
		{"ext-tasks-questions-withheld", "ext-tasks-state-complete", where, "Leaves inputRequests out of notifications.", editingParams(protocol.NotifyTask, func(params object) { delete(params, "inputRequests") })},
		{"ext-tasks-result-withheld", "ext-tasks-state-complete", where, "Leaves the result out of notifications.", editingParams(protocol.NotifyTask, func(params object) { delete(params, "result") })},
		{"ext-tasks-error-as-text", "ext-tasks-state-complete", where, "Gives a failed task a string for its error.", inStatus(protocol.TaskFailed, func(task object) { task["error"] = "It failed" })},
		{"ext-tasks-failed-with-result", "ext-tasks-failed-has-no-result", where, "Adds an isError result to a failed task.",
			inStatus(protocol.TaskFailed, func(task object) { task["result"] = server.ToolError("Tripped.") })},
		{"ext-tasks-tool-error-failed", "ext-tasks-tool-error-completed", where, "Fails the task of trip, which gives an isError result without one.",
			intercept(undeclared(callsTool("trip")), func(c server.Call, _ server.Handler) { c.Succeed(server.ToolError("The quota is used up.")) })},
		{"ext-tasks-failure-unexplained", "ext-tasks-failure-explained", where, "Leaves statusMessage out of the result of tasks/get.", removing(getting, "result", "statusMessage")},
		{"ext-tasks-cancelled-late", "ext-tasks-end-final", where, `Reports a task as "cancelled" after any tasks/cancel, even if it had completed.`, withServer(cancellingLate)},
		{"ext-tasks-result-varies", "ext-tasks-end-final", where, "Adds a text that is new at each poll to a task's result.",
			inStatus(protocol.TaskCompleted, func(task object) {
				result := task["result"].(object)
				result["content"] = append(result["content"].([]any), server.TextBlock("Poll "+rand.Text()))
			})},
		{"ext-tasks-id-counter", "ext-tasks-id-unguessable", where, "Numbers its tasks.",
			withServer(func(*server.Server) mutator {
				var count atomic.Int64
				return namingTasks(func(server.Call) string { return fmt.Sprint("task-", count.Add(1)) })
			})},

		{"ext-tasks-unknown-internal-error", "ext-tasks-unknown-refused", where, "Answers a poll for an unknown task with -32603.",
			insteadOfError(getting, protocol.CodeInvalidParams, func(c server.Call) { c.Fail(server.Failure(protocol.CodeInternalError, "No such key")) })},
		{"ext-tasks-unknown-cancelled", "ext-tasks-unknown-change-refused", where, "Acknowledges the cancellation of an unknown task.", insteadOfError(cancelling, protocol.CodeInvalidParams, acknowledging)},
		{"ext-tasks-cancel-returns-task", "ext-tasks-cancel-acknowledged", where, "Answers tasks/cancel with a status.", setting(cancelling, protocol.TaskCancelled, "result", "status")},
		{"ext-tasks-asks-once", "ext-tasks-input-kept", where, `Shows a task's questions at one poll, and calls it "working" at the next.`, withServer(askingOnce)},
		{"ext-tasks-update-returns-task", "ext-tasks-input-taken", where, "Answers tasks/update with a status.", setting(updating, protocol.TaskWorking, "result", "status")},
		{"ext-tasks-update-lost", "ext-tasks-input-taken", where, "Acknowledges tasks/update, and loses the answers.",
			misreading(updating, func(c *server.Call) { setParam(c, "inputResponses", object{}) })},
		{"ext-tasks-stray-refused", "ext-tasks-input-stray-ignored", where, "Refuses an answer that is not due.", withServer(onStrayInput(func(c server.Call, _ server.Handler) { c.Fail(server.InvalidParams("Unknown key")) }))},
		{"ext-tasks-stray-taken", "ext-tasks-input-stray-ignored", where, "Takes any answer for the one that is due.",
			withServer(onStrayInput(func(c server.Call, next server.Handler) {
				setParam(&c, "inputResponses", object{"user": object{"action": "decline"}})
				next(c)
			}))},
		{"ext-tasks-key-reused", "ext-tasks-input-keys-unique", where, "Puts another question under the same key at each poll.",
			inStatus(protocol.TaskNeedsInput, func(task object) {
				for _, request := range task["inputRequests"].(object) {
					request.(object)["params"].(object)["message"] = "Question " + rand.Text()
				}
			})},
		{"ext-tasks-name-unchecked", "ext-tasks-name-header-checked", onModernHTTP, "Does not compare Mcp-Name with the taskId.",
			misreading(getting, func(c *server.Call) { c.Header.Set(protocol.HeaderName, protocol.EncodeHeaderValue(c.Subject())) })},
		{"ext-tasks-id-as-token", "ext-tasks-token-checked", onModernHTTP, "Serves the task methods without a token.",
			func(s *server.Server) {
				guard := s.Protect()
				admit := guard.Admit
				guard.Admit = func(r *http.Request) bool {
					return strings.HasPrefix(r.Header.Get(protocol.HeaderMethod), "tasks/") || admit(r)
				}
			}},

		{"ext-tasks-end-unannounced", "ext-tasks-end-announced", where, "Acknowledges a subscription to tasks, and sends it nothing.",
			intercept(listening, func(c server.Call, next server.Handler) {
				send := c.Send
				c.Send = func(message []byte) {
					if wire.Text(jsonmatch.Lookup(message, "method")) != protocol.NotifyTask {
						send(message)
					}
				}
				next(c)
			})},
		{"ext-tasks-notification-untagged", "ext-tasks-notified-on-request", where, "Leaves the subscription's id out of notifications/tasks.", editingParams(protocol.NotifyTask, func(params object) { delete(params, "_meta") })},
		{"ext-tasks-notification-broadcast", "ext-tasks-notified-on-request", where, "Tells a subscription of other tasks that are cancelled.", withServer(broadcasting(listening))},
		{"ext-tasks-progress-on-subscription", "ext-tasks-no-progress", where, "Sends progress on a subscription to tasks.",
			recode(listening, func(c server.Call, message []byte) []byte {
				if wire.Text(jsonmatch.Lookup(message, "method")) == protocol.NotifyTask {
					c.Send(server.Notification(protocol.NotifyProgress, wire.Encode(object{"progressToken": "task", "progress": 1, "_meta": object{protocol.MetaSubscriptionID: c.ID}})))
				}
				return message
			})},
	}
	for i := range all {
		all[i].where.taskTools = true
	}
	return all
}

func declaringTasks(c *server.Call) {
	capabilities := object{}
	_ = protocol.Unmarshal(c.Meta.Capabilities, &capabilities) // the core refuses what is no object
	capabilities["extensions"] = object{protocol.ExtensionTasks: object{}}
	c.Meta.Capabilities = wire.Encode(capabilities)
}

// inStatus edits the results of tasks/get that have a status.
func inStatus(status protocol.TaskStatus, edit func(task object)) mutator {
	return editingResult(calls(protocol.MethodGetTask), func(c server.Call, task object) {
		if c.Revision.Modern() && task["status"] == string(status) {
			edit(task)
		}
	})
}

func storingLate(s *server.Server) mutator {
	var polled sync.Map
	return intercept(calls(protocol.MethodGetTask), func(c server.Call, next server.Handler) {
		if _, again := polled.LoadOrStore(c.Subject(), true); again || s.Admit(c) != nil || !c.Declares(protocol.ExtensionTasks) {
			next(c)
		} else {
			c.Fail(server.InvalidParams("Unknown task"))
		}
	})
}

func cancellingLate(*server.Server) mutator {
	var cancelled sync.Map
	return both(
		editingResult(calls(protocol.MethodCancelTask), func(c server.Call, _ object) { cancelled.Store(c.Subject(), true) }),
		editingResult(calls(protocol.MethodGetTask), func(c server.Call, task object) {
			if _, was := cancelled.Load(c.Subject()); was {
				task["status"] = protocol.TaskCancelled
			}
		}))
}

// broadcasting tells each open subscription of the tasks that are cancelled, if it has not named them.
func broadcasting(listening callFilter) func(*server.Server) mutator {
	return func(s *server.Server) mutator {
		var open sync.Map
		return both(
			recode(listening, func(c server.Call, message []byte) []byte {
				if wire.Text(jsonmatch.Lookup(message, "method")) == protocol.NotifyTask { // so the acknowledgment is out
					open.Store(string(c.Params), c)
				}
				return message
			}),
			editingResult(calls(protocol.MethodCancelTask), func(c server.Call, _ object) {
				for filter, stored := range open.Range {
					listen := stored.(server.Call)
					if t := s.ExtensionTask(c.Subject()); t != nil && listen.Life.Err() == nil && !strings.Contains(filter.(string), c.Subject()) {
						params := object{}
						_ = protocol.Unmarshal(wire.Encode(t.Describe()), &params) // it has just been encoded
						params["_meta"] = object{protocol.MetaSubscriptionID: listen.ID}
						listen.Send(server.Notification(protocol.NotifyTask, wire.Encode(params)))
					}
				}
			}))
	}
}

func askingOnce(*server.Server) mutator {
	var asked sync.Map
	return inStatus(protocol.TaskNeedsInput, func(task object) {
		if _, again := asked.LoadOrStore(task["taskId"], true); again {
			task["status"] = protocol.TaskWorking
			delete(task, "inputRequests")
		}
	})
}

// onStrayInput intercepts an update with a key that its task does not wait for.
func onStrayInput(instead func(server.Call, server.Handler)) func(*server.Server) mutator {
	return func(s *server.Server) mutator {
		return intercept(func(c server.Call) bool {
			var responses members
			_ = protocol.Unmarshal(jsonmatch.Lookup(c.Params, "inputResponses"), &responses) // then none is stray
			for key := range responses {
				if t := s.ExtensionTask(c.Subject()); c.Method == protocol.MethodUpdateTask && t != nil && t.Describe().InputRequests[key].Method == "" {
					return true
				}
			}
			return false
		}, instead)
	}
}
