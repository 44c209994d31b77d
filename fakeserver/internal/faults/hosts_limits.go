package faults

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
	"github.com/mcpconform/mcp-conform/protocol"
)

func onePage(s *server.Server) { s.Options.PageSize = 1000 }

func definitionLimitFaults() []Fault {
	described := func(description string, schema object) mutator {
		return listingLast(object{"name": "extra", "description": description, "inputSchema": schema})
	}
	return []Fault{
		argumentFault("schema-pattern-unicode-class", "tool-schema-pattern-unicode", anywhere, `{"type": "string", "pattern": "^\\p{L}+$"}`),
		argumentFault("schema-pattern-lookahead", "tool-schema-pattern-lookaround", anywhere, `{"type": "string", "pattern": "^(?!-)[a-z-]+$"}`),
		argumentFault("schema-int64-bound", "tool-schema-bounds", anywhere, `{"type": "integer", "maximum": 9223372036854775807}`),
		argumentFault("schema-numeric-enum", "tool-schema-enum-strings", anywhere, `{"type": "integer", "enum": [1, 2]}`),
		inputFault("schema-tuple", "tool-schema-tuple", anywhere,
			`"$schema": "http://json-schema.org/draft-07/schema#", "properties": {"at": {"type": "array", "items": [{"type": "number"}, {"type": "number"}]}}`),
		inputFault("schema-required-undefined", "tool-schema-required-defined", anywhere, `"properties": {"id": {"type": "string"}}, "required": ["name"]`),
		outputFault("output-schema-closed-tuple", "tool-output-schema-tuple", anywhere.from(protocol.Rev20250618),
			`"properties": {"at": {"type": "array", "prefixItems": [{"type": "number"}], "items": false}}`),
		{"schema-huge", "tool-schema-size", anywhere, "Lists a tool whose inputSchema takes 20 kB.",
			described("Has a large schema.", object{"type": "object", "description": strings.Repeat("Words. ", 3000)})},
		{"tool-description-long", "tool-description-length", anywhere, "Lists a tool whose description has 4,200 characters.",
			described(strings.Repeat("Words. ", 600), object{"type": "object"})},
		{"tools-too-many", "tools-count", anywhere, "Lists 128 more tools.",
			both(onePage, editingResult(calls(protocol.MethodListTools), func(_ server.Call, result object) {
				tools, _ := result["tools"].([]any)
				for i := range 128 {
					tools = append(tools, object{"name": fmt.Sprint("extra_", i), "inputSchema": object{"type": "object"}})
				}
				result["tools"] = tools
			}))},
		{"tools-in-pages", "tools-one-page", anywhere, "Puts five entries on a page.", func(s *server.Server) { s.Options.PageSize = 5 }},
		{"prompt-name-with-space", "prompt-name-portable", anywhere, `Offers the prompt "introduce" as "introduce me".`,
			both(recode(calls(protocol.MethodListPrompts), func(_ server.Call, message []byte) []byte {
				return bytes.Replace(message, []byte(`"introduce"`), []byte(`"introduce me"`), 1)
			}), misreading(callsFor(protocol.MethodGetPrompt, "introduce me"), func(c *server.Call) {
				if setParam(c, "name", "introduce"); c.Header.Get(protocol.HeaderName) != "" {
					c.Header.Set(protocol.HeaderName, "introduce")
				}
			}))},
		{"instructions-long", "instructions-length", anywhere, "Gives instructions of 4,200 characters.",
			func(s *server.Server) { s.Options.Instructions = strings.Repeat("Words. ", 600) }},
	}
}

func resultLimitFaults() []Fault {
	const jpeg, svg, highGIF = "/9j/4AAQSkZJRgABAQAAAQABAAD/2Q==", "PHN2Zy8+", "R0lGODlhAQAoIwAAADs="
	image := func(data, mimeType string) mutator {
		return addingBlock(object{"type": "image", "data": data, "mimeType": mimeType})
	}
	return []Fault{
		{"tool-text-huge", "tool-result-text-size", anywhere, "Returns 105,000 characters of text.", addingBlock(server.TextBlock(strings.Repeat("Words. ", 15_000)))},
		{"tool-result-huge", "tool-result-size", anywhere, "Returns an image of over 1 MiB in base64.", image(strings.Repeat("AAH+", 1<<18), "image/png")},
		{"tool-content-empty", "tool-content-present", anywhere, "Returns a success with no content block.", setting(callsTool("count"), []any{}, "result", "content")},
		{"tool-output-less-than-text", "tool-structured-complete", anywhere.from(protocol.Rev20250618), "Says more in a text block than structuredContent holds.",
			editingResult(callsTool("swap"), func(_ server.Call, result object) {
				if blocks, ok := result["content"].([]any); ok && result["structuredContent"] != nil {
					result["content"] = append(blocks, server.TextBlock("Both numbers were read, checked against their limits, and put back the other way round."))
				}
			})},
		{"image-mislabelled", "image-type-true", anywhere, `Returns a JPEG image as "image/png".`, image(jpeg, "image/png")},
		{"image-svg", "image-type-portable", anywhere, "Returns an SVG image.", image(svg, "image/svg+xml")},
		{"image-too-high", "image-size-portable", anywhere, "Returns an image that is 9,000 pixels high.", image(highGIF, "image/gif")},
		{"embedded-pdf", "content-blob-portable", anywhere, "Embeds a PDF file in a tool's result.",
			addingBlock(object{"type": "resource", "resource": object{"uri": "fake://docs/manual.pdf", "mimeType": "application/pdf", "blob": "JVBERi0="}})},
		{"text-cut-in-emoji", "text-whole-characters", anywhere, "Returns a text that ends with half of a surrogate pair.",
			recode(callsTool("count"), func(_ server.Call, message []byte) []byte {
				return bytes.Replace(message, []byte(`"text":"`), []byte(`"text":"\ud83d`), 1)
			})},
	}
}
