package fakeserver

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/protocol"
)

// link is a transport's way back to the client, for one payload.
type link interface {
	send(message []byte)
	raw(data []byte)
	setStatus(status int)
	setHeader(name, value string)
	// begin sends the head of the reply, ahead of a wait.
	begin()
	closeStream(retry time.Duration)
	cut()
}

// source is where a payload came from.
type source struct {
	transport string
	session   *session
	link      link
	header    http.Header // nil on stdio
}

// call is one message from a client, and the way back to it.
type call struct {
	protocol.Message
	source
	*flight
	// revision is the one in which to answer. It is empty before a handshake.
	revision protocol.Revision
	meta     requestMeta
	// send takes each outgoing message, encoded and without framing.
	send func(message []byte)
}

// flight is the part of a call that its copies share.
type flight struct {
	life      context.Context // ends when nothing more may be sent
	abandon   context.CancelFunc
	responded atomic.Bool
	record    *Received
}

// requestMeta is the _meta of a request. Its members stay JSON until admit has checked them.
type requestMeta struct {
	Version       jsontext.Value `json:"io.modelcontextprotocol/protocolVersion"`
	Capabilities  jsontext.Value `json:"io.modelcontextprotocol/clientCapabilities"`
	LogLevel      jsontext.Value `json:"io.modelcontextprotocol/logLevel"`
	ProgressToken protocol.ID    `json:"progressToken"`
}

func metaOf(m protocol.Message) requestMeta {
	var params struct {
		Meta requestMeta `json:"_meta"`
	}
	_ = protocol.Unmarshal(m.Params, &params) // what cannot be read counts as missing
	return params.Meta
}

// isNotification is false for the calls that stand for a GET or a DELETE.
func (c call) isNotification() bool {
	return c.IsNotification() && c.Method != http.MethodGet && c.Method != http.MethodDelete
}

func (c call) clientCapabilities() jsontext.Value {
	if c.revision.Modern() {
		return c.meta.Capabilities
	}
	return c.session.agreed().capabilities
}

// bind decodes the params, which may be absent.
func (c call) bind(params any) error {
	if len(c.Params) == 0 {
		return nil
	}
	if err := protocol.Unmarshal(c.Params, params); err != nil {
		return invalidParams("Invalid params of %s: %v", c.Method, err)
	}
	return nil
}

func (c call) succeed(result any) {
	encoded := encode(result)
	if c.revision.Modern() {
		encoded = c.completed(encoded)
	}
	c.responded.Store(true)
	c.send(protocol.Message{ID: c.ID, Result: encoded}.Encode())
}

func (c call) fail(err error) {
	wire, ok := errors.AsType[*protocol.Error](err)
	if !ok {
		wire = failure(protocol.CodeInternalError, "%v", err)
	}
	if status, prescribed := modernStatuses[wire.Code]; prescribed && c.revision.Modern() && c.IsRequest() {
		c.link.setStatus(status)
	}
	c.responded.Store(true)
	c.send(protocol.Message{ID: c.ID, Error: wire}.Encode())
}

func notification(method string, params jsontext.Value) []byte {
	return protocol.Message{Method: method, Params: params}.Encode()
}

// encode is for the server's own values, so a failure is a bug in this package.
func encode(value any) jsontext.Value {
	encoded, err := protocol.Marshal(value)
	if err != nil {
		panic(fmt.Errorf("fakeserver: %w", err))
	}
	return encoded
}

func failure(code int, format string, args ...any) *protocol.Error {
	return &protocol.Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

func invalidParams(format string, args ...any) *protocol.Error {
	return failure(protocol.CodeInvalidParams, format, args...)
}

func methodNotFound(name string) *protocol.Error {
	return failure(protocol.CodeMethodNotFound, "Method not found: %s", name)
}
