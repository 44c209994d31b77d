package yamlfile

import (
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/internal/spelling"
)

// explain words a decoding error in the terms of the file. It repeats no value, which may be a secret.
func (f *File) explain(err error) error {
	failure, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return f.errorAt(f.root.line, err.Error())
	}
	pointer := failure.JSONPointer
	at, found := f.places[pointer]
	for ; !found; at, found = f.places[pointer] {
		pointer = pointer.Parent()
	}
	var cause string
	switch {
	case errors.Is(failure.Err, json.ErrUnknownName):
		return f.errorAt(at.line, within(f.places[pointer.Parent()].path, unknownKey(failure.JSONPointer.LastToken(), failure.GoType)))
	case errors.Is(failure.Err, strconv.ErrRange):
		cause = "the number is out of range"
	case failure.Err == nil, errors.Is(failure.Err, strconv.ErrSyntax), isText(failure.GoType) && failure.JSONKind != '"':
		cause = fmt.Sprintf("expected %s, but found %s", expected(failure.GoType), at.value.describe())
	default:
		cause = failure.Err.Error()
	}
	return f.errorAt(at.line, within(at.path, cause))
}

func unknownKey(key string, owner reflect.Type) string {
	known := keys(owner)
	if nearest := spelling.Nearest(key, known); nearest != "" {
		return fmt.Sprintf("unknown key %q; did you mean %q?", key, nearest)
	}
	return fmt.Sprintf("unknown key %q; the keys here are %s", key, strings.Join(known, ", "))
}

func keys(t reflect.Type) []string {
	if t == nil || t.Kind() != reflect.Struct {
		return nil
	}
	var names []string
	for _, field := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.IsExported() && name != "-" && (name != "" || !field.Anonymous) {
			names = append(names, cmp.Or(name, field.Name))
		}
	}
	return names
}

func isText(t reflect.Type) bool {
	return t != nil && reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

func expected(t reflect.Type) string {
	if t == nil {
		return "something else"
	}
	switch zero := reflect.Zero(t); {
	case isText(t), t.Kind() == reflect.String:
		return "text"
	case t.Kind() == reflect.Bool:
		return "true or false"
	case zero.CanInt():
		return "a whole number"
	case zero.CanUint():
		return "a whole number that is not negative"
	case zero.CanFloat():
		return "a number"
	case t == reflect.TypeFor[[]byte]():
		return "base64 text"
	case t.Kind() == reflect.Slice, t.Kind() == reflect.Array:
		return "a list"
	}
	return "keys with values"
}

func (v *value) describe() string {
	switch kind := jsontext.Value(v.json).Kind(); {
	case v.kind == list:
		return "a list"
	case v.kind == mapping:
		return "keys with values"
	case kind == '"':
		return "text"
	case kind == '0' && strings.ContainsAny(v.json, ".eE"):
		return "a decimal number"
	case kind == '0':
		return "a number"
	}
	return v.json
}
