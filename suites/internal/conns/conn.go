package conns

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"github.com/mcpconform/mcp-conform/features"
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

// UseDisposable gives the scenario a connection that it may end. To save launches, such
// scenarios take turns on one stdio process.
func (c *Conn) UseDisposable() (err error) {
	p := c.pool
	if p.Server.Transport != features.Stdio {
		if err = c.UseNew(tree.Object{}); err == nil {
			c.client.Taint()
		}
		return err
	}
	if !c.hasSpare {
		p.spareMu.Lock()
		c.hasSpare = true
	}
	// Whatever answers the handshake or an earlier probe late would otherwise pass for an answer to the next.
	drain := func() { p.spare.Send(c.ctx, probe.Request{Method: p.SentinelMethod()}).WaitAtMost(c.ctx, time.Second) }
	if c.dropSpoiltSpare(); p.spare != nil {
		drain()
	}
	if c.dropSpoiltSpare(); p.spare == nil {
		if p.spare, err = p.Connect(c.ctx, tree.Object{}); err != nil {
			return err
		}
		p.spare.Taint()
		drain()
	}
	c.client = p.spare
	return nil
}

func (c *Conn) dropSpoiltSpare() {
	if p := c.pool; p.spare != nil && (p.spare.Lost() || c.spoilt.Swap(false)) {
		p.spare.Close()
		p.spare = nil
	}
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
