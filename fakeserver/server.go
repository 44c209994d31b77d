// Package fakeserver is an MCP server for tests. Left alone it is correct; a named
// [Fault] makes it break one rule. It serves Streamable HTTP and stdio.
package fakeserver

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"slices"

	"github.com/mcpconform/mcp-conform/protocol"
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
	// Revisions are the ones to negotiate. The default is 2024-11-05 to 2025-11-25.
	Revisions []protocol.Revision
	// Faults are names from [Faults].
	Faults []string
	// Replies is the style of HTTP replies. A fault that shows in only one style overrides it.
	Replies ReplyStyle
	// NoSessions serves HTTP without session ids. GET and DELETE are then refused with 405.
	NoSessions bool
	// PageSize is the most entries on a page of a list. The default, 2, splits every list.
	PageSize int
}

const defaultPageSize = 2

// Server is a fake MCP server. It serves any number of clients at once.
type Server struct {
	options  Options
	content  *content
	sessions sessionStore
	life     context.Context
	stop     context.CancelFunc

	// The layers, outermost first. A fault wraps or replaces them before the first request.
	web          http.HandlerFunc // all of HTTP
	endpoint     http.HandlerFunc // HTTP behind the checks of path and Origin
	stdio        func(ctx context.Context, in io.Reader, out io.Writer) error
	handle       handler // the core, which both transports call
	newSessionID func() string
}

// New returns a Server, or an error that names the option it cannot honour.
func New(options Options) (*Server, error) {
	options, err := options.withDefaults()
	if err != nil {
		return nil, err
	}
	s := &Server{options: options, content: defaultContent(), newSessionID: rand.Text}
	s.web, s.endpoint, s.stdio, s.handle = s.guardEndpoint, s.serveEndpoint, s.serveLines, s.dispatch
	for _, name := range options.Faults {
		if err := s.applyFault(name); err != nil {
			return nil, err
		}
	}
	s.life, s.stop = context.WithCancel(context.Background())
	return s, nil
}

// Close ends every session, open stream and call of ServeStdio.
func (s *Server) Close() { s.stop() }

func (o Options) withDefaults() (Options, error) {
	if o.PageSize < 0 {
		return o, fmt.Errorf("fakeserver: the page size %d is negative", o.PageSize)
	}
	if o.Replies != SSE && o.Replies != JSON {
		return o, fmt.Errorf("fakeserver: the reply style %d is neither SSE nor JSON", o.Replies)
	}
	spoken := legacyRevisions()
	for _, revision := range o.Revisions {
		if !slices.Contains(spoken, revision) {
			return o, fmt.Errorf("fakeserver: cannot speak revision %q, only %v", revision, spoken)
		}
	}
	if len(o.Revisions) == 0 {
		o.Revisions = spoken
	}
	o.Revisions = slices.Sorted(slices.Values(o.Revisions))
	o.PageSize = cmp.Or(o.PageSize, defaultPageSize)
	return o, nil
}

func legacyRevisions() []protocol.Revision {
	return slices.DeleteFunc(protocol.Revisions(), protocol.Revision.Modern)
}

func (s *Server) speaks(revision protocol.Revision) bool {
	return slices.Contains(s.options.Revisions, revision)
}
