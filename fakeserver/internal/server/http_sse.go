package server

import (
	"context"
	"crypto/rand"
	"net/http"
	"time"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/transport/sse"
)

// sseLink is the link of HTTP+SSE: a status goes to the request at hand, and all else to the
// session's one stream.
type sseLink struct {
	*wire.Response
	events *wire.Response
}

func (l sseLink) Begin() {
	if l.Response == l.events {
		l.Start(http.StatusOK, sse.MediaType)
		l.Write(nil)
		return
	}
	l.Start(http.StatusAccepted, "")
	l.End(nil)
}

func (l sseLink) Send(message []byte) {
	if l.Refuses() {
		l.Raw(message)
	} else {
		l.Raw(wire.Frame(wire.MessageEvent(message)))
	}
}

func (l sseLink) Raw(data []byte) {
	if l.Refuses() {
		l.Start(http.StatusOK, wire.JSONMediaType)
		l.Write(data)
		return
	}
	l.Begin()
	l.events.Write(data)
}

func (l sseLink) CloseStream(time.Duration) {
	l.Begin()
	l.events.End(nil)
}

func (l sseLink) Cut() {
	l.Begin()
	l.events.Cut()
}

func (s *Server) serveSSEEndpoints(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.URL.Path == wire.SSEPath && r.Method == http.MethodGet:
		s.serveSSEStream(w, r)
	case r.URL.Path == wire.SSEPath:
		wire.RefuseMethod(w, http.MethodGet)
	case r.Method == http.MethodPost:
		s.serveSSEMessage(w, r)
	default:
		wire.RefuseMethod(w, http.MethodPost)
	}
}

func (s *Server) serveSSEStream(w http.ResponseWriter, r *http.Request) {
	client, out := NewSession(s.Life), wire.NewResponse(w)
	defer client.End()
	back := sseLink{out, out}
	client.Push, client.events = back.Send, out
	context.AfterFunc(client.Life, func() { out.Release(nil, s.exited()) })
	go func() {
		if !s.reactToVerb(r, source{ViaSSE, client, back, r.Header}, func() {
			id := rand.Text()
			s.sseSessions.add(id, client)
			back.Raw(wire.Frame(sse.Event{Type: "endpoint", Data: []byte(wire.MessagePath + "?session=" + id)}))
		}) {
			back.Begin()
			client.End()
		}
	}()
	out.Hold(r.Context())
}

func (s *Server) serveSSEMessage(w http.ResponseWriter, r *http.Request) {
	client, found := s.sseSessions.find(r.URL.Query().Get("session"))
	if !found {
		wire.Refuse(w, http.StatusNotFound, "No such session")
		return
	}
	p, ok := wire.ReadPayload(w, r)
	if !ok || !allow(w, p, client) {
		return
	}
	back := sseLink{wire.NewResponse(w), client.events}
	d := s.accept(p, source{ViaSSE, client, back, r.Header}, false, recordsOf(r))
	go func() {
		d.run()
		back.Begin()
	}()
	back.Hold(r.Context())
}
