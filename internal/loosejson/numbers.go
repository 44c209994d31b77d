package loosejson

import (
	"bytes"
	"errors"
	"math"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Decode is json.Unmarshal with [Syntax], which also takes a number beyond the range of float64, as JSON sets
// no range. Such a number becomes the nearest float64 that is finite and, unless it is zero, not zero.
func Decode(data []byte, into any) error {
	// Nearly all numbers are in range, and custom unmarshalers turn the library's fast path off.
	if !mayUnderflow(data) {
		if err := json.Unmarshal(data, into, Syntax); !errors.Is(err, strconv.ErrRange) {
			return err
		}
	}
	return json.Unmarshal(data, into, Syntax, json.WithUnmarshalers(nearestNumbers))
}

var nearestNumbers = json.JoinUnmarshalers(
	json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, into *float64) (err error) {
		if decoder.PeekKind() != '0' {
			return errors.ErrUnsupported
		}
		*into, err = readNearest(decoder)
		return err
	}),
	json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, into *any) (err error) {
		if decoder.PeekKind() != '0' {
			return errors.ErrUnsupported
		}
		*into, err = readNearest(decoder)
		return err
	}),
)

func readNearest(decoder *jsontext.Decoder) (float64, error) {
	text, err := decoder.ReadValue()
	number, _ := strconv.ParseFloat(string(text), 64) // it fails only with an infinity
	digits, _, _ := bytes.Cut(bytes.ToLower(text), []byte("e"))
	switch {
	case math.IsInf(number, 0):
		number = math.Copysign(math.MaxFloat64, number)
	case number == 0 && bytes.ContainsAny(digits, "123456789"):
		number = math.Copysign(math.SmallestNonzeroFloat64, number)
	}
	return number, err
}

// mayUnderflow looks for a negative exponent of three digits or more, since the library rounds to zero with no error.
func mayUnderflow(data []byte) bool {
	for {
		before, after, found := bytes.Cut(data, []byte("-"))
		if !found {
			return false
		}
		if data = after; !bytes.HasSuffix(before, []byte("e")) && !bytes.HasSuffix(before, []byte("E")) {
			continue
		}
		rest := bytes.TrimLeft(after, "0123456789")
		if len(after)-len(rest) >= 3 && (len(rest) == 0 || bytes.ContainsAny(rest[:1], ",]} \t\r\n")) {
			return true
		}
	}
}
