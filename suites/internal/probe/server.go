// Package probe talks to the server under test. Unlike a real client it sends whatever it is
// told to, valid or not, and repairs nothing. It only writes and drains: what comes back is
// read from the traffic log, so that verdicts and evidence rest on the same bytes.
package probe

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/proctree"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// Config says how to reach a server.
type Config struct {
	URL          string
	Header       http.Header
	RoundTripper http.RoundTripper

	Command []string
	Env     []string
	Dir     string

	Timeout      time.Duration
	StartTimeout time.Duration
	// MaxTrafficBytes bounds the memory that the server's output takes.
	MaxTrafficBytes int

	// Observe gets all the traffic.
	Observe func(transcript.Entry)
}

// Reasons to stop a run early. Each is the cause of the context that NewServer returns.
var (
	ErrStalled  = errors.New("the server keeps leaving requests unanswered")
	ErrCrashing = errors.New("the server process keeps ending")
	ErrGone     = errors.New("the server no longer accepts connections")
)

const (
	// maxStalls is how many timeouts a run sits through one after another.
	maxStalls = 4
	// maxCrashes is how many processes may end while a request waits.
	maxCrashes = 12
)

// Server is the server under test.
type Server struct {
	Config
	// Transport may be changed from HTTP to SSE before any client is in use.
	Transport features.Transport
	Log       traffic.Log

	family     proctree.Family
	recorder   *transcript.Recorder
	abort      context.CancelCauseFunc
	numbers    atomic.Int64 // for ids and marks, so that both are unique in the run
	lastAnswer atomic.Int64 // in Unix nanoseconds
	crashes    atomic.Int32
	arriving   atomic.Int64 // bytes of the HTTP bodies that are still being read
	visited    sync.Map     // the addresses that the user's own requests went to
	sessionIDs sync.Map
	repeatsID  atomic.Bool
	mayEnd     atomic.Bool

	publicCookies sync.Map // the names of those that were set for a request without credentials

	mu        sync.Mutex
	clients   map[int]*Client
	stalls    int
	lastStall time.Time
}

// NewServer returns the server, and a context that ends when the server is beyond judging.
func NewServer(ctx context.Context, config Config) (*Server, context.Context) {
	s := &Server{Config: config, Transport: features.HTTP, family: proctree.NewFamily(), clients: map[int]*Client{}}
	if len(config.Command) > 0 {
		s.Transport = features.Stdio
	}
	s.Log.MaxBytes = config.MaxTrafficBytes
	s.recorder = transcript.NewRecorder(s.observe)
	ctx, s.abort = context.WithCancelCause(ctx)
	return s, ctx
}

// Close ends every client that is still open.
func (s *Server) Close() {
	s.mu.Lock()
	var closing sync.WaitGroup
	for _, client := range s.clients {
		closing.Go(client.Close)
	}
	s.mu.Unlock()
	closing.Wait()
}

func (s *Server) observe(entry transcript.Entry) {
	s.Observe(entry)
	arrived := s.Log.Add(entry)
	if err := s.Log.Refusal(); err != nil {
		s.abort(err)
	}
	s.mu.Lock()
	client := s.clients[entry.Conn]
	s.mu.Unlock()
	if client == nil {
		return
	}
	for _, message := range arrived {
		if message.IsRequest() {
			client.answerLater(message)
		} else if message.IsResponse() && message.Answers != nil && !message.Repeat {
			s.lastAnswer.Store(time.Now().UnixNano())
		}
	}
	client.wake()
}

// ExpectEnd says whether the run goes on if the server stops accepting connections.
func (s *Server) ExpectEnd(expected bool) { s.mayEnd.Store(expected) }

// RepeatsSessionID reports whether two clients have been given the same session id.
func (s *Server) RepeatsSessionID() bool { return s.repeatsID.Load() }

func (s *Server) noteSessionID(id string) {
	if _, seen := s.sessionIDs.LoadOrStore(id, true); seen && id != "" {
		s.repeatsID.Store(true)
	}
}

// noteStall counts a timeout, unless it overlaps the one counted before.
func (s *Server) noteStall(since time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if since.Before(s.lastStall) {
		return
	}
	s.lastStall = time.Now()
	if s.stalls++; s.stalls >= maxStalls {
		s.abort(ErrStalled)
	}
}

func (s *Server) noteCrash(cause error) {
	if s.crashes.Add(1) >= maxCrashes {
		s.abort(fmt.Errorf("%w: %w", ErrCrashing, cause))
	}
}
