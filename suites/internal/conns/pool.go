// Package conns holds the connections and processes of one revision. It is the one place that
// decides whether a missing reply is the server's fault, another rule's finding, or worth a second try.
package conns

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// Pool is the connections that the scenarios of one revision have in common.
type Pool struct {
	Server   *probe.Server
	Revision protocol.Revision
	// Opening is the reply to the first initialize or server/discover.
	Opening probe.Reply
	// Handshake is the reply to the run's first initialize, which a modern server may have refused.
	Handshake probe.Reply
	// LockedOut is set if Opening is a refusal of the run's credentials.
	LockedOut bool
	// Jobs is how many requests one step may have in flight.
	Jobs int
	// Started is nil unless the run has started an HTTP server.
	Started Started

	mu     sync.Mutex
	shared *probe.Client
	// spare is the connection for probes that may end it. A scenario holds spareMu while it uses it.
	spare   *probe.Client
	spareMu sync.Mutex
	// workflow is the connection of users' scenarios, which run one at a time.
	workflow    *probe.Client
	listening   Memos[*probe.Client, bool]
	initialized Memos[string, probe.Reply]
}

// Started is an HTTP server that the run has started.
type Started interface {
	Listens(context.Context) bool
	Restart(context.Context) error
}

// Share makes client, which has had the opening reply, the shared one.
func (p *Pool) Share(client *probe.Client) { p.shared = client }

// CloseShared ends the connections that scenarios share. One that needs them later gets new ones.
func (p *Pool) CloseShared() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, client := range []*probe.Client{p.shared, p.spare, p.workflow} {
		if client != nil {
			client.Close()
		}
	}
	p.shared, p.spare, p.workflow = nil, nil, nil
}

// Reset is CloseShared ahead of a scenario that has to have the server to itself.
func (p *Pool) Reset(ctx context.Context) {
	p.CloseShared()
	if p.Server.Transport == features.SSE {
		// Nothing confirms that the server has noticed the end of an event stream.
		select {
		case <-time.After(100 * time.Millisecond):
		case <-ctx.Done():
		}
	}
}

// OneSessionForAll reports whether the server has given a second client the session id of the first.
func (p *Pool) OneSessionForAll() bool { return p.Server.RepeatsSessionID() }

// Shared returns the connection that scenarios use unless they ask for another.
func (p *Pool) Shared(ctx context.Context) (client *probe.Client, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.Unusable(); err != nil {
		return nil, err
	}
	if p.shared == nil {
		p.shared, err = p.Connect(ctx, tree.Object{})
	}
	return p.shared, err
}

// Connect makes a client that is ready for requests.
func (p *Pool) Connect(ctx context.Context, capabilities tree.Object) (*probe.Client, error) {
	client, err := p.Dial(ctx, p.Revision)
	if err != nil {
		return nil, err
	}
	client.Capabilities = capabilities
	if reply := client.Open(ctx); reply.Result() == nil {
		client.Close()
		return nil, FurtherConnectionFailed(reply)
	}
	if p.Revision.Modern() && p.Server.Transport == features.Stdio && p.Handshake.Result() != nil {
		// A process that speaks both eras may settle on one only at the first message after discovery.
		client.Send(ctx, probe.Request{Method: "mcp-conform/unknown", Negative: true}).WaitAtMost(ctx, time.Second)
	}
	return client, nil
}

// Dial makes a client that has sent nothing.
func (p *Pool) Dial(ctx context.Context, revision protocol.Revision) (*probe.Client, error) {
	if err := p.Unusable(); err != nil {
		return nil, err
	}
	return p.Server.Dial(ctx, revision)
}

// Unusable returns an error if not even the first connection could be opened.
func (p *Pool) Unusable() error {
	switch {
	case p.Opening.Result() != nil:
		return nil
	case errors.Is(p.Opening.Err, probe.ErrWrongID):
		return scenario.BlockedError{By: "response-id", Reason: "the first response could not be told by its id"}
	case p.Revision.Modern():
		return scenario.BlockedError{By: "discover-answered", Reason: "discovery failed"}
	}
	return scenario.BlockedError{By: "initialize-answered", Reason: "the handshake failed"}
}

// Capabilities returns what the server declared when the first connection was opened.
func (p *Pool) Capabilities() tree.Object { return p.Opening.Result().Object("capabilities") }

// IsLive is false for a recording, where what is absent may just not have been asked for.
func (p *Pool) IsLive() bool { return p.Opening.Exchange != nil }

// SentinelMethod is the method that every server of the revision has to answer.
func (p *Pool) SentinelMethod() string {
	if p.Revision.Modern() {
		return protocol.MethodDiscover
	}
	return protocol.MethodPing
}

// HasGETStream reports whether what the server sends outside any reply needs a GET to arrive on.
func (p *Pool) HasGETStream() bool {
	return !p.Revision.Modern() && p.Server.Transport == features.HTTP
}

// StreamOpeningLimit bounds the wait for a GET stream that a scenario can do without.
const StreamOpeningLimit = time.Second

// OpenStream opens a GET stream and leaves it open.
func OpenStream(ctx context.Context, client *probe.Client) bool {
	return client.Send(ctx, probe.Request{Verb: http.MethodGet}).WaitAtMost(ctx, StreamOpeningLimit).Status == http.StatusOK
}

// MessagesBeside returns what the server has sent so far in the session of reply.
func (p *Pool) MessagesBeside(reply probe.Reply) (messages []*traffic.Message) {
	p.Server.Log.Inspect(func() {
		for _, frame := range p.Server.Log.Output(reply.Exchange.Session) {
			messages = append(messages, frame.Messages...)
		}
	})
	return messages
}

// EveryCapability is what a client declares when it invites every request that the probe can answer.
func EveryCapability() tree.Object {
	none := tree.Object{}
	return tree.Object{"roots": none, "sampling": tree.Object{"tools": none}, "elicitation": tree.Object{"form": none, "url": none}}
}
