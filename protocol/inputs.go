package protocol

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// IncludeContext says whose context a sampling request wants added to its prompt.
type IncludeContext string

// The values of IncludeContext. An empty one means IncludeNone.
const (
	IncludeNone       IncludeContext = "none"
	IncludeThisServer IncludeContext = "thisServer"
	IncludeAllServers IncludeContext = "allServers"
)

// CreateMessageParams are the params of sampling/createMessage.
type CreateMessageParams struct {
	Messages         []SamplingMessage `json:"messages"`
	SystemPrompt     string            `json:"systemPrompt,omitzero"`
	IncludeContext   IncludeContext    `json:"includeContext,omitzero"`
	ModelPreferences *ModelPreferences `json:"modelPreferences,omitzero"`
	Temperature      *float64          `json:"temperature,omitzero"`
	MaxTokens        int               `json:"maxTokens"`
	StopSequences    []string          `json:"stopSequences,omitzero"`
	Tools            []Tool            `json:"tools,omitzero"`
	ToolChoice       *ToolChoice       `json:"toolChoice,omitzero"`
	Metadata         jsontext.Value    `json:"metadata,omitzero"`
	Meta             Meta              `json:"_meta,omitzero"`
}

// ModelPreferences guide the choice of a model. Each priority lies in 0..1.
type ModelPreferences struct {
	Hints                []ModelHint `json:"hints,omitzero"`
	CostPriority         *float64    `json:"costPriority,omitzero"`
	SpeedPriority        *float64    `json:"speedPriority,omitzero"`
	IntelligencePriority *float64    `json:"intelligencePriority,omitzero"`
}

// ModelHint is part of the name of a preferred model.
type ModelHint struct {
	Name string `json:"name,omitzero"`
}

// ToolChoice says whether the model is to use tools.
type ToolChoice struct {
	// Mode is "auto", "required" or "none".
	Mode string `json:"mode,omitzero"`
}

// SamplingMessage is one turn of a conversation with a model.
type SamplingMessage struct {
	Role    Role            `json:"role"`
	Content SamplingContent `json:"content"`
	Meta    Meta            `json:"_meta,omitzero"`
}

// SamplingContent is the blocks of one turn. A single block is encoded without an array, which
// is the only form before 2025-11-25.
type SamplingContent []Content

// MarshalJSONTo implements json.MarshalerTo.
func (s SamplingContent) MarshalJSONTo(encoder *jsontext.Encoder) error {
	if len(s) == 1 {
		return json.MarshalEncode(encoder, s[0])
	}
	return json.MarshalEncode(encoder, []Content(s))
}

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (s *SamplingContent) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() != '{' {
		return json.UnmarshalDecode(decoder, (*[]Content)(s))
	}
	*s = make(SamplingContent, 1)
	return json.UnmarshalDecode(decoder, &(*s)[0])
}

// CreateMessageResult answers sampling/createMessage.
type CreateMessageResult struct {
	Role    Role            `json:"role"`
	Content SamplingContent `json:"content"`
	Model   string          `json:"model"`
	// StopReason is "endTurn", "stopSequence", "maxTokens", "toolUse" or a provider's own.
	StopReason string `json:"stopReason,omitzero"`
	Meta       Meta   `json:"_meta,omitzero"`
}

// ElicitParams are the params of elicitation/create.
type ElicitParams struct {
	// Mode is "form", "url", or empty for a form.
	Mode            string         `json:"mode,omitzero"`
	Message         string         `json:"message"`
	RequestedSchema jsontext.Value `json:"requestedSchema,omitzero"`
	URL             string         `json:"url,omitzero"`
	ElicitationID   string         `json:"elicitationId,omitzero"` // 2025-11-25 only
	Meta            Meta           `json:"_meta,omitzero"`
}

// ElicitAction is what the user did about an elicitation.
type ElicitAction string

// The actions.
const (
	ElicitAccept  ElicitAction = "accept"
	ElicitDecline ElicitAction = "decline"
	ElicitCancel  ElicitAction = "cancel"
)

// ElicitResult answers elicitation/create.
type ElicitResult struct {
	Action ElicitAction `json:"action"`
	// Content holds the fields of an accepted form: strings, numbers, booleans and lists of strings.
	Content map[string]any `json:"content,omitzero"`
}

// Root is a directory or a file that a server may work in.
type Root struct {
	URI  string `json:"uri"`
	Name string `json:"name,omitzero"`
	Meta Meta   `json:"_meta,omitzero"`
}
