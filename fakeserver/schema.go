package fakeserver

import (
	"bytes"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// compiledSchemas spares each new server the work on the default tools.
var compiledSchemas sync.Map

func compileSchema(text jsontext.Value) (*jsonschema.Schema, error) {
	if known, ok := compiledSchemas.Load(string(text)); ok {
		return known.(*jsonschema.Schema), nil
	}
	const location = "urn:fakeserver:schema"
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	c := jsonschema.NewCompiler()
	c.UseLoader(jsonschema.SchemeURLLoader{}) // the default would read a $ref to a file
	if err := c.AddResource(location, document); err != nil {
		return nil, err
	}
	schema, err := c.Compile(location)
	if err == nil {
		compiledSchemas.Store(string(text), schema)
	}
	return schema, err
}

func validate(schema *jsonschema.Schema, value jsontext.Value) error {
	instance, err := jsonschema.UnmarshalJSON(bytes.NewReader(value))
	if err != nil {
		return err
	}
	return schema.Validate(instance)
}

func describesObject(schema jsontext.Value) bool { return asText(member(schema, "type")) == "object" }
