package faults

import (
	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/protocol"
)

// clientRequestFaults are about what the server asks of a client, and whether that client has offered it.
func clientRequestFaults() []Fault {
	withModes := inLegacy.from(protocol.Rev20251125)
	takesOnlyURLs := func(c server.Call) bool {
		return c.Method == protocol.MethodInitialize && jsonmatch.Lookup(c.Params, "capabilities", "elicitation", "url") != nil &&
			jsonmatch.Lookup(c.Params, "capabilities", "elicitation", "form") == nil
	}
	return []Fault{
		{"sampling-tools-unchecked", "capabilities-respected", withModes,
			"Asks any client that offers sampling for sampling with tools.",
			samplingWithTools()},
		{"elicitation-url-unchecked", "capabilities-respected", withModes,
			"Sends the user to a URL, if the client takes forms.",
			elicitingByURL()},
		{"elicitation-form-unchecked", "capabilities-respected", withModes,
			"Sends a form to a client that takes only URLs.",
			misreading(takesOnlyURLs, func(c *server.Call) { setParam(c, "capabilities", object{"elicitation": object{}}) })},
		{"sampling-task-unchecked", "task-request-declared", withModes,
			"Asks any client that offers sampling to run it as a task.",
			editingParams(protocol.MethodCreateMessage, func(params object) { params["task"] = object{} })},

		{"form-asks-for-password", "elicitation-form-no-secrets", anywhere.from(protocol.Rev20250618),
			"Asks for a password in a form.",
			asking(protocol.MethodElicit, func(params object) {
				params["requestedSchema"] = object{"type": "object", "properties": object{"password": object{"type": "string"}}}
			})},

		{"input-required-in-session", "input-required-too-early", inLegacy,
			`Answers a tool call with "input_required", whatever the revision.`,
			intercept(func(c server.Call) bool { return callsTool("ask_roots")(c) && !c.Revision.Modern() }, func(c server.Call, next server.Handler) {
				if jsonmatch.Lookup(c.ClientCapabilities(), "roots") == nil {
					next(c)
					return
				}
				c.Succeed(object{"resultType": "input_required", "inputRequests": object{"client": object{"method": protocol.MethodListRoots}}})
			})},
	}
}

// asking edits the params of each request to the client with a method, whether it goes alone or inside a result.
func asking(method string, edit func(params object)) mutator {
	return both(editingParams(method, edit), editingResult(anyCall, func(_ server.Call, result object) {
		requests, _ := result["inputRequests"].(object)
		for _, value := range requests {
			request, _ := value.(object)
			if params, ok := request["params"].(object); ok && request["method"] == method {
				edit(params)
			}
		}
	}))
}

func samplingWithTools() mutator {
	return asking(protocol.MethodCreateMessage, func(params object) { params["tools"] = []any{} })
}

func elicitingByURL() mutator {
	return asking(protocol.MethodElicit, func(params object) {
		delete(params, "requestedSchema")
		params["mode"], params["url"], params["elicitationId"] = "url", "https://sign-in.invalid/", "sign-in"
	})
}
