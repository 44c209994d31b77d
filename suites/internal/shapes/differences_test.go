package shapes_test

import (
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/shapes"
)

// difference is a deliberate departure from the published schemas. It has one of the two functions.
type difference struct {
	reason string
	// stricter recognises a flaw that the schema does not see.
	stricter func(protocol.Revision, shapes.Flaw) bool
	// laxer recognises a value that has no flaws although the schema refuses it.
	laxer func(protocol.Revision, subject, object) bool
}

var differences = []difference{
	{
		reason: "the prose requires a media type of images and audio; the schemas take any string",
		stricter: func(_ protocol.Revision, f shapes.Flaw) bool {
			return f.Kind == shapes.MIMEType && strings.Contains(f.Got, ".mimeType is ")
		},
	},
	{
		reason:   "the prose requires ISO 8601 timestamps from 2025-06-18; the schemas take any string",
		stricter: func(rev protocol.Revision, f shapes.Flaw) bool { return rev >= june && f.Kind == shapes.Timestamp },
	},
	{
		reason: "the prose has naming rules for _meta keys and extension ids from 2025-06-18; the schemas have none",
		stricter: func(rev protocol.Revision, f shapes.Flaw) bool {
			return rev >= june && f.Kind == shapes.MetaKey && strings.Contains(f.Got, `"bad key"`)
		},
	},
	{
		reason: "the prose has always limited completions to 100 values; the schemas do so from 2026-07-28",
		stricter: func(rev protocol.Revision, f shapes.Flaw) bool {
			return rev < modern && f.Got == "completion.values has 101 items"
		},
	},
	{
		reason: "a result of an unknown type belongs to an extension, whose shape is not known",
		laxer: func(rev protocol.Revision, _ subject, v object) bool {
			resultType, ok := v["resultType"].(string)
			return rev == modern && ok && !slices.Contains([]string{"complete", "input_required"}, resultType)
		},
	},
	{
		reason: "the JSONValue of 2026-07-28 refuses null and fractions, which are JSON values",
		laxer: func(rev protocol.Revision, s subject, v object) bool {
			return rev == modern && s.validOnceMended(v)
		},
	},
}

// This published example is no valid ReadResourceResult. It passes as a response only because
// the other branch of that union, InputRequiredResult, takes any object with a resultType.
const exampleWithoutCacheHints = "read-resource-result-response.json"
