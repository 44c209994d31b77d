package httpwire

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/mcpconform/mcp-conform/protocol"
)

// Package transport publishes these errors. They live here so that it can import this package.
var (
	ErrClosed   = errors.New("connection closed")
	ErrTooLarge = errors.New("message too large")
	ErrNoReply  = errors.New("the server's reply holds no response")
)

// StatusError is an HTTP response whose status is not 2xx.
type StatusError struct {
	StatusCode int
	Header     http.Header
	// Body is the first 64 KiB of the body.
	Body []byte
}

func (e *StatusError) Error() string {
	status := fmt.Sprintf("HTTP %d %s", e.StatusCode, http.StatusText(e.StatusCode))
	if body := bytes.TrimSpace(e.Body); len(body) > 0 {
		return fmt.Sprintf("%s: %#.200q", status, body)
	}
	return status
}

// Unwrap returns the *protocol.Error in the body, if there is one.
func (e *StatusError) Unwrap() error {
	if message, err := protocol.Decode(e.Body); err == nil && message.Error != nil {
		return message.Error
	}
	return nil
}

func readStatusError(response *http.Response) error {
	defer closeNow(response.Body, closeAfter(time.Second, response.Body))
	// The status is the news; a body that breaks off is kept as far as it came.
	body, _ := io.ReadAll(io.LimitReader(response.Body, shortBody))
	return &StatusError{StatusCode: response.StatusCode, Header: response.Header, Body: body}
}

// ReplyError says that the reply to one request broke off. The connection lives on.
type ReplyError struct {
	// ID is the request that will get no response.
	ID  protocol.ID
	Err error
}

func (e *ReplyError) Error() string { return fmt.Sprintf("request %s: %v", e.ID, e.Err) }

// Unwrap returns Err.
func (e *ReplyError) Unwrap() error { return e.Err }
