// Package wire reads and writes what travels over the fake server's transports: JSON, HTTP requests
// and responses, events and lines. It keeps no state of MCP.
package wire

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/protocol"
)

// Payload is one POST body, or one line of stdin.
type Payload struct {
	Messages []protocol.Message
	Batch    bool
}

// Rejection is the error response to input that the core never sees.
type Rejection struct {
	id    protocol.ID // zero if none could be read
	cause *protocol.Error
}

// Reject makes a rejection without an id.
func Reject(code int, message string) *Rejection {
	return &Rejection{cause: &protocol.Error{Code: code, Message: message}}
}

// Encode leaves an unknown id out, where JSON-RPC has null: the schema of MCP allows no null id.
func (r *Rejection) Encode() []byte {
	return Encode(struct {
		JSONRPC string          `json:"jsonrpc"`
		ID      protocol.ID     `json:"id,omitzero"`
		Error   *protocol.Error `json:"error"`
	}{"2.0", r.id, r.cause})
}

// ParsePayload reads one message or a batch.
func ParsePayload(data jsontext.Value) (Payload, *Rejection) {
	if !data.IsValid(jsontext.AllowDuplicateNames(true)) {
		return Payload{}, Reject(protocol.CodeParseError, "The message is not JSON in UTF-8")
	}
	p := Payload{Batch: data.Kind() == '['}
	items := []jsontext.Value{data}
	if p.Batch {
		items = nil
		if protocol.Unmarshal(data, &items) != nil || len(items) == 0 {
			return p, Reject(protocol.CodeInvalidRequest, "The batch is empty")
		}
	}
	for _, item := range items {
		var envelope struct {
			ID      protocol.ID    `json:"id"`
			JSONRPC jsontext.Value `json:"jsonrpc"`
		}
		var version string
		message, err := protocol.Decode(item)
		if protocol.Unmarshal(item, &envelope) != nil || protocol.Unmarshal(envelope.JSONRPC, &version) != nil ||
			version != "2.0" || err != nil {
			rejected := Reject(protocol.CodeInvalidRequest, "Not a JSON-RPC 2.0 message")
			rejected.id = envelope.ID
			return p, rejected
		}
		p.Messages = append(p.Messages, message)
	}
	return p, nil
}

// Method is empty for a batch and for a response.
func (p Payload) Method() string {
	if p.Batch || len(p.Messages) == 0 {
		return ""
	}
	return p.Messages[0].Method
}

// HasRequest reports whether any of the messages is owed a response.
func (p Payload) HasRequest() bool {
	return slices.ContainsFunc(p.Messages, protocol.Message.IsRequest)
}
