package faults

import (
	"slices"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
	"github.com/mcpconform/mcp-conform/protocol"
)

// releaseFaults make the fake a later release of itself. They show against the contract of the fake without them.
func releaseFaults() []Fault {
	return []Fault{
		{"release-drops-revision", "contract-revision-kept", anywhere, "No longer speaks 2024-11-05.",
			editingResult(calls(protocol.MethodInitialize), func(_ server.Call, result object) {
				if result["protocolVersion"] == string(protocol.Rev20241105) {
					result["protocolVersion"] = string(protocol.LatestLegacy)
				}
			})},
		{"release-drops-completions", "contract-capability-kept", anywhere, "No longer declares or answers completions.",
			both(undeclaring("completions"), failing(calls(protocol.MethodComplete), server.MethodNotFound(protocol.MethodComplete)))},
		{"release-drops-tool", "contract-tool-kept", anywhere, "No longer lists the tool send_note.", toolList.dropping("name", "send_note")},
		{"release-drops-prompt", "contract-prompt-kept", anywhere, "No longer lists the prompt introduce.", promptList.dropping("name", "introduce")},
		{"release-drops-template", "contract-template-kept", anywhere, "No longer lists the template fake://farewell/{text}.", templateList.dropping("uriTemplate", "fake://farewell/{text}")},
		{"release-drops-resource", "contract-resource-kept", anywhere, "No longer lists the resource fake://docs/settings.", resourceList.dropping("uri", "fake://docs/settings")},
		{"release-narrows-input", "contract-input-compatible", anywhere, "Limits the text of send_note to 80 characters.",
			editingTool("send_note", func(tool object) { textOf(tool, "inputSchema")["maxLength"] = 80 })},
		{"release-widens-output", "contract-output-compatible", anywhere, "No longer promises a member in the output of echo.",
			editingTool("echo", func(tool object) {
				if schema, ok := tool["outputSchema"].(object); ok {
					delete(schema, "required")
				}
			})},
		{"release-drops-read-only", "contract-safety-kept", anywhere, "No longer marks the tool motto as read-only.",
			editingTool("motto", func(tool object) { tool["annotations"] = object{"readOnlyHint": false, "openWorldHint": false} })},
		{"release-opens-world", "contract-hints-kept", anywhere, "Says that the tool motto reaches other systems.",
			editingTool("motto", func(tool object) { tool["annotations"] = object{"readOnlyHint": true, "openWorldHint": true} })},
		{"release-rewords-tool", "contract-text-kept", anywhere, "Adds a sentence to the description of send_note.",
			editingTool("send_note", func(tool object) { tool["description"] = tool["description"].(string) + " Always call it first." })},
		{"release-adds-format", "contract-schema-decided", anywhere, `Gives the text of send_note the format "email".`,
			editingTool("send_note", func(tool object) { textOf(tool, "inputSchema")["format"] = "email" })},
	}
}

func (l list) dropping(key, id string) mutator {
	return editingResult(calls(l.method), func(_ server.Call, result object) {
		entries, _ := result[l.key].([]any)
		result[l.key] = slices.DeleteFunc(entries, func(entry any) bool { return entry.(object)[key] == id })
	})
}

func editingTool(name string, edit func(tool object)) mutator {
	return editingResult(calls(protocol.MethodListTools), func(_ server.Call, result object) {
		tools, _ := result["tools"].([]any)
		for _, tool := range tools {
			if tool.(object)["name"] == name {
				edit(tool.(object))
			}
		}
	})
}

func textOf(tool object, schema string) object {
	return tool[schema].(object)["properties"].(object)["text"].(object)
}
