package wire

import (
	"bytes"

	"github.com/mcpconform/mcp-conform/transport/sse"
)

// Frame returns the bytes of an event.
func Frame(event sse.Event) []byte {
	var framed bytes.Buffer
	_ = sse.Write(&framed, event) // a buffer takes everything
	return framed.Bytes()
}

// MessageEvent returns the event that carries a JSON-RPC message.
func MessageEvent(message []byte) sse.Event { return sse.Event{Type: "message", Data: message} }
