package protocol

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// ContentType is the kind of a Content.
type ContentType string

// The kinds of content. The last two occur in sampling only.
const (
	ContentText         ContentType = "text"
	ContentImage        ContentType = "image"
	ContentAudio        ContentType = "audio"
	ContentResourceLink ContentType = "resource_link"
	ContentResource     ContentType = "resource"
	ContentToolUse      ContentType = "tool_use"
	ContentToolResult   ContentType = "tool_result"
)

func (t ContentType) known() bool {
	switch t {
	case ContentText, ContentImage, ContentAudio, ContentResourceLink, ContentResource, ContentToolUse, ContentToolResult:
		return true
	}
	return false
}

// Content is one block of a result or a message. Type says which fields apply.
type Content struct {
	Type ContentType `json:"type"`

	// Text.
	Text string `json:"text,omitzero"`

	// An image or audio. Data is base64 on the wire only.
	Data     []byte `json:"data,omitzero"`
	MIMEType string `json:"mimeType,omitzero"`

	// A resource link, which may have a MIMEType too.
	URI         string `json:"uri,omitzero"`
	Name        string `json:"name,omitzero"`
	Title       string `json:"title,omitzero"`
	Description string `json:"description,omitzero"`
	Size        *int64 `json:"size,omitzero"`
	Icons       []Icon `json:"icons,omitzero"`

	// An embedded resource.
	Resource *ResourceContents `json:"resource,omitzero"`

	// A model's use of the tool called Name.
	ID    string         `json:"id,omitzero"`
	Input jsontext.Value `json:"input,omitzero"`

	// The result of such a use.
	ToolUseID         string         `json:"toolUseId,omitzero"`
	Content           []Content      `json:"content,omitzero"`
	StructuredContent jsontext.Value `json:"structuredContent,omitzero"`
	IsError           bool           `json:"isError,omitzero"`

	Annotations *Annotations `json:"annotations,omitzero"`
	Meta        Meta         `json:"_meta,omitzero"`

	// Raw is the whole block if its kind is unknown. It is then encoded as it came.
	Raw jsontext.Value `json:"-"`
}

// TextContent returns a block of text.
func TextContent(text string) Content { return Content{Type: ContentText, Text: text} }

// contentFields is Content without its methods.
type contentFields Content

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (c *Content) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	block, err := decoder.ReadValue()
	if err != nil {
		return err
	}
	*c = Content{}
	if err = Unmarshal(block, (*contentFields)(c)); err == nil && c.Type.known() {
		return nil
	}
	// An unknown kind may use a known name for a value of another shape.
	var kind struct {
		Type ContentType `json:"type"`
	}
	if Unmarshal(block, &kind) != nil || kind.Type.known() {
		return err
	}
	*c = Content{Type: kind.Type, Raw: block.Clone()}
	return nil
}

// MarshalJSONTo implements json.MarshalerTo. It writes the members that a kind requires even if they are empty.
func (c Content) MarshalJSONTo(encoder *jsontext.Encoder) error {
	if c.Raw != nil {
		return encoder.WriteValue(c.Raw)
	}
	switch {
	case c.Type == ContentText:
		return json.MarshalEncode(encoder, struct {
			contentFields
			Text string `json:"text"`
		}{contentFields(c), c.Text})
	case c.Type == ContentToolUse && c.Input == nil:
		c.Input = jsontext.Value("{}")
	case c.Type == ContentToolResult && c.Content == nil:
		c.Content = []Content{}
	}
	return json.MarshalEncode(encoder, contentFields(c))
}

// ResourceContents is the text of a resource, or its bytes if Blob is not nil.
type ResourceContents struct {
	URI      string `json:"uri"`
	MIMEType string `json:"mimeType,omitzero"`
	Text     string `json:"text,omitzero"`
	Blob     []byte `json:"blob,omitzero"`
	Meta     Meta   `json:"_meta,omitzero"`
}

// MarshalJSONTo implements json.MarshalerTo. It writes an empty text too.
func (r ResourceContents) MarshalJSONTo(encoder *jsontext.Encoder) error {
	type fields ResourceContents
	if r.Blob != nil {
		return json.MarshalEncode(encoder, fields(r))
	}
	return json.MarshalEncode(encoder, struct {
		fields
		Text string `json:"text"`
	}{fields(r), r.Text})
}
