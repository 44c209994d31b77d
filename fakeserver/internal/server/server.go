// Package server is a correct MCP server, in every revision and on every transport. It knows neither
// scripts nor faults: a script comes in as its [Responder], and a fault wraps its layers.
package server

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/issuer"
	"github.com/mcpconform/mcp-conform/protocol"
)

// Options are what stays the same for the life of a Server, once its faults are applied.
type Options struct {
	// Revisions are the ones to speak, oldest first.
	Revisions []protocol.Revision
	// PageSize is the most entries on a page of a list.
	PageSize int
	// JSONReplies answers an HTTP request with JSON where no event stream is needed.
	JSONReplies bool
	// NoSessions serves HTTP without session ids.
	NoSessions bool
	// Instructions go in the results of initialize and server/discover.
	Instructions string
	// Capabilities, unless nil, replace the ones that follow from what is offered.
	Capabilities *protocol.ServerCapabilities
	// Credentials are what the server accepts if it is protected.
	Credentials issuer.Credentials
}

// Responder takes each call to its answer. It is where a script comes in.
type Responder interface {
	// Respond deals with a call, for which unscripted is what the server would do by itself.
	Respond(s *Server, c Call, unscripted Method)
	// RunTask does the work of a task, whose request Respond has dealt with.
	RunTask(s *Server, c Call, work Method)
	// HandshakeWaits reports whether initialize may have to wait for a later message.
	HandshakeWaits() bool
}

// The transports, by the names that rules use.
const (
	ViaHTTP  = "http"
	ViaSSE   = "sse"
	ViaStdio = "stdio"
)

// ClosingGrace bounds the wait for last words to reach a client that may have stopped reading.
const ClosingGrace = 250 * time.Millisecond

// Server is a correct MCP server until a fault changes its layers. It serves any number of clients at once.
type Server struct {
	Options Options
	legacy  []protocol.Revision // those of Options that have a handshake
	Life    context.Context
	stop    context.CancelCauseFunc

	responder    Responder
	capabilities protocol.ServerCapabilities
	Content      atomic.Pointer[Content]

	sessions, sseSessions sessionStore
	anyClient             *Session // owns the tasks of HTTP without sessions
	extensionTasks        sync.Map // of *ExtensionTask, by id
	audience              audience
	Journal               journal

	// The layers, outermost first. A fault wraps or replaces them before the first request.
	Web          http.HandlerFunc // all of HTTP
	Endpoint     http.HandlerFunc // Streamable HTTP behind the checks of path and Origin
	SSEEndpoints http.HandlerFunc // HTTP+SSE behind the same
	Stdio        func(ctx context.Context, in io.Reader, out io.Writer) error
	Handle       Handler                           // the core, which every transport calls
	Push         func(to *Session, message []byte) // what belongs to no request
	NewSessionID func() string
	NewTaskID    func(Call) string
	guard        *issuer.Guard // nil unless the server is protected
}

// New returns a server that offers nothing yet.
func New(options Options, script Responder) *Server {
	s := &Server{Options: options, responder: script, NewSessionID: rand.Text}
	s.Speak(options.Revisions...)
	s.Content.Store(new(Content))
	s.capabilities.Logging = &protocol.Capability{}
	if options.Capabilities != nil {
		s.capabilities = *options.Capabilities
	}
	s.Web, s.Endpoint, s.SSEEndpoints = s.guardEndpoint, s.serveEndpoint, s.serveSSEEndpoints
	s.Stdio, s.Handle = s.serveLines, s.dispatch
	s.NewTaskID = func(Call) string { return rand.Text() }
	s.Push = func(to *Session, message []byte) { to.Push(message) }
	s.Life, s.stop = context.WithCancelCause(context.Background())
	s.anyClient = NewSession(s.Life)
	return s
}

// Speak sets the revisions, oldest first.
func (s *Server) Speak(revisions ...protocol.Revision) {
	s.Options.Revisions = revisions
	s.legacy = slices.DeleteFunc(slices.Clone(revisions), protocol.Revision.Modern)
}

// Protect switches protected mode on, and returns the guard for a fault to change.
func (s *Server) Protect() *issuer.Guard {
	if s.guard == nil {
		s.guard = issuer.NewGuard(s.Options.Credentials)
	}
	return s.guard
}

// InstallGuard puts the guard, if there is one, between the Origin check and the endpoints, and
// adds the OAuth paths. It comes after every other change to the layers, so that none gets past it.
func (s *Server) InstallGuard() {
	if g := s.guard; g != nil {
		s.Endpoint, s.SSEEndpoints, s.Web = g.Check(s.Endpoint), g.Check(s.SSEEndpoints), g.Routes(s.Web)
	}
}

// Exit stops the server at once, as if its process had ended.
func (s *Server) Exit(cause error) { s.stop(cause) }

// ExitCause returns what Exit was given, or nil if the server runs or was closed.
func (s *Server) ExitCause() error {
	if cause := context.Cause(s.Life); !errors.Is(cause, context.Canceled) {
		return cause
	}
	return nil
}

func (s *Server) exited() bool { return s.ExitCause() != nil }

// Close ends every subscription, session, open stream and conversation on stdio.
func (s *Server) Close() {
	defer s.stop(nil)
	patience := time.After(ClosingGrace)
	for _, closed := range s.EndSubscriptions() {
		select {
		case <-closed:
		case <-patience:
			return
		}
	}
}

// Negotiates reports whether a handshake can settle on revision.
func (s *Server) Negotiates(revision protocol.Revision) bool {
	return slices.Contains(s.legacy, revision)
}

func (s *Server) speaksModern() bool { return len(s.legacy) < len(s.Options.Revisions) }
