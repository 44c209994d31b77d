package fakeserver

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/http"
	"slices"
	"sync"

	"github.com/mcpconform/mcp-conform/internal/replay"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport/sse"
)

type replaySession struct {
	*replay.Client
	life   context.Context
	end    context.CancelFunc
	events *response // the one stream of HTTP+SSE
}

type replaySessions struct{ byID sync.Map }

func (s *replaySessions) add(client *replaySession) (id string) {
	id = rand.Text()
	s.byID.Store(id, client)
	context.AfterFunc(client.life, func() { s.byID.Delete(id) })
	return id
}

func (s *replaySessions) find(id string) *replaySession {
	stored, _ := s.byID.Load(id)
	if client, found := stored.(*replaySession); found && client.life.Err() == nil {
		return client
	}
	return nil
}

func (p *replayer) newSession() *replaySession {
	client := &replaySession{Client: p.recording.NewClient()}
	client.life, client.end = context.WithCancel(context.Background())
	return client
}

// hold keeps out open until it ends, or the request, the session or the server does.
func (p *replayer) hold(out *response, r *http.Request, client *replaySession) {
	for _, life := range []context.Context{client.life, p.server.life} {
		defer context.AfterFunc(life, func() { out.end(nil) })()
	}
	out.hold(r.Context())
}

func (p *replayer) serveEndpoint(w http.ResponseWriter, r *http.Request) {
	client := p.anyClient
	if inSession(r) {
		client = p.sessions.find(r.Header.Get(protocol.HeaderSessionID))
	}
	switch status := p.recording.Refusal(r.Method); {
	case client == nil:
		refuse(w, http.StatusNotFound, "No such session")
	case r.Method == http.MethodPost:
		p.servePost(w, r, client)
	case status != 0:
		refuse(w, status, "The recorded server refused "+r.Method)
	case r.Method == http.MethodDelete && inSession(r):
		client.end()
		w.WriteHeader(http.StatusOK)
	case r.Method == http.MethodGet && (inSession(r) || !p.recording.HasSessions()):
		out := newResponse(w)
		out.start(http.StatusOK, sse.MediaType)
		defer client.Attach(linkTo(traffic.HTTP, out.write))()
		out.write(nil)
		p.hold(out, r, client)
	default:
		refuseMethod(w, http.MethodPost)
	}
}

// readMessage returns the body of r, or refuses it.
func readMessage(w http.ResponseWriter, r *http.Request) (body []byte, method string, ok bool) {
	body = peekBody(r)
	parsed, ok := readPayload(w, r)
	if rejected := parsed.refusal(nil); ok && rejected != nil {
		writeJSON(w, http.StatusBadRequest, rejected.encode())
		return nil, "", false
	}
	return body, parsed.method(), ok
}

// ofTheMoment are the headers that were true of one response only, or are redacted.
var ofTheMoment = []string{"Connection", "Content-Length", "Date", "Keep-Alive", "Set-Cookie", "Transfer-Encoding", protocol.HeaderSessionID}

func (p *replayer) servePost(w http.ResponseWriter, r *http.Request, client *replaySession) {
	body, method, ok := readMessage(w, r)
	if !ok {
		return
	}
	opens := method == protocol.MethodInitialize && p.recording.HasSessions()
	if opens {
		client = p.newSession()
	}
	play := client.Match(body)
	for name, values := range play.Header {
		if !slices.Contains(ofTheMoment, name) {
			w.Header()[name] = slices.Clone(values)
		}
	}
	if opens {
		w.Header().Set(protocol.HeaderSessionID, p.sessions.add(client))
	} else if play.Header.Get(protocol.HeaderSessionID) != "" && inSession(r) {
		w.Header().Set(protocol.HeaderSessionID, r.Header.Get(protocol.HeaderSessionID))
	}
	out := newResponse(w)
	if play.Status == 0 && play.Live.IsRequest() {
		out.start(http.StatusOK, sse.MediaType)
	} else {
		out.setHeader("Content-Type", play.Header.Get("Content-Type"))
		out.start(cmp.Or(play.Status, http.StatusAccepted), "")
	}
	back := linkTo(traffic.HTTP, out.write)
	back.End = func(broken bool) { out.release(nil, broken) }
	if play.Live.IsRequest() {
		out.write(nil)
		defer play.Stop()
	}
	play.Start(back)
	if !play.Live.IsRequest() {
		out.end(nil) // what it leads to may wait for the client, which waits for this
	}
	p.hold(out, r, client)
}

func (p *replayer) serveSSEEndpoints(w http.ResponseWriter, r *http.Request) {
	switch client := p.sessions.find(r.URL.Query().Get("session")); {
	case r.URL.Path == ssePath && r.Method == http.MethodGet:
		client = p.newSession()
		defer client.end()
		client.events = newResponse(w)
		client.events.start(http.StatusOK, sse.MediaType)
		client.Attach(linkTo(traffic.SSE, client.events.write))
		client.events.write(frame(sse.Event{Type: "endpoint", Data: []byte(messagePath + "?session=" + p.sessions.add(client))}))
		p.hold(client.events, r, client)
	case r.URL.Path == ssePath:
		refuseMethod(w, http.MethodGet)
	case r.Method != http.MethodPost:
		refuseMethod(w, http.MethodPost)
	case client == nil || client.events == nil:
		refuse(w, http.StatusNotFound, "No such session")
	default:
		if body, _, ok := readMessage(w, r); ok {
			w.Header().Set("Content-Length", "0") // so that the flush completes this reply
			w.WriteHeader(http.StatusAccepted)
			play := client.Match(body)
			_ = http.NewResponseController(w).Flush() // it fails only if the client has gone
			play.Start(linkTo(traffic.SSE, client.events.write))
		}
	}
}
