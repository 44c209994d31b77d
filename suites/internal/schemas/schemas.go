// Package schemas works with the JSON Schemas that a server publishes for its tools. They are not
// trusted: nothing is fetched for them, and all work on them is bounded.
package schemas

import (
	"errors"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcpconform/mcp-conform/internal/schemacounts"
	"github.com/mcpconform/mcp-conform/protocol"
)

const (
	// rootURL is the base of a schema that names none. It is never contacted.
	rootURL = "https://schema.invalid/root"
	// The library takes time that is quadratic in each of these.
	maxDepth   = 128
	maxObjects = 5000
)

// Schema is a schema of a tool. It is safe for concurrent use.
type Schema struct {
	source   map[string]any
	revision protocol.Revision

	compileOnce sync.Once
	// readings has the schema as each dialect reads it that it may be written in.
	readings []*jsonschema.Schema
	// invalid says why no dialect accepts the schema. checked is false if that is not known.
	invalid []Problem
	checked bool
	// broken is set if the metaschema accepts the schema, and still it does not compile.
	broken bool

	mu    sync.Mutex
	meter meter
	names map[string]bool // of every property, once a value has failed
}

// Compile returns a schema as a revision reads it. The work is put off until the first use.
func Compile(schema map[string]any, revision protocol.Revision) *Schema {
	return &Schema{source: schema, revision: revision}
}

// Problems says where the schema breaks the rules of its dialect. It is not judged if the dialect is
// unknown or the schema too large.
func (s *Schema) Problems() (problems []Problem, judged bool) {
	s.compileOnce.Do(s.compile)
	return s.invalid, s.checked
}

// Validate says where a value breaks the schema. "format" is taken as an annotation. The value is not
// judged if the schema is invalid, refers to another document, or takes too much work.
func (s *Schema) Validate(value any) (problems []Problem, judged bool) {
	s.compileOnce.Do(s.compile)
	size := measure(value)
	if !s.usable() || size.depth > maxDepth {
		return nil, false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, reading := range s.readings {
		s.meter.reset(size.values)
		var failure *jsonschema.ValidationError
		failed := errors.As(reading.Validate(value), &failure)
		if s.meter.spent || failed && hasCycle(failure) {
			return nil, false
		}
		if !failed {
			return nil, true
		}
		if problems == nil {
			problems = s.explain(failure, value)
		}
	}
	return problems, true
}

func (s *Schema) usable() bool { return len(s.readings) > 0 }

func (s *Schema) compile() {
	if size := measure(s.source); size.depth > maxDepth || size.objects > maxObjects {
		return
	}
	drafts := []*jsonschema.Draft{jsonschema.Draft2020}
	if _, declared := s.source["$schema"]; !declared && s.revision < protocol.Rev20251125 {
		drafts = append(drafts, jsonschema.Draft7, jsonschema.Draft4) // these revisions name no default
	}
	var firstProblems []Problem
	for _, draft := range drafts {
		if draft == jsonschema.Draft4 && s.checked {
			break // it ignores const and more, so it would excuse too many values
		}
		reading, err := s.compileAs(draft)
		var refusal *jsonschema.SchemaValidationError
		var failure *jsonschema.ValidationError
		switch {
		case err == nil:
			if s.checked = true; s.meter.attach(reading) {
				s.readings = append(s.readings, reading)
			}
		case errors.As(err, &refusal) && errors.As(refusal.Err, &failure):
			problems := s.explainRefusal(refusal.URL, failure)
			s.checked = s.checked || problems == nil
			if firstProblems == nil {
				firstProblems = problems
			}
		case hasKnownDialect(s.source):
			s.checked, s.broken = true, true
		}
	}
	if !s.checked && firstProblems != nil {
		s.invalid, s.checked = firstProblems, true
	}
}

func (s *Schema) compileAs(draft *jsonschema.Draft) (*jsonschema.Schema, error) {
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(draft)
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // the default one reads files
	compiler.UseRegexpEngine(s.meter.pattern)
	compiler.AssertFormat() // only to keep the names, for generating; the meter takes the place of the checks
	if err := compiler.AddResource(rootURL, schemacounts.InRange(s.source)); err != nil {
		return nil, err
	}
	return compiler.Compile(rootURL)
}

type size struct{ values, objects, depth int }

func measure(value any) size {
	total := size{values: 1}
	add := func(member any) {
		inner := measure(member)
		total = size{total.values + inner.values, total.objects + inner.objects, max(total.depth, inner.depth+1)}
	}
	switch value := value.(type) {
	case map[string]any:
		total.objects++
		for _, member := range value {
			add(member)
		}
	case []any:
		for _, item := range value {
			add(item)
		}
	}
	return total
}
