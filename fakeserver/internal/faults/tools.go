package faults

import (
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/protocol"
)

func toolFaults() []Fault {
	return slices.Concat(toolNameFaults(), toolCallFaults(), toolResultFaults())
}

func toolNameFaults() []Fault {
	listing := func(name string) mutator {
		return listingLast(object{"name": name, "inputSchema": object{"type": "object"}})
	}
	withNameRules := anywhere.from(protocol.Rev20251125)
	return []Fault{
		{"tool-name-with-space", "tool-name-format", withNameRules, `Lists a tool named "get weather".`, listing("get weather")},
		{"tool-name-twice", "tool-name-unique", withNameRules, `Lists a second tool named "send_note".`, listing("send_note")},
		{"tool-name-with-dot", "tool-name-portable", anywhere, `Lists a tool named "notes.send".`, listing("notes.send")},
		{"tool-name-long", "tool-name-portable", anywhere, "Lists a tool whose name has 65 characters.", listing(strings.Repeat("n", 65))},
	}
}

func toolCallFaults() []Fault {
	bare := func(c server.Call) bool {
		return c.Method == protocol.MethodCallTool && jsonmatch.Lookup(c.Params, "arguments") == nil
	}
	return []Fault{
		{"tool-not-served", "tool-callable", anywhere, `Lists "swap", but refuses it as an unknown tool.`,
			failing(callsTool("swap"), server.InvalidParams("Unknown tool: swap"))},
		{"tool-not-served-in-result", "tool-callable", anywhere, `Lists "swap", but answers it with an isError result that calls it unknown.`,
			succeedingWith(callsTool("swap"), server.ToolError("Tool swap not found"))},
		{"tool-arguments-required", "tool-arguments-optional", anywhere, `Refuses a tools/call without "arguments".`,
			failing(bare, server.InvalidParams("The arguments are missing"))},
		{"tool-input-unchecked", "tool-input-validated", anywhere, `Runs "swap" whatever its arguments are.`,
			intercept(callsTool("swap"), func(c server.Call, _ server.Handler) {
				c.Succeed(server.StructuredResult(wire.Encode(object{"a": 1, "b": 1}), c.Revision))
			})},
		{"tool-input-protocol-error", "tool-input-error-visible", anywhere.from(protocol.Rev20251125), "Answers invalid arguments with -32602.",
			rewrite(callsTool("swap"), func(_ server.Call, message object) {
				if result, _ := message["result"].(object); result["isError"] == true {
					delete(message, "result")
					message["error"] = server.InvalidParams("Invalid arguments")
				}
			})},
		{"tool-unknown-succeeds", "tool-unknown-refused", anywhere, "Answers the call of an unknown tool with a success.",
			answeringUnknownTools(object{"content": []object{server.TextBlock("Done.")}})},
		{"tool-unknown-is-error", "tool-unknown-protocol-error", anywhere, "Answers the call of an unknown tool with an isError result.",
			answeringUnknownTools(server.ToolError("Unknown tool"))},
	}
}

func toolResultFaults() []Fault {
	const shape, output = "tool-result-shape", "tool-output-matches-schema"
	structured := anywhere.from(protocol.Rev20250618)
	return []Fault{
		{"tool-result-no-content", shape, anywhere, `Leaves "content" out of a tool result.`, removing(callsTool("count"), "result", "content")},
		{"tool-result-json-block", shape, anywhere, `Returns a content block of type "json".`, addingBlock(object{"type": "json", "json": object{}})},
		{"tool-output-missing", output, structured, "Leaves out the structuredContent that an outputSchema promises.",
			removing(callsTool("swap"), "result", "structuredContent")},
		{"tool-output-extra-key", output, structured, `Returns a key that "additionalProperties": false forbids.`,
			changingOutput(func(value object) { value["c"] = 3 })},
		{"tool-output-wrong-type", output, structured, "Returns a string where the outputSchema has a number.",
			changingOutput(func(value object) { value["a"] = "1" })},
		{"tool-output-not-as-text", "tool-structured-as-text", structured, "Returns structuredContent without its JSON in a text block.",
			setting(callsTool("swap"), "Swapped.", "result", "content", "text")},
	}
}

func callsTool(name string) callFilter {
	return func(c server.Call) bool { return c.Method == protocol.MethodCallTool && c.Subject() == name }
}

func succeedingWith(when callFilter, result object) mutator {
	return intercept(when, func(c server.Call, _ server.Handler) { c.Succeed(result) })
}

func answeringUnknownTools(result object) mutator {
	return func(s *server.Server) {
		succeedingWith(func(c server.Call) bool {
			_, known := server.Find(s.Content.Load().Tools, c.Subject())
			return c.Method == protocol.MethodCallTool && !known
		}, result)(s)
	}
}

// changingOutput edits the structuredContent of "swap", and keeps its text in step.
func changingOutput(edit func(value object)) mutator {
	return rewrite(callsTool("swap"), func(_ server.Call, message object) {
		result, _ := message["result"].(object)
		if value, ok := result["structuredContent"].(object); ok {
			edit(value)
			result["content"] = []object{server.TextBlock(string(wire.Encode(value)))}
		}
	})
}

// addingBlock adds a content block to the result of "count".
func addingBlock(block object) mutator {
	return rewrite(callsTool("count"), func(_ server.Call, message object) {
		result, _ := message["result"].(object)
		if blocks, ok := result["content"].([]any); ok {
			result["content"] = append(blocks, block)
		}
	})
}
