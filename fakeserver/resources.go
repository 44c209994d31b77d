package fakeserver

import (
	"strings"

	"github.com/yosida95/uritemplate/v3"

	"github.com/mcpconform/mcp-conform/protocol"
)

// template is a Template, ready to be matched.
type template struct {
	Template
	pattern *uritemplate.Template
}

type resourceContents struct {
	URI      string  `json:"uri"`
	MIMEType string  `json:"mimeType,omitzero"`
	Text     *string `json:"text,omitzero"`
	Blob     []byte  `json:"blob,omitzero"`
}

func readResult(contents resourceContents) object {
	return object{"contents": []resourceContents{contents}}
}

func (s *Server) listResources(c call) (any, error) {
	return page(c, s.options.PageSize, "resources", s.content.Load().resources,
		func(r Resource) protocol.Resource { return r.Resource })
}

func (s *Server) listTemplates(c call) (any, error) {
	return page(c, s.options.PageSize, "resourceTemplates", s.content.Load().templates,
		func(t template) protocol.ResourceTemplate { return t.ResourceTemplate })
}

func (s *Server) readResource(c call) (any, error) {
	uri, err := c.uri()
	if err != nil {
		return nil, err
	}
	contents, found := s.content.Load().read(uri)
	if !found {
		return nil, c.resourceNotFound(uri)
	}
	return readResult(contents), nil
}

func (c call) uri() (string, error) {
	uri := member(c.Params, "uri")
	if uri.Kind() != '"' || asText(uri) == "" {
		return "", invalidParams("%s needs a uri", c.Method)
	}
	return asText(uri), nil
}

func (c call) resourceNotFound(uri string) error {
	code := protocol.CodeResourceNotFound
	if c.revision.Modern() {
		code = protocol.CodeInvalidParams
	}
	return &protocol.Error{Code: code, Message: "Resource not found", Data: encode(object{"uri": uri})}
}

func (c *content) read(uri string) (resourceContents, bool) {
	if r, found := find(c.resources, uri); found {
		contents := resourceContents{URI: uri, MIMEType: r.MIMEType, Blob: r.Blob}
		if r.Blob == nil {
			contents.Text = &r.Text
		}
		return contents, true
	}
	for _, t := range c.templates {
		values := t.pattern.Match(uri)
		if values == nil {
			continue
		}
		arguments := object{}
		for name, value := range values {
			arguments[name] = strings.Join(value.V, ",")
		}
		q := quotable{"arguments": encode(arguments), "params": encode(object{"uri": uri})}
		return resourceContents{URI: uri, MIMEType: t.MIMEType, Text: new(q.inText(t.Text))}, true
	}
	return resourceContents{}, false
}
