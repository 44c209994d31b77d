package jsonmatch

import (
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/protocol"
)

// Lookup follows names of members, and positions in arrays, through JSON text. It returns the value
// as it was written, with its order of members and its digits, or nil for what is absent.
func Lookup(value jsontext.Value, path ...string) jsontext.Value {
	for _, name := range path {
		var object map[string]jsontext.Value
		var items []jsontext.Value
		position, err := strconv.Atoi(name)
		switch {
		case protocol.Unmarshal(value, &object) == nil:
			value = object[name]
		case err == nil && protocol.Unmarshal(value, &items) == nil && position >= 0 && position < len(items):
			value = items[position]
		default:
			return nil
		}
	}
	return value
}
