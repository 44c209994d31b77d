// Package loosejson decodes a peer's JSON into typed values, and can go on past a value that
// does not fit. It also reads integers written as 1024.0, base64 in any common form, and [] for {}.
package loosejson

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Syntax accepts what most JSON parsers accept: bad UTF-8 and repeated keys.
var Syntax = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// Unmarshal decodes data. Where a value does not fit, it fails unless mayDrop agrees to go on
// without: a member is then left at zero, and an element is left out. A nil mayDrop never agrees.
func Unmarshal(data []byte, into any, mayDrop func(at jsontext.Pointer) bool) error {
	// Nearly all input fits, and the second pass is several times slower.
	err := Decode(data, into)
	if _, misfit := errors.AsType[*json.SemanticError](err); !misfit {
		return err
	}
	r := reader{mayDrop}
	err = json.Unmarshal(data, into, Syntax, json.WithUnmarshalers(json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, into any) error {
		_, err := r.read(decoder, reflect.ValueOf(into).Elem())
		return err
	})))
	if misfit, ok := errors.AsType[misfitError](err); ok {
		return misfit // the library's wrapping names the callback's Go type, which says nothing
	}
	return err
}

type misfitError struct {
	at    jsontext.Pointer
	value string
}

func (e misfitError) Error() string { return fmt.Sprintf("%.200q cannot be %.40q", e.at, e.value) }

type reader struct{ mayDrop func(jsontext.Pointer) bool }

// read decodes or drops the next value. It returns errors.ErrUnsupported, having read nothing,
// for one that it leaves to the library, which calls back for each member.
func (r reader) read(decoder *jsontext.Decoder, target reflect.Value) (dropped bool, err error) {
	base := target.Type()
	for base.Kind() == reflect.Pointer {
		base = base.Elem()
	}
	switch next := decoder.PeekKind(); {
	case decodesItself(base), next == '{' && (base.Kind() == reflect.Struct || base.Kind() == reflect.Map):
		return false, errors.ErrUnsupported
	case next == '[' && target.Kind() == reflect.Slice && base != bytesType:
		return false, r.readList(decoder, target)
	}
	value, err := decoder.ReadValue()
	if err != nil || setScalar(target, value) {
		return false, err
	}
	target.SetZero() // or a pointer that the failed attempt has made would pass for false or 0
	if r.mayDrop == nil || !r.mayDrop(decoder.StackPointer()) {
		return false, misfitError{decoder.StackPointer(), string(value)}
	}
	return true, nil
}

func decodesItself(t reflect.Type) bool {
	pointer := reflect.PointerTo(t)
	return pointer.Implements(reflect.TypeFor[json.UnmarshalerFrom]()) || pointer.Implements(reflect.TypeFor[json.Unmarshaler]())
}

func (r reader) readList(decoder *jsontext.Decoder, list reflect.Value) error {
	if _, err := decoder.ReadToken(); err != nil {
		return err
	}
	list.Set(reflect.MakeSlice(list.Type(), 0, 0))
	item := reflect.New(list.Type().Elem())
	for decoder.PeekKind() != ']' {
		item.Elem().SetZero()
		dropped, err := r.read(decoder, item.Elem())
		if errors.Is(err, errors.ErrUnsupported) {
			err = json.UnmarshalDecode(decoder, item.Interface())
		}
		if err != nil {
			return err
		}
		if !dropped {
			list.Set(reflect.Append(list, item.Elem()))
		}
	}
	_, err := decoder.ReadToken()
	return err
}
