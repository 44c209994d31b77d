package fakeserver

import (
	"net/http"
	"sync"
	"time"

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

// httpReply is the link of Streamable HTTP. It puts off the choice between JSON and an event
// stream until it has to write, since a status may yet be set.
type httpReply struct {
	*response
	server    *Server
	client    *session
	kind      replyKind
	resumable bool

	choice sync.Mutex
	stream *stream
}

// events returns the reply's stream, which it opens unless there is one. One that a script
// writes by itself is not primed.
func (r *httpReply) events(open, prime bool) *stream {
	r.choice.Lock()
	defer r.choice.Unlock()
	if r.stream != nil || !open {
		return r.stream
	}
	r.start(http.StatusOK, sse.MediaType)
	r.stream = &stream{out: r.response}
	if r.resumable {
		r.stream = r.client.streams.open(r.response, r.kind == listening)
	}
	// Clients of earlier revisions would parse the empty data of a priming event as JSON.
	if prime && r.client.revision() == protocol.Rev20251125 {
		if !r.resumable {
			r.stream.id = newStreamID()
		}
		r.stream.write(sse.Event{Data: []byte{}})
	}
	r.write(nil)
	return r.stream
}

func (r *httpReply) opened() *stream { return r.events(false, false) }

func (r *httpReply) send(message []byte) {
	wantsJSON := r.kind == acceptance || r.refuses() || r.server.options.Replies == JSON && isResponse(message)
	if r.opened() == nil && wantsJSON {
		r.start(http.StatusOK, jsonMediaType)
		r.end(message)
	} else {
		r.events(true, true).write(messageEvent(message))
	}
}

func (r *httpReply) raw(data []byte) {
	if r.opened() == nil && (r.kind == acceptance || r.refuses() || r.kind == answer && r.server.options.Replies == JSON) {
		r.start(http.StatusOK, jsonMediaType)
	}
	r.events(true, false).response().write(data)
}

func (r *httpReply) begin() {
	if !r.refuses() && (r.kind == listening || r.kind == answer && r.server.options.Replies == SSE) {
		r.events(true, true)
	}
}

func (r *httpReply) closeStream(retry time.Duration) {
	if r.kind == acceptance {
		return
	}
	s := r.events(true, true)
	if s.id != "" || retry > 0 {
		s.write(sse.Event{Retry: retry}) // with an id to resume from, which an early revision may still lack
	}
	s.response().end(nil)
}

func (r *httpReply) cut() {
	if s := r.opened(); s != nil {
		s.response().cut()
	}
	r.response.cut()
}

// finish ends the reply, in whatever way is still open.
func (r *httpReply) finish() {
	switch {
	case r.server.exited():
		r.cut()
	case r.opened() != nil || !r.isOpen():
	case r.kind == acceptance || r.refuses():
		r.start(http.StatusAccepted, "")
	case r.resumable && r.client.life.Err() != nil:
		r.start(http.StatusNotFound, "")
	default:
		r.events(true, true)
	}
	if s := r.opened(); s != nil {
		s.finish()
	}
	r.end(nil)
}

// listen makes the reply a standalone stream, or the rest of the stream that lastEventID is from.
func (r *httpReply) listen(lastEventID string) {
	if s, last := r.client.streams.find(lastEventID); s != nil && r.opened() == nil {
		r.choice.Lock()
		r.stream = s
		r.choice.Unlock()
		s.resume(r.response, last)
	}
	r.events(true, true)
	r.client.streams.flush()
}
