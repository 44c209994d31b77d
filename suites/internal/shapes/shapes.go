package shapes

import (
	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/protocol"
)

// The revisions, in a form that is quick to tell apart.
const (
	march2025    = protocol.Rev20250326
	june2025     = protocol.Rev20250618
	november2025 = protocol.Rev20251125
	july2026     = protocol.Rev20260728
)

// Result returns the flaws in the result of a request, or nil if the revision has no such method.
// From 2026-07-28 resultType picks the shape: a result without one counts as complete,
// and one of an unknown type belongs to an extension and has no flaws.
func Result(rev protocol.Revision, method string, result map[string]any) []Flaw {
	body, defined := find(results, rev, method)
	if !defined {
		return nil
	}
	if resultType, ok := result["resultType"].(string); ok && rev.Modern() {
		switch resultType {
		case "complete":
		case "input_required":
			body.shape = inputRequired
		default:
			return nil
		}
	}
	return flawsOf(rev, "$.result", all(anyResult, body.shape), result)
}

// TaskCreated returns the flaws in the result of a request that was accepted as a task.
// Only 2025-11-25 has such a result; for any other revision it returns nil.
func TaskCreated(rev protocol.Revision, result map[string]any) []Flaw {
	if rev != november2025 {
		return nil
	}
	return flawsOf(rev, "$.result", all(anyResult, taskCreated), result)
}

// Params returns the flaws in the params of a server's notification or request; params is nil
// if the message has none. It also reports whether the revision lets a server send the method.
func Params(rev protocol.Revision, method string, params map[string]any) (flaws []Flaw, defined bool) {
	message, defined := find(notifications, rev, method)
	if !defined {
		message, defined = find(requests, rev, method)
	}
	if !defined {
		return nil, false
	}
	return paramsFlaws(rev, message, params), true
}

func paramsFlaws(rev protocol.Revision, message field, params map[string]any) []Flaw {
	if params == nil && message.required {
		return []Flaw{{Kind: Structure, Key: flaw.Missing.At("$.params"), Expected: message.shape.expected, Got: "params is missing"}}
	}
	return flawsOf(rev, "$.params", message.shape, params)
}

// ErrorData returns the flaws in the data of an error; data is nil if it is absent or null.
// It returns nil unless the revision prescribes data for the code.
func ErrorData(rev protocol.Revision, code int, data any) []Flaw {
	member, defined := errorData[code]
	if !defined {
		return nil
	}
	members := map[string]any{}
	if data != nil {
		members[member.name] = data
	}
	return flawsOf(rev, "$.error", object(member), members)
}
