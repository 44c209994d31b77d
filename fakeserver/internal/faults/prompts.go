package faults

import (
	"fmt"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/protocol"
)

func promptFaults() []Fault {
	gets := calls(protocol.MethodGetPrompt)
	return []Fault{
		{"prompt-listed-but-unknown", "prompt-gettable", anywhere,
			"Does not know the last prompt that it lists.",
			failing(callsFor(protocol.MethodGetPrompt, "introduce"), server.InvalidParams("Unknown prompt: introduce"))},

		{"prompt-arguments-demanded", "prompt-arguments-optional", anywhere,
			`Fails a prompts/get that has no "arguments".`,
			failing(func(c server.Call) bool { return gets(c) && jsonmatch.Lookup(c.Params, "arguments") == nil },
				server.Failure(protocol.CodeInternalError, "Cannot read the properties of undefined"))},

		{"prompt-role-system", "prompt-result-shape", anywhere,
			`Gives a prompt message the role "system".`,
			setting(gets, "system", "result", "messages", "role")},
		{"prompt-content-as-string", "prompt-result-shape", anywhere,
			"Sends the content of a prompt message as a bare string.",
			setting(gets, "Say hello.", "result", "messages", "content")},

		{"prompt-unknown-empty", "prompt-unknown-error", anywhere,
			"Answers an unknown prompt with no messages.",
			withServer(func(s *server.Server) mutator {
				unknown := func(c server.Call) bool {
					_, known := server.Find(s.Content.Load().Prompts, c.Subject())
					return gets(c) && !known
				}
				return insteadOfError(unknown, protocol.CodeInvalidParams, func(c server.Call) { c.Succeed(server.EmptyResult(c.Method)) })
			})},

		{"prompt-argument-unchecked", "prompt-argument-missing-error", anywhere,
			"Builds a prompt without its required argument.",
			insteadOfError(callsFor(protocol.MethodGetPrompt, "summarize"), protocol.CodeInvalidParams, func(c server.Call) {
				c.Succeed(object{"messages": []object{{"role": protocol.RoleUser, "content": server.TextBlock("Summarize this: undefined")}}})
			})},
	}
}

func completionFaults() []Fault {
	completes, declarable := calls(protocol.MethodComplete), anywhere.from(protocol.Rev20250326)
	tooMany := make([]string, server.MaxCompletions+1)
	for i := range tooMany {
		tooMany[i] = fmt.Sprint("guest ", i)
	}
	return []Fault{
		{"completion-refused", "completion-offered", declarable,
			"Declares completions, but answers completion/complete with -32601.",
			failing(completes, server.MethodNotFound(protocol.MethodComplete))},

		{"completions-served-undeclared", "completion-declared", declarable,
			"Completes arguments without declaring the capability.",
			undeclaring("completions")},

		{"completion-too-long", "completion-shape", anywhere,
			"Sends 101 values in a completion.",
			setting(completes, object{"values": tooMany}, "result", "completion")},

		{"completion-for-unknown-prompt", "completion-unknown-prompt", declarable,
			"Completes the argument of an unknown prompt with no values.",
			insteadOfError(completes, protocol.CodeInvalidParams, func(c server.Call) {
				c.Succeed(object{"completion": object{"values": []string{}}})
			})},

		{"completion-total-zero", "completion-total", anywhere,
			"Leaves the total of every completion at 0.",
			setting(completes, 0, "result", "completion", "total")},
	}
}
