package server

import (
	"bytes"
	"sync"
	"time"

	"github.com/dlclark/regexp2/v2"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/internal/schemacounts"
)

// compiledSchemas spares each new server the work on the default tools.
var compiledSchemas sync.Map

// CompileSchema reads a JSON Schema, and follows no reference that leads out of it.
func CompileSchema(text jsontext.Value) (*jsonschema.Schema, error) {
	if known, ok := compiledSchemas.Load(string(text)); ok {
		return known.(*jsonschema.Schema), nil
	}
	const location = "fake:///schema" // under an opaque URI, a relative $ref would mean the schema itself
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	c := jsonschema.NewCompiler()
	c.UseLoader(jsonschema.SchemeURLLoader{}) // the default would read a $ref to a file
	c.UseRegexpEngine(compilePattern)
	if err := c.AddResource(location, schemacounts.InRange(document)); err != nil {
		return nil, err
	}
	schema, err := c.Compile(location)
	if err == nil {
		compiledSchemas.Store(string(text), schema)
	}
	return schema, err
}

// ecmaPattern is a regular expression of ECMAScript, which has lookahead where Go has none.
type ecmaPattern struct{ *regexp2.Regexp }

func compilePattern(source string) (jsonschema.Regexp, error) {
	compiled, err := regexp2.Compile(source, regexp2.ECMAScript|regexp2.Unicode)
	if err != nil { // Unicode mode refuses escapes that are sloppy but common, such as \_
		compiled, err = regexp2.Compile(source, regexp2.ECMAScript)
	}
	if err != nil {
		return nil, err
	}
	compiled.MatchTimeout = time.Second
	return ecmaPattern{compiled}, nil
}

func (p ecmaPattern) MatchString(text string) bool {
	matched, _ := p.Regexp.MatchString(text) // a match that takes too long is none
	return matched
}

// Validate checks a value against a schema.
func Validate(schema *jsonschema.Schema, value jsontext.Value) error {
	instance, err := jsonschema.UnmarshalJSON(bytes.NewReader(value))
	if err != nil {
		return err
	}
	return schema.Validate(instance)
}

// DescribesObject reports whether a schema has the type "object".
func DescribesObject(schema jsontext.Value) bool {
	return wire.Text(jsonmatch.Lookup(schema, "type")) == "object"
}
