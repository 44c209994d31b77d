// Package jsonmatch is the one JSON path, subset match and ${name}, for steps, scripts and replays.
// Values are map[string]any, []any, string, float64, [Number], bool and nil.
package jsonmatch

import (
	"cmp"
	"errors"
	"maps"
	"math/big"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/internal/loosejson"
)

// Number is a number that a float64 would round, such as a 64-bit id.
type Number string

// MarshalJSON writes the number as it was read.
func (n Number) MarshalJSON() ([]byte, error) { return []byte(n), nil }

var exactNumbers = json.WithUnmarshalers(json.UnmarshalFromFunc(func(in *jsontext.Decoder, into *any) error {
	if in.PeekKind() != '0' {
		return errors.ErrUnsupported
	}
	text, err := in.ReadValue()
	*into = Number(text)
	if rounded, err := strconv.ParseFloat(string(text), 64); err == nil && sameNumber(Number(text), Number(strconv.FormatFloat(rounded, 'f', -1, 64))) {
		*into = rounded
	}
	return err
}))

// Parse decodes JSON text, and rounds no number.
func Parse(text []byte) (value any, err error) {
	err = json.Unmarshal(text, &value, loosejson.Syntax, exactNumbers)
	return value, err
}

func sameNumber(a, b Number) bool {
	order, ordered := Order(a, b)
	return a == b || ordered && order == 0
}

// Equal reports whether two values are the same. 1 and 1.0 are.
func Equal(a, b any) bool {
	switch a := a.(type) {
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, b, Equal)
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, Equal)
	case Number:
		b, ok := b.(Number)
		return ok && sameNumber(a, b)
	}
	return a == b
}

// Order compares two numbers or two strings, as [cmp.Compare] does.
func Order(a, b any) (order int, ordered bool) {
	if a, isText := a.(string); isText {
		b, isText := b.(string)
		return cmp.Compare(a, b), isText
	}
	x, y := exact(a), exact(b)
	if x == nil || y == nil {
		return 0, false
	}
	return x.Cmp(y), true
}

// exact is nil for what is no number.
func exact(value any) *big.Float {
	if number, ok := value.(float64); ok {
		value = Number(strconv.FormatFloat(number, 'g', -1, 64))
	}
	const precision = 512 // bits, which is 154 digits
	number, _ := value.(Number)
	parsed, _, _ := big.ParseFloat(string(number), 10, precision, big.ToNearestEven)
	return parsed
}
