package protocol

import (
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
)

// Error codes of JSON-RPC.
const (
	CodeParseError     = -32700
	CodeInvalidRequest = -32600
	CodeMethodNotFound = -32601
	CodeInvalidParams  = -32602
	CodeInternalError  = -32603
)

// Error codes of MCP.
const (
	CodeSamplingRefused        = -1
	CodeResourceNotFound       = -32002 // up to 2025-11-25
	CodeURLElicitationRequired = -32042 // 2025-11-25 only
	CodeHeaderMismatch         = -32020 // from 2026-07-28
	CodeMissingCapability      = -32021 // from 2026-07-28
	CodeUnsupportedVersion     = -32022 // from 2026-07-28
)

// Error is the error member of a response.
type Error struct {
	Code    int            `json:"code"`
	Message string         `json:"message"`
	Data    jsontext.Value `json:"data,omitzero"`
}

func (e *Error) Error() string { return fmt.Sprintf("MCP error %d: %s", e.Code, e.Message) }

// Is lets errors.Is match on the code alone: errors.Is(err, &Error{Code: CodeMethodNotFound}).
func (e *Error) Is(target error) bool {
	other, ok := target.(*Error)
	return ok && other.Code == e.Code
}

// UnsupportedVersionData is the Data of an error with CodeUnsupportedVersion.
type UnsupportedVersionData struct {
	Supported []Revision `json:"supported"`
	Requested Revision   `json:"requested"`
}
