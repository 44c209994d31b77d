// Package fakeserver is an MCP server for tests. Left alone it is correct; a [Script] says
// what it offers and how it reacts, and a named [Fault] makes it break one rule. It speaks every
// revision, over Streamable HTTP, HTTP+SSE and stdio, and keeps what it has [Received].
package fakeserver

import (
	"context"
	"fmt"
	"io"
	"net/http"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/replayer"
	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
)

// Server is a fake MCP server. It serves any number of clients at once.
type Server struct {
	core   *server.Server
	script *interpreter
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
	script, err := compile(options.Script)
	if err != nil {
		return nil, err
	}
	core := server.New(options.forServer(), script)
	script.furnish(core)
	if options.Tasks {
		core.Offer(taskTools())
	}
	if options.Apps {
		core.Offer(appContent())
	}
	for _, name := range options.Faults {
		if err := applyFault(core, name); err != nil {
			return nil, err
		}
	}
	if options.Replay != nil {
		if err := replayer.Install(core, options.Replay); err != nil {
			return nil, err
		}
	}
	if options.Protected {
		core.Protect()
	}
	core.InstallGuard()
	return &Server{core, script}, nil
}

// ServeHTTP serves Streamable HTTP at the path /mcp, and HTTP+SSE at /sse and /message unless
// the server speaks only 2026-07-28. It accepts an Origin header only if that names a loopback host.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.core.ServeHTTP(w, r) }

// ServeStdio serves one client, a message a line. It returns nil once in has ended and
// every request is answered, or when the server is closed; ctx's error when ctx ends; and
// an [ExitError] when the script exits. A request that waits on the client ends with in.
// It closes neither in nor out, so a read that is under way lasts until in ends.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	return s.core.Stdio(ctx, in, out)
}

// Close ends every subscription, session, open stream and call of ServeStdio.
func (s *Server) Close() { s.core.Close() }

// Wait blocks until the server has stopped. It returns an [ExitError] if the script stopped it, and else nil.
func (s *Server) Wait() error {
	<-s.core.Life.Done()
	return s.core.ExitCause()
}

// ExitError says that the script has made the server exit.
type ExitError struct {
	// Code is the status with which a process should end.
	Code int
}

func (e *ExitError) Error() string {
	return fmt.Sprintf("fakeserver: the script exits with status %d", e.Code)
}
