package server

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/protocol"
)

// ExtensionTask is a tool call that goes on after its response, in 2026-07-28. It is kept as long as the server.
type ExtensionTask struct {
	begin    func() // starts the work, once
	life     context.Context
	stop     context.CancelFunc
	announce func(protocol.Task)
	answered chan struct{} // gets a value when no input request is left

	mu      sync.Mutex // also keeps announcements in order
	state   protocol.Task
	answers members // by key, of every round
}

// StartTask returns the result that hands over a task. The work gets the call, whose response is then the task's outcome.
func (s *Server) StartTask(c Call, work func(Call)) any {
	now := timestamp()
	t := &ExtensionTask{announce: s.announceTask, answered: make(chan struct{}, 1), answers: members{}}
	t.state = protocol.Task{ID: s.NewTaskID(c), Status: protocol.TaskWorking, CreatedAt: now, LastUpdatedAt: now, PollIntervalMillis: pollMilliseconds}
	t.life, t.stop = context.WithCancel(s.Life)
	c.Session, c.Link, c.Send, c.Task = s.anyClient, noLink{}, t.take, t
	c.flight = &flight{Life: t.life, Abandon: t.stop, record: c.record}
	t.begin = sync.OnceFunc(func() { go work(c) })
	handle := struct {
		Type string        `json:"resultType"`
		Task protocol.Task `json:",embed"`
	}{"task", t.state}
	s.extensionTasks.Store(t.state.ID, t)
	return handle
}

func timestamp() string { return time.Now().UTC().Format(time.RFC3339Nano) }

// take keeps the response of the work. A task has no way to send anything else.
func (t *ExtensionTask) take(encoded []byte) {
	switch message, _ := protocol.Decode(encoded); {
	case message.Error != nil:
		t.change(protocol.Task{Status: protocol.TaskFailed, StatusMessage: message.Error.Message, Error: message.Error})
	case message.IsResponse():
		t.change(protocol.Task{Status: protocol.TaskCompleted, Result: message.Result})
	}
}

// change takes the status and what goes with it from next, unless the task has ended.
func (t *ExtensionTask) change(next protocol.Task) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.changeLocked(next)
}

func (t *ExtensionTask) changeLocked(next protocol.Task) {
	if t.state.Status.HasEnded() {
		return
	}
	next.ID, next.CreatedAt, next.LastUpdatedAt, next.PollIntervalMillis = t.state.ID, t.state.CreatedAt, timestamp(), pollMilliseconds
	if t.state = next; next.Status.HasEnded() {
		t.stop()
	}
	t.announce(next)
}

// Describe returns the task's state at this moment.
func (t *ExtensionTask) Describe() protocol.Task {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.state
}

// Ask waits for an answer to each request. It returns false if the task ends first.
func (t *ExtensionTask) Ask(requests map[string]protocol.InputRequest) (round map[string]jsontext.Value, complete bool) {
	t.mu.Lock()
	keys, open := map[string]string{}, map[string]protocol.InputRequest{}
	for name, request := range requests {
		keys[name] = name
		for n := 2; t.answers[keys[name]] != nil; n++ { // a key serves once in the life of a task
			keys[name] = fmt.Sprintf("%s#%d", name, n)
		}
		open[keys[name]] = request
	}
	t.changeLocked(protocol.Task{Status: protocol.TaskNeedsInput, InputRequests: open})
	t.mu.Unlock()
	select {
	case <-t.answered:
	case <-t.life.Done():
		return nil, false
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	round = members{}
	for name, key := range keys {
		round[name] = t.answers[key]
	}
	return round, true
}

// update takes the responses that are due, and ignores the others.
func (t *ExtensionTask) update(responses members) {
	t.mu.Lock()
	defer t.mu.Unlock()
	open := maps.Clone(t.state.InputRequests)
	for key := range t.state.InputRequests {
		if responses[key] != nil {
			t.answers[key] = responses[key]
			delete(open, key)
		}
	}
	switch len(open) {
	case len(t.state.InputRequests):
	case 0:
		t.changeLocked(protocol.Task{Status: protocol.TaskWorking})
		t.answered <- struct{}{}
	default:
		t.changeLocked(protocol.Task{Status: protocol.TaskNeedsInput, InputRequests: open})
	}
}
