package fakeserver

import (
	"context"
	"crypto/rand"
	"net/http"
	"time"

	"github.com/mcpconform/mcp-conform/transport/sse"
)

// The two endpoints of HTTP+SSE, the transport of 2024-11-05.
const (
	ssePath     = "/sse"
	messagePath = "/message"
)

// sseLink is the link of HTTP+SSE: a status goes to the request at hand, and all else to the
// session's one stream.
type sseLink struct {
	*response
	events *response
}

func (l sseLink) begin() {
	if l.response == l.events {
		l.start(http.StatusOK, sse.MediaType)
		l.write(nil)
		return
	}
	l.start(http.StatusAccepted, "")
	l.end(nil)
}

func (l sseLink) send(message []byte) {
	if l.refuses() {
		l.raw(message)
	} else {
		l.raw(frame(messageEvent(message)))
	}
}

func (l sseLink) raw(data []byte) {
	if l.refuses() {
		l.start(http.StatusOK, jsonMediaType)
		l.write(data)
		return
	}
	l.begin()
	l.events.write(data)
}

func (l sseLink) closeStream(time.Duration) {
	l.begin()
	l.events.end(nil)
}

func (l sseLink) cut() {
	l.begin()
	l.events.cut()
}

func (s *Server) serveSSEEndpoints(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.URL.Path == ssePath && r.Method == http.MethodGet:
		s.serveSSEStream(w, r)
	case r.URL.Path == ssePath:
		refuseMethod(w, http.MethodGet)
	case r.Method == http.MethodPost:
		s.serveSSEMessage(w, r)
	default:
		refuseMethod(w, http.MethodPost)
	}
}

func (s *Server) serveSSEStream(w http.ResponseWriter, r *http.Request) {
	client, out := newSession(s.life), newResponse(w)
	defer client.end()
	back := sseLink{out, out}
	client.push, client.events = back.send, out
	context.AfterFunc(client.life, func() { out.release(nil, s.exited()) })
	go func() {
		if !s.reactToVerb(r, source{viaSSE, client, back, r.Header}, func() {
			id := rand.Text()
			s.sseSessions.add(id, client)
			back.raw(frame(sse.Event{Type: "endpoint", Data: []byte(messagePath + "?session=" + id)}))
		}) {
			back.begin()
			client.end()
		}
	}()
	out.hold(r.Context())
}

func (s *Server) serveSSEMessage(w http.ResponseWriter, r *http.Request) {
	client, found := s.sseSessions.find(r.URL.Query().Get("session"))
	if !found {
		refuse(w, http.StatusNotFound, "No such session")
		return
	}
	p, ok := readPayload(w, r)
	if !ok || !allow(w, p, client) {
		return
	}
	back := sseLink{newResponse(w), client.events}
	d := s.accept(p, source{viaSSE, client, back, r.Header}, false, recordsOf(r))
	go func() {
		d.run()
		back.begin()
	}()
	back.hold(r.Context())
}
