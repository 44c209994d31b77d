package schemas

import (
	"errors"
	"net/url"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
)

// Reading is a schema as one dialect reads it, for work on its parts. It is not safe for concurrent use.
type Reading struct {
	Root   *jsonschema.Schema
	schema *Schema
}

// Read takes the newest dialect that accepts a schema which names none. It returns nil where [Schema.Validate] judges nothing.
func Read(source map[string]any) *Reading {
	s := Compile(source, protocol.Rev20250618) // which names no default
	if s.compileOnce.Do(s.compile); !s.usable() {
		return nil
	}
	return &Reading{s.readings[0], s}
}

// Nothing is a part of any reading that accepts no value.
var Nothing = &jsonschema.Schema{Bool: new(false), Format: noFormat}

// OfType returns a part for any reading that accepts the values of one type.
func OfType(name string) *jsonschema.Schema {
	part := &jsonschema.Schema{Types: new(jsonschema.Types), Format: noFormat}
	part.Types.Add(name)
	return part
}

var noFormat = &jsonschema.Format{Validate: func(any) error { return nil }}

// Source returns a part as it is written, with what its dialect ignores.
func (r *Reading) Source(part *jsonschema.Schema) tree.Object {
	location, err := url.Parse(part.Location)
	if err != nil || part.Location == "" {
		return nil
	}
	_, source, _ := locate(r.schema.source, pointerSteps(location.Fragment))
	return tree.AsObject(source)
}

// Accepts reports whether all the parts accept a value, if that can be told.
func (r *Reading) Accepts(parts []*jsonschema.Schema, value any) (accepted, judged bool) {
	meter := &r.schema.meter
	meter.reset(measure(value).values)
	for _, part := range parts {
		if failure, failed := errors.AsType[*jsonschema.ValidationError](part.Validate(value)); failed {
			return false, !meter.spent && !hasCycle(failure)
		}
	}
	return true, !meter.spent
}

// Matches is Accepts for a pattern of the reading.
func (r *Reading) Matches(pattern jsonschema.Regexp, text string) (matched, judged bool) {
	r.schema.meter.reset(1)
	return pattern.MatchString(text), !r.schema.meter.spent
}

// Sample returns a plain value that all the parts accept, for a member with that name. With full, an object has its optional members too.
func (r *Reading) Sample(parts []*jsonschema.Schema, name string, full bool) (any, bool) {
	f := slotFinder{meter: &r.schema.meter}
	return f.generate(parts, place{name: name, depth: 1}, full)
}

// Texts returns some of a format and some that may match a pattern. Either may be empty.
func Texts(format, pattern string) (texts []any) {
	if sample, known := formatSamples[format]; known {
		texts = append([]any{sample}, oddFormats[format]...)
	}
	if pattern != "" {
		texts = append(texts, spellings(pattern)...)
	}
	return texts
}
