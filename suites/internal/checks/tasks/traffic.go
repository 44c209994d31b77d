package tasks

import (
	"fmt"
	"slices"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/observed"
)

func trafficSteps() []judge.Step {
	return []judge.Step{
		judge.PassiveStep(`no task has another status after "completed", "failed" or "cancelled"`, statusesAreFinal),
		judge.PassiveStep(`every "tasks/result" result, and all progress, elicitation and sampling of a task, has that task's id in its related-task metadata`, messagesNameTheirTask),
	}
}

func statusesAreFinal(c *judge.Case) error {
	type key struct {
		session *traffic.Session
		id      string
	}
	type ending struct {
		*traffic.Message
		status string
	}
	creations := map[key]int{}
	for _, m := range c.Traffic.Messages {
		if id, found := createdBy(m.Result()); found {
			creations[key{m.Frame.Session, id}]++
		}
	}
	var t judge.Tally
	endings := map[key]ending{}
	for _, m := range c.Traffic.Messages {
		for _, state := range observed.TaskStatesIn(m) {
			id, found := state.LookupText("taskId")
			k, status := key{m.Frame.Session, id}, state.Text("status")
			if !found || creations[k] > 1 { // an id that is used again is another rule's finding
				continue
			}
			t.SeeAt(flaw.Place{Probe: observed.MethodOf(m)})
			switch end, ended := endings[k]; {
			case !ended && observed.IsTerminal(status):
				endings[k] = ending{m, status}
			case ended && status != end.status && (observed.IsTerminal(status) || isUnderWay(status) && surelyAfter(m, end.Message)):
				t.Add(m, flaw.Unstable.Of(end.status), fmt.Sprintf("the status to stay %q", end.status), fmt.Sprintf("%q in %s", status, m.Name()))
			}
		}
	}
	return c.Conclude(t, noneReported)
}

// surelyAfter reports whether m cannot be old news that the earlier message has overtaken.
func surelyAfter(m, earlier *traffic.Message) bool {
	if m.Answers != nil {
		return m.Answers.Exchange.Seq > earlier.Frame.Seq
	}
	return earlier.Method == m.Method && earlier.Frame.Exchange == m.Frame.Exchange
}

func messagesNameTheirTask(c *judge.Case) error {
	var t judge.Tally
	for _, m := range c.Traffic.Messages {
		ids := tasksBehind(m)
		if ids == nil {
			continue
		}
		id, found := relatedTask(m)
		if t.SeeSubject(m.Name()); !found || !slices.Contains(ids, id) {
			key, got := flaw.WrongValue, "another id"
			if !m.Payload().Has("_meta", metaRelated) {
				key, got = flaw.Missing, "none"
			}
			t.Add(m, key.In(m.Name()), "related-task metadata with the task's id", got)
		}
	}
	return c.Conclude(t, "the server sent no message that belongs to a task")
}

func relatedTask(m *traffic.Message) (id string, found bool) {
	return m.Payload().LookupText("_meta", metaRelated, "taskId")
}

// tasksBehind returns the ids of the tasks to one of which m has to belong.
func tasksBehind(m *traffic.Message) (ids []string) {
	switch {
	case m.Result() != nil && observed.Answers(m, methodResult) && !m.Excused():
		return []string{m.Answers.Params().Text("taskId")}
	case m.Method == protocol.NotifyProgress:
		token := traffic.IDOf(m.Params().Get("progressToken"))
		for _, call := range m.Frame.Session.Calls {
			if token.IsZero() || call.Exchange.Seq > m.Frame.Seq || observed.ProgressTokenOf(call) != token {
				continue
			}
			// The latest holder of the token counts, and only once it is known as a task.
			ids = nil
			if id, found := createdBy(call.Response.Result()); found && call.AnsweredBefore(m.Frame.Seq) {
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
		case call.Method == methodResult:
			ids = append(ids, call.Params().Text("taskId"))
		case call.Method != methodGet:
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
		created, found := createdBy(call.Response.Result())
		return found && created == id
	})
}
