// Package contract holds what a server offers, as users keep it in a file, and tells how two such offers differ.
package contract

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
)

// Contract is what one release of a server offers.
type Contract struct {
	// Revisions are all that it speaks, in order.
	Revisions []protocol.Revision
	// Legacy and Modern are read in the newest revision of their eras. One is nil if the server lacks that era.
	Legacy, Modern *Offer
}

// Offer is what a server offers in one era.
type Offer struct {
	// Capabilities are dotted paths, in order.
	Capabilities []string `json:"capabilities,omitzero"`
	Instructions *Text    `json:"instructions,omitzero"`
	Tools        Entries  `json:"tools,omitzero"`
	Prompts      Entries  `json:"prompts,omitzero"`
	Templates    Entries  `json:"resourceTemplates,omitzero"`
	// ListsResources is set if there are any. Resources is nil unless the user has asked for them.
	ListsResources bool    `json:"listsResources,omitzero"`
	Resources      Entries `json:"resources,omitzero"`
}

// Entries holds a list by the names or URIs of its entries.
type Entries map[string]*Entry

// Entry is a tool, a prompt, a template or a resource.
type Entry struct {
	// Name is set where the key is a URI.
	Name        string              `json:"name,omitzero"`
	Title       string              `json:"title,omitzero"`
	Description Text                `json:"description,omitzero"`
	MIMEType    string              `json:"mimeType,omitzero"`
	Annotations Hints               `json:"annotations,omitzero"`
	TaskSupport string              `json:"taskSupport,omitzero"`
	HasView     bool                `json:"hasView,omitzero"`
	Arguments   map[string]Argument `json:"arguments,omitzero"`
	Input       jsontext.Value      `json:"inputSchema,omitzero"`
	Output      jsontext.Value      `json:"outputSchema,omitzero"`
}

// Hints are a tool's annotations, as far as it states them.
type Hints struct {
	ReadOnly    *bool `json:"readOnlyHint,omitzero"`
	Destructive *bool `json:"destructiveHint,omitzero"`
	Idempotent  *bool `json:"idempotentHint,omitzero"`
	OpenWorld   *bool `json:"openWorldHint,omitzero"`
}

// Argument is one of a prompt.
type Argument struct {
	Title       string `json:"title,omitzero"`
	Description Text   `json:"description,omitzero"`
	Required    bool   `json:"required,omitzero"`
}

// Text is written as an array if it has several lines, so that a review shows which of them has changed.
type Text string

// MarshalJSONTo implements json.MarshalerTo.
func (t Text) MarshalJSONTo(out *jsontext.Encoder) error {
	if lines := strings.Split(string(t), "\n"); len(lines) > 1 {
		return json.MarshalEncode(out, lines)
	}
	return json.MarshalEncode(out, string(t))
}

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (t *Text) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	if in.PeekKind() != '[' {
		return json.UnmarshalDecode(in, (*string)(t))
	}
	var lines []string
	err := json.UnmarshalDecode(in, &lines)
	*t = Text(strings.Join(lines, "\n"))
	return err
}

// list is one of the lists of an offer.
type list struct {
	method string
	of     func(*Offer) *Entries
}

func (l list) noun() string { return inventory.Kinds[l.method].Noun }

var lists = []list{
	{protocol.MethodListTools, func(o *Offer) *Entries { return &o.Tools }},
	{protocol.MethodListPrompts, func(o *Offer) *Entries { return &o.Prompts }},
	{protocol.MethodListResourceTemplates, func(o *Offer) *Entries { return &o.Templates }},
	{protocol.MethodListResources, func(o *Offer) *Entries { return &o.Resources }},
}

// Add puts in the offer of one era. The modern one comes last, and shares the entries that the other has too.
func (c *Contract) Add(revision protocol.Revision, offer *Offer) {
	if c.Revisions = append(c.Revisions, revision); !revision.Modern() {
		c.Legacy = offer
		return
	}
	if c.Modern = offer; c.Legacy != nil {
		c.Legacy.ListsResources = c.Legacy.ListsResources || offer.ListsResources
		c.Modern = c.Legacy.patched(c.Legacy.differences(offer))
	}
}

// main returns the offer that most hosts get.
func (c *Contract) main() *Offer {
	if c.Legacy != nil {
		return c.Legacy
	}
	return c.Modern
}

// HasResources reports whether the contract holds the list of resources.
func (c *Contract) HasResources() bool { return c.main().Resources != nil }

func (o *Offer) instructions() string {
	if o.Instructions == nil {
		return ""
	}
	return string(*o.Instructions)
}
