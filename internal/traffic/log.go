package traffic

import (
	"bytes"
	"cmp"
	"net/http"
	"slices"
	"sync"

	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// Log is the traffic of one target. While entries still arrive, what it holds may be
// read only inside Inspect. The zero value is ready to use.
type Log struct {
	// MaxBytes bounds the memory that the server's output takes. Zero means no bound, on its depth either.
	MaxBytes int

	mu        sync.Mutex
	weight    int
	refusal   error
	seq       int
	exchanges []*Exchange
	frames    []*Frame
	router    router
	streams   map[int]*Exchange
	marked    map[int]*Exchange
	tasks     map[taskKey]*Task
}

// Read returns the MCP traffic of a whole recording.
func Read(recording []transcript.Entry) *Log {
	l := new(Log)
	entries := Split(recording)
	for _, entry := range entries {
		l.AddSplit(entry)
	}
	for _, entry := range entries {
		if entry.Session.stdout.partial != nil { // the recording ends before its process
			l.AddSplit(Entry{transcript.Entry{Kind: transcript.Ended}, entry.Session})
		}
	}
	return l
}

// Add takes the next entry of a live transcript, and returns the server's messages in it.
func (l *Log) Add(entry transcript.Entry) (arrived []*Message) {
	l.mu.Lock()
	defer l.mu.Unlock()
	session := l.router.sessionOf(entry)
	if session == nil { // such as a request for a token, which evidence shows too
		session = newSession(HTTP)
	}
	return l.add(entry, session)
}

// AddSplit takes the next of the entries that [Split] has returned. A caller may leave some out.
func (l *Log) AddSplit(entry Entry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.add(entry.Entry, entry.Session)
}

func (l *Log) add(entry transcript.Entry, session *Session) (arrived []*Message) {
	if l.seq++; l.streams == nil {
		l.streams, l.marked, l.tasks = map[int]*Exchange{}, map[int]*Exchange{}, map[taskKey]*Task{}
	}
	exchange := l.streams[entry.Stream]
	if exchange != nil && entry.Kind != transcript.Request {
		session = exchange.Session
	}
	var frames []*Frame
	switch kind := entry.Kind; {
	case kind == transcript.Request:
		l.streams[entry.Stream] = l.addExchange(session, entry)
	case kind == transcript.Sent:
		l.addStdin(session, entry)
	case kind == transcript.GaveUp:
		l.giveUp(session, entry)
	case kind == transcript.Received && !l.admit(session, entry.Data):
	case kind == transcript.Received && entry.Stream == 0:
		frames = session.stdout.read(entry.Data)
	case kind == transcript.Ended && entry.Stream == 0:
		frames = slices.DeleteFunc(session.stdout.flush(), session.wasCutOff)
	case exchange == nil: // a process start, or the rest of an exchange whose request is missing
	case kind == transcript.Response:
		exchange.Status, exchange.Header = entry.Status, entry.Header
	case kind == transcript.Received:
		frames = readBody(exchange, entry.Data)
	case kind == transcript.Ended:
		exchange.Ended, exchange.EndedAt = entry.Note, entry.At
	}
	for _, frame := range frames {
		frame.Seq, frame.At, frame.Session, frame.Exchange = l.seq, entry.At, session, exchange
		frame.Provocations = frame.provocations()
		l.addFrame(frame)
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

// Exchanges returns all that clients have sent so far, in order. Call it inside Inspect.
func (l *Log) Exchanges() []*Exchange { return l.exchanges }

// Frames returns all of the server's output so far, in order. Call it inside Inspect.
func (l *Log) Frames() []*Frame { return l.frames }

func newSession(transport Transport) *Session {
	return &Session{
		Transport: transport, byID: map[protocol.ID]*Call{}, shadowed: map[protocol.ID][]*Call{}, asked: map[protocol.ID]*Message{}, byEvent: map[string]*Exchange{},
	}
}

func (l *Log) addStdin(session *Session, entry transcript.Entry) {
	for piece := range bytes.Lines(entry.Data) {
		session.stdin = append(session.stdin, piece...)
		if !bytes.HasSuffix(piece, []byte("\n")) {
			return
		}
		entry.Data, session.stdin = session.stdin, nil
		// The lines of one write are one exchange, as the messages of one POST are.
		if last := l.marked[entry.Mark.Call]; last != nil && last.Seq == l.seq {
			last.Request.Data = append(last.Request.Data, entry.Data...)
			last.addCalls(callsIn(entry.Data))
		} else if len(bytes.TrimSpace(entry.Data)) > 0 {
			l.addExchange(session, entry)
		}
	}
}

func (l *Log) addExchange(session *Session, entry transcript.Entry) *Exchange {
	exchange := &Exchange{Seq: l.seq, Session: session, Request: entry}
	exchange.addCalls(callsIn(entry.Data))
	exchange.abridge()
	l.findTasks(exchange)
	if resumed := exchange.Session.byEvent[entry.Header.Get(protocol.HeaderLastEventID)]; entry.Method == http.MethodGet {
		exchange.Resumes = resumed
	}
	l.exchanges = append(l.exchanges, exchange)
	if entry.Mark.Call != 0 {
		if refused := l.marked[entry.Mark.Call]; refused != nil && refused.Status >= http.StatusBadRequest {
			refused.withdrawn = true // the run has sent it again
		}
		l.marked[entry.Mark.Call] = exchange
	}
	return exchange
}

func (l *Log) addFrame(frame *Frame) {
	if exchange := frame.Exchange; exchange != nil {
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
		} else if message.IsRequest() {
			frame.Session.asked[message.ID] = message
		}
		l.noteTask(message)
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
			if earlier := s.byID[call.ID]; earlier != nil && earlier.Response == nil && earlier.CancelledAt == 0 && !s.Probe && s.Transport == Stdio {
				s.shadowed[call.ID] = append(s.shadowed[call.ID], earlier)
			}
			s.byID[call.ID] = call
		} else if request := s.asked[call.ID]; request != nil && call.IsResponse() {
			call.Answers, request.Reply = request, cmp.Or(request.Reply, call)
		} else if !call.IsNotification() && e.Negative() {
			s.garbage = append(s.garbage, call)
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
