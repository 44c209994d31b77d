package conns

import (
	"cmp"
	"context"
	"sync/atomic"

	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
)

// Conn is one scenario's way to the server. It starts on the shared connection. Close it afterwards.
type Conn struct {
	pool *Pool
	ctx  context.Context

	client   *probe.Client                // nil while the scenario uses the shared one
	borrowed atomic.Pointer[probe.Client] // the shared one, once used
	own      []*probe.Client
	declared tree.Object
	hasSpare bool
	// spoilt is set when the latest request was waited for in vain.
	spoilt atomic.Bool
}

// Conn returns a new scenario's way to the server.
func (p *Pool) Conn(ctx context.Context) *Conn { return &Conn{pool: p, ctx: ctx} }

// Context returns the context of the scenario.
func (c *Conn) Context() context.Context { return c.ctx }

// Client returns the connection that the scenario's requests go to.
func (c *Conn) Client() (*probe.Client, error) {
	if c.client != nil {
		return c.client, nil
	}
	client, err := c.pool.Shared(c.ctx)
	c.borrowed.Store(client)
	return client, err
}

// Current is Client without connecting. It is nil if the scenario has used no connection yet.
func (c *Conn) Current() *probe.Client { return cmp.Or(c.client, c.borrowed.Load()) }

// IsShared reports whether the scenario's requests go to the connection that it shares with others.
func (c *Conn) IsShared() bool { return c.client == nil }

// Use sends the scenario's requests to client from now on, or with nil to the shared one.
func (c *Conn) Use(client *probe.Client) { c.client = client }

// Declare gives capabilities to each request of 2026-07-28 that has none of its own.
func (c *Conn) Declare(capabilities tree.Object) { c.declared = capabilities }

// Own has Close end client.
func (c *Conn) Own(client *probe.Client) { c.own = append(c.own, client) }

// Adopt is Own and Use, for what Connect or Dial returns.
func (c *Conn) Adopt(client *probe.Client, err error) error {
	if err == nil {
		c.Own(client)
		c.Use(client)
	}
	return err
}

// UseNew gives the scenario a session or a process of its own.
func (c *Conn) UseNew(capabilities tree.Object) error {
	return c.Adopt(c.pool.Connect(c.ctx, capabilities))
}

// Listen keeps a GET stream open where the transport has one, as real clients do.
// What a server sends outside any reply is otherwise lost.
func (c *Conn) Listen() {
	if client, err := c.Client(); err == nil && c.pool.HasGETStream() {
		_, _ = c.pool.listening.Get(client, func() (bool, error) { return OpenStream(c.ctx, client), nil })
	}
}

// Close ends the connections that the scenario made.
func (c *Conn) Close() {
	for _, client := range c.own {
		client.Close()
	}
	if c.own = nil; c.hasSpare {
		c.dropSpoiltSpare()
		c.hasSpare = false
		c.pool.spareMu.Unlock()
	}
}
