// Package jsonfile reads and writes the versioned JSON files that users keep in their repositories.
package jsonfile

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/internal/plaintext"
)

// File is the text of one file.
type File struct {
	Path string
	Text []byte
}

// Decode reads a file whose version is under the key NOUN+"Version", and returns that version.
func (f File) Decode(noun string, newest int, into any) (version int, _ error) {
	if len(bytes.TrimSpace(f.Text)) == 0 {
		return 0, f.Errorf(0, "the file is empty")
	}
	// The version comes first: another one may have other keys.
	var head map[string]jsontext.Value
	if err := json.Unmarshal(f.Text, &head); err != nil {
		return 0, f.explain(err)
	}
	key := noun + "Version"
	if head[key] == nil {
		return 0, f.Errorf(0, "this is not a %s: it has no %q", noun, key)
	}
	if err := json.Unmarshal(head[key], &version); err != nil {
		return 0, f.Errorf(f.Find(key), "expected a whole number")
	}
	if version < 1 || version > newest {
		known := fmt.Sprintf("versions 1 to %d", newest)
		if newest == 1 {
			known = "version 1"
		}
		if version > newest {
			known += "; upgrade it"
		}
		return 0, f.Errorf(f.Find(key), "the %s has version %d, and this mcp-conform reads %s", noun, version, known)
	}
	if err := json.Unmarshal(f.Text, into, json.RejectUnknownMembers(true)); err != nil {
		return 0, f.explain(err)
	}
	return version, nil
}

// Find returns the offset at which a string first stands, or else 0.
func (f File) Find(text string) int64 {
	return int64(max(0, bytes.Index(f.Text, []byte(strconv.Quote(text)))))
}

// Errorf returns an error that starts with the path, and the line of an offset.
func (f File) Errorf(offset int64, format string, args ...any) error {
	line := 1 + bytes.Count(f.Text[:min(offset, int64(len(f.Text)))], []byte("\n"))
	return fmt.Errorf("%s:%d: %s", f.Path, line, plaintext.Line(fmt.Sprintf(format, args...)))
}

var kinds = map[reflect.Kind]string{
	reflect.Bool: "true or false", reflect.Int: "a whole number", reflect.String: "a string", reflect.Slice: "an array", reflect.Struct: "an object", reflect.Map: "an object",
}

// explain words a decoder's error without Go's type names.
func (f File) explain(err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return f.Errorf(syntax.ByteOffset, "the key %q comes twice", syntax.JSONPointer.LastToken())
		}
		if at := bytes.Index(f.Text, []byte("\n<<<<<<< ")); at >= 0 {
			return f.Errorf(int64(at+1), "a merge conflict is unresolved")
		}
		return f.Errorf(syntax.ByteOffset, "not JSON: %v", syntax.Err)
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok:
		return f.Errorf(0, "%v", err)
	case errors.Is(err, json.ErrUnknownName):
		return f.Errorf(semantic.ByteOffset, "unknown key %q", semantic.JSONPointer.LastToken())
	}
	return f.Errorf(semantic.ByteOffset, "expected %s", kinds[semantic.GoType.Kind()])
}

// Encode writes a value indented, with its keys in order. JSON lands in terminals, CI logs and
// reviews too, so what those would act on or hide is written as an escape.
func Encode(value any) ([]byte, error) {
	// Evidence may not be UTF-8: that is one of the things a server is judged on.
	data, err := json.Marshal(value, json.Deterministic(true), jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return nil, err
	}
	out := make([]byte, 0, len(data)+1)
	for line := range bytes.SplitSeq(data, []byte("\n")) {
		out = append(append(out, plaintext.Line(string(line))...), '\n')
	}
	return out, nil
}
