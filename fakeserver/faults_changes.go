package fakeserver

import (
	"slices"

	"github.com/mcpconform/mcp-conform/protocol"
)

func changeFaults() []fault {
	return []fault{
		{"list-change-silent", "list-change-announced", anywhere,
			"Has a tool add_prompt, which adds one and tells nobody.",
			silently("add_prompt", Step{Change: &Change{Prompts: []Prompt{{Prompt: protocol.Prompt{Name: "added"}}}}})},
		{"resource-update-silent", "resource-update-announced", anywhere,
			"Has a tool edit_readme, which changes fake://docs/readme and tells no subscriber.",
			silently("edit_readme", Step{Update: &Update{URI: "fake://docs/readme", Text: "Edited."}})},
	}
}

// silently adds a tool that takes a step, and drops every notification of a change.
func silently(name string, step Step) bend {
	offer := func(s *Server) {
		script := s.script
		script.Tools = append(slices.Clip(script.Tools), Tool{Tool: protocol.Tool{Name: name}, Steps: []Step{step}})
		_ = s.load(script) // it has been checked without this tool
		s.push = func(*session, []byte) {}
	}
	return both(offer, intercept(calls(protocol.MethodListen), func(c call, next handler) {
		direct := c.send
		c.send = func(message []byte) {
			if m, _ := protocol.Decode(message); m.Method == protocol.NotifyAcknowledged || m.IsResponse() {
				direct(message)
			}
		}
		next(c)
	}))
}
