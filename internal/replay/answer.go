package replay

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport/sse"
)

// Answer returns the recorded reply to a message, or to an HTTP request of that method without
// a body. Equal requests get their replies in order, and then the last again. Ids and progress
// tokens become the live client's; every other byte is as recorded.
func (r *Recording) Answer(httpMethod string, body []byte) (Reply, error) {
	key, live := keyOf(httpMethod, body)
	r.mu.Lock()
	defer r.mu.Unlock()
	var found *turn
	for _, t := range r.turns {
		if t.key == key && (found == nil || found.used) {
			found = t
		}
	}
	if found == nil {
		return Reply{}, fmt.Errorf("the recording does not hold %.300s; the nearest is %.300s", key, r.nearest(key))
	}
	found.used = true
	return found.replyTo(live), nil
}

// keyOf returns what has to be equal for a request to match.
func keyOf(httpMethod string, body []byte) (string, protocol.Message) {
	if len(bytes.TrimSpace(body)) == 0 {
		return httpMethod, protocol.Message{}
	}
	message, err := protocol.Decode(body)
	switch {
	case err != nil:
		return string(bytes.TrimSpace(body)), message
	case message.IsResponse():
		return "a response", message
	case message.Method == protocol.NotifyCancelled:
		return message.Method, message
	}
	var params, meta protocol.Meta
	_ = protocol.Unmarshal(message.Params, &params) // absent params match empty ones
	_ = protocol.Unmarshal(params["_meta"], &meta)
	delete(params, "_meta")
	if message.Method == protocol.MethodInitialize {
		delete(params, "clientInfo")
		delete(params, "capabilities")
	}
	text, _ := protocol.Marshal(params)
	_ = text.Format(jsontext.ReorderRawObjects(true))
	return strings.TrimSpace(fmt.Sprintf("%s %s %s", message.Method, text, string(meta[protocol.MetaProtocolVersion]))), message
}

// nearest returns the recorded key with the longest start in common with key.
func (r *Recording) nearest(key string) string {
	nearest, longest := "nothing", -1
	for _, t := range r.turns {
		common := 0
		for common < min(len(key), len(t.key)) && key[common] == t.key[common] {
			common++
		}
		if common > longest {
			nearest, longest = t.key, common
		}
	}
	return nearest
}

// references are the members of params that point at a request.
type references struct {
	ProgressToken protocol.ID `json:"progressToken"`
	Meta          struct {
		ProgressToken  protocol.ID `json:"progressToken"`
		SubscriptionID protocol.ID `json:"io.modelcontextprotocol/subscriptionId"`
	} `json:"_meta"`
}

func referencesOf(message protocol.Message) (refs references) {
	_ = protocol.Unmarshal(message.Params, &refs) // what cannot be read points at nothing
	return refs
}

func (t *turn) replyTo(live protocol.Message) Reply {
	reply := t.Reply
	reply.Body, reply.Messages = nil, nil
	for _, text := range t.Messages {
		if text = t.adapt(text, live); text != nil {
			reply.Messages = append(reply.Messages, text)
		}
	}
	for _, piece := range t.Body {
		text := messageIn(piece, t.Header)
		switch adapted := t.adapt(text, live); {
		case len(text) == 0:
		case adapted == nil:
			continue
		case bytes.Contains(piece, text):
			piece = bytes.Replace(piece, text, adapted, 1)
		default: // its data was on several lines
			var framed bytes.Buffer
			event, _ := sse.Parse(piece)
			event.Data = adapted
			_ = sse.Write(&framed, event) // a Buffer takes everything
			piece = framed.Bytes()
		}
		reply.Body = append(reply.Body, piece)
	}
	return reply
}

// adapt returns a recorded message as the live client should get it, or nil for progress that it did not ask for.
func (t *turn) adapt(text []byte, live protocol.Message) []byte {
	const subscriptionID = "/_meta/io.modelcontextprotocol~1subscriptionId"
	message, err := protocol.Decode(text)
	switch {
	case err != nil || !t.request.IsRequest():
		return text
	case message.IsResponse() && message.ID == t.request.ID:
		return replaceAt(replaceAt(text, "/id", live.ID), "/result"+subscriptionID, live.ID)
	case message.Method == protocol.NotifyProgress:
		if token := referencesOf(live).Meta.ProgressToken; !token.IsZero() {
			return replaceAt(text, "/params/progressToken", token)
		}
		return nil
	}
	return replaceAt(text, "/params"+subscriptionID, live.ID)
}

// replaceAt replaces the value at a JSON pointer, if there is one.
func replaceAt(text []byte, pointer jsontext.Pointer, id protocol.ID) []byte {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	for {
		if _, err := decoder.ReadToken(); err != nil {
			return text
		}
		if kind, length := decoder.StackIndex(decoder.StackDepth()); kind != '{' || length%2 == 0 {
			continue // not a member's name
		}
		here := decoder.StackPointer()
		if here != pointer && here.Contains(pointer) {
			continue
		}
		value, err := decoder.ReadValue()
		if end := int(decoder.InputOffset()); err == nil && here == pointer {
			return slices.Concat(text[:end-len(value)], []byte(id.String()), text[end:])
		}
	}
}
