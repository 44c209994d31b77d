package fakeserver

import (
	"cmp"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport"
)

const endpointPath = "/mcp"

// ServeHTTP serves Streamable HTTP at the path /mcp, and 404 elsewhere. It accepts an
// Origin header only if that names a loopback host.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.web(w, r) }

func (s *Server) guardEndpoint(w http.ResponseWriter, r *http.Request) {
	switch origin := r.Header.Get("Origin"); {
	case r.URL.Path != endpointPath:
		http.NotFound(w, r)
	case origin != "" && !isLoopbackOrigin(origin):
		refuse(w, http.StatusForbidden, "This Origin is not allowed")
	case s.life.Err() != nil:
		refuse(w, http.StatusServiceUnavailable, "The server is closed")
	default:
		s.endpoint(w, r)
	}
}

func isLoopbackOrigin(origin string) bool {
	u, err := url.Parse(origin)
	return err == nil && (u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback())
}

func (s *Server) serveEndpoint(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Method == http.MethodPost:
		s.servePost(w, r)
	case s.options.NoSessions:
		refuseMethod(w, "POST")
	case r.Method == http.MethodGet:
		s.serveGet(w, r)
	case r.Method == http.MethodDelete:
		if client, ok := s.sessionOf(w, r); ok {
			client.end()
			w.WriteHeader(http.StatusNoContent)
		}
	default:
		refuseMethod(w, "GET, POST, DELETE")
	}
}

func (s *Server) servePost(w http.ResponseWriter, r *http.Request) {
	p, ok := readPayload(w, r)
	if !ok {
		return
	}
	if p.hasRequest() && p.method() == protocol.MethodInitialize &&
		(s.options.NoSessions || r.Header.Get(protocol.HeaderSessionID) == "") {
		s.serveHandshake(w, p)
		return
	}
	client, ok := s.sessionOf(w, r)
	if !ok {
		return
	}
	if rejected := p.allowedIn(client); rejected != nil {
		writeJSON(w, http.StatusBadRequest, rejected.encode())
		return
	}
	reply := &httpReply{w: w, client: client, style: s.options.Replies}
	if !p.hasRequest() {
		reply.style = JSON
	} else if reply.style == SSE {
		reply.openStream()
	}
	s.deliver(p, client, reply.send)
	reply.finish()
}

// serveHandshake holds the headers back, since only a handshake that succeeds gets a session id.
func (s *Server) serveHandshake(w http.ResponseWriter, p payload) {
	client := newSession(s.life)
	var messages [][]byte
	s.deliver(p, client, func(message []byte) { messages = append(messages, message) })
	if s.options.NoSessions || client.revision() == "" {
		defer client.end()
	} else {
		id := s.newSessionID()
		s.sessions.add(id, client)
		w.Header().Set(protocol.HeaderSessionID, id)
	}
	reply := &httpReply{w: w, client: client, style: s.options.Replies}
	for _, message := range messages {
		reply.send(message)
	}
	reply.finish()
}

func (s *Server) serveGet(w http.ResponseWriter, r *http.Request) {
	client, ok := s.sessionOf(w, r)
	if !ok {
		return
	}
	(&httpReply{w: w, client: client}).openStream()
	select {
	case <-r.Context().Done():
	case <-client.life.Done():
	}
}

// sessionOf finds the session of a request that follows the handshake, or refuses the request.
func (s *Server) sessionOf(w http.ResponseWriter, r *http.Request) (*session, bool) {
	id := r.Header.Get(protocol.HeaderSessionID)
	revision := protocol.Revision(r.Header.Get(protocol.HeaderProtocolVersion))
	client, found := s.sessions.find(id)
	switch {
	case revision != "" && !s.speaks(revision):
		refuse(w, http.StatusBadRequest, "Unsupported MCP-Protocol-Version: "+string(revision))
	case s.options.NoSessions:
		client = newSession(r.Context())
		client.settle(cmp.Or(revision, s.assumedRevision()))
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
	if s.speaks(protocol.Rev20250326) {
		return protocol.Rev20250326
	}
	return s.options.Revisions[0]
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
