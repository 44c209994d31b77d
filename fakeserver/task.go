package fakeserver

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/protocol"
)

// The statuses of a task.
const (
	taskWorking    = "working"
	taskNeedsInput = "input_required"
	taskCompleted  = "completed"
	taskFailed     = "failed"
	taskCancelled  = "cancelled"
)

// taskState is a task as a client sees it.
type taskState struct {
	ID            string    `json:"taskId"`
	Status        string    `json:"status"`
	StatusMessage string    `json:"statusMessage,omitzero"`
	CreatedAt     time.Time `json:"createdAt"`
	LastUpdatedAt time.Time `json:"lastUpdatedAt"`
	TTL           *int64    `json:"ttl"` // the one asked for. A task is kept as long as its owner
	PollInterval  int       `json:"pollInterval"`
}

const pollMilliseconds = 10

// task is a tool call that goes on after its response.
type task struct {
	id       string
	owner    *session
	begin    func() // starts the work, once
	stop     context.CancelFunc
	notify   func(message []byte)
	requests chan []byte   // to the client, for tasks/result to pass on
	ended    chan struct{} // closed once outcome is set
	outcome  protocol.Message

	mu    sync.Mutex
	state taskState
	asked []protocol.ID
}

func (t *task) key() string { return t.id }

func (s *Server) newTask(c call, ttl *int64, work method) *task {
	now := time.Now().UTC()
	t := &task{id: s.newTaskID(c), owner: s.taskOwner(c), requests: make(chan []byte), ended: make(chan struct{})}
	t.state = taskState{ID: t.id, Status: taskWorking, CreatedAt: now, LastUpdatedAt: now, TTL: ttl, PollInterval: pollMilliseconds}
	t.notify = func(message []byte) { s.push(t.owner, message) }

	c.session, c.link, c.flight = t.owner, noLink{}, &flight{record: c.record}
	c.life, c.abandon = context.WithCancel(t.owner.life)
	c.send = func(message []byte) { t.take(c.life, message) }
	t.stop = c.abandon
	t.begin = sync.OnceFunc(func() {
		r := &run{call: c, server: s, unscripted: work}
		go r.conclude()
	})
	return t
}

// take deals with a message that the work has for the client.
func (t *task) take(life context.Context, encoded []byte) {
	switch message, _ := protocol.Decode(encoded); {
	case life.Err() != nil:
	case message.Error != nil || asText(member(message.Result, "isError")) == "true":
		t.end(taskFailed, message)
	case message.IsResponse():
		t.end(taskCompleted, message)
	case message.IsNotification():
		message.Params = t.related(message.Params)
		t.notify(message.Encode())
	default:
		message.Params = t.related(message.Params)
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

// related adds the task's id to the _meta of params or a result.
func (t *task) related(value jsontext.Value) jsontext.Value {
	all, meta := members{}, members{}
	_ = protocol.Unmarshal(value, &all) // either may be absent
	_ = protocol.Unmarshal(all["_meta"], &meta)
	meta[metaRelatedTask] = encode(object{"taskId": t.id})
	all["_meta"] = encode(meta)
	return encode(all)
}

// end returns false if the task has ended already.
func (t *task) end(status string, outcome protocol.Message) bool {
	t.mu.Lock()
	if t.state.isTerminal() {
		t.mu.Unlock()
		return false
	}
	t.state.moveTo(status)
	if status == taskFailed {
		t.state.StatusMessage = "The tool call failed"
	}
	t.outcome = outcome
	t.mu.Unlock()
	t.stop()
	t.notify(notification(notifyTaskStatus, encode(t.describe())))
	close(t.ended)
	return true
}

func (t *task) describe() taskState {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.state.isTerminal():
	case slices.ContainsFunc(t.asked, t.isUnanswered):
		t.state.moveTo(taskNeedsInput)
	default:
		t.state.moveTo(taskWorking)
	}
	return t.state
}

func (t *task) isUnanswered(id protocol.ID) bool {
	_, open := t.owner.questions.Load(id)
	return open
}

func (s *taskState) isTerminal() bool { return s.Status != taskWorking && s.Status != taskNeedsInput }

func (s *taskState) moveTo(status string) {
	if s.Status != status {
		s.Status, s.LastUpdatedAt = status, time.Now().UTC()
	}
}

// taskStore only grows, so a cursor into it stays good.
type taskStore struct {
	mu    sync.Mutex
	tasks []*task
}

func (store *taskStore) add(t *task) {
	store.mu.Lock()
	defer store.mu.Unlock()
	store.tasks = append(store.tasks, t)
}

func (store *taskStore) all() []*task {
	store.mu.Lock()
	defer store.mu.Unlock()
	return store.tasks
}

// noLink is the link of a task, whose request has had its reply.
type noLink struct{}

func (noLink) send([]byte)               {}
func (noLink) raw([]byte)                {}
func (noLink) setStatus(int)             {}
func (noLink) setHeader(string, string)  {}
func (noLink) begin()                    {}
func (noLink) closeStream(time.Duration) {}
func (noLink) cut()                      {}
