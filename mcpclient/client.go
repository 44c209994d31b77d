// Package mcpclient is a client for the Model Context Protocol: one API over revisions 2024-11-05
// to 2026-07-28, on stdio, Streamable HTTP and HTTP+SSE. Start with ConnectURL or ConnectCommand.
package mcpclient

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport"
)

// Client is a connection to one server. It is safe for concurrent use.
type Client struct {
	options Options
	dial    func(context.Context) (session, error)

	life       context.Context
	end        context.CancelFunc
	connecting chan struct{} // a lock that a context can stop waiting for
	connected  atomic.Pointer[session]
	member     atomic.Pointer[membership]
	lastToken  atomic.Int64
	toolParams sync.Map // a tool's name to its []protocol.HeaderParam, if it has any

	mu        sync.Mutex
	transport transport.Transport // the one that Close has to close
}

// session is what differs between the eras.
type session interface {
	server() Server
	// call sends one request. Its errors start with the method.
	call(ctx context.Context, r request) (jsontext.Value, error)
	ping(ctx context.Context) error
	setLogLevel(ctx context.Context, level protocol.LogLevel) error
	subscribe(ctx context.Context, uri string) error
	unsubscribe(ctx context.Context, uri string) error
	rootsChanged(ctx context.Context) error
	// mirrorsHeaders reports whether tool arguments are repeated in HTTP headers.
	mirrorsHeaders() bool
	err() error
	close() error
}

// Server is what a server says about itself.
type Server struct {
	// Revision is the one in use.
	Revision     protocol.Revision
	Info         protocol.Implementation
	Capabilities protocol.ServerCapabilities
	Instructions string
	protocol.CacheHints
}

func newClient(options Options) *Client {
	c := &Client{options: options.withDefaults(), connecting: make(chan struct{}, 1)}
	c.life, c.end = context.WithCancel(context.Background())
	return c
}

// Initialize finds the server's era and makes the handshake, or the discovery that replaces it.
// If it fails, it closes the client. On a client that is ready it sends nothing.
func (c *Client) Initialize(ctx context.Context) (Server, error) {
	fresh, err := c.connect(ctx)
	if err != nil {
		return Server{}, err
	}
	if modern, ok := fresh.(*modernSession); ok {
		modern.watchLists(ctx)
	}
	return c.Server(), nil
}

// connect returns the session if this call made it.
func (c *Client) connect(ctx context.Context) (session, error) {
	select {
	case c.connecting <- struct{}{}:
		defer func() { <-c.connecting }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if _, err := c.session(); !errors.Is(err, ErrNotReady) {
		return nil, err
	}
	if pinned := c.options.Revision; pinned != "" && !pinned.Known() {
		return nil, errors.Join(fmt.Errorf("%w: %q is none of %q", ErrUnsupportedRevision, pinned, protocol.Revisions()), c.Close())
	}
	fresh, err := c.dial(ctx)
	if err == nil {
		c.connected.Store(&fresh)
		_, err = c.session() // Close may have come meanwhile
	}
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return fresh, nil
}

func (c *Client) session() (session, error) {
	if c.life.Err() != nil {
		return nil, ErrClosed
	}
	current := c.connected.Load()
	if current == nil {
		return nil, ErrNotReady
	}
	return *current, (*current).err()
}

// IsReady reports whether the client is initialized and its connection has not ended.
func (c *Client) IsReady() bool {
	_, err := c.session()
	return err == nil
}

// Server returns what the server last said about itself. Before Initialize it is the zero value.
func (c *Client) Server() Server {
	if current := c.connected.Load(); current != nil {
		return (*current).server()
	}
	return Server{}
}

// SupportsCapability reports whether the client is ready and the server's capabilities pass check.
func (c *Client) SupportsCapability(check func(protocol.ServerCapabilities) bool) bool {
	return c.IsReady() && check(c.Server().Capabilities)
}

// use makes t the transport that Close closes, and closes the one before.
func (c *Client) use(t transport.Transport) {
	c.mu.Lock()
	previous := c.transport
	c.transport = t
	c.mu.Unlock()
	// A transport that is given up has nothing more to report.
	if previous != nil {
		_ = previous.Close()
	}
	if c.life.Err() != nil {
		_ = t.Close()
	}
}

// Close fails the calls in flight, ends the session and stops a child process with its
// descendants. It does not wait for handlers, so they may call it, and it may be called again.
func (c *Client) Close() error {
	c.end()
	var err error
	if current := c.connected.Load(); current != nil {
		err = (*current).close()
	}
	c.mu.Lock()
	t := c.transport
	c.mu.Unlock()
	if t != nil && err == nil {
		err = t.Close()
	}
	return err
}
