package fakeserver

import (
	"context"
	"sync"

	"github.com/mcpconform/mcp-conform/protocol"
)

// session is one client's conversation: a stdio connection, an HTTP session id, or a
// single HTTP request when there are no ids.
type session struct {
	life context.Context
	end  context.CancelFunc

	mu         sync.Mutex
	negotiated protocol.Revision
}

func newSession(parent context.Context) *session {
	life, end := context.WithCancel(parent)
	return &session{life: life, end: end}
}

// revision is empty before the handshake.
func (s *session) revision() protocol.Revision {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.negotiated
}

// settle fixes the revision. It returns false if there is one already.
func (s *session) settle(revision protocol.Revision) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.negotiated != "" {
		return false
	}
	s.negotiated = revision
	return true
}

// sessionStore holds the HTTP sessions that have not ended.
type sessionStore struct{ byID sync.Map }

func (store *sessionStore) add(id string, s *session) {
	store.byID.Store(id, s)
	context.AfterFunc(s.life, func() { store.byID.CompareAndDelete(id, s) })
}

func (store *sessionStore) find(id string) (*session, bool) {
	stored, _ := store.byID.Load(id)
	s, ok := stored.(*session)
	return s, ok && s.life.Err() == nil
}
