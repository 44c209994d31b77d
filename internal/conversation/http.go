package conversation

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

// httpState is what later requests are recognized by.
type httpState struct {
	// agent and version tell apart the clients of a server that issues no session ids.
	sessionless    bool
	agent, version string
	// A GET outside any session is HTTP+SSE once it names an endpoint, and otherwise nothing.
	awaitsEndpoint bool
	endpoint       string
	// request is the id of the one request of a modern conversation.
	request protocol.ID
}

type exchange struct {
	in         *Conversation
	url        string
	initialize bool
}

func (s *splitter) placeHTTP(entry transcript.Entry) *Conversation {
	if entry.Kind == transcript.Request {
		var first protocol.Message
		if messages, _ := protocol.DecodeBatch(entry.Data); len(messages) > 0 {
			first = messages[0]
		}
		s.streams[entry.Stream] = &exchange{s.senderOf(entry, first), entry.URL, first.Method == protocol.MethodInitialize}
	}
	e := s.streams[entry.Stream]
	if e == nil || e.in == nil {
		return nil
	}
	switch {
	case entry.Kind == transcript.Response && e.initialize && e.in.Transport == HTTP && entry.Status/100 == 2:
		if id := entry.Header.Get(protocol.HeaderSessionID); id != "" {
			s.sessions[id] = e.in
		} else {
			e.in.sessionless = true
		}
	case entry.Kind == transcript.Received && e.in.awaitsEndpoint:
		if event, _ := sse.Parse(entry.Data); event.Type == "endpoint" {
			e.in.Transport, e.in.awaitsEndpoint, e.in.endpoint = SSE, false, resolve(e.url, string(event.Data))
			s.probedSSE = s.probedSSE || e.in.Probe
		}
	}
	return e.in
}

// senderOf returns the conversation of a request, or nil if it is not MCP.
func (s *splitter) senderOf(request transcript.Entry, first protocol.Message) *Conversation {
	if s.probes[request.Conn] {
		if s.whole[request.Conn] == nil {
			c := s.begin(HTTP)
			c.Probe, c.awaitsEndpoint, s.whole[request.Conn] = true, request.Method == http.MethodGet, c
		}
		return s.whole[request.Conn]
	}
	switch request.Method {
	case http.MethodPost:
		if len(request.Data) == 0 || first.Method == "" && !bytes.Contains(request.Data, []byte(`"jsonrpc"`)) {
			return nil
		}
		return s.senderOfMessage(request, first)
	case http.MethodGet:
		if !strings.Contains(request.Header.Get("Accept"), sse.MediaType) {
			return nil
		}
		// Clients of Streamable HTTP have a handshake behind them, and name its version.
		if c := s.sessionOf(request); c != nil && (!c.sessionless || request.Header.Get(protocol.HeaderProtocolVersion) != "") {
			return c
		}
		c := s.begin(HTTP)
		c.awaitsEndpoint = true
		return c
	case http.MethodDelete:
		return s.sessionOf(request)
	}
	return nil
}

func (s *splitter) senderOfMessage(request transcript.Entry, message protocol.Message) *Conversation {
	address := resolve(request.URL, "")
	if c := s.latest(func(c *Conversation) bool { return c.Transport == SSE && c.endpoint == address }); c != nil {
		return c
	}
	var params struct {
		RequestID protocol.ID   `json:"requestId"`
		Meta      protocol.Meta `json:"_meta"`
	}
	_ = protocol.Unmarshal(message.Params, &params) // what cannot be read says nothing
	modern := params.Meta[protocol.MetaProtocolVersion] != nil || protocol.Revision(request.Header.Get(protocol.HeaderProtocolVersion)).Modern()
	switch {
	case message.Method == protocol.MethodInitialize:
		c := s.begin(HTTP)
		c.agent = request.Header.Get("User-Agent")
		return c
	case !modern || request.Header.Get(protocol.HeaderSessionID) != "":
		if c := s.sessionOf(request); c != nil {
			return c
		}
		c := s.begin(HTTP)
		c.Headless = true
		return c
	case message.Method == protocol.NotifyCancelled && !params.RequestID.IsZero():
		return s.latest(func(c *Conversation) bool { return c.request == params.RequestID })
	}
	c := s.begin(HTTP)
	c.request = message.ID
	return c
}

func (s *splitter) sessionOf(request transcript.Entry) *Conversation {
	if id := request.Header.Get(protocol.HeaderSessionID); id != "" {
		if s.sessions[id] == nil {
			s.sessions[id] = s.begin(HTTP)
			s.sessions[id].Headless = true
		}
		return s.sessions[id]
	}
	agent, version := request.Header.Get("User-Agent"), request.Header.Get(protocol.HeaderProtocolVersion)
	c := s.latest(func(c *Conversation) bool {
		return c.sessionless && c.agent == agent && (c.version == version || c.version == "" || version == "")
	})
	if c != nil {
		c.version = cmp.Or(c.version, version)
	}
	return c
}

func (s *splitter) latest(fits func(*Conversation) bool) *Conversation {
	for _, c := range slices.Backward(s.all) {
		if fits(c) {
			return c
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
