package faults

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/protocol"
)

func taskFaults() []Fault {
	where := inLegacy.from(server.TaskRevision)
	getting, awaiting, listing, cancelling := calls(protocol.MethodGetTask), calls(server.MethodTaskResult), calls(server.MethodListTasks), calls(protocol.MethodCancelTask)
	lookingUp := func(c server.Call) bool { return getting(c) || awaiting(c) || cancelling(c) }
	related := []string{"_meta", server.MetaRelatedTask}
	all := []Fault{
		{"task-run-inline", "task-created", where,
			"Answers a task-augmented call with the tool's result.",
			misreading(asTaskOf("digest"), withoutTask)},
		{"task-support-unimplemented", "task-accepted", where,
			"Answers -32601 to a task for a tool that is listed as supporting one.",
			failing(asTaskOf("digest"), server.MethodNotFound(protocol.MethodCallTool))},
		{"task-unasked", "task-only-on-request", where,
			"Puts a task in the result of a plain call of a tool that supports them.",
			editingResult(func(c server.Call) bool { return callsTool("digest")(c) && !server.AsTask(c) }, func(_ server.Call, result object) {
				if result["isError"] == nil {
					result["task"] = madeUpTask()
				}
			})},
		{"task-starts-waiting", "task-starts-working", where,
			`Creates tasks in the status "input_required".`,
			setting(server.AsTask, protocol.TaskNeedsInput, "result", "task", "status")},
		{"task-id-per-tool", "task-id-unique", where,
			"Derives the id of a task from the name of its tool.",
			namingTasks(func(c server.Call) string { return "task-of-the-tool-" + c.Subject() })},
		{"task-id-counter", "task-id-unguessable", where,
			"Numbers its tasks.",
			withServer(func(*server.Server) mutator {
				var count atomic.Int64
				return namingTasks(func(server.Call) string { return fmt.Sprint("task-", count.Add(1)) })
			})},

		{"task-no-ttl", "task-shape", where,
			"Leaves ttl out of the result of tasks/get.",
			removing(getting, "result", "ttl")},
		{"task-result-no-content", "task-shape", where,
			"Leaves content out of the result of tasks/result.",
			removing(awaiting, "result", "content")},
		{"task-id-internal", "task-retrievable", where,
			"Answers tasks/get with the key under which it stores the task, in place of its id.",
			editingResult(getting, func(_ server.Call, result object) { result["taskId"] = fmt.Sprint("tasks:", result["taskId"]) })},
		{"task-found-by-metadata", "task-retrievable", where,
			"Prefers the related-task metadata of tasks/get to its taskId.",
			misreading(getting, func(c *server.Call) {
				if reference := jsonmatch.Lookup(c.Params, related...); reference != nil {
					c.Params = reference
				}
			})},
		{"task-revived", "task-status-final", where,
			`Reports a cancelled task as "completed" once its work would have ended.`,
			withServer(revivingCancelled)},
		{"task-progress-after-cancel", "progress-stops", where,
			"Reports the progress of a task once more after it has been cancelled.",
			withServer(reportingAfterCancellation)},

		{"task-result-early", "task-result-waits", where,
			"Answers tasks/result with an error while the task is working.",
			failingWhile(awaiting, protocol.TaskWorking, "Not ready")},
		{"task-result-lost", "task-result-final", where,
			"Answers tasks/result with an error once the task has completed.",
			failingWhile(awaiting, protocol.TaskCompleted, "No result is stored")},
		{"task-result-varies", "task-result-final", where,
			"Adds a text that is new each time to the result of tasks/result.",
			editingResult(awaiting, func(_ server.Call, result object) {
				content, _ := result["content"].([]any)
				result["content"] = append(content, object{"type": "text", "text": "Run " + rand.Text()})
			})},
		{"task-failure-completed", "task-failure-reported", where,
			`Reports a task whose result has isError as "completed".`,
			rewritingStatus(protocol.TaskFailed, protocol.TaskCompleted)},
		{"task-failure-unexplained", "task-failure-reported", where,
			"Leaves statusMessage out of the result of tasks/get.",
			removing(getting, "result", "statusMessage")},
		{"task-result-unrelated", "task-metadata", where,
			"Leaves the related-task metadata out of the result of tasks/result.",
			removing(awaiting, "result", "_meta")},
		{"task-request-unrelated", "task-metadata", where,
			"Leaves the related-task metadata out of a task's elicitation.",
			removing(awaiting, "params", "_meta")},
		{"task-state-related", "task-metadata-redundant", where,
			"Adds the related-task metadata to the result of tasks/get.",
			onTask(getting, func(c server.Call, t *server.Task, _ server.Handler) { c.Succeed(t.Related(wire.Encode(t.Describe()))) })},

		{"task-list-one-page", "task-listed", where,
			"Leaves nextCursor out of tasks/list, though there are more tasks.",
			removing(listing, "result", "nextCursor")},
		{"task-cancel-ignored", "task-cancelled", where,
			"Answers tasks/cancel, and leaves the task working.",
			onTask(cancelling, func(c server.Call, t *server.Task, next server.Handler) {
				if state := t.Describe(); state.Status.HasEnded() {
					next(c)
				} else {
					c.Succeed(state)
				}
			})},
		{"task-cancel-late-accepted", "task-cancel-finished", where,
			"Answers tasks/cancel for a finished task with a result.",
			onTask(cancelling, func(c server.Call, t *server.Task, next server.Handler) {
				if state := t.Describe(); state.Status.HasEnded() {
					c.Succeed(state)
				} else {
					next(c)
				}
			})},
		{"task-unknown-internal-error", "task-unknown-refused", where,
			"Answers an unknown task id with -32603.",
			withServer(func(s *server.Server) mutator {
				return failing(func(c server.Call) bool {
					_, err := s.TaskNamedBy(c)
					return lookingUp(c) && err != nil
				}, server.Failure(protocol.CodeInternalError, "No such key"))
			})},
		{"task-cursor-ignored", "task-unknown-refused", where,
			"Answers an unknown cursor of tasks/list with an empty page.",
			rewrite(listing, func(_ server.Call, message object) {
				if message["error"] != nil {
					delete(message, "error")
					message["result"] = object{"tasks": []any{}}
				}
			})},

		{"task-requirement-is-error", "task-required", where,
			"Answers with an isError result when a tool that requires a task is called without one.",
			intercept(func(c server.Call) bool {
				return c.Method == protocol.MethodCallTool && c.Subject() == "stumble" && !server.AsTask(c)
			},
				func(c server.Call, _ server.Handler) { c.Succeed(server.ToolError("This tool needs a task")) })},
		{"task-forbidden-ignored", "task-forbidden", where,
			"Runs a tool that supports no task as if none was asked for.",
			withServer(func(s *server.Server) mutator {
				return misreading(func(c server.Call) bool {
					t, _ := server.Find(s.Content.Load().Tools, c.Subject())
					return server.AsTask(c) && !t.SupportsTasks()
				}, withoutTask)
			})},
	}
	for i := range all {
		all[i].where.taskTools = true
	}
	return append(all, Fault{"task-param-obeyed", "task-param-ignored", where,
		`Declares no tasks, and answers a call that has a "task" param with a task.`,
		intercept(server.AsTask, func(c server.Call, _ server.Handler) { c.Succeed(object{"task": madeUpTask()}) }),
	}, Fault{"task-param-refused", "task-param-ignored", where,
		`Declares no tasks, and refuses a call that has a "task" param.`,
		failing(server.AsTask, server.Failure(protocol.CodeInternalError, "Tasks are not supported"))})
}

