package fakeserver

import (
	"bytes"
	"errors"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/dlclark/regexp2/v2"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// compiledSchemas spares each new server the work on the default tools.
var compiledSchemas sync.Map

func compileSchema(text jsontext.Value) (*jsonschema.Schema, error) {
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
	if err := c.AddResource(location, document); err != nil {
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

// schemaMistake boils an error of compileSchema down to one cause, and the path to it from at.
func schemaMistake(at string, err error) mistake {
	invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err)
	if !ok {
		return mistake{at, err.Error()}
	}
	cause, ok := errors.AsType[*jsonschema.ValidationError](invalid.Err)
	if !ok {
		return mistake{at, err.Error()}
	}
	for len(cause.Causes) > 0 {
		cause = cause.Causes[0]
	}
	path := []string{at}
	for _, name := range cause.InstanceLocation {
		if _, err := strconv.Atoi(name); err == nil {
			path = append(path, "["+name+"]")
		} else {
			path = append(path, "."+name)
		}
	}
	return mistake{strings.Join(path, ""), "not JSON Schema: " + cause.ErrorKind.LocalizedString(message.NewPrinter(language.English))}
}

func validate(schema *jsonschema.Schema, value jsontext.Value) error {
	instance, err := jsonschema.UnmarshalJSON(bytes.NewReader(value))
	if err != nil {
		return err
	}
	return schema.Validate(instance)
}

func describesObject(schema jsontext.Value) bool { return asText(member(schema, "type")) == "object" }
