package fakeserver

import (
	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcpconform/mcp-conform/protocol"
)

// tool is a Tool, ready to be called.
type tool struct {
	Tool
	input   *jsonschema.Schema
	headers []protocol.HeaderParam
}

func (s *Server) listTools(c call) (any, error) {
	return page(c, s.options.PageSize, "tools", s.content.Load().tools, func(t tool) protocol.Tool {
		if c.revision < protocol.Rev20250618 || !c.revision.Modern() && !describesObject(t.OutputSchema) {
			t.OutputSchema = nil
		}
		if c.revision < protocol.Rev20250326 {
			t.Annotations = nil
		}
		if c.revision != taskRevision {
			t.Execution = nil
		}
		return t.Tool.Tool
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
	t, found := find(s.content.Load().tools, params.Name)
	if !found {
		return nil, invalidParams("Unknown tool: %s", params.Name)
	}
	if params.Arguments.Kind() != '{' {
		return nil, invalidParams("The arguments are not an object")
	}
	return s.runTool(c, t, func(*Server, call) (any, error) { return t.work(c, params.Arguments) })
}

func (t tool) work(c call, arguments jsontext.Value) (any, error) {
	if err := validate(t.input, arguments); err != nil {
		// 2025-11-25 made this a result, so that the model can read it and try again.
		if c.revision >= protocol.Rev20251125 {
			return toolError("Invalid arguments: " + err.Error()), nil
		}
		return nil, invalidParams("Invalid arguments: %v", err)
	}
	return performance{steps: t.Steps}, nil
}
