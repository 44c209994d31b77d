package judge

import (
	"net/http"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
)

// MissingOr returns key, or flaw.Missing if the object has nothing at the path. root is that of the object.
func MissingOr(key flaw.Key, root string, object tree.Object, path ...string) flaw.Key {
	if !object.Has(path...) {
		key = flaw.Missing
	}
	for _, name := range path {
		root = jsonmatch.Member(root, name)
	}
	return key.At(root)
}

// OutcomeOf says what came back for a request, where something else was due.
func OutcomeOf(reply probe.Reply) flaw.Key {
	switch {
	case reply.Status >= http.StatusInternalServerError:
		return flaw.ServerError
	case reply.IsToolError():
		return flaw.ToolError
	case reply.Result() != nil:
		return flaw.Accepted
	case reply.Response != nil && reply.Response.IsError():
		return flaw.WrongError
	case reply.Status >= http.StatusMultipleChoices:
		return flaw.WrongStatus
	case reply.Status == 0, reply.Err != nil, reply.Exchange != nil && reply.Exchange.Requests() != nil:
		return flaw.NoReply
	}
	return flaw.Accepted
}

// StatusOutcomeOf is OutcomeOf for a step that is about the HTTP status alone.
func StatusOutcomeOf(reply probe.Reply) flaw.Key {
	if key := OutcomeOf(reply); key != flaw.WrongError {
		return key
	}
	return flaw.WrongStatus
}

// ErrorOutcomeOf is OutcomeOf for a step that is about the error alone.
func ErrorOutcomeOf(reply probe.Reply) flaw.Key {
	if key := OutcomeOf(reply); key != flaw.WrongStatus {
		return key
	}
	return flaw.Missing.At("$.error")
}

// HeaderFlaw is the key for a header that does not have the value that is due.
func HeaderFlaw(header http.Header, name string) flaw.Key {
	if len(header.Values(name)) > 0 {
		return flaw.WrongValue.Of(name)
	}
	return flaw.Missing.Of(name)
}

// Under returns a key whose path starts at a value, with that value at root.
func Under(root string, key flaw.Key) flaw.Key {
	return key.At(root + strings.TrimPrefix(key.Path, "$"))
}

// PlaceOf returns the tool, resource or prompt that a message is about, or else its method.
func PlaceOf(m *traffic.Message) flaw.Place {
	if m.Answers != nil {
		return PlaceOfCall(m.Answers)
	}
	return flaw.Place{Probe: m.Method}
}

// PlaceOfCall is PlaceOf for a message of the client.
func PlaceOfCall(call *traffic.Call) flaw.Place {
	if call.Task != nil {
		call = call.Task.Call
	}
	if subject := inventory.SubjectOf(call); subject != "" {
		return flaw.Place{Subject: subject}
	}
	return flaw.Place{Probe: call.Method}
}
