package probe

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
)

// ErrNoOutcome is for a task that the server has cancelled, lost or described wrongly. The rules on tasks say which.
var ErrNoOutcome = errors.New("a task that gave no result")

// Task is a call of 2026-07-28 that the server has answered with a task.
type Task struct {
	// Traffic may still grow, so read it only inside Log.Inspect.
	Traffic *traffic.Task
	ID      string
	Handle  Reply
	// Latest is the latest reply to tasks/get.
	Latest Reply
	// Asked are the requests for input that it has made.
	Asked tree.Object

	client   *Client
	declared tree.Object
}

// WithExtension returns capabilities that declare an extension too.
func WithExtension(capabilities tree.Object, id string, settings tree.Object) tree.Object {
	return capabilities.With("extensions", map[string]any(capabilities.Object("extensions").With(id, map[string]any(settings))))
}

// TaskOf returns the task that a reply hands over, or nil.
func (c *Client) TaskOf(request Request, reply Reply) *Task {
	if reply.Result() == nil || reply.Response.Answers == nil || request.Method != protocol.MethodCallTool {
		return nil
	}
	var created *traffic.Task
	if c.server.Log.Inspect(func() { created = reply.Response.Answers.Task }); created == nil {
		return nil
	}
	declared := WithExtension(c.DeclaredIn(request), protocol.ExtensionTasks, tree.Object{}) // even if the server should not have made one
	return &Task{Traffic: created, ID: created.ID, Handle: reply, Asked: tree.Object{}, client: c, declared: declared}
}

// Request returns a request about the task.
func (t *Task) Request(method string) Request {
	return Request{Method: method, Params: tree.Object{"taskId": t.ID}, Capabilities: t.declared, Negative: t.Handle.Negative, MayBeSlow: true}
}

// Status is that of Latest.
func (t *Task) Status() protocol.TaskStatus {
	return protocol.TaskStatus(t.Latest.Result().Text("status"))
}

// Answers returns the client's to what Latest asks for, apart from the keys that it has had before.
func (t *Task) Answers() tree.Object {
	asked := maps.Clone(t.Latest.Result().Object("inputRequests"))
	maps.DeleteFunc(asked, func(key string, _ any) bool { return t.Asked.Has(key) })
	maps.Copy(t.Asked, asked)
	return t.client.answerEach(asked, t.Request(protocol.MethodUpdateTask))
}

const (
	firstPause = 20 * time.Millisecond
	// longestPause is for a server that suggests no interval, or a longer one that it does not insist on.
	longestPause = time.Second
	maxRefusals  = 4
	maxTaskAsks  = 10
)

// Poll sends tasks/get until done holds, or the task has ended. Most tasks of a run are quick, so it begins
// faster than the server suggests, and keeps to that interval once a poll has been refused.
func (t *Task) Poll(ctx context.Context, deadline time.Time, done func() bool) error {
	interval, insists := intervalIn(t.Handle), false
	for pause, refusals := firstPause, 0; t.ID != ""; pause = min(2*pause, longestPause) {
		wasFound := t.Latest.Result() != nil
		t.Latest = t.client.Send(ctx, t.Request(protocol.MethodGetTask)).WaitAtMost(ctx, max(time.Until(deadline), longestPause))
		switch status := t.Status(); {
		case t.Latest.Err != nil:
			return t.Latest.Err
		case t.Latest.Result() == nil:
			// The task may not be stored yet, which a rule reports, or the poll has come too soon.
			if refusals++; refusals > maxRefusals {
				return ErrNoOutcome
			}
			insists = insists || wasFound || t.Latest.ErrorCode() != protocol.CodeInvalidParams
		case status.HasEnded() || done():
			return nil
		case status != protocol.TaskWorking && status != protocol.TaskNeedsInput:
			return ErrNoOutcome
		default:
			interval, refusals = intervalIn(t.Latest), 0
		}
		if insists || interval < pause {
			pause = interval
		}
		if !Pause(ctx, min(pause, time.Until(deadline))) {
			return context.Cause(ctx)
		}
		if !time.Now().Before(deadline) {
			return fmt.Errorf("%w: its task has not ended", ErrTimeout)
		}
	}
	return ErrNoOutcome
}

func intervalIn(state Reply) time.Duration {
	if millis, _ := state.Result().Get("pollIntervalMs").(float64); millis >= 1 {
		return time.Duration(min(millis, float64(time.Hour.Milliseconds()))) * time.Millisecond
	}
	return longestPause
}

// Follow gives the task input until it ends, and returns its outcome as the reply to the call. It cancels one that it gives up on.
func (t *Task) Follow(ctx context.Context, deadline time.Time) Reply {
	reply := t.Handle
	reply.Task, reply.Response = t, nil
	for asks := 0; reply.Err == nil && !t.Status().HasEnded(); asks++ {
		var answers tree.Object
		known := len(t.Asked)
		reply.Err = t.Poll(ctx, deadline, func() bool {
			answers = t.Answers()
			return len(t.Asked) > known
		})
		switch {
		case reply.Err != nil, t.Status().HasEnded():
		case len(answers) < len(t.Asked)-known, asks == maxTaskAsks:
			reply.Err = ErrNoOutcome
		default:
			update := t.Request(protocol.MethodUpdateTask)
			if update.Params["inputResponses"] = answers; t.client.Do(ctx, update).Result() == nil {
				reply.Err = ErrNoOutcome
			}
		}
	}
	if reply.Err != nil {
		t.Cancel(ctx)
		return reply
	}
	if t.client.server.Log.Inspect(func() { reply.Response = t.Traffic.Outcome }); reply.Response == nil {
		reply.Err = ErrNoOutcome
	}
	return reply
}

// Cancel stops the work, where the server lets it. A rule of its own judges the reply.
func (t *Task) Cancel(ctx context.Context) {
	if !t.Status().HasEnded() && t.ID != "" && !t.client.Lost() {
		t.client.Send(ctx, t.Request(protocol.MethodCancelTask)).WaitAtMost(ctx, time.Second)
	}
}
