package wire

import (
	"cmp"
	"context"
	"net/http"
	"sync"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport/sse"
)

// JSONMediaType is the Content-Type of a JSON body.
const JSONMediaType = "application/json"

// Response is an HTTP response that any goroutine can write, while its handler waits in hold.
// It ignores write errors, which only say that the client has gone.
type Response struct {
	Released chan struct{}

	mu      sync.Mutex
	w       http.ResponseWriter // nil once released
	status  int
	started bool
	broken  bool
}

// NewResponse takes over w, whose handler has to call Hold.
func NewResponse(w http.ResponseWriter) *Response {
	return &Response{w: w, Released: make(chan struct{})}
}

// SetStatus keeps the first status that it is given.
func (r *Response) SetStatus(status int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.started {
		r.status = cmp.Or(r.status, status)
	}
}

// SetHeader has no effect once the head is written. An empty value leaves the header out.
func (r *Response) SetHeader(name, value string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.w == nil || r.started:
	case value == "":
		r.w.Header()[http.CanonicalHeaderKey(name)] = nil // which also keeps net/http from adding it
	default:
		r.w.Header().Set(name, value)
	}
}

// SupplyHeader gives way to setHeader, whichever comes first.
func (r *Response) SupplyHeader(name, value string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.w != nil && !r.started {
		r.supply(name, value)
	}
}

func (r *Response) supply(name, value string) {
	if _, set := r.w.Header()[name]; !set && value != "" {
		r.w.Header().Set(name, value)
	}
}

// Refuses reports whether the status is set, and is not one of success.
func (r *Response) Refuses() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.status >= http.StatusMultipleChoices
}

// Start writes the head unless that is done. What has been set wins over its arguments.
func (r *Response) Start(status int, mediaType string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.w == nil || r.started {
		return
	}
	r.started = true
	r.supply("Content-Type", mediaType)
	if mediaType == sse.MediaType {
		r.supply("Cache-Control", "no-cache")
		r.supply("X-Accel-Buffering", "no")
	}
	r.w.WriteHeader(cmp.Or(r.status, status))
}

// Write flushes, even if data is empty.
func (r *Response) Write(data []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.w == nil {
		return
	}
	if len(data) > 0 {
		_, _ = r.w.Write(data)
	}
	_ = http.NewResponseController(r.w).Flush()
}

// End writes a last piece, if any, and lets the handler return.
func (r *Response) End(last []byte) { r.Release(last, false) }

// Cut drops the connection.
func (r *Response) Cut() { r.Release(nil, true) }

// Release lets the handler return after a last piece, or drop the connection if broken is set.
func (r *Response) Release(last []byte, broken bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.w == nil {
		return
	}
	if len(last) > 0 {
		_, _ = r.w.Write(last)
	}
	r.w, r.broken = nil, broken
	close(r.Released)
}

// IsOpen reports whether the response can still be written.
func (r *Response) IsOpen() bool {
	select {
	case <-r.Released:
		return false
	default:
		return true
	}
}

// Hold keeps the handler from returning until the response is over or the client hangs up.
func (r *Response) Hold(request context.Context) {
	select {
	case <-r.Released:
	case <-request.Done():
		r.End(nil)
	}
	if r.broken {
		panic(http.ErrAbortHandler) // how net/http is told to drop a connection
	}
}

// WriteJSON sends a whole response with a JSON body.
func WriteJSON(w http.ResponseWriter, status int, body []byte) {
	w.Header().Set("Content-Type", JSONMediaType)
	w.WriteHeader(status)
	_, _ = w.Write(body)
}

// Refuse sends a status, and a JSON-RPC error that says why.
func Refuse(w http.ResponseWriter, status int, why string) {
	WriteJSON(w, status, Reject(protocol.CodeInvalidRequest, why).Encode())
}

// RefuseMethod sends 405, and the methods that are allowed.
func RefuseMethod(w http.ResponseWriter, allowed string) {
	w.Header().Set("Allow", allowed)
	Refuse(w, http.StatusMethodNotAllowed, "The endpoint allows "+allowed)
}
