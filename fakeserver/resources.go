package fakeserver

import (
	"github.com/yosida95/uritemplate/v3"

	"github.com/mcpconform/mcp-conform/protocol"
)

// resource is a listed resource, with either text or a blob.
type resource struct {
	protocol.Resource
	text string
	blob []byte
}

// template is a listed family of text resources.
type template struct {
	protocol.ResourceTemplate
	pattern *uritemplate.Template
	read    func(uritemplate.Values) string
}

func newTemplate(listed protocol.ResourceTemplate, read func(uritemplate.Values) string) template {
	return template{ResourceTemplate: listed, pattern: uritemplate.MustNew(listed.URITemplate), read: read}
}

type resourceContents struct {
	URI      string  `json:"uri"`
	MIMEType string  `json:"mimeType,omitzero"`
	Text     *string `json:"text,omitzero"`
	Blob     []byte  `json:"blob,omitzero"`
}

func (s *Server) listResources(c call) (any, error) {
	return page(c, s.options.PageSize, "resources", s.content.resources,
		func(r resource) protocol.Resource { return r.Resource })
}

func (s *Server) listTemplates(c call) (any, error) {
	return page(c, s.options.PageSize, "resourceTemplates", s.content.templates,
		func(t template) protocol.ResourceTemplate { return t.ResourceTemplate })
}

func (s *Server) readResource(c call) (any, error) {
	var params struct {
		URI string `json:"uri"`
	}
	if err := c.bind(&params); err != nil {
		return nil, err
	}
	if params.URI == "" {
		return nil, invalidParams("resources/read needs a uri")
	}
	contents, found := s.content.read(params.URI)
	if !found {
		return nil, &protocol.Error{Code: protocol.CodeResourceNotFound, Message: "Resource not found", Data: encode(params)}
	}
	return map[string][]resourceContents{"contents": {contents}}, nil
}

func (c *content) read(uri string) (resourceContents, bool) {
	for _, r := range c.resources {
		if r.URI != uri {
			continue
		}
		contents := resourceContents{URI: uri, MIMEType: r.MIMEType, Blob: r.blob}
		if r.blob == nil {
			contents.Text = &r.text
		}
		return contents, true
	}
	for _, t := range c.templates {
		if values := t.pattern.Match(uri); values != nil {
			return resourceContents{URI: uri, MIMEType: t.MIMEType, Text: new(t.read(values))}, true
		}
	}
	return resourceContents{}, false
}
