package server

import "strings"

// MaxCompletions is the most values that a completion may have.
const MaxCompletions = 100

// Completion lists the values for an argument of a prompt, or else of a template.
type Completion struct {
	Prompt, Template string
	Argument         string
	Values           []string
}

// ArgumentsOf names the arguments of a prompt or of a template.
func (c *Content) ArgumentsOf(prompt, uriTemplate string) (names []string) {
	if t, found := Find(c.Templates, uriTemplate); found {
		return t.Pattern.Varnames()
	}
	p, _ := Find(c.Prompts, prompt)
	for _, argument := range p.Arguments {
		names = append(names, argument.Name)
	}
	return names
}

func (s *Server) complete(c Call) (any, error) {
	var params struct {
		Ref struct {
			Type string `json:"type"`
			Name string `json:"name"`
			URI  string `json:"uri"`
		} `json:"ref"`
		Argument struct {
			Name  string  `json:"name"`
			Value *string `json:"value"`
		} `json:"argument"`
	}
	if err := c.Bind(&params); err != nil {
		return nil, err
	}
	offered, ref, argument := s.Content.Load(), params.Ref, params.Argument
	var known bool
	switch ref.Type {
	case "ref/prompt":
		_, known = Find(offered.Prompts, ref.Name)
		ref.URI = ""
	case "ref/resource":
		_, isTemplate := Find(offered.Templates, ref.URI)
		_, isResource := offered.read(ref.URI)
		known, ref.Name = isTemplate || isResource, ""
	}
	if !known {
		return nil, InvalidParams("The ref names no prompt or resource of this server")
	}
	if argument.Name == "" || argument.Value == nil {
		return nil, InvalidParams("The argument needs a name and a value")
	}
	var values []string
	for _, completion := range offered.Completions {
		if completion.Prompt != ref.Name || completion.Template != ref.URI || completion.Argument != argument.Name {
			continue
		}
		for _, value := range completion.Values {
			if strings.HasPrefix(strings.ToLower(value), strings.ToLower(*argument.Value)) {
				values = append(values, value)
			}
		}
	}
	total := len(values)
	return object{"completion": object{"values": values[:min(total, MaxCompletions)], "total": total, "hasMore": total > MaxCompletions}}, nil
}
