package server

import (
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/protocol"
)

// TaskRevision is the only one that has tasks in the core protocol.
const TaskRevision = protocol.Rev20251125

// The methods that only that revision has, and the _meta key that names one.
const (
	MethodTaskResult = "tasks/result"
	MethodListTasks  = "tasks/list"
	notifyTaskStatus = "notifications/tasks/status"
	MetaRelatedTask  = "io.modelcontextprotocol/related-task"
)

func (t Tool) requiresTask() bool { return t.Execution != nil && t.Execution.TaskSupport == "required" }

// SupportsTasks reports whether the tool may run as a task.
func (t Tool) SupportsTasks() bool {
	return t.requiresTask() || t.Execution != nil && t.Execution.TaskSupport == "optional"
}

// offersTasks reports whether the tasks capability has a member at path.
func (s *Server) offersTasks(c Call, path ...string) bool {
	return jsonmatch.Lookup(s.capabilitiesIn(c.Revision).Tasks, path...).Kind() == '{'
}

// TaskOwner returns the session whose tasks a call may see. Without session ids, a task
// outlives the request that made it, and only its id protects it.
func (s *Server) TaskOwner(c Call) *Session {
	if c.Transport == ViaHTTP && s.Options.NoSessions {
		return s.anyClient
	}
	return c.Session
}

// AsTask reports whether c calls a tool and asks for a task.
func AsTask(c Call) bool {
	return c.Method == protocol.MethodCallTool && jsonmatch.Lookup(c.Params, "task") != nil
}

// runTool calls t now or as a task, as the request and the tool's taskSupport have it. In 2026-07-28 it is the work that starts a task.
func (s *Server) runTool(c Call, t Tool, work Method) (any, error) {
	switch {
	case s.offersTaskExtension(c) && t.requiresTask() && !s.MayStartTask(c):
		return nil, needsTaskExtension()
	case !s.offersTasks(c, "requests", "tools", "call"):
	case AsTask(c) && t.SupportsTasks():
		return s.createTask(c, work)
	case AsTask(c):
		return nil, Failure(protocol.CodeMethodNotFound, "The tool %s does not run as a task", t.Name)
	case t.requiresTask():
		return nil, Failure(protocol.CodeMethodNotFound, "The tool %s runs only as a task", t.Name)
	}
	return work(s, c)
}

func (s *Server) createTask(c Call, work Method) (any, error) {
	var params struct {
		Task struct {
			TTL *int64 `json:"ttl"`
		} `json:"task"`
	}
	if err := c.Bind(&params); err != nil {
		return nil, err
	}
	t := s.newTask(c, params.Task.TTL, work)
	created := t.Describe()
	s.TaskOwner(c).Tasks.add(t)
	return object{"task": created}, nil
}

// TaskNamedBy returns the task with the call's taskId, or the error to send.
func (s *Server) TaskNamedBy(c Call) (*Task, error) {
	var params struct {
		ID string `json:"taskId"`
	}
	if err := c.Bind(&params); err != nil {
		return nil, err
	}
	t, found := Find(s.TaskOwner(c).Tasks.All(), params.ID)
	if !found {
		return nil, InvalidParams("Unknown task: %s", params.ID)
	}
	return t, nil
}

func (s *Server) getTask(c Call) (any, error) {
	t, err := s.TaskNamedBy(c)
	if err != nil {
		return nil, err
	}
	defer t.begin()
	return t.Describe(), nil
}

// awaitTask passes on the requests of a task until it has an outcome.
func (s *Server) awaitTask(c Call) (any, error) {
	t, err := s.TaskNamedBy(c)
	if err != nil {
		return nil, err
	}
	t.begin()
	for {
		select {
		case request := <-t.requests:
			c.Send(request)
		case <-t.ended:
			if t.outcome.Error != nil {
				return nil, t.outcome.Error
			}
			return t.Related(t.outcome.Result), nil
		case <-c.Life.Done():
			return AlreadySent{}, nil
		case <-c.Session.Input.Done():
			return AlreadySent{}, nil
		}
	}
}

func (s *Server) listTasks(c Call) (any, error) {
	return page(c, s.Options.PageSize, "tasks", s.TaskOwner(c).Tasks.All(), (*Task).Describe)
}

func (s *Server) cancelTask(c Call) (any, error) {
	t, err := s.TaskNamedBy(c)
	if err != nil {
		return nil, err
	}
	if !t.end(protocol.TaskCancelled, protocol.Message{Error: Failure(protocol.CodeInternalError, "The task was cancelled")}) {
		return nil, InvalidParams("The task is already %s", t.Describe().Status)
	}
	return t.Describe(), nil
}
