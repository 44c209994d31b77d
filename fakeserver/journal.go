package fakeserver

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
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

// journalLimit keeps a server that runs for long from growing.
const journalLimit = 10_000

type journal struct {
	mu      sync.Mutex
	entries []*Received
	changed chan struct{} // made by the first to wait, and closed at the next change
}

// Received returns what has reached the server, oldest first, up to the latest 10,000.
func (s *Server) Received() []Received {
	entries, _ := s.journal.snapshot()
	return entries
}

// Await returns the oldest entry of Received that match accepts. It waits for one to arrive or
// to change, until ctx ends.
func (s *Server) Await(ctx context.Context, match func(Received) bool) (Received, error) {
	for {
		entries, changed := s.journal.snapshot()
		if at := slices.IndexFunc(entries, match); at >= 0 {
			return entries[at], nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return Received{}, fmt.Errorf("fakeserver: no match among the %d received: %w", len(entries), ctx.Err())
		}
	}
}

func (j *journal) snapshot() (entries []Received, changed <-chan struct{}) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, entry := range j.entries {
		entries = append(entries, *entry)
	}
	if j.changed == nil {
		j.changed = make(chan struct{})
	}
	return entries, j.changed
}

// add makes an entry like common for each message, and one if there is none.
func (j *journal) add(common Received, messages []protocol.Message) []*Received {
	common.Time = time.Now()
	added := make([]*Received, max(len(messages), 1))
	for i := range added {
		added[i] = new(common)
		if i < len(messages) {
			added[i].Message = messages[i]
		}
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.entries = append(j.entries, added...)
	j.entries = j.entries[max(len(j.entries)-journalLimit, 0):]
	j.wake()
	return added
}

func (j *journal) amend(entry *Received, change func(*Received)) {
	j.mu.Lock()
	defer j.mu.Unlock()
	change(entry)
	j.wake()
}

func (j *journal) wake() {
	if j.changed != nil {
		close(j.changed)
		j.changed = nil
	}
}

type recordsKey struct{}

// recorded notes an HTTP request, and the status that w will be given.
func (j *journal) recorded(w http.ResponseWriter, r *http.Request) (http.ResponseWriter, *http.Request) {
	body := peekBody(r)
	var messages []protocol.Message
	if p, rejected := parsePayload(body); rejected == nil {
		messages = p.messages
	}
	records := j.add(Received{HTTPMethod: r.Method, Path: r.URL.Path, Header: r.Header.Clone(), Body: body}, messages)
	return bentResponse{ResponseWriter: w, body: w, writeHeader: func(status int) {
		for _, record := range records {
			j.amend(record, func(r *Received) { r.Status = status })
		}
		w.WriteHeader(status)
	}}, r.WithContext(context.WithValue(r.Context(), recordsKey{}, records))
}

func recordsOf(r *http.Request) []*Received {
	records, _ := r.Context().Value(recordsKey{}).([]*Received)
	return records
}
