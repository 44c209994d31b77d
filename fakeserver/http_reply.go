package fakeserver

import (
	"crypto/rand"
	"net/http"
	"strconv"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport/sse"
)

// httpReply carries the core's messages in one HTTP response. It ignores write errors,
// which only say that the client has gone.
type httpReply struct {
	w      http.ResponseWriter
	client *session
	style  ReplyStyle

	started  bool
	streamID string
	events   int
}

func (r *httpReply) send(message []byte) {
	if r.style == JSON {
		if !r.started {
			r.started = true
			writeJSON(r.w, http.StatusOK, message)
		}
		return
	}
	if !r.started {
		r.openStream()
	}
	r.writeEvent(sse.Event{Type: "message", Data: message})
}

func (r *httpReply) finish() {
	if !r.started {
		r.w.WriteHeader(http.StatusAccepted)
	}
}

func (r *httpReply) openStream() {
	r.started, r.streamID = true, rand.Text()
	r.w.Header().Set("Content-Type", sse.MediaType)
	r.w.Header().Set("Cache-Control", "no-cache")
	r.w.WriteHeader(http.StatusOK)
	// Clients of earlier revisions would parse the empty data of a priming event as JSON.
	if r.client.revision() >= protocol.Rev20251125 {
		r.writeEvent(sse.Event{Data: []byte{}})
	} else {
		r.flush()
	}
}

func (r *httpReply) writeEvent(event sse.Event) {
	event.ID = r.streamID + "-" + strconv.Itoa(r.events)
	r.events++
	_ = sse.Write(r.w, event)
	r.flush()
}

func (r *httpReply) flush() { _ = http.NewResponseController(r.w).Flush() }

func writeJSON(w http.ResponseWriter, status int, body []byte) {
	w.Header().Set("Content-Type", "application/json")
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
