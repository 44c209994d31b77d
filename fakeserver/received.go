package fakeserver

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/mcpconform/mcp-conform/protocol"
)

// Received is one message that reached the server, or one HTTP request without any.
type Received struct {
	Time time.Time
	// HTTPMethod, Path and Header are empty on stdio.
	HTTPMethod string
	Path       string
	Header     http.Header
	// Body is the whole body or line, which the messages of a batch share.
	Body []byte
	// Message is a request, a notification or a response. It is zero if Body holds none.
	Message protocol.Message
	// Status is the HTTP status of the reply, from the moment that it is sent.
	Status int
	// Cancelled is set once the client has cancelled the request before its answer: by a
	// notification, or in 2026-07-28 by hanging up.
	Cancelled bool
}

// Received returns what has reached the server, oldest first, up to the latest 10,000.
func (s *Server) Received() []Received {
	all, _ := s.snapshot()
	return all
}

// Await returns the oldest entry of Received that match accepts. It waits for one to arrive or
// to change, until ctx ends.
func (s *Server) Await(ctx context.Context, match func(Received) bool) (Received, error) {
	for {
		all, changed := s.snapshot()
		if at := slices.IndexFunc(all, match); at >= 0 {
			return all[at], nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return Received{}, fmt.Errorf("fakeserver: no match among the %d received: %w", len(all), ctx.Err())
		}
	}
}

func (s *Server) snapshot() (all []Received, changed <-chan struct{}) {
	records, changed := s.core.Journal.Snapshot()
	for _, each := range records {
		all = append(all, Received(each))
	}
	return all, changed
}
