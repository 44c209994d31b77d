package conns

import (
	"context"
	"slices"
	"time"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
)

// Leave ends a client that a scenario is done with. A launch is slow, so a stdio process
// that has had a proper opening is kept instead, for a scenario that needs no new one.
func (p *Pool) Leave(ctx context.Context, client *probe.Client) {
	isOpen := client.Revision() == p.Revision && (p.Revision.Modern() || client.Opened().Result() != nil)
	if p.Server.Transport != features.Stdio || p.Alone() || p.Limits.InTurn || client.Lost() || !isOpen {
		client.Close()
		return
	}
	if client.Taint(); !p.Revision.Modern() {
		client.Do(ctx, probe.Request{Method: protocol.NotifyInitialized, Notification: true})
	}
	p.leftMu.Lock()
	defer p.leftMu.Unlock()
	if len(client.Capabilities) == 0 {
		p.left = append(p.left, client)
	} else {
		p.left = slices.Insert(p.left, 0, client) // the last to be taken, since it may be treated differently
	}
}

// ConnectUsed is Connect, but takes a process that a scenario has left, if there is one. All its requests are negative.
func (p *Pool) ConnectUsed(ctx context.Context) (client *probe.Client, err error) {
	p.leftMu.Lock()
	if p.left = slices.DeleteFunc(p.left, (*probe.Client).Lost); len(p.left) > 0 {
		client, p.left = p.left[len(p.left)-1], p.left[:len(p.left)-1]
	}
	p.leftMu.Unlock()
	if client == nil {
		if client, err = p.Connect(ctx, tree.Object{}); err != nil {
			return nil, err
		}
	}
	client.Taint()
	return client, nil
}

// UseDisposable gives the scenario a connection that it may end. To save launches, such
// scenarios take turns on one stdio process.
func (c *Conn) UseDisposable() (err error) {
	p := c.pool
	if p.Server.Transport != features.Stdio {
		return c.Adopt(p.ConnectUsed(c.ctx))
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
		if p.spare, err = p.ConnectUsed(c.ctx); err != nil {
			return err
		}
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
