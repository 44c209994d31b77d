// Package fakeserver is an MCP server for tests. Left alone it is correct; a [Script] says
// what it offers and how it reacts, and a named [Fault] makes it break one rule. It speaks every
// revision, over Streamable HTTP, HTTP+SSE and stdio, and keeps what it has [Received].
package fakeserver

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// ReplyStyle is how a request is answered over HTTP.
type ReplyStyle int

// The reply styles.
const (
	SSE  ReplyStyle = iota // an event stream
	JSON                   // one JSON object
)

// Options adjust a Server. The zero value is a correct server.
type Options struct {
	// Revisions are the ones to speak. The default is all of them, in both eras at once.
	Revisions []protocol.Revision
	// Script is the content and the reactions. It must not change after New.
	Script Script
	// Faults are names from [Faults].
	Faults []string
	// Replies is the style of HTTP replies. A reply with more than a response in it is an event
	// stream anyway, and a fault that shows in only one style overrides it.
	Replies ReplyStyle
	// NoSessions serves HTTP without session ids. GET and DELETE are then refused with 405.
	NoSessions bool
	// PageSize is the most entries on a page of a list. The default, 2, splits every list.
	PageSize int
	// Protected makes HTTP requests need a bearer token: [Token], or one from the authorization
	// server that is then served on the same origin. Each fault of an auth rule switches it on.
	Protected bool
	// Tasks adds three read-only tools that run as tasks in 2025-11-25: digest may, and survey and
	// stumble have to. A tool of the script needs only its Execution.
	Tasks bool
	// Replay is a recording, from [transcript.Read], to answer from on any transport. It goes with
	// no Script, Faults, Revisions or Tasks, and has its own pages, sessions and style of reply.
	Replay []transcript.Entry
}

// Token is a bearer token that a protected server always accepts.
const Token = "fake-server-test-token"

const defaultPageSize = 2

// The transports, by the names that [Fault] uses.
const (
	viaHTTP  = "http"
	viaSSE   = "sse"
	viaStdio = "stdio"
)

// closingGrace bounds the wait for last words to reach a client that may have stopped reading.
const closingGrace = 250 * time.Millisecond

// Server is a fake MCP server. It serves any number of clients at once.
type Server struct {
	options Options
	legacy  []protocol.Revision // those of options that have a handshake
	life    context.Context
	stop    context.CancelCauseFunc

	script       Script
	reactions    []reaction
	changes      map[*Change]*content
	capabilities protocol.ServerCapabilities
	content      atomic.Pointer[content]

	sessions, sseSessions sessionStore
	anyClient             *session // owns the tasks of HTTP without sessions
	audience              audience
	states                stateKeeper
	journal               journal

	// The layers, outermost first. A fault wraps or replaces them before the first request.
	web          http.HandlerFunc // all of HTTP
	endpoint     http.HandlerFunc // Streamable HTTP behind the checks of path and Origin
	sseEndpoints http.HandlerFunc // HTTP+SSE behind the same
	stdio        func(ctx context.Context, in io.Reader, out io.Writer) error
	handle       handler                           // the core, which every transport calls
	push         func(to *session, message []byte) // what belongs to no request
	newSessionID func() string
	guard        *guard // nil unless the server is protected
	newTaskID    func(call) string
}

// ExitError says that the script has made the server exit.
type ExitError struct {
	// Code is the status with which a process should end.
	Code int
}

func (e *ExitError) Error() string {
	return fmt.Sprintf("fakeserver: the script exits with status %d", e.Code)
}

// New returns a Server, or an error that names the option it cannot honour or each mistake in the script.
func New(options Options) (*Server, error) {
	if err := options.checkReplay(); err != nil {
		return nil, err
	}
	options, err := options.withDefaults()
	if err != nil {
		return nil, err
	}
	s := &Server{options: options, newSessionID: rand.Text, states: stateKeeper{key: rand.Text()}}
	s.legacy = slices.DeleteFunc(slices.Clone(options.Revisions), protocol.Revision.Modern)
	if err := s.load(options.Script); err != nil {
		return nil, err
	}
	if options.Tasks {
		addTaskTools(s)
	}
	s.web, s.endpoint, s.sseEndpoints = s.guardEndpoint, s.serveEndpoint, s.serveSSEEndpoints
	s.stdio, s.handle = s.serveLines, s.dispatch
	s.newTaskID = func(call) string { return rand.Text() }
	s.push = func(to *session, message []byte) { to.push(message) }
	for _, name := range options.Faults {
		if err := s.applyFault(name); err != nil {
			return nil, err
		}
	}
	if err := s.installReplay(); err != nil {
		return nil, err
	}
	if options.Protected || s.guard != nil {
		s.protect().install(s)
	}
	s.life, s.stop = context.WithCancelCause(context.Background())
	s.anyClient = newSession(s.life)
	return s, nil
}

// Close ends every subscription, session, open stream and call of ServeStdio.
func (s *Server) Close() {
	defer s.stop(nil)
	patience := time.After(closingGrace)
	for _, closed := range s.audience.endSubscriptions() {
		select {
		case <-closed:
		case <-patience:
			return
		}
	}
}

// Wait blocks until the server has stopped. It returns an [ExitError] if the script stopped it, and else nil.
func (s *Server) Wait() error {
	<-s.life.Done()
	if s.exited() {
		return context.Cause(s.life)
	}
	return nil
}

func (s *Server) exited() bool {
	_, exited := errors.AsType[*ExitError](context.Cause(s.life))
	return exited
}

func (o Options) withDefaults() (Options, error) {
	if o.PageSize < 0 {
		return o, fmt.Errorf("fakeserver: the page size %d is negative", o.PageSize)
	}
	if o.Replies != SSE && o.Replies != JSON {
		return o, fmt.Errorf("fakeserver: the reply style %d is neither SSE nor JSON", o.Replies)
	}
	spoken := protocol.Revisions()
	for _, revision := range o.Revisions {
		if !slices.Contains(spoken, revision) {
			return o, fmt.Errorf("fakeserver: cannot speak revision %q, only %v", revision, spoken)
		}
	}
	if len(o.Revisions) == 0 {
		o.Revisions = spoken
	}
	o.Revisions = slices.Compact(slices.Sorted(slices.Values(o.Revisions)))
	o.PageSize = cmp.Or(o.PageSize, defaultPageSize)
	return o, nil
}

// negotiates reports whether a handshake can settle on revision.
func (s *Server) negotiates(revision protocol.Revision) bool {
	return slices.Contains(s.legacy, revision)
}

func (s *Server) speaksModern() bool { return len(s.legacy) < len(s.options.Revisions) }
