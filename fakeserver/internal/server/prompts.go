package server

import "github.com/mcpconform/mcp-conform/protocol"

// Prompt is a listed prompt.
type Prompt struct {
	protocol.Prompt
	Work Method // runs for a request that has the required arguments
}

func (s *Server) listPrompts(c Call) (any, error) {
	return page(c, s.Options.PageSize, "prompts", s.Content.Load().Prompts, func(p Prompt) protocol.Prompt { return p.Prompt })
}

func (s *Server) getPrompt(c Call) (any, error) {
	var params struct {
		Name      string            `json:"name"`
		Arguments map[string]string `json:"arguments"`
	}
	if err := c.Bind(&params); err != nil {
		return nil, err
	}
	p, found := Find(s.Content.Load().Prompts, params.Name)
	if !found {
		return nil, InvalidParams("Unknown prompt: %s", params.Name)
	}
	for _, argument := range p.Arguments {
		if _, given := params.Arguments[argument.Name]; argument.Required && !given {
			return nil, InvalidParams("The prompt %s needs the argument %s", p.Name, argument.Name)
		}
	}
	return p.Work(s, c)
}
