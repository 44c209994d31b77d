package fakeserver

import "strings"

const maxCompletions = 100

// argumentsOf names the arguments of a prompt or of a template.
func (c *content) argumentsOf(prompt, uriTemplate string) (names []string) {
	if t, found := find(c.templates, uriTemplate); found {
		return t.pattern.Varnames()
	}
	p, _ := find(c.prompts, prompt)
	for _, argument := range p.Arguments {
		names = append(names, argument.Name)
	}
	return names
}

func (s *Server) complete(c call) (any, error) {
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
	if err := c.bind(&params); err != nil {
		return nil, err
	}
	offered, ref, argument := s.content.Load(), params.Ref, params.Argument
	var known bool
	switch ref.Type {
	case "ref/prompt":
		_, known = find(offered.prompts, ref.Name)
		ref.URI = ""
	case "ref/resource":
		_, isTemplate := find(offered.templates, ref.URI)
		_, isResource := offered.read(ref.URI)
		known, ref.Name = isTemplate || isResource, ""
	}
	if !known {
		return nil, invalidParams("The ref names no prompt or resource of this server")
	}
	if argument.Name == "" || argument.Value == nil {
		return nil, invalidParams("The argument needs a name and a value")
	}
	var values []string
	for _, completion := range s.script.Completions {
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
	return object{"completion": object{"values": values[:min(total, maxCompletions)], "total": total, "hasMore": total > maxCompletions}}, nil
}
