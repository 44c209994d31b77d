package faults

import (
	"strings"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
	"github.com/mcpconform/mcp-conform/protocol"
)

func contentFaults() []Fault {
	image := func(data, mimeType string) mutator {
		return addingBlock(object{"type": "image", "data": data, "mimeType": mimeType})
	}
	embedded := func(uri string) object {
		return object{"type": "resource", "resource": object{"uri": uri, "text": "A note."}}
	}
	aboutResources := func(c server.Call) bool { return strings.HasPrefix(c.Method, "resources/") }
	sinceJune := anywhere.from(protocol.Rev20250618)
	return []Fault{
		{"image-data-url", "content-base64", anywhere, "Returns an image whose data is a data: URL.", image("data:image/png;base64,AAH+/w==", "image/png")},
		{"image-bare-mime-type", "content-mime-type", anywhere, `Returns an image whose mimeType is "png".`, image("AAH+/w==", "png")},
		{"embedded-bare-path", "content-uri", anywhere, "Embeds a resource whose URI is a bare path.", addingBlock(embedded("/notes/first note.txt"))},
		{"template-unclosed", "content-uri-template", anywhere, "Lists a URI template with a brace that is not closed.",
			setting(calls(protocol.MethodListResourceTemplates), "fake://notes/{name", "result", "resourceTemplates", "uriTemplate")},
		{"timestamp-not-iso", "content-timestamp", sinceJune, "Returns a block whose lastModified is not in ISO 8601.",
			addingBlock(object{"type": "text", "text": "A note.", "annotations": object{"lastModified": "12 Jan 2025"}})},
		{"embedded-without-capability", "embedded-resource-capability", sinceJune, "Has no resources, but embeds one in a tool result.",
			both(addingBlock(embedded("fake://notes/first")), both(
				removing(anyCall, "result", "capabilities", "resources"), failing(aboutResources, server.MethodNotFound("resources"))))},
		{"link-in-any-revision", "content-fits-older-session", inLegacy.from(protocol.Rev20250618), "Returns a resource_link, whatever the revision.",
			addingBlock(object{"type": "resource_link", "uri": "fake://docs/readme", "name": "readme"})},
		{"audio-in-any-revision", "content-fits-older-session", inLegacy.from(protocol.Rev20250326), "Puts audio in a prompt, whatever the revision.",
			setting(calls(protocol.MethodGetPrompt), object{"type": "audio", "data": "AAH+/w==", "mimeType": "audio/wav"}, "result", "messages", "content")},
		{"prompt-resource-untyped", "prompt-resource-mime-type", anywhere, "Embeds a resource without a mimeType in a prompt.",
			setting(calls(protocol.MethodGetPrompt), embedded("fake://notes/first"), "result", "messages", "content")},
	}
}
