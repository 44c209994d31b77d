package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/protocol"
)

// Link is a transport's way back to the client, for one payload.
type Link interface {
	Send(message []byte)
	Raw(data []byte)
	SetStatus(status int)
	SetHeader(name, value string)
	// Begin sends the head of the reply, ahead of a wait.
	Begin()
	CloseStream(retry time.Duration)
	Cut()
}

// source is where a payload came from.
type source struct {
	Transport string
	Session   *Session
	Link      Link
	Header    http.Header // nil on stdio
}

// Call is one message from a client, and the way back to it.
type Call struct {
	protocol.Message
	source
	*flight
	// Revision is the one in which to answer. It is empty before a handshake.
	Revision protocol.Revision
	Meta     RequestMeta
	// Task is set for the work of a task in 2026-07-28.
	Task *ExtensionTask
	// Send takes each outgoing message, encoded and without framing.
	Send func(message []byte)
}

// flight is the part of a call that its copies share.
type flight struct {
	Life      context.Context // ends when nothing more may be sent
	Abandon   context.CancelFunc
	responded atomic.Bool
	record    *Record
}

// RequestMeta is the _meta of a request. Its members stay JSON until Admit has checked them.
type RequestMeta struct {
	Version       jsontext.Value `json:"io.modelcontextprotocol/protocolVersion"`
	Capabilities  jsontext.Value `json:"io.modelcontextprotocol/clientCapabilities"`
	LogLevel      jsontext.Value `json:"io.modelcontextprotocol/logLevel"`
	ProgressToken protocol.ID    `json:"progressToken"`
}

// MetaOf returns the _meta of a request, or as much of it as can be read.
func MetaOf(m protocol.Message) RequestMeta {
	var params struct {
		Meta RequestMeta `json:"_meta"`
	}
	_ = protocol.Unmarshal(m.Params, &params) // what cannot be read counts as missing
	return params.Meta
}

// IsClientNotification is IsNotification, but false for the calls that stand for a GET or a DELETE.
func (c Call) IsClientNotification() bool {
	return c.IsNotification() && c.Method != http.MethodGet && c.Method != http.MethodDelete
}

// ClientCapabilities are those of the handshake, or in 2026-07-28 those of the request.
func (c Call) ClientCapabilities() jsontext.Value {
	if c.Revision.Modern() {
		return c.Meta.Capabilities
	}
	return c.Session.agreed().capabilities
}

// Bind decodes the params, which may be absent.
func (c Call) Bind(params any) error {
	if len(c.Params) == 0 {
		return nil
	}
	if err := protocol.Unmarshal(c.Params, params); err != nil {
		return InvalidParams("Invalid params of %s: %v", c.Method, err)
	}
	return nil
}

// Succeed sends a result. In 2026-07-28 it gains the members that every result needs.
func (c Call) Succeed(result any) {
	encoded := wire.Encode(result)
	if c.Revision.Modern() {
		encoded = c.completed(encoded)
	}
	c.responded.Store(true)
	c.Send(protocol.Message{ID: c.ID, Result: encoded}.Encode())
}

// Fail sends an error, with the HTTP status that its code calls for. Any but a *protocol.Error is an internal one.
func (c Call) Fail(err error) {
	failure, ok := errors.AsType[*protocol.Error](err)
	if !ok {
		failure = Failure(protocol.CodeInternalError, "%v", err)
	}
	if status, prescribed := modernStatuses[failure.Code]; prescribed && c.Revision.Modern() && c.IsRequest() {
		c.Link.SetStatus(status)
	}
	c.responded.Store(true)
	c.Send(protocol.Message{ID: c.ID, Error: failure}.Encode())
}

// Notification encodes a notification.
func Notification(method string, params jsontext.Value) []byte {
	return protocol.Message{Method: method, Params: params}.Encode()
}

// Failure makes a JSON-RPC error.
func Failure(code int, format string, args ...any) *protocol.Error {
	return &protocol.Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// InvalidParams makes the error -32602.
func InvalidParams(format string, args ...any) *protocol.Error {
	return Failure(protocol.CodeInvalidParams, format, args...)
}

// MethodNotFound makes the error -32601.
func MethodNotFound(name string) *protocol.Error {
	return Failure(protocol.CodeMethodNotFound, "Method not found: %s", name)
}

// Subject is the name, the URI or the task id that a request is about.
func (c Call) Subject() string {
	if protocol.NamesTask(c.Method) {
		return wire.Text(jsonmatch.Lookup(c.Params, "taskId"))
	}
	about := c.Params
	if c.Method == protocol.MethodComplete {
		about = jsonmatch.Lookup(about, "ref")
	}
	name, uri := wire.Text(jsonmatch.Lookup(about, "name")), wire.Text(jsonmatch.Lookup(about, "uri"))
	if c.Method == protocol.MethodReadResource {
		return uri
	}
	return cmp.Or(name, uri)
}
