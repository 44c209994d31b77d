package fakeserver

import (
	"slices"

	"github.com/mcpconform/mcp-conform/protocol"
)

// prompt is a listed prompt, which renders as one message from the user.
type prompt struct {
	protocol.Prompt
	render func(arguments map[string]string) string
}

type promptMessage struct {
	Role    protocol.Role `json:"role"`
	Content textContent   `json:"content"`
}

type promptResult struct {
	Description string          `json:"description,omitzero"`
	Messages    []promptMessage `json:"messages"`
}

func (s *Server) listPrompts(c call) (any, error) {
	return page(c, s.options.PageSize, "prompts", s.content.prompts, func(p prompt) protocol.Prompt { return p.Prompt })
}

func (s *Server) getPrompt(c call) (any, error) {
	var params struct {
		Name      string            `json:"name"`
		Arguments map[string]string `json:"arguments"`
	}
	if err := c.bind(&params); err != nil {
		return nil, err
	}
	at := slices.IndexFunc(s.content.prompts, func(p prompt) bool { return p.Name == params.Name })
	if at < 0 {
		return nil, invalidParams("Unknown prompt: %s", params.Name)
	}
	p := s.content.prompts[at]
	for _, argument := range p.Arguments {
		if _, given := params.Arguments[argument.Name]; argument.Required && !given {
			return nil, invalidParams("The prompt %s needs the argument %s", p.Name, argument.Name)
		}
	}
	message := promptMessage{Role: protocol.RoleUser, Content: text(p.render(params.Arguments))}
	return promptResult{Description: p.Description, Messages: []promptMessage{message}}, nil
}
