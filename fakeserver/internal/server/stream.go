package server

import (
	"crypto/rand"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/transport/sse"
)

// The most that a session keeps for a client that may come back for it.
const (
	keptStreams = 256
	keptBacklog = 1024
)

// stream is a sequence of events. One with an id outlives its response, and can be resumed.
type stream struct {
	id         string
	standalone bool // it was opened by a GET, and answers no request

	mu       sync.Mutex
	out      *wire.Response
	history  [][]byte
	finished bool
}

// newStreamID has no hyphen, which ends it within an event id.
func newStreamID() string { return rand.Text() }

func (s *stream) write(event sse.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.id == "" {
		s.out.Write(wire.Frame(event))
		return
	}
	event.ID = s.id + "-" + strconv.Itoa(len(s.history))
	framed := wire.Frame(event)
	s.history = append(s.history, framed)
	s.out.Write(framed)
}

// response is the one that carries the stream now, or last did.
func (s *stream) response() *wire.Response {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.out
}

func (s *stream) finish() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.finished = true
	s.out.End(nil)
}

// resume moves the stream to out, starting with the events after the one numbered last.
func (s *stream) resume(out *wire.Response, last int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.out.End(nil)
	s.out = out
	out.Start(http.StatusOK, sse.MediaType)
	out.Write(nil)
	for _, framed := range s.history[min(last, len(s.history)-1)+1:] {
		out.Write(framed)
	}
	if s.finished {
		out.End(nil)
	}
}

// streamSet holds the resumable streams of a session.
type streamSet struct {
	mu      sync.Mutex
	streams []*stream
	backlog [][]byte // messages that await a standalone stream
}

func (set *streamSet) open(out *wire.Response, standalone bool) *stream {
	set.mu.Lock()
	defer set.mu.Unlock()
	if len(set.streams) >= keptStreams {
		if at := slices.IndexFunc(set.streams, func(s *stream) bool { return !s.response().IsOpen() }); at >= 0 {
			set.streams = slices.Delete(set.streams, at, at+1)
		}
	}
	s := &stream{id: newStreamID(), standalone: standalone, out: out}
	set.streams = append(set.streams, s)
	return s
}

// find returns the stream of an event id, or nil, and the event's number.
func (set *streamSet) find(eventID string) (*stream, int) {
	id, number, _ := strings.Cut(eventID, "-")
	last, err := strconv.Atoi(number)
	set.mu.Lock()
	defer set.mu.Unlock()
	at := slices.IndexFunc(set.streams, func(s *stream) bool { return s.id == id })
	if at < 0 || err != nil || last < 0 {
		return nil, 0
	}
	return set.streams[at], last
}

func (set *streamSet) push(message []byte) {
	set.mu.Lock()
	set.backlog = append(set.backlog[max(len(set.backlog)-keptBacklog+1, 0):], message)
	set.mu.Unlock()
	set.flush()
}

// flush sends the backlog on the newest standalone stream that is connected.
func (set *streamSet) flush() {
	set.mu.Lock()
	defer set.mu.Unlock()
	for _, s := range slices.Backward(set.streams) {
		if s.standalone && s.response().IsOpen() {
			for _, message := range set.backlog {
				s.write(wire.MessageEvent(message))
			}
			set.backlog = nil
			return
		}
	}
}

func (set *streamSet) Listening() bool {
	set.mu.Lock()
	defer set.mu.Unlock()
	return slices.ContainsFunc(set.streams, func(s *stream) bool { return s.standalone })
}

// EventsAfter returns what follows an event on its own stream, and then the events of every later one.
func (set *streamSet) EventsAfter(eventID string) (events [][]byte, found bool) {
	first, last := set.find(eventID)
	if first == nil {
		return nil, false
	}
	set.mu.Lock()
	defer set.mu.Unlock()
	for _, each := range set.streams[max(slices.Index(set.streams, first), 0):] {
		each.mu.Lock()
		events = append(events, each.history...)
		each.mu.Unlock()
	}
	return events[min(last+1, len(events)):], true
}
