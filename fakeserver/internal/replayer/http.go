package replayer

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/http"
	"slices"
	"sync"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/internal/replay"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport/sse"
)

type replaySession struct {
	*replay.Client
	life   context.Context
	end    context.CancelFunc
	events *wire.Response // the one stream of HTTP+SSE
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
func (p *replayer) hold(out *wire.Response, r *http.Request, client *replaySession) {
	for _, life := range []context.Context{client.life, p.server.Life} {
		defer context.AfterFunc(life, func() { out.End(nil) })()
	}
	out.Hold(r.Context())
}

func (p *replayer) serveEndpoint(w http.ResponseWriter, r *http.Request) {
	client := p.anyClient
	if wire.InSession(r) {
		client = p.sessions.find(r.Header.Get(protocol.HeaderSessionID))
	}
	switch status := p.recording.Refusal(r.Method); {
	case client == nil:
		wire.Refuse(w, http.StatusNotFound, "No such session")
	case r.Method == http.MethodPost:
		p.servePost(w, r, client)
	case status != 0:
		wire.Refuse(w, status, "The recorded server refused "+r.Method)
	case r.Method == http.MethodDelete && wire.InSession(r):
		client.end()
		w.WriteHeader(http.StatusOK)
	case r.Method == http.MethodGet && (wire.InSession(r) || !p.recording.HasSessions()):
		out := wire.NewResponse(w)
		out.Start(http.StatusOK, sse.MediaType)
		defer client.Attach(linkTo(traffic.HTTP, out.Write))()
		out.Write(nil)
		p.hold(out, r, client)
	default:
		wire.RefuseMethod(w, http.MethodPost)
	}
}

// readMessage returns the body of r, or refuses it.
func readMessage(w http.ResponseWriter, r *http.Request) (body []byte, method string, ok bool) {
	body = wire.PeekBody(r)
	parsed, ok := wire.ReadPayload(w, r)
	if rejected := refusal(parsed, nil); ok && rejected != nil {
		wire.WriteJSON(w, http.StatusBadRequest, rejected.Encode())
		return nil, "", false
	}
	return body, parsed.Method(), ok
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
	} else if play.Header.Get(protocol.HeaderSessionID) != "" && wire.InSession(r) {
		w.Header().Set(protocol.HeaderSessionID, r.Header.Get(protocol.HeaderSessionID))
	}
	out := wire.NewResponse(w)
	if play.Status == 0 && play.Live.IsRequest() {
		out.Start(http.StatusOK, sse.MediaType)
	} else {
		out.SetHeader("Content-Type", play.Header.Get("Content-Type"))
		out.Start(cmp.Or(play.Status, http.StatusAccepted), "")
	}
	back := linkTo(traffic.HTTP, out.Write)
	back.End = func(broken bool) { out.Release(nil, broken) }
	if play.Live.IsRequest() {
		out.Write(nil)
		defer play.Stop()
	}
	play.Start(back)
	if !play.Live.IsRequest() {
		out.End(nil) // what it leads to may wait for the client, which waits for this
	}
	p.hold(out, r, client)
}

func (p *replayer) serveSSEEndpoints(w http.ResponseWriter, r *http.Request) {
	switch client := p.sessions.find(r.URL.Query().Get("session")); {
	case r.URL.Path == wire.SSEPath && r.Method == http.MethodGet:
		client = p.newSession()
		defer client.end()
		client.events = wire.NewResponse(w)
		client.events.Start(http.StatusOK, sse.MediaType)
		client.Attach(linkTo(traffic.SSE, client.events.Write))
		client.events.Write(wire.Frame(sse.Event{Type: "endpoint", Data: []byte(wire.MessagePath + "?session=" + p.sessions.add(client))}))
		p.hold(client.events, r, client)
	case r.URL.Path == wire.SSEPath:
		wire.RefuseMethod(w, http.MethodGet)
	case r.Method != http.MethodPost:
		wire.RefuseMethod(w, http.MethodPost)
	case client == nil || client.events == nil:
		wire.Refuse(w, http.StatusNotFound, "No such session")
	default:
		if body, _, ok := readMessage(w, r); ok {
			w.Header().Set("Content-Length", "0") // so that the flush completes this reply
			w.WriteHeader(http.StatusAccepted)
			play := client.Match(body)
			_ = http.NewResponseController(w).Flush() // it fails only if the client has gone
			play.Start(linkTo(traffic.SSE, client.events.Write))
		}
	}
}
