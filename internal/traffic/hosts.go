package traffic

import (
	"bytes"
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport/sse"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// hosts tells apart the HTTP sessions of real clients, which mark nothing, by what their requests say.
type hosts struct {
	all  []*Session
	byID map[string]*Session
	// latestOf is the last session of each sender. It is nil unless strays are adopted.
	latestOf map[sender]*Session
}

// sender is all that is known of a client whose request names no session.
type sender struct{ agent, path string }

// traits are what the later requests of an HTTP session are recognized by.
type traits struct {
	// accepted is set once the handshake has succeeded.
	accepted bool
	// agent and version tell apart the clients of a server that issues no session ids.
	sessionless    bool
	agent, version string
	// A GET outside any session is HTTP+SSE once it names an endpoint, and otherwise nothing.
	awaitsEndpoint bool
	endpoint       string
	// onlyRequest is the id of the one request of a session in 2026-07-28.
	onlyRequest protocol.ID
}

func (h *hosts) begin(t traits) *Session {
	if h.byID == nil {
		h.byID = map[string]*Session{}
	}
	session := newSession(HTTP)
	session.traits, h.all = t, append(h.all, session)
	return session
}

// opened takes the headers of a handshake that succeeded.
func (h *hosts) opened(session *Session, header http.Header) {
	session.accepted = true
	if id := header.Get(protocol.HeaderSessionID); id != "" {
		h.byID[id] = session
	} else {
		session.sessionless = true
	}
}

// senderOf returns the session of a request, or nil if it is not MCP, and whether it is the handshake of Streamable HTTP.
func (h *hosts) senderOf(request transcript.Entry) (_ *Session, opens bool) {
	switch request.Method {
	case http.MethodPost:
		var first protocol.Message
		if messages, _ := protocol.DecodeBatch(request.Data); len(messages) > 0 {
			first = messages[0]
		}
		if first.Method != "" || bytes.Contains(request.Data, []byte(`"jsonrpc"`)) {
			session := h.senderOfMessage(request, first)
			return session, first.Method == protocol.MethodInitialize && session.Transport == HTTP
		}
	case http.MethodGet:
		if !strings.Contains(request.Header.Get("Accept"), sse.MediaType) {
			break
		}
		// Clients of Streamable HTTP have a handshake behind them, and name its version.
		if s := h.named(request); s != nil && (!s.sessionless || request.Header.Get(protocol.HeaderProtocolVersion) != "") {
			return s, false
		}
		return h.begin(traits{awaitsEndpoint: true}), false
	case http.MethodDelete:
		return h.named(request), false
	}
	return nil, false
}

// adopterOf is senderOf for clients that may be faulty. A request that no session claims, such as one
// without its session id, or one that is no message, goes to the latest session of its sender.
func (h *hosts) adopterOf(request transcript.Entry) (*Session, bool) {
	known := len(h.all)
	session, opens := h.senderOf(request)
	path, _, _ := strings.Cut(resolve(request.URL, ""), "?")
	from, id := sender{request.Header.Get("User-Agent"), path}, request.Header.Get(protocol.HeaderSessionID)
	switch earlier := h.latestOf[from]; {
	case session != nil && (len(h.all) == known || opens || !session.onlyRequest.IsZero()):
	case earlier != nil && earlier.accepted && (request.Method == http.MethodGet || request.Method == http.MethodDelete),
		earlier != nil && request.Method == http.MethodPost && (earlier.accepted || id == ""):
		session = earlier
		delete(h.byID, id)
	case session == nil && request.Method == http.MethodPost && bytes.Contains(request.Data, []byte(`"method"`)):
		session = h.begin(traits{})
	}
	if session != nil && !session.awaitsEndpoint {
		h.latestOf[from] = session
	}
	return session, opens
}

func (h *hosts) senderOfMessage(request transcript.Entry, message protocol.Message) *Session {
	address := resolve(request.URL, "")
	if s := latest(h.all, func(s *Session) bool { return s.Transport == SSE && s.endpoint == address }); s != nil {
		return s
	}
	var params struct {
		RequestID protocol.ID   `json:"requestId"`
		Meta      protocol.Meta `json:"_meta"`
	}
	_ = protocol.Unmarshal(message.Params, &params) // what cannot be read says nothing
	modern := params.Meta[protocol.MetaProtocolVersion] != nil || protocol.Revision(request.Header.Get(protocol.HeaderProtocolVersion)).Modern()
	switch {
	case message.Method == protocol.MethodInitialize:
		return h.begin(traits{agent: request.Header.Get("User-Agent")})
	case !modern || request.Header.Get(protocol.HeaderSessionID) != "":
		if s := h.named(request); s != nil {
			return s
		}
		return h.begin(traits{})
	case message.Method == protocol.NotifyCancelled && !params.RequestID.IsZero():
		return latest(h.all, func(s *Session) bool { return s.onlyRequest == params.RequestID })
	}
	return h.begin(traits{onlyRequest: message.ID})
}

// named returns the session that the headers of a request point to.
func (h *hosts) named(request transcript.Entry) *Session {
	if id := request.Header.Get(protocol.HeaderSessionID); id != "" {
		if h.byID[id] == nil { // it was opened before the recording began
			session := h.begin(traits{})
			h.byID[id] = session
		}
		return h.byID[id]
	}
	agent, version := request.Header.Get("User-Agent"), request.Header.Get(protocol.HeaderProtocolVersion)
	session := latest(h.all, func(s *Session) bool {
		return s.sessionless && s.agent == agent && (s.version == version || s.version == "" || version == "")
	})
	if session != nil {
		session.version = cmp.Or(session.version, version)
	}
	return session
}

func latest[T any](all []*T, fits func(*T) bool) *T {
	for _, item := range slices.Backward(all) {
		if fits(item) {
			return item
		}
	}
	return nil
}

// resolve returns the path and query that reference leads to from base.
func resolve(base, reference string) string {
	address, err := url.Parse(base)
	if err == nil {
		address, err = address.Parse(reference)
	}
	if err != nil {
		return reference
	}
	return address.RequestURI()
}
