package fakeserver

import (
	_ "embed"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/protocol"
)

// taskRevision is the only one that has tasks in the core protocol.
const taskRevision = protocol.Rev20251125

const (
	methodGetTask    = "tasks/get"
	methodTaskResult = "tasks/result"
	methodListTasks  = "tasks/list"
	methodCancelTask = "tasks/cancel"
	notifyTaskStatus = "notifications/tasks/status"
	metaRelatedTask  = "io.modelcontextprotocol/related-task"
)

//go:embed tasks.json
var taskToolsJSON []byte

// addTaskTools is what Options.Tasks does.
func addTaskTools(s *Server) {
	var declared []Tool
	var k compiler
	k.noError("tools", json.Unmarshal(taskToolsJSON, &declared, json.RejectUnknownMembers(true)))
	added := k.content("", Change{Tools: declared})
	if k.mistakes != nil {
		panic(fmt.Sprint("fakeserver: the task tools: ", k.mistakes))
	}
	s.edit(func(c *content) { merge(&c.tools, added.tools, nil) })
	if s.script.Capabilities == nil {
		implied := s.impliedCapabilities()
		s.capabilities.Tools, s.capabilities.Tasks = implied.Tools, implied.Tasks
	}
}

func (t tool) requiresTask() bool { return t.Execution != nil && t.Execution.TaskSupport == "required" }

func (t tool) supportsTasks() bool {
	return t.requiresTask() || t.Execution != nil && t.Execution.TaskSupport == "optional"
}

func (s *Server) taskCapability() jsontext.Value {
	capability := object{"cancel": object{}, "requests": object{"tools": object{"call": object{}}}}
	if !s.options.NoSessions { // or any client would be shown the tasks of all
		capability["list"] = object{}
	}
	return encode(capability)
}

// capabilitiesIn leaves tasks out where the revision has none.
func (s *Server) capabilitiesIn(revision protocol.Revision) protocol.ServerCapabilities {
	capabilities := s.capabilities
	if revision != taskRevision {
		capabilities.Tasks = nil
	}
	return capabilities
}

// offersTasks reports whether the tasks capability has a member at path.
func (s *Server) offersTasks(c call, path ...string) bool {
	return member(s.capabilitiesIn(c.revision).Tasks, path...).Kind() == '{'
}

// taskOwner returns the session whose tasks a call may see. Without session ids, a task
// outlives the request that made it, and only its id protects it.
func (s *Server) taskOwner(c call) *session {
	if c.transport == viaHTTP && s.options.NoSessions {
		return s.anyClient
	}
	return c.session
}

func asTask(c call) bool {
	return c.Method == protocol.MethodCallTool && member(c.Params, "task") != nil
}

// runTool calls t now or as a task, as the request and the tool's taskSupport have it.
func (s *Server) runTool(c call, t tool, work method) (any, error) {
	switch {
	case !s.offersTasks(c, "requests", "tools", "call"):
	case asTask(c) && t.supportsTasks():
		return s.createTask(c, work)
	case asTask(c):
		return nil, failure(protocol.CodeMethodNotFound, "The tool %s does not run as a task", t.Name)
	case t.requiresTask():
		return nil, failure(protocol.CodeMethodNotFound, "The tool %s runs only as a task", t.Name)
	}
	return work(s, c)
}

func (s *Server) createTask(c call, work method) (any, error) {
	var params struct {
		Task struct {
			TTL *int64 `json:"ttl"`
		} `json:"task"`
	}
	if err := c.bind(&params); err != nil {
		return nil, err
	}
	t := s.newTask(c, params.Task.TTL, work)
	created := t.describe()
	s.taskOwner(c).tasks.add(t)
	return object{"task": created}, nil
}

func (s *Server) taskNamedBy(c call) (*task, error) {
	var params struct {
		ID string `json:"taskId"`
	}
	if err := c.bind(&params); err != nil {
		return nil, err
	}
	t, found := find(s.taskOwner(c).tasks.all(), params.ID)
	if !found {
		return nil, invalidParams("Unknown task: %s", params.ID)
	}
	return t, nil
}

func (s *Server) getTask(c call) (any, error) {
	t, err := s.taskNamedBy(c)
	if err != nil {
		return nil, err
	}
	defer t.begin()
	return t.describe(), nil
}

// awaitTask passes on the requests of a task until it has an outcome.
func (s *Server) awaitTask(c call) (any, error) {
	t, err := s.taskNamedBy(c)
	if err != nil {
		return nil, err
	}
	t.begin()
	for {
		select {
		case request := <-t.requests:
			c.send(request)
		case <-t.ended:
			if t.outcome.Error != nil {
				return nil, t.outcome.Error
			}
			return t.related(t.outcome.Result), nil
		case <-c.life.Done():
			return alreadySent{}, nil
		case <-c.session.input.Done():
			return alreadySent{}, nil
		}
	}
}

func (s *Server) listTasks(c call) (any, error) {
	return page(c, s.options.PageSize, "tasks", s.taskOwner(c).tasks.all(), (*task).describe)
}

func (s *Server) cancelTask(c call) (any, error) {
	t, err := s.taskNamedBy(c)
	if err != nil {
		return nil, err
	}
	if !t.end(taskCancelled, protocol.Message{Error: failure(protocol.CodeInternalError, "The task was cancelled")}) {
		return nil, invalidParams("The task is already %s", t.describe().Status)
	}
	return t.describe(), nil
}
