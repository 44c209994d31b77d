package traffic

import (
	"bytes"
	"cmp"
	"net/http"
	"sync"

	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// Log is the traffic of one target. While entries still arrive, what it holds may be
// read only inside Inspect. The zero value is ready to use.
type Log struct {
	// MaxBytes bounds the memory that the server's output takes. Zero means no bound.
	MaxBytes int

	mu        sync.Mutex
	weight    int
	refusal   error
	seq       int
	exchanges []*Exchange
	frames    []*Frame
	conns     map[int]*conn
	streams   map[int]*Exchange
	marked    map[int]*Exchange
	sessions  map[string]*Session
}

// conn is the state of one client.
type conn struct {
	session *Session
	stdin   []byte // a line that is still being written
	stdout  stdout
}

// Add takes the next entry of the transcript, and returns the server's messages in it.
func (l *Log) Add(entry transcript.Entry) (arrived []*Message) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.seq++
	c, exchange := l.connOf(entry), l.streams[entry.Stream]
	var frames []*Frame
	switch kind := entry.Kind; {
	case kind == transcript.Request:
		l.streams[entry.Stream] = l.addExchange(c, entry)
	case kind == transcript.Sent:
		l.addStdin(c, entry)
	case kind == transcript.GaveUp:
		l.giveUp(entry)
	case kind == transcript.Received && !l.admit(c.session, entry.Data):
	case kind == transcript.Received && entry.Stream == 0:
		frames = c.stdout.read(entry.Data)
	case kind == transcript.Ended && entry.Stream == 0:
		frames = c.stdout.flush()
	case exchange == nil: // a process start, or the rest of an exchange whose request is missing
	case kind == transcript.Response:
		l.addResponse(exchange, entry)
	case kind == transcript.Received:
		frames = readBody(exchange, entry.Data)
	case kind == transcript.Ended:
		exchange.Ended, exchange.EndedAt = entry.Note, entry.At
	}
	for _, frame := range frames {
		frame.At = entry.At
		l.addFrame(frame, c, exchange)
		arrived = append(arrived, frame.Messages...)
	}
	return arrived
}

// Inspect calls read while no entry is being added.
func (l *Log) Inspect(read func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	read()
}

// Marked returns the latest exchange with that number in its mark. Call it inside Inspect.
func (l *Log) Marked(call int) *Exchange { return l.marked[call] }

// Output returns the frames of one session so far. Call it inside Inspect.
func (l *Log) Output(session *Session) []*Frame { return session.frames }

func (l *Log) connOf(entry transcript.Entry) *conn {
	if l.conns == nil {
		l.conns, l.streams = map[int]*conn{}, map[int]*Exchange{}
		l.marked, l.sessions = map[int]*Exchange{}, map[string]*Session{}
	}
	if l.conns[entry.Conn] == nil {
		l.conns[entry.Conn] = &conn{session: newSession()}
	}
	return l.conns[entry.Conn]
}

func newSession() *Session {
	return &Session{byID: map[protocol.ID]*Call{}, byEvent: map[string]*Exchange{}}
}

func (l *Log) addStdin(c *conn, entry transcript.Entry) {
	for piece := range bytes.Lines(entry.Data) {
		c.stdin = append(c.stdin, piece...)
		if !bytes.HasSuffix(piece, []byte("\n")) {
			return
		}
		entry.Data, c.stdin = c.stdin, nil
		// The lines of one write are one exchange, as the messages of one POST are.
		if last := l.marked[entry.Mark.Call]; last != nil && last.Seq == l.seq {
			last.Request.Data = append(last.Request.Data, entry.Data...)
			last.addCalls(callsIn(entry.Data))
		} else if len(bytes.TrimSpace(entry.Data)) > 0 {
			l.addExchange(c, entry)
		}
	}
}

func (l *Log) addExchange(c *conn, entry transcript.Entry) *Exchange {
	exchange := &Exchange{Seq: l.seq, Request: entry}
	calls := callsIn(entry.Data)
	exchange.Session = l.sessionFor(c, exchange, calls)
	exchange.addCalls(calls)
	exchange.abridge()
	if resumed := exchange.Session.byEvent[entry.Header.Get(protocol.HeaderLastEventID)]; entry.Method == http.MethodGet {
		exchange.Resumes = resumed
	}
	l.exchanges = append(l.exchanges, exchange)
	if entry.Mark.Call != 0 {
		l.marked[entry.Mark.Call] = exchange
	}
	return exchange
}

