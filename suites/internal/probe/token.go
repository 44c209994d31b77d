package probe

import (
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
)

// token is the state of the run's own credentials.
type token struct {
	// admitted is a revision in which the server has accepted them.
	admitted atomic.Pointer[protocol.Revision]
	// renewed replaces the configured Authorization header.
	renewed  atomic.Pointer[string]
	renewing sync.Mutex
}

// CurrentHeader returns the configured headers, with the latest token.
func (s *Server) CurrentHeader() http.Header {
	renewed := s.token.renewed.Load()
	if renewed == nil {
		return s.Header
	}
	header := s.Header.Clone()
	header.Set("Authorization", *renewed)
	return header
}

// mayHaveExpired reports whether a refusal could be about credentials that were good until now.
func (s *Server) mayHaveExpired(request Request, status int) bool {
	_, ownCredentials := request.Header["Authorization"]
	foreign := request.Header.Get("Origin") != "" || request.Header.Get("Host") != ""
	return (status == http.StatusUnauthorized || status == http.StatusForbidden && !foreign) &&
		len(s.Header) > 0 && s.token.admitted.Load() != nil && request.Credentials == 0 && !ownCredentials
}

// renewToken reports whether a request that was refused with used has a better token to go with.
// It stops the run if the credentials have expired for good, since each later reply would be a false finding.
func (s *Server) renewToken(p *Pending, used string) bool {
	s.token.renewing.Lock()
	defer s.token.renewing.Unlock()
	if s.CurrentHeader().Get("Authorization") != used {
		return true
	}
	status := s.openingStatus(p)
	if status != http.StatusUnauthorized && status != http.StatusForbidden {
		return false // the refusal is about this request
	}
	expired := fmt.Errorf("%w (HTTP %d)", ErrExpired, status)
	if s.RenewToken == nil {
		s.abort(expired)
		return false
	}
	fresh, err := s.RenewToken(p.client.ctx)
	if fresh = "Bearer " + fresh; err == nil && (fresh == used || fresh == "Bearer ") {
		err = errors.New("there is no new one")
	}
	switch {
	case p.client.Lost():
	case err != nil:
		s.abort(fmt.Errorf("%w, and the token could not be renewed: %w", expired, err))
	default:
		s.token.renewed.Store(&fresh)
		return true
	}
	return false
}

// openingStatus returns what a new client gets with the run's credentials.
func (s *Server) openingStatus(p *Pending) int {
	client := s.NewClient(p.ctx, *s.token.admitted.Load())
	defer client.Close()
	request := client.Opening()
	if s.Transport == features.SSE {
		request = Request{Verb: http.MethodGet}
	}
	request.Negative, request.Once = true, true
	return client.Do(p.ctx, request).Status
}

// Admitted notes that the server has accepted the client's opening request, and so the run's credentials.
func (c *Client) Admitted() { c.server.token.admitted.Store(new(c.Revision())) }
