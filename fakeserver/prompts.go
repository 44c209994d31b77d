package fakeserver

import "github.com/mcpconform/mcp-conform/protocol"

func (s *Server) listPrompts(c call) (any, error) {
	return page(c, s.options.PageSize, "prompts", s.content.Load().prompts, func(p Prompt) protocol.Prompt { return p.Prompt })
}

func (s *Server) getPrompt(c call) (any, error) {
	var params struct {
		Name      string            `json:"name"`
		Arguments map[string]string `json:"arguments"`
	}
	if err := c.bind(&params); err != nil {
		return nil, err
	}
	p, found := find(s.content.Load().prompts, params.Name)
	if !found {
		return nil, invalidParams("Unknown prompt: %s", params.Name)
	}
	for _, argument := range p.Arguments {
		if _, given := params.Arguments[argument.Name]; argument.Required && !given {
			return nil, invalidParams("The prompt %s needs the argument %s", p.Name, argument.Name)
		}
	}
	return performance{steps: p.Steps}, nil
}
