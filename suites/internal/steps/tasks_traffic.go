package steps

import (
	"fmt"
	"slices"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

const noTasks = "the server reported no task"

func (w *World) taskTrafficSteps(v *scenario.Vocabulary) {
	v.Add(scenario.Passive, `no task has another status after "completed", "failed" or "cancelled"`, w.statusesAreFinal)
	v.Add(scenario.Passive, `every "tasks/result" result, and all progress, elicitation and sampling of a task, has its related-task metadata`, w.messagesNameTheirTask)
	v.Add(scenario.Passive, `no status notification, and no result of "tasks/get", "tasks/list" or "tasks/cancel", has related-task metadata`, func() error {
		var t tally
		for _, m := range w.Traffic.Messages {
			if m.Method == notifyTaskStatus || m.Result() != nil && answers(m, methodGetTask, methodListTasks, methodCancelTask) {
				if t.seeSubject(m.Name()); payloadOf(m).Has("_meta", metaRelatedTask) {
					t.add(m, flaw.Unexpected.In(m.Name()), "no related-task metadata", "the key in _meta")
				}
			}
		}
		return w.conclude(t, noTasks)
	})
}

func answers(m *traffic.Message, methods ...string) bool {
	return m.Answers != nil && slices.Contains(methods, m.Answers.Method)
}

func payloadOf(m *traffic.Message) tree.Object {
	if m.IsResponse() {
		return m.Result()
	}
	return m.Params()
}

// taskStatesIn returns the tasks that a message describes.
func taskStatesIn(m *traffic.Message) []tree.Object {
	switch {
	case m.Method == notifyTaskStatus, answers(m, methodGetTask, methodCancelTask):
		return []tree.Object{payloadOf(m)}
	case answers(m, methodListTasks):
		return m.Result().Objects("tasks")
	case answers(m, protocol.MethodCallTool) && isTaskHandle(m):
		return []tree.Object{m.Result().Object("task")}
	}
	return nil
}

func (w *World) statusesAreFinal() error {
	type key struct {
		session *traffic.Session
		id      string
	}
	type ending struct {
		*traffic.Message
		status string
	}
	creations := map[key]int{}
	for _, m := range w.Traffic.Messages {
		if id, found := createdTask(m.Result()); found {
			creations[key{m.Frame.Session, id}]++
		}
	}
	var t tally
	endings := map[key]ending{}
	for _, m := range w.Traffic.Messages {
		for _, state := range taskStatesIn(m) {
			id, found := state.LookupText("taskId")
			k, status := key{m.Frame.Session, id}, state.Text("status")
			if !found || creations[k] > 1 { // an id that is used again is another rule's finding
				continue
			}
			t.seeAt(flaw.Place{Probe: methodOf(m)})
			switch end, ended := endings[k]; {
			case !ended && isTerminal(status):
				endings[k] = ending{m, status}
			case ended && status != end.status && (isTerminal(status) || isUnderWay(status) && surelyAfter(m, end.Message)):
				t.add(m, flaw.Unstable.Of(end.status), fmt.Sprintf("the status to stay %q", end.status), fmt.Sprintf("%q in %s", status, m.Name()))
			}
		}
	}
	return w.conclude(t, noTasks)
}

// surelyAfter reports whether m cannot be old news that the earlier message has overtaken.
func surelyAfter(m, earlier *traffic.Message) bool {
	if m.Answers != nil {
		return m.Answers.Exchange.Seq > earlier.Frame.Seq
	}
	return earlier.Method == m.Method && earlier.Frame.Exchange == m.Frame.Exchange
}

func (w *World) messagesNameTheirTask() error {
	var t tally
	for _, m := range w.Traffic.Messages {
		ids := tasksBehind(m)
		if ids == nil {
			continue
		}
		id, found := relatedTask(m)
		if t.seeSubject(m.Name()); !found || !slices.Contains(ids, id) {
			key, got := flaw.WrongValue, "another id"
			if !payloadOf(m).Has("_meta", metaRelatedTask) {
				key, got = flaw.Missing, "none"
			}
			t.add(m, key.In(m.Name()), "related-task metadata with the task's id", got)
		}
	}
	return w.conclude(t, "the server sent no message that belongs to a task")
}

func relatedTask(m *traffic.Message) (id string, found bool) {
	return payloadOf(m).LookupText("_meta", metaRelatedTask, "taskId")
}

// tasksBehind returns the ids of the tasks to one of which m has to belong.
func tasksBehind(m *traffic.Message) (ids []string) {
	switch {
	case m.Result() != nil && answers(m, methodTaskResult) && !m.Excused():
		return []string{m.Answers.Params().Text("taskId")}
	case m.Method == protocol.NotifyProgress:
		token := traffic.IDOf(m.Params().Get("progressToken"))
		for _, call := range m.Frame.Session.Calls {
			if token.IsZero() || call.Exchange.Seq > m.Frame.Seq || traffic.IDOf(call.Params().Get("_meta", protocol.MetaProgressToken)) != token {
				continue
			}
			// The latest holder of the token counts, and only once it is known as a task.
			ids = nil
			if id, found := createdTask(call.Response.Result()); found && call.AnsweredBefore(m.Frame.Seq) {
				ids = []string{id}
			}
		}
	case m.Method == protocol.MethodElicit, m.Method == protocol.MethodCreateMessage:
		return awaitedDuring(m)
	}
	return ids
}

// awaitedDuring returns the tasks whose result was awaited when a request came, unless
// other work was under way that may have caused it.
func awaitedDuring(m *traffic.Message) (ids []string) {
	for _, call := range m.Frame.Session.Calls {
		switch {
		case !call.IsRequest() || call.Exchange.Seq > m.Frame.Seq || call.AnsweredBefore(m.Frame.Seq):
		case call.Method == methodTaskResult:
			ids = append(ids, call.Params().Text("taskId"))
		case call.Method != methodGetTask:
			return nil
		}
	}
	if named, found := relatedTask(m); found && ids != nil && wasCreated(m.Frame.Session, named) {
		return []string{named} // a task that nobody awaits may ask too
	}
	return ids
}

func wasCreated(session *traffic.Session, id string) bool {
	return slices.ContainsFunc(session.Calls, func(call *traffic.Call) bool {
		created, found := createdTask(call.Response.Result())
		return found && created == id
	})
}
