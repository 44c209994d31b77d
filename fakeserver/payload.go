package fakeserver

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/protocol"
)

// payload is one POST body, or one line of stdin.
type payload struct {
	messages []protocol.Message
	batch    bool
}

// rejection is the error response to input that the core never sees.
type rejection struct {
	id    protocol.ID // zero if none could be read
	cause *protocol.Error
}

func reject(code int, message string) *rejection {
	return &rejection{cause: &protocol.Error{Code: code, Message: message}}
}

// encode leaves an unknown id out, where JSON-RPC has null: the schema of MCP allows no null id.
func (r *rejection) encode() []byte {
	return encode(struct {
		JSONRPC string          `json:"jsonrpc"`
		ID      protocol.ID     `json:"id,omitzero"`
		Error   *protocol.Error `json:"error"`
	}{"2.0", r.id, r.cause})
}

func parsePayload(data jsontext.Value) (payload, *rejection) {
	if !data.IsValid(jsontext.AllowDuplicateNames(true)) {
		return payload{}, reject(protocol.CodeParseError, "The message is not JSON in UTF-8")
	}
	p := payload{batch: data.Kind() == '['}
	items := []jsontext.Value{data}
	if p.batch {
		items = nil
		if protocol.Unmarshal(data, &items) != nil || len(items) == 0 {
			return p, reject(protocol.CodeInvalidRequest, "The batch is empty")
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
			rejected := reject(protocol.CodeInvalidRequest, "Not a JSON-RPC 2.0 message")
			rejected.id = envelope.ID
			return p, rejected
		}
		p.messages = append(p.messages, message)
	}
	return p, nil
}

// allowedIn refuses a batch outside the one revision that has them.
func (p payload) allowedIn(s *session) *rejection {
	if p.batch && s.revision() != protocol.Rev20250326 {
		return reject(protocol.CodeInvalidRequest, "Only revision 2025-03-26 has batches")
	}
	return nil
}

// method is empty for a batch and for a response.
func (p payload) method() string {
	if p.batch || len(p.messages) == 0 {
		return ""
	}
	return p.messages[0].Method
}

func (p payload) hasRequest() bool {
	return slices.ContainsFunc(p.messages, protocol.Message.IsRequest)
}
