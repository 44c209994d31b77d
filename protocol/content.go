package protocol

import (
	"bytes"
	"fmt"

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

	// Raw is the whole block if its kind is unknown, or if it nests blocks deeper than the
	// protocol does. It is then encoded as it came.
	Raw jsontext.Value `json:"-"`
}

// TextContent returns a block of text.
func TextContent(text string) Content { return Content{Type: ContentText, Text: text} }

// contentFields is Content without its methods.
type contentFields Content

// leadingKind returns the kind of the block that comes next in unread, if that is its first member.
func leadingKind(unread []byte) []byte {
	rest := unread[:min(len(unread), 128)]
	for _, token := range []string{`{`, `"type"`, `"`} {
		// The decoder checks the separators later.
		var found bool
		if rest, found = bytes.CutPrefix(bytes.TrimLeft(rest, ",: \t\r\n"), []byte(token)); !found {
			return nil
		}
	}
	if kind, _, whole := bytes.Cut(rest, []byte(`"`)); whole {
		return kind
	}
	return nil
}

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (c *Content) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	*c = Content{}
	// Most blocks show at once that their text is not needed for Raw, which saves a pass over it.
	if kind := ContentType(leadingKind(decoder.UnreadBuffer())); kind.known() && kind != ContentToolResult {
		return json.UnmarshalDecode(decoder, (*contentFields)(c))
	}
	block, err := decoder.ReadValue()
	if err != nil {
		return err
	}
	return c.decode(block, false)
}

// decode stops at the blocks within a block, as the protocol does. Each level reads all that is
// below it again, so without an end the work would grow with the square of the depth.
func (c *Content) decode(block jsontext.Value, nested bool) error {
	var fields struct {
		contentFields
		Content []jsontext.Value `json:"content"`
	}
	if err := Unmarshal(block, &fields); err != nil || !fields.Type.known() {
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
	*c = Content(fields.contentFields)
	if fields.Content == nil {
		return nil
	}
	if nested {
		c.Raw = block.Clone()
		return nil
	}
	c.Content = make([]Content, len(fields.Content))
	for i, inner := range fields.Content {
		if err := c.Content[i].decode(inner, true); err != nil {
			return fmt.Errorf("content[%d]: %w", i, err)
		}
	}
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
