// Package transport moves JSON-RPC messages between a client and a server, as bytes.
// It never repairs them.
package transport

import (
	"context"

	"github.com/mcpconform/mcp-conform/internal/httpwire"
)

// Transport is one client's connection to one server. Send and Close are safe for
// concurrent use; Receive has one caller at a time.
type Transport interface {
	// Send delivers one message. The caller does not change message afterwards.
	Send(ctx context.Context, message []byte) error
	// Receive returns the next message, in order of arrival. When the connection has
	// ended, the error matches ErrClosed.
	Receive(ctx context.Context) ([]byte, error)
	// Close ends the connection and all that it started. It may be called more than once.
	Close() error
}

// DefaultMaxMessageBytes bounds one message unless an option says otherwise.
const DefaultMaxMessageBytes = httpwire.DefaultMaxMessageBytes // 32 MiB

var (
	// ErrClosed means that either side has ended the connection.
	ErrClosed = httpwire.ErrClosed
	// ErrTooLarge means that a message was over the size bound.
	ErrTooLarge = httpwire.ErrTooLarge
)
