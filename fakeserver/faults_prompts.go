package fakeserver

import (
	"fmt"

	"github.com/mcpconform/mcp-conform/protocol"
)

func promptFaults() []fault {
	gets := calls(protocol.MethodGetPrompt)
	return []fault{
		{"prompt-listed-but-unknown", "prompt-gettable", anywhere,
			"Does not know the last prompt that it lists.",
			failing(callsFor(protocol.MethodGetPrompt, "introduce"), invalidParams("Unknown prompt: introduce"))},

		{"prompt-arguments-demanded", "prompt-arguments-optional", anywhere,
			`Fails a prompts/get that has no "arguments".`,
			failing(func(c call) bool { return gets(c) && member(c.Params, "arguments") == nil },
				failure(protocol.CodeInternalError, "Cannot read the properties of undefined"))},

		{"prompt-role-system", "prompt-result-shape", anywhere,
			`Gives a prompt message the role "system".`,
			setting(gets, "system", "result", "messages", "role")},
		{"prompt-content-as-string", "prompt-result-shape", anywhere,
			"Sends the content of a prompt message as a bare string.",
			setting(gets, "Say hello.", "result", "messages", "content")},

		{"prompt-unknown-empty", "prompt-unknown-error", anywhere,
			"Answers an unknown prompt with no messages.",
			withServer(func(s *Server) bend {
				unknown := func(c call) bool {
					_, known := find(s.content.Load().prompts, c.subject())
					return gets(c) && !known
				}
				return insteadOfError(unknown, protocol.CodeInvalidParams, func(c call) { c.succeed(emptyResult(c.Method)) })
			})},

		{"prompt-argument-unchecked", "prompt-argument-missing-error", anywhere,
			"Builds a prompt without its required argument.",
			insteadOfError(callsFor(protocol.MethodGetPrompt, "summarize"), protocol.CodeInvalidParams, func(c call) {
				c.succeed(object{"messages": []object{{"role": protocol.RoleUser, "content": textBlock("Summarize this: undefined")}}})
			})},
	}
}

func completionFaults() []fault {
	completes, declarable := calls(protocol.MethodComplete), anywhere.from(protocol.Rev20250326)
	tooMany := make([]string, maxCompletions+1)
	for i := range tooMany {
		tooMany[i] = fmt.Sprint("guest ", i)
	}
	return []fault{
		{"completion-refused", "completion-offered", declarable,
			"Declares completions, but answers completion/complete with -32601.",
			failing(completes, methodNotFound(protocol.MethodComplete))},

		{"completions-served-undeclared", "completion-declared", declarable,
			"Completes arguments without declaring the capability.",
			undeclaring("completions")},

		{"completion-too-long", "completion-shape", anywhere,
			"Sends 101 values in a completion.",
			setting(completes, object{"values": tooMany}, "result", "completion")},

		{"completion-for-unknown-prompt", "completion-unknown-prompt", declarable,
			"Completes the argument of an unknown prompt with no values.",
			insteadOfError(completes, protocol.CodeInvalidParams, func(c call) {
				c.succeed(object{"completion": object{"values": []string{}}})
			})},

		{"completion-total-zero", "completion-total", anywhere,
			"Leaves the total of every completion at 0.",
			setting(completes, 0, "result", "completion", "total")},
	}
}