// sessionFor tells apart the clients that share one HTTP endpoint in a recording.
func (l *Log) sessionFor(c *conn, exchange *Exchange, calls []*Call) *Session {
	if !exchange.IsHTTP() || exchange.Request.Mark.Call != 0 {
		return c.session
	}
	if session := l.sessions[exchange.Request.Header.Get(protocol.HeaderSessionID)]; session != nil {
		return session
	}
	if len(calls) > 0 && len(c.session.Calls) > 0 {
		changesEra := requestedRevision(calls[0]).Modern() && !c.session.Revision.Modern()
		if changesEra || calls[0].Method == protocol.MethodInitialize {
			c.session = newSession()
		}
	}
	return c.session
}

func (l *Log) addResponse(exchange *Exchange, entry transcript.Entry) {
	exchange.Status, exchange.Header = entry.Status, entry.Header
	if id := entry.Header.Get(protocol.HeaderSessionID); id != "" && exchange.Name() == protocol.MethodInitialize {
		l.sessions[id] = exchange.Session
	}
}

func (l *Log) giveUp(entry transcript.Entry) {
	if exchange := l.marked[entry.Mark.Call]; exchange != nil {
		for _, call := range exchange.Calls {
			call.GaveUp = entry.Note
		}
	}
}

func (l *Log) addFrame(frame *Frame, c *conn, exchange *Exchange) {
	frame.Seq, frame.Session, frame.Exchange = l.seq, c.session, exchange
	if exchange != nil {
		frame.Session = exchange.Session
		exchange.Frames = append(exchange.Frames, frame)
		if exchange.Request.Method == http.MethodGet && frame.Event != nil && frame.Event.Type == "endpoint" {
			frame.Session.EventStream = true
		}
		if frame.Session.EventStream && exchange.Request.Method == http.MethodPost && exchange.Succeeded() {
			frame.Messages, frame.Event = nil, nil // clients of HTTP+SSE do not read this body
		}
		if event, stream := frame.Event, exchange.Origin(); event != nil && !event.CutOff {
			stream.LastEventID, stream.Retry = cmp.Or(event.ID, stream.LastEventID), cmp.Or(event.Retry, stream.Retry)
			if event.ID != "" {
				frame.Session.byEvent[event.ID] = stream
			}
		}
	}
	l.frames, frame.Session.frames = append(l.frames, frame), append(frame.Session.frames, frame)
	for _, message := range frame.Messages {
		message.Frame, frame.Session.FirstMessageAt = frame, cmp.Or(frame.Session.FirstMessageAt, frame.Seq)
		if message.IsResponse() {
			frame.Session.match(message)
		}
	}
}

func callsIn(data []byte) (calls []*Call) {
	if len(data) == 0 {
		return nil
	}
	for _, message := range readMessages(data).Messages {
		calls = append(calls, &Call{Body: message.Body, ID: message.ID, Method: message.Method})
	}
	if calls == nil {
		return []*Call{{}}
	}
	return calls
}

func (e *Exchange) addCalls(calls []*Call) {
	s := e.Session
	e.Calls, s.Calls = append(e.Calls, calls...), append(s.Calls, calls...)
	for _, call := range calls {
		call.Exchange = e
		if call.IsRequest() {
			s.byID[call.ID] = call
		}
		switch call.Method {
		case protocol.MethodInitialize:
			s.Revision = protocol.Revision(call.Params().Text("protocolVersion"))
			s.ClientCapabilities = call.Params().Object("capabilities")
		case protocol.NotifyInitialized:
			s.InitializedAt = cmp.Or(s.InitializedAt, e.Seq)
		case protocol.NotifyCancelled:
			if cancelled := s.byID[IDOf(call.Params().Get("requestId"))]; cancelled != nil {
				cancelled.CancelledAt = e.Seq
			}
		default:
			s.Revision = cmp.Or(s.Revision, requestedRevision(call))
		}
	}
}

// requestedRevision returns the modern revision for any request that names one in its _meta.
func requestedRevision(call *Call) protocol.Revision {
	if call.Params().Has("_meta", protocol.MetaProtocolVersion) {
		return protocol.LatestModern
	}
	return ""
}

// learn notes what the server says about itself.
func (s *Session) learn(method string, result tree.Object) {
	if result == nil || method != protocol.MethodInitialize && method != protocol.MethodDiscover {
		return
	}
	s.Capabilities = result.Object("capabilities")
	if revision := protocol.Revision(result.Text("protocolVersion")); method == protocol.MethodInitialize && revision.Known() && !revision.Modern() {
		s.Revision = revision
	}
}
