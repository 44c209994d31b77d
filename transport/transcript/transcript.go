// Package transcript records what crosses the wire under any transport: bytes, headers,
// status, stream, direction and time.
package transcript

import (
	"context"
	"net/http"
	"sync"
	"time"
)

// Kind says what an Entry records.
type Kind string

// A stdio connection is Started, then Sent and Received in any order, then Ended.
// An HTTP exchange is a Request, a Response, its body as Received, then Ended.
const (
	// Started is the launch of a process.
	Started Kind = "started"
	// Sent is bytes written to the server's stdin.
	Sent Kind = "sent"
	// Request is an HTTP request with its whole body.
	Request Kind = "request"
	// Response is the status and headers of an HTTP response.
	Response Kind = "response"
	// Received is a line of stdout, a block of an event stream, or any other whole body.
	// It includes its framing, so the entries of a stream add up to its exact bytes.
	Received Kind = "received"
	// Ended is the end of a process or of an HTTP exchange.
	Ended Kind = "ended"
	// GaveUp is a client's note that it stopped waiting for the answer to a marked message.
	GaveUp Kind = "gave-up"
)

// Notes on the Ended entry of an HTTP exchange. Any other note is a network error.
const (
	EndedByServer = "closed by server"
	EndedByClient = "closed by client"
)

// Entry is one event on the wire.
type Entry struct {
	Kind Kind
	// At is the time since the recording began.
	At time.Duration
	// Conn numbers the client: one process, or one user of an HTTP endpoint.
	Conn int
	// Stream numbers the HTTP exchange. It is zero on stdio.
	Stream int
	// Method and URL belong to a Request, Status to a Response, and Header to both.
	Method string
	URL    string
	Status int
	Header http.Header
	Data   []byte
	// Note says how something Ended, or why the client GaveUp.
	Note string
	// Mark is the sender's label on a Request or on Sent bytes.
	Mark Mark
}

// Mark is what a sender says about the message that it sends.
type Mark struct {
	// Call is the sender's own number for the message, to find it again.
	Call int
	// Negative marks a message that is invalid or unusual on purpose, so that the
	// answer is not held to the rules for ordinary traffic.
	Negative bool
}

type markKey struct{}

// WithMark returns a context that marks whatever is sent under it.
func WithMark(ctx context.Context, mark Mark) context.Context {
	return context.WithValue(ctx, markKey{}, mark)
}

// MarkFrom returns the mark of ctx, or the zero Mark.
func MarkFrom(ctx context.Context) Mark {
	mark, _ := ctx.Value(markKey{}).(Mark)
	return mark
}

// Recorder puts the entries of any number of taps in one order.
type Recorder struct {
	began   time.Time
	mu      sync.Mutex
	sink    func(Entry)
	conns   int
	streams int
}

// NewRecorder returns a Recorder that calls sink with each entry, one call at a time.
// sink may keep the entry, and must not change its Data or Header.
func NewRecorder(sink func(Entry)) *Recorder {
	return &Recorder{began: time.Now(), sink: sink}
}

// NewTap returns the tap for one more client.
func (r *Recorder) NewTap() *Tap { return &Tap{recorder: r, conn: r.next(&r.conns)} }

func (r *Recorder) next(counter *int) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	*counter++
	return *counter
}

// Tap records the traffic of one client. A nil Tap records nothing.
type Tap struct {
	recorder *Recorder
	conn     int
}

// Conn returns the number that the tap puts on its entries.
func (t *Tap) Conn() int { return t.conn }

// Record stamps entry with the time and the client's number, and passes it on.
func (t *Tap) Record(entry Entry) {
	if t == nil {
		return
	}
	t.recorder.mu.Lock()
	defer t.recorder.mu.Unlock()
	entry.At, entry.Conn = time.Since(t.recorder.began), t.conn
	t.recorder.sink(entry)
}
