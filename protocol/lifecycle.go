package protocol

import "github.com/go-json-experiment/json/jsontext"

// Meta is a _meta object. Its values stay JSON, because their meaning depends on the key.
type Meta map[string]jsontext.Value

// Implementation identifies a client or a server.
type Implementation struct {
	Name        string `json:"name"`
	Version     string `json:"version"`
	Title       string `json:"title,omitzero"`
	Description string `json:"description,omitzero"`
	WebsiteURL  string `json:"websiteUrl,omitzero"`
	Icons       []Icon `json:"icons,omitzero"`
}

// Icon is an image that a host may show beside a name.
type Icon struct {
	Src      string   `json:"src"`
	MIMEType string   `json:"mimeType,omitzero"`
	Sizes    []string `json:"sizes,omitzero"`
	Theme    string   `json:"theme,omitzero"`
}

// Capability is a capability without settings. A nil pointer to it means "not declared".
type Capability struct{}

// ListCapability is a capability for a list that may announce its changes.
type ListCapability struct {
	ListChanged bool `json:"listChanged,omitzero"`
}

// ResourcesCapability is what a server offers for resources.
type ResourcesCapability struct {
	ListChanged bool `json:"listChanged,omitzero"`
	Subscribe   bool `json:"subscribe,omitzero"`
}

// ServerCapabilities is what a server declares.
type ServerCapabilities struct {
	Tools        *ListCapability           `json:"tools,omitzero"`
	Prompts      *ListCapability           `json:"prompts,omitzero"`
	Resources    *ResourcesCapability      `json:"resources,omitzero"`
	Logging      *Capability               `json:"logging,omitzero"`
	Completions  *Capability               `json:"completions,omitzero"`
	Tasks        jsontext.Value            `json:"tasks,omitzero"`
	Extensions   map[string]jsontext.Value `json:"extensions,omitzero"`
	Experimental map[string]jsontext.Value `json:"experimental,omitzero"`
}

// SamplingCapability is what a client offers for sampling.
type SamplingCapability struct {
	Context *Capability `json:"context,omitzero"`
	Tools   *Capability `json:"tools,omitzero"`
}

// ElicitationCapability is what a client offers for elicitation. With neither mode set, it offers forms.
type ElicitationCapability struct {
	Form *Capability `json:"form,omitzero"`
	URL  *Capability `json:"url,omitzero"`
}

// ClientCapabilities is what a client declares.
type ClientCapabilities struct {
	Roots        *ListCapability           `json:"roots,omitzero"`
	Sampling     *SamplingCapability       `json:"sampling,omitzero"`
	Elicitation  *ElicitationCapability    `json:"elicitation,omitzero"`
	Extensions   map[string]jsontext.Value `json:"extensions,omitzero"`
	Experimental map[string]jsontext.Value `json:"experimental,omitzero"`
}

// InitializeParams opens the handshake of the legacy era.
type InitializeParams struct {
	ProtocolVersion Revision           `json:"protocolVersion"`
	Capabilities    ClientCapabilities `json:"capabilities"`
	ClientInfo      Implementation     `json:"clientInfo"`
}

// InitializeResult is the server's half of the handshake.
type InitializeResult struct {
	ProtocolVersion Revision           `json:"protocolVersion"`
	Capabilities    ServerCapabilities `json:"capabilities"`
	ServerInfo      Implementation     `json:"serverInfo"`
	Instructions    string             `json:"instructions,omitzero"`
	Meta            Meta               `json:"_meta,omitzero"`
}
