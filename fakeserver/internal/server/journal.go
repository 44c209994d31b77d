package server

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/protocol"
)

// Record is a message, or an HTTP request without any. Its fields are those of fakeserver.Received.
type Record struct {
	Time       time.Time
	HTTPMethod string
	Path       string
	Header     http.Header
	Body       []byte
	Message    protocol.Message
	Status     int
	Cancelled  bool
}

// journalLimit keeps a server that runs for long from growing.
const journalLimit = 10_000

type journal struct {
	mu      sync.Mutex
	entries []*Record
	changed chan struct{} // made by the first to wait, and closed at the next change
}

func (j *journal) Snapshot() (entries []Record, changed <-chan struct{}) {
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

// Add makes an entry like common for each message, and one if there is none.
func (j *journal) Add(common Record, messages []protocol.Message) []*Record {
	common.Time = time.Now()
	added := make([]*Record, max(len(messages), 1))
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

func (j *journal) amend(entry *Record, change func(*Record)) {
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
	body := wire.PeekBody(r)
	var messages []protocol.Message
	if p, rejected := wire.ParsePayload(body); rejected == nil {
		messages = p.Messages
	}
	records := j.Add(Record{HTTPMethod: r.Method, Path: r.URL.Path, Header: r.Header.Clone(), Body: body}, messages)
	return wire.Intercept(w, w, func(status int) {
		for _, each := range records {
			j.amend(each, func(r *Record) { r.Status = status })
		}
		w.WriteHeader(status)
	}), r.WithContext(context.WithValue(r.Context(), recordsKey{}, records))
}

func recordsOf(r *http.Request) []*Record {
	records, _ := r.Context().Value(recordsKey{}).([]*Record)
	return records
}
