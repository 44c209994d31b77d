package fakeserver

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/mcpconform/mcp-conform/protocol"
)

func taskFaults() []fault {
	where := inLegacy.from(taskRevision)
	getting, awaiting, listing, cancelling := calls(methodGetTask), calls(methodTaskResult), calls(methodListTasks), calls(methodCancelTask)
	lookingUp := func(c call) bool { return getting(c) || awaiting(c) || cancelling(c) }
	related := []string{"_meta", metaRelatedTask}
	all := []fault{
		{"task-run-inline", "task-created", where,
			"Answers a task-augmented call with the tool's result.",
			misreading(asTaskOf("digest"), withoutParam("task"))},
		{"task-support-unimplemented", "task-accepted", where,
			"Answers -32601 to a task for a tool that is listed as supporting one.",
			failing(asTaskOf("digest"), methodNotFound(protocol.MethodCallTool))},
		{"task-starts-waiting", "task-starts-working", where,
			`Creates tasks in the status "input_required".`,
			setting(asTask, taskNeedsInput, "result", "task", "status")},
		{"task-id-per-tool", "task-id-unique", where,
			"Derives the id of a task from the name of its tool.",
			namingTasks(func(c call) string { return "task-of-the-tool-" + c.subject() })},
		{"task-id-counter", "task-id-unguessable", where,
			"Numbers its tasks.",
			withServer(func(*Server) bend {
				var count atomic.Int64
				return namingTasks(func(call) string { return fmt.Sprint("task-", count.Add(1)) })
			})},

		{"task-no-ttl", "task-shape", where,
			"Leaves ttl out of the result of tasks/get.",
			removing(getting, "result", "ttl")},
		{"task-result-no-content", "task-shape", where,
			"Leaves content out of the result of tasks/result.",
			removing(awaiting, "result", "content")},
		{"task-id-internal", "task-retrievable", where,
			"Answers tasks/get with the key under which it stores the task, in place of its id.",
			editingResult(getting, func(_ call, result object) { result["taskId"] = fmt.Sprint("tasks:", result["taskId"]) })},
		{"task-found-by-metadata", "task-retrievable", where,
			"Prefers the related-task metadata of tasks/get to its taskId.",
			misreading(getting, func(c *call) {
				if reference := member(c.Params, related...); reference != nil {
					c.Params = reference
				}
			})},
		{"task-revived", "task-status-final", where,
			`Reports a cancelled task as "completed" once its work would have ended.`,
			withServer(revivingCancelled)},

		{"task-result-early", "task-result-waits", where,
			"Answers tasks/result with an error while the task is working.",
			onTask(awaiting, func(c call, t *task, next handler) {
				if t.describe().Status == taskWorking {
					c.fail(failure(protocol.CodeInternalError, "Not ready"))
				} else {
					next(c)
				}
			})},
		{"task-result-lost", "task-result-final", where,
			"Answers tasks/result with an error once the task has completed.",
			onTask(awaiting, func(c call, t *task, next handler) {
				if t.describe().Status == taskCompleted {
					c.fail(failure(protocol.CodeInternalError, "No result is stored"))
				} else {
					next(c)
				}
			})},
		{"task-result-varies", "task-result-final", where,
			"Adds a text that is new each time to the result of tasks/result.",
			editingResult(awaiting, func(_ call, result object) {
				content, _ := result["content"].([]any)
				result["content"] = append(content, object{"type": "text", "text": "Run " + rand.Text()})
			})},
		{"task-failure-completed", "task-failure-reported", where,
			`Reports a task whose result has isError as "completed".`,
			rewritingStatus(taskFailed, taskCompleted)},
		{"task-result-unrelated", "task-metadata", where,
			"Leaves the related-task metadata out of the result of tasks/result.",
			removing(awaiting, "result", "_meta")},
		{"task-request-unrelated", "task-metadata", where,
			"Leaves the related-task metadata out of a task's elicitation.",
			removing(awaiting, "params", "_meta")},
		{"task-state-related", "task-metadata-redundant", where,
			"Adds the related-task metadata to the result of tasks/get.",
			onTask(getting, func(c call, t *task, _ handler) { c.succeed(t.related(encode(t.describe()))) })},

		{"task-list-one-page", "task-listed", where,
			"Leaves nextCursor out of tasks/list, though there are more tasks.",
			removing(listing, "result", "nextCursor")},
		{"task-cancel-ignored", "task-cancelled", where,
			"Answers tasks/cancel, and leaves the task working.",
			onTask(cancelling, func(c call, t *task, next handler) {
				if state := t.describe(); state.isTerminal() {
					next(c)
				} else {
					c.succeed(state)
				}
			})},
		{"task-cancel-late-accepted", "task-cancel-finished", where,
			"Answers tasks/cancel for a finished task with a result.",
			onTask(cancelling, func(c call, t *task, next handler) {
				if state := t.describe(); state.isTerminal() {
					c.succeed(state)
				} else {
					next(c)
				}
			})},
		{"task-unknown-internal-error", "task-unknown-refused", where,
			"Answers an unknown task id with -32603.",
			withServer(func(s *Server) bend {
				return failing(func(c call) bool {
					_, err := s.taskNamedBy(c)
					return lookingUp(c) && err != nil
				}, failure(protocol.CodeInternalError, "No such key"))
			})},
		{"task-cursor-ignored", "task-unknown-refused", where,
			"Answers an unknown cursor of tasks/list with an empty page.",
			rewrite(listing, func(_ call, message object) {
				if message["error"] != nil {
					delete(message, "error")
					message["result"] = object{"tasks": []any{}}
				}
			})},

		{"task-requirement-is-error", "task-required", where,
			"Answers with an isError result when a tool that requires a task is called without one.",
			intercept(func(c call) bool {
				return c.Method == protocol.MethodCallTool && c.subject() == "stumble" && !asTask(c)
			},
				func(c call, _ handler) { c.succeed(toolError("This tool needs a task")) })},
		{"task-forbidden-ignored", "task-forbidden", where,
			"Runs a tool that supports no task as if none was asked for.",
			withServer(func(s *Server) bend {
				return misreading(func(c call) bool {
					t, _ := find(s.content.Load().tools, c.subject())
					return asTask(c) && !t.supportsTasks()
				}, withoutParam("task"))
			})},
	}
	for i := range all {
		all[i].bend = both(addTaskTools, all[i].bend)
	}
	return append(all, fault{"task-param-refused", "task-param-ignored", where,
		`Declares no tasks, and refuses a call that has a "task" param.`,
		failing(asTask, failure(protocol.CodeInternalError, "Tasks are not supported"))})
}

