package server

import (
	"net/http"
	"sync"
	"time"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport/sse"
)

// replyKind is what an HTTP request is owed.
type replyKind int

const (
	acceptance replyKind = iota // a status alone
	answer                      // a response
	listening                   // a standalone stream
)

// HTTPReply is the link of Streamable HTTP. It puts off the choice between JSON and an event
// stream until it has to write, since a status may yet be set.
type HTTPReply struct {
	*wire.Response
	server    *Server
	client    *Session
	kind      replyKind
	resumable bool

	choice sync.Mutex
	stream *stream
}

// events returns the reply's stream, which it opens unless there is one. One that a script
// writes by itself is not primed.
func (r *HTTPReply) events(open, prime bool) *stream {
	r.choice.Lock()
	defer r.choice.Unlock()
	if r.stream != nil || !open {
		return r.stream
	}
	r.Start(http.StatusOK, sse.MediaType)
	r.stream = &stream{out: r.Response}
	if r.resumable {
		r.stream = r.client.Streams.open(r.Response, r.kind == listening)
	}
	// Clients of earlier revisions would parse the empty data of a priming event as JSON.
	if prime && r.client.revision() == protocol.Rev20251125 {
		if !r.resumable {
			r.stream.id = newStreamID()
		}
		r.stream.write(sse.Event{Data: []byte{}})
	}
	r.Write(nil)
	return r.stream
}

func (r *HTTPReply) opened() *stream { return r.events(false, false) }

// Send writes a message as the JSON body where it can be one, and else as an event.
func (r *HTTPReply) Send(message []byte) {
	wantsJSON := r.kind == acceptance || r.Refuses() || r.server.Options.JSONReplies && isResponse(message)
	if r.opened() == nil && wantsJSON {
		r.Start(http.StatusOK, wire.JSONMediaType)
		r.End(message)
	} else {
		r.events(true, true).write(wire.MessageEvent(message))
	}
}

// Raw writes bytes with no framing.
func (r *HTTPReply) Raw(data []byte) {
	if r.opened() == nil && (r.kind == acceptance || r.Refuses() || r.kind == answer && r.server.Options.JSONReplies) {
		r.Start(http.StatusOK, wire.JSONMediaType)
	}
	r.events(true, false).response().Write(data)
}

// Begin opens the event stream, if the reply is sure to be one.
func (r *HTTPReply) Begin() {
	if !r.Refuses() && (r.kind == listening || r.kind == answer && !r.server.Options.JSONReplies) {
		r.events(true, true)
	}
}

// CloseStream ends the response, and leaves its stream for the client to resume.
func (r *HTTPReply) CloseStream(retry time.Duration) {
	if r.kind == acceptance {
		return
	}
	s := r.events(true, true)
	if s.id != "" || retry > 0 {
		s.write(sse.Event{Retry: retry}) // with an id to resume from, which an early revision may still lack
	}
	s.response().End(nil)
}

// Cut drops the connection that carries the reply now.
func (r *HTTPReply) Cut() {
	if s := r.opened(); s != nil {
		s.response().Cut()
	}
	r.Response.Cut()
}

// finish ends the reply, in whatever way is still open.
func (r *HTTPReply) finish() {
	switch {
	case r.server.exited():
		r.Cut()
	case r.opened() != nil || !r.IsOpen():
	case r.kind == acceptance || r.Refuses():
		r.Start(http.StatusAccepted, "")
	case r.resumable && r.client.Life.Err() != nil:
		r.Start(http.StatusNotFound, "")
	default:
		r.events(true, true)
	}
	if s := r.opened(); s != nil {
		s.finish()
	}
	r.End(nil)
}

// listen makes the reply a standalone stream, or the rest of the stream that lastEventID is from.
func (r *HTTPReply) listen(lastEventID string) {
	if s, last := r.client.Streams.find(lastEventID); s != nil && r.opened() == nil {
		r.choice.Lock()
		r.stream = s
		r.choice.Unlock()
		s.resume(r.Response, last)
	}
	r.events(true, true)
	r.client.Streams.flush()
}
