// Package jsonmatch is the one JSON path, subset match and ${name}, for steps, scripts and replays.
// Values are map[string]any, []any, string, float64, [Number], bool and nil.
package jsonmatch

import (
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
	if a == b {
		return true
	}
	const precision = 512 // bits, which is 154 digits
	x, _, errA := big.ParseFloat(string(a), 10, precision, big.ToNearestEven)
	y, _, errB := big.ParseFloat(string(b), 10, precision, big.ToNearestEven)
	return errA == nil && errB == nil && x.Cmp(y) == 0
}

// Float returns a number of either type, rounded if need be.
func Float(value any) (_ float64, isNumber bool) {
	if number, ok := value.(Number); ok {
		rounded, _ := strconv.ParseFloat(string(number), 64) // what is out of range becomes an infinity
		return rounded, true
	}
	number, ok := value.(float64)
	return number, ok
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
