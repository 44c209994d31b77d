package server

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"net/url"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/protocol"
)

// ServeHTTP notes the request in the journal, and passes it to the outermost layer.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.Web(s.Journal.recorded(w, r)) }

func (s *Server) guardEndpoint(w http.ResponseWriter, r *http.Request) {
	oldTransport := len(s.legacy) > 0 && (r.URL.Path == wire.SSEPath || r.URL.Path == wire.MessagePath)
	switch origin := r.Header.Get("Origin"); {
	case r.URL.Path != wire.EndpointPath && !oldTransport:
		http.NotFound(w, r)
	case origin != "" && !isLoopbackOrigin(origin):
		wire.Refuse(w, http.StatusForbidden, "This Origin is not allowed")
	case s.Life.Err() != nil:
		wire.Refuse(w, http.StatusServiceUnavailable, "The server is closed")
	case oldTransport:
		s.SSEEndpoints(w, r)
	default:
		s.Endpoint(w, r)
	}
}

func isLoopbackOrigin(origin string) bool {
	u, err := url.Parse(origin)
	return err == nil && (u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback())
}

// VersionHeader returns MCP-Protocol-Version.
func VersionHeader(r *http.Request) string { return r.Header.Get(protocol.HeaderProtocolVersion) }

// isModernRequest lets the version header decide where the body does not. m is the body's
// first message, or zero.
func (s *Server) isModernRequest(r *http.Request, m protocol.Message) bool {
	stated := protocol.Revision(VersionHeader(r))
	return s.isModern(m, MetaOf(m), wire.InSession(r)) ||
		s.speaksModern() && stated.Modern() && !wire.InSession(r) && m.Method != protocol.MethodInitialize
}

func (s *Server) serveEndpoint(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Method == http.MethodPost:
		s.servePost(w, r)
	case s.Options.NoSessions || s.isModernRequest(r, protocol.Message{}):
		wire.RefuseMethod(w, "POST")
	case r.Method == http.MethodGet:
		s.serveGet(w, r)
	case r.Method == http.MethodDelete:
		s.serveDelete(w, r)
	default:
		wire.RefuseMethod(w, "GET, POST, DELETE")
	}
}

func (s *Server) servePost(w http.ResponseWriter, r *http.Request) {
	p, ok := wire.ReadPayload(w, r)
	if !ok {
		return
	}
	modern := s.isModernRequest(r, p.Messages[0])
	reply := &HTTPReply{Response: wire.NewResponse(w), server: s, resumable: !modern && !s.Options.NoSessions}
	if p.HasRequest() {
		reply.kind = answer
	}
	switch {
	case modern && (p.Batch || p.Messages[0].IsResponse()):
		wire.Refuse(w, http.StatusBadRequest, "The body has to be one request or notification")
		return
	case modern:
		reply.client = NewSession(s.Life)
	case p.HasRequest() && p.Method() == protocol.MethodInitialize && (s.Options.NoSessions || !wire.InSession(r)):
		reply.client = NewSession(s.Life)
		if reply.resumable {
			reply.client.onSettle = func() { // so only a handshake that succeeds gets an id
				reply.SupplyHeader(protocol.HeaderSessionID, s.Register(reply.client))
			}
		}
	default:
		if reply.client, ok = s.sessionOf(w, r); !ok || !allow(w, p, reply.client) {
			return
		}
	}
	d := s.accept(p, source{ViaHTTP, reply.client, reply, r.Header}, modern, recordsOf(r))
	defer func() {
		if modern && p.HasRequest() && r.Context().Err() != nil {
			s.cancel(d.calls[0].flight)
		}
		if !reply.resumable || reply.client.revision() == "" {
			reply.client.endInput()
		}
	}()
	go func() {
		d.run()
		reply.finish()
		if !reply.resumable || reply.client.revision() == "" {
			reply.client.End()
		}
	}()
	reply.Hold(r.Context())
}

// Register gives a session an id.
func (s *Server) Register(client *Session) string {
	id := s.NewSessionID()
	s.sessions.add(id, client)
	return id
}

func allow(w http.ResponseWriter, p wire.Payload, client *Session) bool {
	rejected := client.checkBatch(p)
	if rejected != nil {
		wire.WriteJSON(w, http.StatusBadRequest, rejected.Encode())
	}
	return rejected == nil
}

func (s *Server) serveGet(w http.ResponseWriter, r *http.Request) {
	client, ok := s.sessionOf(w, r)
	if !ok {
		return
	}
	reply := &HTTPReply{Response: wire.NewResponse(w), server: s, client: client, kind: listening, resumable: true}
	defer context.AfterFunc(client.Life, reply.finish)()
	go func() {
		listen := func() { reply.listen(r.Header.Get(protocol.HeaderLastEventID)) }
		if !s.reactToVerb(r, source{ViaHTTP, client, reply, r.Header}, listen) {
			reply.finish()
		}
	}()
	reply.Hold(r.Context())
}

func (s *Server) serveDelete(w http.ResponseWriter, r *http.Request) {
	client, ok := s.sessionOf(w, r)
	if !ok {
		return
	}
	reply := &HTTPReply{Response: wire.NewResponse(w), server: s, client: client}
	go func() {
		s.reactToVerb(r, source{ViaHTTP, client, reply, r.Header}, func() {
			client.End()
			reply.SetStatus(http.StatusNoContent)
		})
		reply.finish()
	}()
	reply.Hold(r.Context())
}

// reactToVerb takes a GET or a DELETE through the script, and reports whether it came to serve.
func (s *Server) reactToVerb(r *http.Request, from source, serve func()) (served bool) {
	s.responder.Respond(s, newCall(protocol.Message{Method: r.Method}, from), func(*Server, Call) (any, error) {
		serve()
		served = true
		return AlreadySent{}, nil
	})
	return served
}

// sessionOf finds the session of a request that follows the handshake, or refuses the request.
func (s *Server) sessionOf(w http.ResponseWriter, r *http.Request) (*Session, bool) {
	id := r.Header.Get(protocol.HeaderSessionID)
	revision := protocol.Revision(r.Header.Get(protocol.HeaderProtocolVersion))
	client, found := s.sessions.find(id)
	switch {
	case revision != "" && !s.Negotiates(revision):
		wire.Refuse(w, http.StatusBadRequest, "Unsupported MCP-Protocol-Version: "+string(revision))
	case s.Options.NoSessions:
		client = NewSession(s.Life)
		client.Settle(Agreement{Revision: cmp.Or(revision, s.AssumedRevision())})
		return client, true
	case id == "":
		wire.Refuse(w, http.StatusBadRequest, "The Mcp-Session-Id header is missing")
	case !found:
		wire.Refuse(w, http.StatusNotFound, "No such session")
	default:
		return client, true
	}
	return nil, false
}

// AssumedRevision is for a request with neither a session nor a version header.
func (s *Server) AssumedRevision() protocol.Revision {
	if s.Negotiates(protocol.Rev20250326) {
		return protocol.Rev20250326
	}
	return s.legacy[0]
}

// SessionNamedBy finds the session of a request, on either transport over HTTP.
func (s *Server) SessionNamedBy(r *http.Request) (*Session, bool) {
	if r.URL.Path == wire.MessagePath {
		return s.sseSessions.find(r.URL.Query().Get("session"))
	}
	return s.sessions.find(r.Header.Get(protocol.HeaderSessionID))
}
