package fakeserver

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport"
)

const endpointPath = "/mcp"

// ServeHTTP serves Streamable HTTP at the path /mcp, and HTTP+SSE at /sse and /message unless
// the server speaks only 2026-07-28. It accepts an Origin header only if that names a loopback host.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.web(s.journal.recorded(w, r)) }

func (s *Server) guardEndpoint(w http.ResponseWriter, r *http.Request) {
	oldTransport := len(s.legacy) > 0 && (r.URL.Path == ssePath || r.URL.Path == messagePath)
	switch origin := r.Header.Get("Origin"); {
	case r.URL.Path != endpointPath && !oldTransport:
		http.NotFound(w, r)
	case origin != "" && !isLoopbackOrigin(origin):
		refuse(w, http.StatusForbidden, "This Origin is not allowed")
	case s.life.Err() != nil:
		refuse(w, http.StatusServiceUnavailable, "The server is closed")
	case oldTransport:
		s.sseEndpoints(w, r)
	default:
		s.endpoint(w, r)
	}
}

func isLoopbackOrigin(origin string) bool {
	u, err := url.Parse(origin)
	return err == nil && (u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback())
}

func inSession(r *http.Request) bool { return r.Header.Get(protocol.HeaderSessionID) != "" }

func versionHeader(r *http.Request) string { return r.Header.Get(protocol.HeaderProtocolVersion) }

// isModernRequest lets the version header decide where the body does not. m is the body's
// first message, or zero.
func (s *Server) isModernRequest(r *http.Request, m protocol.Message) bool {
	stated := protocol.Revision(versionHeader(r))
	return s.isModern(m, metaOf(m), inSession(r)) ||
		s.speaksModern() && stated.Modern() && !inSession(r) && m.Method != protocol.MethodInitialize
}

func (s *Server) serveEndpoint(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Method == http.MethodPost:
		s.servePost(w, r)
	case s.options.NoSessions || s.isModernRequest(r, protocol.Message{}):
		refuseMethod(w, "POST")
	case r.Method == http.MethodGet:
		s.serveGet(w, r)
	case r.Method == http.MethodDelete:
		s.serveDelete(w, r)
	default:
		refuseMethod(w, "GET, POST, DELETE")
	}
}

func (s *Server) servePost(w http.ResponseWriter, r *http.Request) {
	p, ok := readPayload(w, r)
	if !ok {
		return
	}
	modern := s.isModernRequest(r, p.messages[0])
	reply := &httpReply{response: newResponse(w), server: s, resumable: !modern && !s.options.NoSessions}
	if p.hasRequest() {
		reply.kind = answer
	}
	switch {
	case modern && (p.batch || p.messages[0].IsResponse()):
		refuse(w, http.StatusBadRequest, "The body has to be one request or notification")
		return
	case modern:
		reply.client = newSession(s.life)
	case p.hasRequest() && p.method() == protocol.MethodInitialize && (s.options.NoSessions || !inSession(r)):
		reply.client = newSession(s.life)
		if reply.resumable {
			reply.client.onSettle = func() { // so only a handshake that succeeds gets an id
				reply.supplyHeader(protocol.HeaderSessionID, s.register(reply.client))
			}
		}
	default:
		if reply.client, ok = s.sessionOf(w, r); !ok || !allow(w, p, reply.client) {
			return
		}
	}
	d := s.accept(p, source{viaHTTP, reply.client, reply, r.Header}, modern, recordsOf(r))
	defer func() {
		if modern && p.hasRequest() && r.Context().Err() != nil {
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
			reply.client.end()
		}
	}()
	reply.hold(r.Context())
}

// register gives a session an id.
func (s *Server) register(client *session) string {
	id := s.newSessionID()
	s.sessions.add(id, client)
	return id
}

func allow(w http.ResponseWriter, p payload, client *session) bool {
	rejected := p.allowedIn(client)
	if rejected != nil {
		writeJSON(w, http.StatusBadRequest, rejected.encode())
	}
	return rejected == nil
}

func (s *Server) serveGet(w http.ResponseWriter, r *http.Request) {
	client, ok := s.sessionOf(w, r)
	if !ok {
		return
	}
	reply := &httpReply{response: newResponse(w), server: s, client: client, kind: listening, resumable: true}
	defer context.AfterFunc(client.life, reply.finish)()
	go func() {
		listen := func() { reply.listen(r.Header.Get(protocol.HeaderLastEventID)) }
		if !s.reactToVerb(r, source{viaHTTP, client, reply, r.Header}, listen) {
			reply.finish()
		}
	}()
	reply.hold(r.Context())
}

func (s *Server) serveDelete(w http.ResponseWriter, r *http.Request) {
	client, ok := s.sessionOf(w, r)
	if !ok {
		return
	}
	reply := &httpReply{response: newResponse(w), server: s, client: client}
	go func() {
		s.reactToVerb(r, source{viaHTTP, client, reply, r.Header}, func() {
			client.end()
			reply.setStatus(http.StatusNoContent)
		})
		reply.finish()
	}()
	reply.hold(r.Context())
}

// reactToVerb takes a GET or a DELETE through the script, and reports whether it came to serve.
func (s *Server) reactToVerb(r *http.Request, from source, serve func()) (served bool) {
	s.react(newCall(protocol.Message{Method: r.Method}, from), func(*Server, call) (any, error) {
		serve()
		served = true
		return alreadySent{}, nil
	})
	return served
}

// sessionOf finds the session of a request that follows the handshake, or refuses the request.
func (s *Server) sessionOf(w http.ResponseWriter, r *http.Request) (*session, bool) {
	id := r.Header.Get(protocol.HeaderSessionID)
	revision := protocol.Revision(r.Header.Get(protocol.HeaderProtocolVersion))
	client, found := s.sessions.find(id)
	switch {
	case revision != "" && !s.negotiates(revision):
		refuse(w, http.StatusBadRequest, "Unsupported MCP-Protocol-Version: "+string(revision))
	case s.options.NoSessions:
		client = newSession(s.life)
		client.settle(agreement{revision: cmp.Or(revision, s.assumedRevision())})
		return client, true
	case id == "":
		refuse(w, http.StatusBadRequest, "The Mcp-Session-Id header is missing")
	case !found:
		refuse(w, http.StatusNotFound, "No such session")
	default:
		return client, true
	}
	return nil, false
}

// assumedRevision is for a request with neither a session nor a version header.
func (s *Server) assumedRevision() protocol.Revision {
	if s.negotiates(protocol.Rev20250326) {
		return protocol.Rev20250326
	}
	return s.legacy[0]
}

// readPayload parses the body of a POST, or refuses the request.
func readPayload(w http.ResponseWriter, r *http.Request) (payload, bool) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, transport.DefaultMaxMessageBytes))
	if err != nil {
		status := http.StatusBadRequest
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			status = http.StatusRequestEntityTooLarge
		}
		refuse(w, status, "Cannot read the body: "+err.Error())
		return payload{}, false
	}
	p, rejected := parsePayload(body)
	if rejected != nil {
		writeJSON(w, http.StatusBadRequest, rejected.encode())
	}
	return p, rejected == nil
}
