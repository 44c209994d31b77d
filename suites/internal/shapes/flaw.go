// Package shapes checks the members of messages against their revision.
// Values are JSON as decoded into any: map[string]any, []any, string, float64, bool and nil.
package shapes

import "github.com/mcpconform/mcp-conform/internal/flaw"

// Kind sorts flaws, so that each is reported by one rule only.
type Kind string

// The kinds of flaw.
const (
	Structure    Kind = "structure"     // a missing member, a wrong type, a value out of its set or range
	Base64       Kind = "base64"        // a string that is not base64
	URI          Kind = "uri"           // a string that is not a URI
	URITemplate  Kind = "uri-template"  // a string that is not an RFC 6570 template
	MIMEType     Kind = "mime-type"     // image or audio content whose mimeType is no media type
	Timestamp    Kind = "timestamp"     // a task's time that is not ISO 8601, or a lastModified that is not RFC 3339
	MetaKey      Kind = "meta-key"      // a _meta key or an extension id that breaks the naming rules
	TraceContext Kind = "trace-context" // a traceparent, tracestate or baggage in _meta that is not in its W3C format
	ResultType   Kind = "result-type"   // resultType is missing or not a string
	CacheHint    Kind = "cache-hint"    // ttlMs or cacheScope is missing or invalid
)

// Flaw is one way in which a value departs from its shape.
type Flaw struct {
	Kind Kind
	// Entry names the list entry that holds the flaw, such as `tool "search"`, if there is one.
	Entry string
	// Key has no subject. Its path starts at the Entry if there is one, and otherwise at the message.
	Key flaw.Key
	// Expected and Got are worded for people, and Got starts with the path:
	// "a string", "content[0] is an image without mimeType".
	Expected string
	Got      string
}
