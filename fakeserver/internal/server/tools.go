package server

import (
	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcpconform/mcp-conform/protocol"
)

// Tool is a listed tool, ready to be called.
type Tool struct {
	protocol.Tool
	Work    Method             // runs for a call with valid arguments
	Input   *jsonschema.Schema // nil takes any object
	Headers []protocol.HeaderParam
	// ViewOnRequest keeps its _meta from a client that has not declared the Apps extension.
	ViewOnRequest bool
}

func (s *Server) listTools(c Call) (any, error) {
	return page(c, s.Options.PageSize, "tools", s.Content.Load().Tools, func(t Tool) protocol.Tool {
		if c.Revision < protocol.Rev20250618 || !c.Revision.Modern() && !DescribesObject(t.OutputSchema) {
			t.OutputSchema = nil
		}
		if c.Revision < protocol.Rev20250326 {
			t.Annotations = nil
		}
		if c.Revision != TaskRevision {
			t.Execution = nil
		}
		if t.ViewOnRequest && !c.Declares(protocol.ExtensionApps) {
			t.Meta = nil
		}
		return t.Tool
	})
}

func (s *Server) callTool(c Call) (any, error) {
	params := struct {
		Name      string         `json:"name"`
		Arguments jsontext.Value `json:"arguments"`
	}{Arguments: jsontext.Value("{}")}
	if err := c.Bind(&params); err != nil {
		return nil, err
	}
	t, found := Find(s.Content.Load().Tools, params.Name)
	if !found {
		return nil, InvalidParams("Unknown tool: %s", params.Name)
	}
	if params.Arguments.Kind() != '{' {
		return nil, InvalidParams("The arguments are not an object")
	}
	return s.runTool(c, t, func(*Server, Call) (any, error) { return t.call(s, c, params.Arguments) })
}

func (t Tool) call(s *Server, c Call, arguments jsontext.Value) (any, error) {
	if t.Input == nil {
		return t.Work(s, c)
	}
	if err := Validate(t.Input, arguments); err != nil {
		// 2025-11-25 made this a result, so that the model can read it and try again.
		if c.Revision >= protocol.Rev20251125 {
			return ToolError("Invalid arguments: " + err.Error()), nil
		}
		return nil, InvalidParams("Invalid arguments: %v", err)
	}
	return t.Work(s, c)
}
