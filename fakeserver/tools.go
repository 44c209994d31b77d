package fakeserver

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcpconform/mcp-conform/protocol"
)

// tool is a listed tool, and what calling it does.
type tool struct {
	protocol.Tool
	input *jsonschema.Schema
	// run gets arguments that match input, and returns a value that matches OutputSchema.
	run func(arguments jsontext.Value) (any, error)
}

type textContent struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

func text(s string) textContent { return textContent{Type: "text", Text: s} }

type toolResult struct {
	Content    []textContent  `json:"content"`
	Structured jsontext.Value `json:"structuredContent,omitzero"`
	IsError    bool           `json:"isError,omitzero"`
}

func toolError(message string) toolResult {
	return toolResult{Content: []textContent{text(message)}, IsError: true}
}

// newTool is for the server's own tools: it panics on an input schema that does not compile.
func newTool[Arguments any](listed protocol.Tool, run func(Arguments) (any, error)) tool {
	location := "urn:fakeserver:" + listed.Name
	compiler := jsonschema.NewCompiler()
	schema, err := jsonschema.UnmarshalJSON(bytes.NewReader(listed.InputSchema))
	if err == nil {
		err = compiler.AddResource(location, schema)
	}
	if err != nil {
		panic(fmt.Errorf("fakeserver: the schema of %s: %w", listed.Name, err))
	}
	return tool{Tool: listed, input: compiler.MustCompile(location), run: func(raw jsontext.Value) (any, error) {
		var arguments Arguments
		if err := protocol.Unmarshal(raw, &arguments); err != nil {
			return nil, err
		}
		return run(arguments)
	}}
}

func (s *Server) listTools(c call) (any, error) {
	revision := c.session.revision()
	return page(c, s.options.PageSize, "tools", s.content.tools, func(t tool) protocol.Tool {
		if revision < protocol.Rev20250618 {
			t.OutputSchema = nil
		}
		if revision < protocol.Rev20250326 {
			t.Annotations = nil
		}
		return t.Tool
	})
}

func (s *Server) callTool(c call) (any, error) {
	params := struct {
		Name      string         `json:"name"`
		Arguments jsontext.Value `json:"arguments"`
	}{Arguments: jsontext.Value("{}")}
	if err := c.bind(&params); err != nil {
		return nil, err
	}
	at := slices.IndexFunc(s.content.tools, func(t tool) bool { return t.Name == params.Name })
	if at < 0 {
		return nil, invalidParams("Unknown tool: %s", params.Name)
	}
	if params.Arguments.Kind() != '{' {
		return nil, invalidParams("The arguments are not an object")
	}
	return s.content.tools[at].call(params.Arguments, c.session.revision())
}

func (t tool) call(arguments jsontext.Value, revision protocol.Revision) (any, error) {
	instance, err := jsonschema.UnmarshalJSON(bytes.NewReader(arguments))
	if err == nil {
		err = t.input.Validate(instance)
	}
	if err != nil {
		// 2025-11-25 made this a result, so that the model can read it and try again.
		if revision >= protocol.Rev20251125 {
			return toolError("Invalid arguments: " + err.Error()), nil
		}
		return nil, invalidParams("Invalid arguments: %v", err)
	}
	output, err := t.run(arguments)
	if err != nil {
		return toolError(err.Error()), nil
	}
	structured := encode(output)
	result := toolResult{Content: []textContent{text(string(structured))}}
	if revision >= protocol.Rev20250618 {
		result.Structured = structured
	}
	return result, nil
}
