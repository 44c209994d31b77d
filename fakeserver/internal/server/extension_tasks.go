package server

import (
	"slices"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/protocol"
)

// Declares reports whether the client has declared an extension.
func (c Call) Declares(extension string) bool {
	return jsonmatch.Lookup(c.ClientCapabilities(), "extensions", extension).Kind() == '{'
}

func (s *Server) offersTaskExtension(c Call) bool {
	return c.Revision.Modern() && s.capabilitiesIn(c.Revision).Extensions[protocol.ExtensionTasks] != nil
}

// MayStartTask reports whether both sides have declared the Tasks extension, and the call is no task yet.
func (s *Server) MayStartTask(c Call) bool {
	return s.offersTaskExtension(c) && c.Declares(protocol.ExtensionTasks) && c.Task == nil
}

func needsTaskExtension() *protocol.Error {
	err := Failure(protocol.CodeMissingCapability, "This needs the extension %s", protocol.ExtensionTasks)
	err.Data = wire.Encode(object{"requiredCapabilities": object{"extensions": object{protocol.ExtensionTasks: object{}}}})
	return err
}

// ExtensionTask returns the task with an id, or nil.
func (s *Server) ExtensionTask(id string) *ExtensionTask {
	stored, _ := s.extensionTasks.Load(id)
	t, _ := stored.(*ExtensionTask)
	return t
}

// serveTask serves tasks/get, tasks/update and tasks/cancel.
func (s *Server) serveTask(c Call) (any, error) {
	if !c.Declares(protocol.ExtensionTasks) {
		return nil, needsTaskExtension()
	}
	var params struct {
		ID        string  `json:"taskId"`
		Responses members `json:"inputResponses"`
	}
	if err := c.Bind(&params); err != nil {
		return nil, err
	}
	switch t := s.ExtensionTask(params.ID); {
	case t == nil:
		return nil, InvalidParams("Unknown task: %s", params.ID)
	case c.Method == protocol.MethodGetTask:
		defer t.begin()
		return t.Describe(), nil
	case c.Method == protocol.MethodCancelTask:
		t.change(protocol.Task{Status: protocol.TaskCancelled})
	case params.Responses == nil:
		return nil, InvalidParams("%s needs inputResponses", c.Method)
	default:
		t.update(params.Responses)
	}
	return struct{}{}, nil
}

// knownTasks returns those of the ids that a subscription can have.
func (s *Server) knownTasks(ids []string) []string {
	if ids = slices.DeleteFunc(ids, func(id string) bool { return s.ExtensionTask(id) == nil }); len(ids) == 0 {
		return nil
	}
	return ids
}

func (s *Server) announceTask(state protocol.Task) {
	for key := range s.audience.subscriptions.Range {
		sub := key.(*subscription)
		sub.mu.Lock()
		if !sub.over && slices.Contains(sub.filter.TaskIDs, state.ID) {
			var params members
			_ = protocol.Unmarshal(wire.Encode(state), &params) // it has just been encoded
			params["_meta"] = wire.Encode(sub.tagged(object{})["_meta"])
			sub.call.Send(Notification(protocol.NotifyTask, wire.Encode(params)))
		}
		sub.mu.Unlock()
	}
}
