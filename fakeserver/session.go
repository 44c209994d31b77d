package fakeserver

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/protocol"
)

// session is one client's conversation: a stdio or HTTP+SSE connection, an HTTP session id,
// or a single HTTP request when there are no ids.
type session struct {
	life context.Context
	end  context.CancelFunc
	// input ends when nothing more can come from the client.
	input    context.Context
	endInput context.CancelFunc

	// push sends a message that belongs to no request. onSettle follows the handshake.
	push     func(message []byte)
	onSettle func()
	streams  streamSet // of Streamable HTTP
	events   *response // the one stream of HTTP+SSE

	agreement   atomic.Pointer[agreement]
	ready       atomic.Bool // after notifications/initialized
	expired     atomic.Bool
	logSeverity atomic.Int64
	subscribed  sync.Map // of URIs
	flights     sync.Map // *flight by the client's id
	questions   sync.Map // question by the server's id
	asked       atomic.Int64
	tasks       taskStore
}

// agreement is the outcome of a handshake.
type agreement struct {
	revision     protocol.Revision
	capabilities jsontext.Value // the client's
	by           *flight
}

// question is a request to the client that awaits its response.
type question struct {
	id       protocol.ID
	response chan protocol.Message
}

func newSession(parent context.Context) *session {
	s := &session{onSettle: func() {}}
	s.life, s.end = context.WithCancel(parent)
	s.input, s.endInput = context.WithCancel(s.life)
	s.push = s.streams.push
	return s
}

// agreed is zero before the handshake.
func (s *session) agreed() agreement {
	if a := s.agreement.Load(); a != nil {
		return *a
	}
	return agreement{}
}

func (s *session) revision() protocol.Revision { return s.agreed().revision }

// settle returns false if another request has settled the session already.
func (s *session) settle(a agreement) bool {
	if s.agreement.CompareAndSwap(nil, &a) {
		s.onSettle()
	}
	return s.agreed().by == a.by
}

// newQuestion counts from 1 as most clients do, which shows up one that mixes the two directions.
func (s *session) newQuestion() question {
	q := question{protocol.IntID(s.asked.Add(1)), make(chan protocol.Message, 1)}
	s.questions.Store(q.id, q)
	return q
}

func (s *session) takeResponse(response protocol.Message) {
	if q, awaited := s.questions.LoadAndDelete(response.ID); awaited {
		q.(question).response <- response
	}
}

// sessionStore holds the sessions that have not ended.
type sessionStore struct{ byID sync.Map }

func (store *sessionStore) add(id string, s *session) {
	store.byID.Store(id, s)
	context.AfterFunc(s.life, func() { store.byID.CompareAndDelete(id, s) })
}

func (store *sessionStore) find(id string) (*session, bool) {
	stored, _ := store.byID.Load(id)
	s, ok := stored.(*session)
	return s, ok && s.life.Err() == nil && !s.expired.Load()
}
