package server

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/protocol"
)

// Session is one client's conversation: a stdio or HTTP+SSE connection, an HTTP session id,
// or a single HTTP request when there are no ids.
type Session struct {
	Life context.Context
	End  context.CancelFunc
	// Input ends when nothing more can come from the client.
	Input    context.Context
	endInput context.CancelFunc

	// Push sends a message that belongs to no request. onSettle follows the handshake.
	Push     func(message []byte)
	onSettle func()
	Streams  streamSet      // of Streamable HTTP
	events   *wire.Response // the one stream of HTTP+SSE

	agreement   atomic.Pointer[Agreement]
	Ready       atomic.Bool // after notifications/initialized
	Expired     atomic.Bool
	LogSeverity atomic.Int64
	subscribed  sync.Map // of URIs
	flights     sync.Map // *flight by the client's id
	questions   sync.Map // question by the server's id
	asked       atomic.Int64
	Tasks       taskStore
}

// Agreement is the outcome of a handshake.
type Agreement struct {
	Revision     protocol.Revision
	capabilities jsontext.Value // the client's
	by           *flight
}

// Question is a request to the client that awaits its response.
type Question struct {
	ID       protocol.ID
	Response chan protocol.Message
}

// NewSession returns a session that has had no handshake, and ends with parent.
func NewSession(parent context.Context) *Session {
	s := &Session{onSettle: func() {}}
	s.Life, s.End = context.WithCancel(parent)
	s.Input, s.endInput = context.WithCancel(s.Life)
	s.Push = s.Streams.push
	return s
}

// agreed is zero before the handshake.
func (s *Session) agreed() Agreement {
	if a := s.agreement.Load(); a != nil {
		return *a
	}
	return Agreement{}
}

func (s *Session) revision() protocol.Revision { return s.agreed().Revision }

// Settle returns false if another request has settled the session already.
func (s *Session) Settle(a Agreement) bool {
	if s.agreement.CompareAndSwap(nil, &a) {
		s.onSettle()
	}
	return s.agreed().by == a.by
}

// NewQuestion counts from 1 as most clients do, which shows up one that mixes the two directions.
func (s *Session) NewQuestion() Question {
	q := Question{protocol.IntID(s.asked.Add(1)), make(chan protocol.Message, 1)}
	s.questions.Store(q.ID, q)
	return q
}

func (s *Session) takeResponse(response protocol.Message) {
	if q, awaited := s.questions.LoadAndDelete(response.ID); awaited {
		q.(Question).Response <- response
	}
}

// sessionStore holds the sessions that have not ended.
type sessionStore struct{ byID sync.Map }

func (store *sessionStore) add(id string, s *Session) {
	store.byID.Store(id, s)
	context.AfterFunc(s.Life, func() { store.byID.CompareAndDelete(id, s) })
}

func (store *sessionStore) find(id string) (*Session, bool) {
	stored, _ := store.byID.Load(id)
	s, ok := stored.(*Session)
	return s, ok && s.Life.Err() == nil && !s.Expired.Load()
}

// checkBatch refuses a batch outside the one revision that has them.
func (s *Session) checkBatch(p wire.Payload) *wire.Rejection {
	if p.Batch && s.revision() != protocol.Rev20250326 {
		return wire.Reject(protocol.CodeInvalidRequest, "Only revision 2025-03-26 has batches")
	}
	return nil
}

// Awaits reports whether the server has a request with this id that the client has not answered.
func (s *Session) Awaits(id protocol.ID) bool {
	_, open := s.questions.Load(id)
	return open
}

// InFlight reports whether the server is still dealing with the client's request.
func (s *Session) InFlight(id protocol.ID) bool {
	_, found := s.flights.Load(id)
	return found
}

// Forget stops waiting for the response to q.
func (s *Session) Forget(q Question) { s.questions.Delete(q.ID) }
