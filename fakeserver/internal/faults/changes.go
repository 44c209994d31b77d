package faults

import (
	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/protocol"
)

func changeFaults() []Fault {
	added := &server.Content{Prompts: []server.Prompt{{Prompt: protocol.Prompt{Name: "added"}, Work: answerEmpty}}}
	return []Fault{
		{"list-change-silent", "list-change-announced", anywhere,
			"Has a tool add_prompt, which adds one and tells nobody.",
			both(func(s *server.Server) { s.Declare(added) }, silently("add_prompt", func(s *server.Server) { s.Change(added, nil) }))},
		{"resource-update-silent", "resource-update-announced", anywhere,
			"Has a tool edit_readme, which changes fake://docs/readme and tells no subscriber.",
			silently("edit_readme", func(s *server.Server) { s.Update("fake://docs/readme", "Edited.") })},
	}
}

func answerEmpty(_ *server.Server, c server.Call) (any, error) {
	return server.EmptyResult(c.Method), nil
}

// silently adds a tool that makes a change, and drops every notification of a change.
func silently(name string, change func(*server.Server)) mutator {
	offer := func(s *server.Server) {
		s.Offer(&server.Content{Tools: []server.Tool{{
			Tool: protocol.Tool{Name: name, InputSchema: wire.Encode(object{"type": "object"})},
			Work: func(s *server.Server, c server.Call) (any, error) {
				change(s)
				return answerEmpty(s, c)
			},
		}}})
		s.Push = func(*server.Session, []byte) {}
	}
	return both(offer, intercept(calls(protocol.MethodListen), func(c server.Call, next server.Handler) {
		direct := c.Send
		c.Send = func(message []byte) {
			if m, _ := protocol.Decode(message); m.Method == protocol.NotifyAcknowledged || m.IsResponse() {
				direct(message)
			}
		}
		next(c)
	}))
}
