package server

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/protocol"
)

// TaskState is a task as a client sees it.
type TaskState struct {
	ID            string              `json:"taskId"`
	Status        protocol.TaskStatus `json:"status"`
	StatusMessage string              `json:"statusMessage,omitzero"`
	CreatedAt     time.Time           `json:"createdAt"`
	LastUpdatedAt time.Time           `json:"lastUpdatedAt"`
	TTL           *int64              `json:"ttl"` // the one asked for. A task is kept as long as its owner
	PollInterval  int                 `json:"pollInterval"`
}

const pollMilliseconds = 10

// Task is a tool call that goes on after its response.
type Task struct {
	id       string
	owner    *Session
	begin    func() // starts the work, once
	stop     context.CancelFunc
	notify   func(message []byte)
	requests chan []byte   // to the client, for tasks/result to pass on
	ended    chan struct{} // closed once outcome is set
	outcome  protocol.Message

	mu    sync.Mutex
	state TaskState
	asked []protocol.ID
}

func (t *Task) key() string { return t.id }

func (s *Server) newTask(c Call, ttl *int64, work Method) *Task {
	now := time.Now().UTC()
	t := &Task{id: s.NewTaskID(c), owner: s.TaskOwner(c), requests: make(chan []byte), ended: make(chan struct{})}
	t.state = TaskState{ID: t.id, Status: protocol.TaskWorking, CreatedAt: now, LastUpdatedAt: now, TTL: ttl, PollInterval: pollMilliseconds}
	t.notify = func(message []byte) { s.Push(t.owner, message) }

	c.Session, c.Link, c.flight = t.owner, noLink{}, &flight{record: c.record}
	c.Life, c.Abandon = context.WithCancel(t.owner.Life)
	c.Send = func(message []byte) { t.take(c.Life, message) }
	t.stop = c.Abandon
	t.begin = sync.OnceFunc(func() { go s.responder.RunTask(s, c, work) })
	return t
}

// take deals with a message that the work has for the client.
func (t *Task) take(life context.Context, encoded []byte) {
	switch message, _ := protocol.Decode(encoded); {
	case life.Err() != nil:
	case message.Error != nil || wire.Text(jsonmatch.Lookup(message.Result, "isError")) == "true":
		t.end(protocol.TaskFailed, message)
	case message.IsResponse():
		t.end(protocol.TaskCompleted, message)
	case message.IsNotification():
		message.Params = t.Related(message.Params)
		t.notify(message.Encode())
	default:
		message.Params = t.Related(message.Params)
		t.mu.Lock()
		t.asked = append(t.asked, message.ID)
		t.mu.Unlock()
		select {
		case t.requests <- message.Encode():
		case <-life.Done():
			t.owner.takeResponse(protocol.Message{ID: message.ID}) // or a request never sent would be cancelled
		}
	}
}

// Related adds the task's id to the _meta of params or a result.
func (t *Task) Related(value jsontext.Value) jsontext.Value {
	all, meta := members{}, members{}
	_ = protocol.Unmarshal(value, &all) // either may be absent
	_ = protocol.Unmarshal(all["_meta"], &meta)
	meta[MetaRelatedTask] = wire.Encode(object{"taskId": t.id})
	all["_meta"] = wire.Encode(meta)
	return wire.Encode(all)
}

// end returns false if the task has ended already.
func (t *Task) end(status protocol.TaskStatus, outcome protocol.Message) bool {
	t.mu.Lock()
	if t.state.Status.HasEnded() {
		t.mu.Unlock()
		return false
	}
	t.state.moveTo(status)
	if status == protocol.TaskFailed {
		t.state.StatusMessage = "The tool call failed"
	}
	t.outcome = outcome
	t.mu.Unlock()
	t.stop()
	t.notify(Notification(notifyTaskStatus, wire.Encode(t.Describe())))
	close(t.ended)
	return true
}

// Describe returns the task's state at this moment.
func (t *Task) Describe() TaskState {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.state.Status.HasEnded():
	case slices.ContainsFunc(t.asked, t.owner.Awaits):
		t.state.moveTo(protocol.TaskNeedsInput)
	default:
		t.state.moveTo(protocol.TaskWorking)
	}
	return t.state
}

func (s *TaskState) moveTo(status protocol.TaskStatus) {
	if s.Status != status {
		s.Status, s.LastUpdatedAt = status, time.Now().UTC()
	}
}

// taskStore only grows, so a cursor into it stays good.
type taskStore struct {
	mu    sync.Mutex
	tasks []*Task
}

func (store *taskStore) add(t *Task) {
	store.mu.Lock()
	defer store.mu.Unlock()
	store.tasks = append(store.tasks, t)
}

func (store *taskStore) All() []*Task {
	store.mu.Lock()
	defer store.mu.Unlock()
	return store.tasks
}

// noLink is the link of a task, whose request has had its reply.
type noLink struct{}

func (noLink) Send([]byte)               {}
func (noLink) Raw([]byte)                {}
func (noLink) SetStatus(int)             {}
func (noLink) SetHeader(string, string)  {}
func (noLink) Begin()                    {}
func (noLink) CloseStream(time.Duration) {}
func (noLink) Cut()                      {}