func madeUpTask() object {
	now := time.Now().UTC().Format(time.RFC3339)
	return object{"taskId": rand.Text(), "status": protocol.TaskWorking, "createdAt": now, "lastUpdatedAt": now, "ttl": 0}
}

func asTaskOf(tool string) callFilter {
	return func(c server.Call) bool { return server.AsTask(c) && c.Subject() == tool }
}

func namingTasks(name func(server.Call) string) mutator {
	return func(s *server.Server) { s.NewTaskID = name }
}

// onTask intercepts the calls that name a task which exists.
func onTask(when callFilter, instead func(c server.Call, t *server.Task, next server.Handler)) mutator {
	return withServer(func(s *server.Server) mutator {
		return intercept(when, func(c server.Call, next server.Handler) {
			if t, err := s.TaskNamedBy(c); err == nil {
				instead(c, t, next)
			} else {
				next(c)
			}
		})
	})
}

// failingWhile answers a request about a task with an internal error, as long as the task has that status.
func failingWhile(when callFilter, status protocol.TaskStatus, message string) mutator {
	return onTask(when, func(c server.Call, t *server.Task, next server.Handler) {
		if t.Describe().Status == status {
			c.Fail(server.Failure(protocol.CodeInternalError, "%s", message))
		} else {
			next(c)
		}
	})
}

// rewritingStatus changes a status wherever the server reports it.
func rewritingStatus(from, to protocol.TaskStatus) mutator {
	return func(s *server.Server) {
		replace := func(message []byte) []byte {
			return bytes.ReplaceAll(message, []byte(`"status":"`+from+`"`), []byte(`"status":"`+to+`"`))
		}
		recode(anyCall, func(_ server.Call, message []byte) []byte { return replace(message) })(s)
		push := s.Push
		s.Push = func(to *server.Session, message []byte) { push(to, replace(message)) }
	}
}

// revivingCancelled takes any task that completes as the sign that the earlier ones would have too.
func revivingCancelled(s *server.Server) mutator {
	return onTask(calls(protocol.MethodGetTask), func(c server.Call, t *server.Task, next server.Handler) {
		all := s.TaskOwner(c).Tasks.All()
		overtaken := slices.ContainsFunc(all[slices.Index(all, t):], func(later *server.Task) bool { return later.Describe().Status == protocol.TaskCompleted })
		if state := t.Describe(); overtaken && state.Status == protocol.TaskCancelled {
			state.Status = protocol.TaskCompleted
			c.Succeed(state)
		} else {
			next(c)
		}
	})
}

func reportingAfterCancellation(s *server.Server) mutator {
	var tokens sync.Map // protocol.ID by the task's id
	return both(
		editingResult(server.AsTask, func(c server.Call, result object) {
			if task, ok := result["task"].(object); ok && !c.Meta.ProgressToken.IsZero() {
				tokens.Store(task["taskId"], c.Meta.ProgressToken)
			}
		}),
		onTask(calls(protocol.MethodCancelTask), func(c server.Call, t *server.Task, next server.Handler) {
			next(c)
			if token, ok := tokens.Load(t.Describe().ID); ok {
				s.Push(s.TaskOwner(c), server.Notification(protocol.NotifyProgress, t.Related(wire.Encode(object{"progressToken": token, "progress": 9}))))
			}
		}))
}

func withoutTask(c *server.Call) { setParam(c, "task", nil) }
