package traffic

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
)

// Task is a tool call of 2026-07-28 that goes on after its response.
type Task struct {
	ID string
	// Call is the one that has created it.
	Call *Call
	// States are the messages that describe it: that call's response, results of tasks/get, and notifications.
	States []*Message
	// Rounds and Outcome are what those say, as the responses that the call would have had without a task.
	// Rules on results thus need not know of tasks. Each round asks for input under some new key.
	Rounds  []*Message
	Outcome *Message
	// CancelledAt is the Seq of the client's first tasks/cancel, or zero.
	CancelledAt int
	// Ambiguous is set if its id went to another task while it ran. It then gets no rounds and no outcome.
	Ambiguous bool

	asked map[string]bool
}

// taskKey has a session only on stdio, where each process draws its own ids.
type taskKey struct {
	process *Session
	id      string
}

func keyOfTask(session *Session, id string) taskKey {
	if session.Transport != Stdio {
		session = nil
	}
	return taskKey{session, id}
}

// HandsOverTask reports whether the message is a result that is meant as a task of the extension, well formed or not.
func (m *Message) HandsOverTask() bool {
	result := m.Result()
	return result.Text("resultType") == "task" || result.Has("taskId") && !result.Has("content") && m.Answers != nil && m.Answers.Method == protocol.MethodCallTool
}

// Final returns the outcome of the task that a response hands over, which may be nil, and any other message as it is. Call it inside Inspect.
func (m *Message) Final() *Message {
	if m != nil && m.Answers != nil && m.Answers.Task != nil && m.Answers.Task.Call.Response == m {
		return m.Answers.Task.Outcome
	}
	return m
}

// Tasks returns those of a revision so far. Call it inside Inspect.
func (l *Log) Tasks(revision protocol.Revision) (tasks []*Task) {
	for _, exchange := range l.exchanges {
		for _, call := range exchange.Calls {
			if call.Task != nil && call.Task.Call == call && exchange.Session.Revision == revision {
				tasks = append(tasks, call.Task)
			}
		}
	}
	return tasks
}

// findTasks gives each request of an exchange the task that it names.
func (l *Log) findTasks(exchange *Exchange) {
	for _, call := range exchange.Calls {
		if !protocol.NamesTask(call.Method) || !exchange.Session.Revision.Modern() {
			continue
		}
		call.Task = l.tasks[keyOfTask(exchange.Session, call.Params().Text("taskId"))]
		if call.Task != nil && call.Method == protocol.MethodCancelTask && call.Task.CancelledAt == 0 {
			call.Task.CancelledAt = exchange.Seq
		}
	}
}

func (l *Log) noteTask(m *Message) {
	session, call := m.Frame.Session, m.Answers
	switch {
	case !session.Revision.Modern():
	case m.Method == protocol.NotifyTask:
		l.tasks[keyOfTask(session, m.Params().Text("taskId"))].note(m)
	case call == nil || call.Response != m || m.Result() == nil:
	case call.Method == protocol.MethodGetTask:
		call.Task.note(m)
	case call.Method == protocol.MethodCallTool && m.HandsOverTask():
		id, found := m.Result().LookupText("taskId")
		if !found {
			id = m.Result().Text("task", "taskId") // as 2025-11-25 has it
		}
		call.Task = &Task{ID: id, Call: call, States: []*Message{m}, asked: map[string]bool{}}
		if earlier := l.tasks[keyOfTask(session, id)]; earlier != nil && earlier.Outcome == nil {
			earlier.Ambiguous, call.Task.Ambiguous = true, true
		}
		l.tasks[keyOfTask(session, id)] = call.Task
	}
}

func (t *Task) note(m *Message) {
	if t == nil {
		return
	}
	if t.States = append(t.States, m); t.Outcome != nil || t.Ambiguous {
		return
	}
	member := "params"
	if m.IsResponse() {
		member = "result"
	}
	// From the text, so that numbers keep their digits.
	written := func(name string) jsontext.Value {
		if m.Frame.Batch {
			return jsontext.Value(tree.Show(m.Payload().Get(name)))
		}
		return jsonmatch.Lookup(m.Raw, member, name)
	}
	switch state := m.Payload(); protocol.TaskStatus(state.Text("status")) {
	case protocol.TaskCompleted:
		if result := state.Object("result"); result != nil {
			t.Outcome = t.response(m, "result", result.With("resultType", "complete"), string(written("result")))
		}
	case protocol.TaskFailed:
		if failure := state.Object("error"); failure != nil {
			t.Outcome = t.response(m, "error", failure, string(written("error")))
		}
	case protocol.TaskNeedsInput:
		known := len(t.asked)
		for key := range state.Object("inputRequests") {
			t.asked[key] = true
		}
		if len(t.asked) > known {
			asking := tree.Object{"resultType": "input_required", "inputRequests": state["inputRequests"]}
			t.Rounds = append(t.Rounds, t.response(m, "result", asking, `{"inputRequests":`+string(written("inputRequests"))+"}"))
		}
	}
}

func (t *Task) response(carrier *Message, member string, value tree.Object, text string) *Message {
	return &Message{
		Frame: carrier.Frame, Carrier: carrier, ID: t.Call.ID, Answers: t.Call,
		Body: tree.Object{"jsonrpc": "2.0", "id": t.Call.Body["id"], member: map[string]any(value)},
		Raw:  []byte(`{"jsonrpc":"2.0","id":` + t.Call.ID.String() + `,"` + member + `":` + text + "}"),
	}
}
