package conns

import (
	"cmp"
	"context"
	"fmt"
	"net/http"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// Scattered returns a finding if a new session is refused a ping, and is served a later one. The evidence is those two.
func (p *Pool) Scattered(ctx context.Context) (evidence []probe.Reply, _ error) {
	return p.scattered.Get(func() ([]probe.Reply, error) { return p.findScattered(ctx) })
}

func (p *Pool) isScattered(ctx context.Context) bool {
	evidence, _ := p.Scattered(ctx)
	return evidence != nil
}

// blockedByReplicas is what becomes of every other scenario then.
func (p *Pool) blockedByReplicas() error {
	rule := "session-consistent"
	if p.Server.Transport == features.SSE {
		rule = "sse-endpoint-event"
	}
	return scenario.BlockedError{By: rule, Reason: "only some requests find their session, as when it lives in one of several replicas"}
}

func (p *Pool) newSession(ctx context.Context) (*probe.Client, error) {
	switch {
	case p.Server.Transport == features.SSE && p.Opening.Exchange != nil && !p.LockedOut:
		return p.Server.Dial(ctx, p.Revision) // the stream is the session, and a handshake might not reach it
	case p.Opening.Header.Get(protocol.HeaderSessionID) == "":
		return nil, cmp.Or(p.Unusable(), scenario.Skip("the server issues no session id"))
	}
	return p.Connect(ctx, tree.Object{})
}

func (p *Pool) findScattered(ctx context.Context) ([]probe.Reply, error) {
	client, err := p.newSession(ctx)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	// A balancer may choose for each connection, so none is used twice. With two replicas, each test misses less than one time in 250.
	const atOnce, inTurn = 8, 16
	ping := probe.Request{Method: p.SentinelMethod(), Negative: true, Once: true, Header: http.Header{"Connection": {"close"}}}
	statusOf := func(pending *probe.Pending) probe.Reply {
		pending.AwaitStatus(ctx, p.Server.Timeout)
		return pending.Peek()
	}
	var flight []*probe.Pending
	for range atOnce {
		flight = append(flight, client.Send(ctx, ping))
	}
	anyRefused := false
	for _, pending := range flight {
		anyRefused = probe.RefusesSession(statusOf(pending).Status) || anyRefused
	}
	var refused probe.Reply
	for n := 0; anyRefused && n < inTurn; n++ { // only in turn is it known which came first
		if reply := statusOf(client.Send(ctx, ping)); probe.RefusesSession(reply.Status) {
			refused = reply
		} else if refused.Exchange != nil && reply.Status/100 == 2 {
			return []probe.Reply{refused, reply}, scenario.Found(flaw.Unstable, "a session that is served, or else has ended for good",
				fmt.Sprintf("HTTP %d, and then the same session was served: it seems to live in only one of several replicas", refused.Status))
		}
	}
	return nil, nil
}
