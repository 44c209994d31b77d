package wire

import (
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/protocol"
)

// Encode is for the server's own values, so a failure is a bug in the fake.
func Encode(value any) jsontext.Value {
	encoded, err := protocol.Marshal(value)
	if err != nil {
		panic(fmt.Errorf("fakeserver: %w", err))
	}
	return encoded
}

// Text is a string without its quotation marks, and any other value as JSON.
func Text(value jsontext.Value) string {
	var text string
	if protocol.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}
