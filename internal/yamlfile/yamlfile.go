// Package yamlfile decodes the YAML files that people write into structs with JSON tags.
// It is strict, and its errors read FILE:LINE: cause.
package yamlfile

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/internal/plaintext"
)

// File is a parsed file, which knows the line of each of its values.
type File struct {
	name   string
	root   *value
	json   []byte
	places map[jsontext.Pointer]place
}

// place is where a value stands in the file.
type place struct {
	path  string // such as reactions[1].steps[0]
	line  int    // of its key, if it has one
	value *value
}

// Parse parses text, which has been through package textfile. Errors call it name.
func Parse(name string, text []byte) (*File, error) {
	f := &File{name: name, places: map[jsontext.Pointer]place{}}
	var err *syntaxError
	if f.root, err = parse(string(text)); err != nil {
		return nil, f.errorAt(err.line, err.cause)
	}
	f.encode("", place{line: f.root.line, value: f.root})
	return f, nil
}

// Decode stores the file in the value that out points to, and refuses keys that it has no field for.
// A string takes a number or a boolean as it was written. An any takes a number as a float64,
// or as a [jsontext.Value] if that would lose digits.
func (f *File) Decode(out any) error {
	err := json.Unmarshal(f.json, out, json.RejectUnknownMembers(true),
		json.WithUnmarshalers(json.JoinUnmarshalers(json.UnmarshalFromFunc(f.scalarText), json.UnmarshalFromFunc(longNumber))))
	if err != nil {
		return f.explain(err)
	}
	return nil
}

func (f *File) scalarText(in *jsontext.Decoder, out *string) error {
	if kind := in.PeekKind(); kind != '0' && kind != 't' && kind != 'f' {
		return errors.ErrUnsupported
	}
	token, err := in.ReadToken()
	if err != nil {
		return err
	}
	*out = token.String()
	// Inside a type that decodes its own bytes, the pointer starts over and may name another value.
	if at, found := f.places[in.StackPointer()]; found && at.value.json == *out {
		*out = at.value.text
	}
	return nil
}

func longNumber(in *jsontext.Decoder, out *any) error {
	if in.PeekKind() != '0' {
		return errors.ErrUnsupported
	}
	number, err := in.ReadValue()
	if err != nil {
		return err
	}
	const exactDigits = 15
	if *out, err = strconv.ParseFloat(string(number), 64); err != nil || len(number) > exactDigits {
		*out = number.Clone()
	}
	return nil
}

// Line returns the line of a path such as reactions[1].steps[0].log.level.
// If the file does not have it, the line is that of the nearest value around it.
func (f *File) Line(path string) int {
	best := f.places[""]
	for _, at := range f.places {
		rest, inside := strings.CutPrefix(path, at.path)
		if inside && len(at.path) > len(best.path) && (rest == "" || rest[0] == '.' || rest[0] == '[') {
			best = at
		}
	}
	return best.line
}

// Errorf returns the error FILE:LINE: PATH: cause, for a check made after decoding.
func (f *File) Errorf(path, format string, args ...any) error {
	return f.errorAt(f.Line(path), within(path, fmt.Sprintf(format, args...)))
}

func (f *File) errorAt(line int, cause string) error {
	return fmt.Errorf("%s:%d: %s", f.name, line, plaintext.Line(cause))
}

func within(path, cause string) string {
	if path == "" {
		return cause
	}
	return path + ": " + cause
}

// encode appends a value to f.json, and notes its place and those of its parts.
func (f *File) encode(pointer jsontext.Pointer, at place) {
	f.places[pointer] = at
	if at.value.kind == scalar {
		f.json = append(f.json, at.value.json...)
		return
	}
	brackets := "[]"
	if at.value.kind == mapping {
		brackets = "{}"
	}
	f.json = append(f.json, brackets[0])
	for i, part := range at.value.parts {
		if i > 0 {
			f.json = append(f.json, ',')
		}
		token, path := strconv.Itoa(i), fmt.Sprintf("%s[%d]", at.path, i)
		if at.value.kind == mapping {
			token, path = part.key, strings.TrimPrefix(at.path+"."+part.key, ".")
			f.json = append(append(f.json, quote(part.key)...), ':')
		}
		f.encode(pointer.AppendToken(token), place{path, part.line, part.value})
	}
	f.json = append(f.json, brackets[1])
}
