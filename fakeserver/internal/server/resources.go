package server

import (
	"strings"

	"github.com/yosida95/uritemplate/v3"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/protocol"
)

// Resource is a listed resource. It is text unless it has a Blob.
type Resource struct {
	protocol.Resource
	Text string
	Blob []byte
}

// Template is a listed family of text resources, ready to be matched.
type Template struct {
	protocol.ResourceTemplate
	Pattern *uritemplate.Template
	Text    func(uri string, variables map[string]string) string
}

type resourceContents struct {
	URI      string        `json:"uri"`
	MIMEType string        `json:"mimeType,omitzero"`
	Text     *string       `json:"text,omitzero"`
	Blob     []byte        `json:"blob,omitzero"`
	Meta     protocol.Meta `json:"_meta,omitzero"`
}

func readResult(contents resourceContents) object {
	return object{"contents": []resourceContents{contents}}
}

func (s *Server) listResources(c Call) (any, error) {
	return page(c, s.Options.PageSize, "resources", s.Content.Load().Resources,
		func(r Resource) protocol.Resource { return r.Resource })
}

func (s *Server) listTemplates(c Call) (any, error) {
	return page(c, s.Options.PageSize, "resourceTemplates", s.Content.Load().Templates,
		func(t Template) protocol.ResourceTemplate { return t.ResourceTemplate })
}

func (s *Server) readResource(c Call) (any, error) {
	uri, err := c.uri()
	if err != nil {
		return nil, err
	}
	contents, found := s.Content.Load().read(uri)
	if !found {
		return nil, c.ResourceNotFound(uri)
	}
	return readResult(contents), nil
}

func (c Call) uri() (string, error) {
	uri := jsonmatch.Lookup(c.Params, "uri")
	if uri.Kind() != '"' || wire.Text(uri) == "" {
		return "", InvalidParams("%s needs a uri", c.Method)
	}
	return wire.Text(uri), nil
}

// ResourceNotFound makes the error for an unknown resource, whose code depends on the revision.
func (c Call) ResourceNotFound(uri string) error {
	code := protocol.CodeResourceNotFound
	if c.Revision.Modern() {
		code = protocol.CodeInvalidParams
	}
	return &protocol.Error{Code: code, Message: "Resource not found", Data: wire.Encode(object{"uri": uri})}
}

func (c *Content) read(uri string) (resourceContents, bool) {
	if r, found := Find(c.Resources, uri); found {
		contents := resourceContents{URI: uri, MIMEType: r.MIMEType, Blob: r.Blob}
		if settings := r.Meta["ui"]; settings != nil { // hosts look for those of a view here
			contents.Meta = protocol.Meta{"ui": settings}
		}
		if r.Blob == nil {
			contents.Text = &r.Text
		}
		return contents, true
	}
	for _, t := range c.Templates {
		values := t.Pattern.Match(uri)
		if values == nil {
			continue
		}
		variables := map[string]string{}
		for name, value := range values {
			variables[name] = strings.Join(value.V, ",")
		}
		return resourceContents{URI: uri, MIMEType: t.MIMEType, Text: new(t.Text(uri, variables))}, true
	}
	return resourceContents{}, false
}
