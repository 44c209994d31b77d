package traffic

import (
	"maps"
	"net/http"
	"slices"

	"github.com/mcpconform/mcp-conform/transport/sse"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// Transport is one of the three, by the name that features and faults give it.
type Transport string

// The transports.
const (
	HTTP  Transport = "http"
	SSE   Transport = "sse"
	Stdio Transport = "stdio"
)

// Entry is an entry of a transcript, and the session that it belongs to.
type Entry struct {
	transcript.Entry
	Session *Session
}

// Split tells apart the sessions of a whole recording, where any number of clients and their OAuth
// traffic may lie on top of each other. It returns the MCP traffic in order, for [Log.AddSplit].
func Split(recording []transcript.Entry) []Entry { return new(router).split(recording) }

// SplitClients is Split for judging the clients, whose requests may lack what ties them to a session.
func SplitClients(recording []transcript.Entry) []Entry {
	return (&router{hosts: hosts{latestOf: map[sender]*Session{}}}).split(recording)
}

func (r *router) split(recording []transcript.Entry) (entries []Entry) {
	probedSSE := false
	for _, entry := range recording {
		if session := r.sessionOf(entry); session != nil {
			entries = append(entries, Entry{entry, session})
			probedSSE = probedSSE || session.Probe && session.Transport == SSE
		}
	}
	for _, entry := range entries {
		if session := entry.Session; probedSSE && session.Probe && session.Transport == HTTP {
			session.Transport = SSE // a run has one transport, whatever it tried first
		}
	}
	return slices.DeleteFunc(entries, func(entry Entry) bool { return entry.Session.awaitsEndpoint && !entry.Session.Probe })
}

// router finds the session of each entry. The zero value is ready to use.
type router struct {
	conns   map[int]*Session // those that are one session each: processes, and the clients of a run
	streams map[int]route
	hosts   hosts
}

// route is what the rest of an HTTP exchange needs to know of its request.
type route struct {
	session *Session
	url     string
	opens   bool // it is a host's initialize
}

// sessionOf returns nil for HTTP that is not MCP.
func (r *router) sessionOf(entry transcript.Entry) *Session {
	if r.conns == nil {
		r.conns, r.streams = map[int]*Session{}, map[int]route{}
	}
	if entry.Stream == 0 {
		if r.conns[entry.Conn] == nil || entry.Kind == transcript.Started {
			r.conns[entry.Conn] = newSession(Stdio)
		}
		session := r.conns[entry.Conn]
		session.Probe = session.Probe || entry.Mark.Call != 0
		return session
	}
	if entry.Kind == transcript.Request {
		r.streams[entry.Stream] = r.routeOf(entry)
	}
	to := r.streams[entry.Stream]
	switch session := to.session; {
	case session == nil:
	case entry.Kind == transcript.Response && to.opens && entry.Status/100 == 2:
		r.hosts.opened(session, entry.Header)
	case entry.Kind == transcript.Received && session.awaitsEndpoint:
		if event, _ := sse.Parse(entry.Data); event.Type == "endpoint" {
			session.Transport, session.awaitsEndpoint, session.endpoint = SSE, false, resolve(to.url, string(event.Data))
		}
	}
	return to.session
}

// routeOf goes by the client for a run, whose probes may name any session on purpose.
func (r *router) routeOf(request transcript.Entry) route {
	if r.conns[request.Conn] == nil && request.Mark.Call != 0 {
		session := newSession(HTTP)
		session.Probe, session.awaitsEndpoint = true, request.Method == http.MethodGet
		r.conns[request.Conn] = session
	}
	if session := r.conns[request.Conn]; session != nil && session.Probe {
		return route{session: session, url: request.URL}
	}
	find := r.hosts.senderOf
	if r.hosts.latestOf != nil {
		find = r.hosts.adopterOf
	}
	session, opens := find(request)
	return route{session, request.URL, opens}
}

func (r *router) forget(done func(*Session) bool) {
	maps.DeleteFunc(r.conns, func(_ int, session *Session) bool { return done(session) })
	maps.DeleteFunc(r.streams, func(_ int, to route) bool { return to.session != nil && done(to.session) })
	maps.DeleteFunc(r.hosts.byID, func(_ string, session *Session) bool { return done(session) })
	r.hosts.all = slices.DeleteFunc(r.hosts.all, done)
}
