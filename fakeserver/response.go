package fakeserver

import (
	"cmp"
	"context"
	"net/http"
	"sync"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport/sse"
)

const jsonMediaType = "application/json"

// response is an HTTP response that any goroutine can write, while its handler waits in hold.
// It ignores write errors, which only say that the client has gone.
type response struct {
	released chan struct{}

	mu      sync.Mutex
	w       http.ResponseWriter // nil once released
	status  int
	started bool
	broken  bool
}

func newResponse(w http.ResponseWriter) *response {
	return &response{w: w, released: make(chan struct{})}
}

// setStatus keeps the first status that it is given.
func (r *response) setStatus(status int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.started {
		r.status = cmp.Or(r.status, status)
	}
}

func (r *response) setHeader(name, value string) {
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

// supplyHeader gives way to setHeader, whichever comes first.
func (r *response) supplyHeader(name, value string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.w != nil && !r.started {
		r.supply(name, value)
	}
}

func (r *response) supply(name, value string) {
	if _, set := r.w.Header()[name]; !set && value != "" {
		r.w.Header().Set(name, value)
	}
}

// refuses reports whether the status is set, and is not one of success.
func (r *response) refuses() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.status >= http.StatusMultipleChoices
}

// start writes the head unless that is done. What has been set wins over its arguments.
func (r *response) start(status int, mediaType string) {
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

// write flushes, even if data is empty.
func (r *response) write(data []byte) {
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

// end writes a last piece, if any, and lets the handler return.
func (r *response) end(last []byte) { r.release(last, false) }

func (r *response) cut() { r.release(nil, true) }

func (r *response) release(last []byte, broken bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.w == nil {
		return
	}
	if len(last) > 0 {
		_, _ = r.w.Write(last)
	}
	r.w, r.broken = nil, broken
	close(r.released)
}

func (r *response) isOpen() bool {
	select {
	case <-r.released:
		return false
	default:
		return true
	}
}

// hold keeps the handler from returning until the response is over or the client hangs up.
func (r *response) hold(request context.Context) {
	select {
	case <-r.released:
	case <-request.Done():
		r.end(nil)
	}
	if r.broken {
		panic(http.ErrAbortHandler) // how net/http is told to drop a connection
	}
}

func writeJSON(w http.ResponseWriter, status int, body []byte) {
	w.Header().Set("Content-Type", jsonMediaType)
	w.WriteHeader(status)
	_, _ = w.Write(body)
}

func refuse(w http.ResponseWriter, status int, why string) {
	writeJSON(w, status, reject(protocol.CodeInvalidRequest, why).encode())
}

func refuseMethod(w http.ResponseWriter, allowed string) {
	w.Header().Set("Allow", allowed)
	refuse(w, http.StatusMethodNotAllowed, "The endpoint allows "+allowed)
}
