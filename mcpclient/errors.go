package mcpclient

import (
	"context"
	"errors"
	"fmt"

	"github.com/mcpconform/mcp-conform/legacy"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport"
)

// Match these with errors.Is. With errors.As, an error response is a *protocol.Error, an HTTP
// status a *transport.StatusError, and the end of a child process a *transport.ExitError.
var (
	// ErrNotReady means that Initialize has not finished.
	ErrNotReady = errors.New("the client is not initialized")
	// ErrClosed means that either side has ended the connection.
	ErrClosed = transport.ErrClosed
	// ErrTimeout means that Options.Timeout or the context's deadline has passed.
	ErrTimeout = context.DeadlineExceeded
	// ErrCapabilityMissing means that one side needs what the other has not declared.
	ErrCapabilityMissing = errors.New("capability missing")
	// ErrUnsupportedRevision means that client and server have no revision in common.
	ErrUnsupportedRevision = legacy.ErrUnsupportedRevision
	// ErrEndlessList means that a list repeated a cursor, or went past the bound on pages or bytes.
	ErrEndlessList = errors.New("the list does not end")
	// ErrTooManyRounds means that the server still wanted input after Options.MaxRounds.
	ErrTooManyRounds = errors.New("too many rounds of input")
	// ErrTaskCancelled means that a task has ended without a result.
	ErrTaskCancelled = errors.New("the task was cancelled")
	// ErrSamplingRefused is matched by every *RefusalError.
	ErrSamplingRefused = errors.New("sampling was refused")
	// ErrSubscriptionEnded tells Options.OnWarning that a subscription brings no more notifications.
	ErrSubscriptionEnded = errors.New("the subscription has ended")
)

// RefusalError says that the host refused to sample. The call that needed it was not sent again.
type RefusalError struct {
	// Step is "request" or "response".
	Step string
	// Err is the approver's reason, which the server never sees.
	Err error
}

func (e *RefusalError) Error() string {
	return fmt.Sprintf("the sampling %s was refused: %v", e.Step, e.Err)
}

// Unwrap returns ErrSamplingRefused and Err.
func (e *RefusalError) Unwrap() []error { return []error{ErrSamplingRefused, e.Err} }

// badRequestError is a flaw in a server's request. It is the one error whose text a server is told.
type badRequestError struct {
	kind error
	code int
	text string
}

func (f *badRequestError) Error() string { return f.text }
func (f *badRequestError) Unwrap() error { return f.kind }

func invalidRequest(format string, args ...any) error {
	return &badRequestError{protocol.ErrMalformed, protocol.CodeInvalidParams, fmt.Sprintf(format, args...)}
}

func undeclared(code int, feature string) error {
	return &badRequestError{ErrCapabilityMissing, code, fmt.Sprintf("the client does not support %.80q", feature)}
}

// badResultError is a result that does not have the shape of its method.
type badResultError struct{ cause error }

func (m badResultError) Error() string   { return "malformed result: " + m.cause.Error() }
func (m badResultError) Unwrap() []error { return []error{protocol.ErrMalformed, m.cause} }

// hasCode reports whether err is an error response with code.
func hasCode(err error, code int) bool {
	response, ok := errors.AsType[*protocol.Error](err)
	return ok && response.Code == code
}
