package protocol

import (
	"bytes"
	"fmt"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// ID is a request id or a progress token. It keeps its JSON type and its digits:
// "1" and 1 differ, and a number above 2^53 is not rounded. IDs compare with ==.
// The zero ID stands for an id that is absent or null.
type ID struct {
	// json is the number as written, or the string in its shortest escaping.
	json string
}

// IntID returns a numeric id.
func IntID(n int64) ID { return ID{strconv.FormatInt(n, 10)} }

// StringID returns a string id.
func StringID(s string) ID { return ID{string(appendString(nil, s))} }

// IsZero reports whether the id is absent or null.
func (id ID) IsZero() bool { return id.json == "" }

// String returns the id as JSON.
func (id ID) String() string {
	if id.IsZero() {
		return "null"
	}
	return id.json
}

// MarshalJSON implements json.Marshaler.
func (id ID) MarshalJSON() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalJSON implements json.Unmarshaler.
func (id *ID) UnmarshalJSON(data []byte) error {
	switch jsontext.Value(data).Kind() {
	case 'n':
		*id = ID{}
	case '0':
		*id = ID{string(bytes.TrimSpace(data))}
	case '"':
		*id = StringID(unquote(bytes.TrimSpace(data)))
	default:
		return fmt.Errorf("an id is a string or a number, not %.40s", data)
	}
	return nil
}

// appendString and unquote drop their errors: the only one is bad UTF-8, which becomes U+FFFD.
func appendString(dst []byte, s string) []byte {
	dst, _ = jsontext.AppendQuote(dst, s)
	return dst
}

func unquote(quoted []byte) string {
	text, _ := jsontext.AppendUnquote(make([]byte, 0, 64), quoted)
	return string(text)
}