func asTaskOf(tool string) callFilter {
	return func(c call) bool { return asTask(c) && c.subject() == tool }
}

func withoutParam(name string) func(*call) {
	return func(c *call) {
		var params members
		_ = protocol.Unmarshal(c.Params, &params) // the filter has found the param
		delete(params, name)
		c.Params = encode(params)
	}
}

func namingTasks(name func(call) string) bend { return func(s *Server) { s.newTaskID = name } }

// onTask intercepts the calls that name a task which exists.
func onTask(when callFilter, instead func(c call, t *task, next handler)) bend {
	return withServer(func(s *Server) bend {
		return intercept(when, func(c call, next handler) {
			if t, err := s.taskNamedBy(c); err == nil {
				instead(c, t, next)
			} else {
				next(c)
			}
		})
	})
}

// rewritingStatus changes a status wherever the server reports it.
func rewritingStatus(from, to string) bend {
	return func(s *Server) {
		replace := func(message []byte) []byte {
			return bytes.ReplaceAll(message, []byte(`"status":"`+from+`"`), []byte(`"status":"`+to+`"`))
		}
		recode(anyCall, func(_ call, message []byte) []byte { return replace(message) })(s)
		push := s.push
		s.push = func(to *session, message []byte) { push(to, replace(message)) }
	}
}

// revivingCancelled takes any task that completes as the sign that the earlier ones would have too.
func revivingCancelled(s *Server) bend {
	return onTask(calls(methodGetTask), func(c call, t *task, next handler) {
		all := s.taskOwner(c).tasks.all()
		overtaken := slices.ContainsFunc(all[slices.Index(all, t):], func(later *task) bool { return later.describe().Status == taskCompleted })
		if state := t.describe(); overtaken && state.Status == taskCancelled {
			state.Status = taskCompleted
			c.succeed(state)
		} else {
			next(c)
		}
	})
}
