// Package tasks starts tasks, and judges what becomes of them.
package tasks

import (
	"slices"
	"time"

	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// Topic returns the steps and terms.
func Topic() grammar.Topic {
	return grammar.Topic{
		Steps:      slices.Concat(startSteps(), awaitSteps(), checkSteps(), trafficSteps()),
		Requests:   requests(),
		Subjects:   subjects(),
		Predicates: predicates(),
	}
}

const (
	methodGet    = "tasks/get"
	methodResult = "tasks/result"
	methodList   = "tasks/list"
	methodCancel = "tasks/cancel"
	notifyStatus = "notifications/tasks/status"
	metaRelated  = "io.modelcontextprotocol/related-task"
)

const started scenario.Fact = `tasks to look at: put a step such as "a new task of each tool that supports them" before it`

// state is that of a test case.
type state struct {
	// tasks are those of the latest step that started any.
	tasks []task
	// unfinished are to be cancelled when the test case ends.
	unfinished []task
}

func stateOf(c *judge.Case) *state { return judge.PerCase[state](c) }

// task is one that the run has started.
type task struct {
	tool    inventory.Tool
	client  *probe.Client
	id      string
	expires time.Time // zero for never
	created probe.Reply
	// outcome answers the first tasks/result, and state the tasks/get after it. Only an awaited task has them.
	outcome, state probe.Reply
}

func (t task) request(method string) probe.Request {
	return probe.Request{Method: method, Params: tree.Object{"taskId": t.id}}
}

// mayBeGone reports whether reply refuses a task that the server was free to delete.
func (t task) mayBeGone(reply probe.Reply) bool {
	return reply.ErrorCode() == protocol.CodeInvalidParams && !t.expires.IsZero() && time.Now().After(t.expires)
}

// createdBy returns the id of the task that a result hands over.
func createdBy(result tree.Object) (id string, found bool) {
	return result.LookupText("task", "taskId")
}

func statusOf(reply probe.Reply) string { return reply.Result().Text("status") }

func isUnderWay(status string) bool { return status == "working" || status == "input_required" }
