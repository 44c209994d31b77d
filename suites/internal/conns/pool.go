// Package conns holds the connections and processes of one revision. It is the one place that
// decides whether a missing reply is the server's fault, another rule's finding, or worth a second try.
package conns

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// Setting is what a Pool is made with.
type Setting struct {
	Server   *probe.Server
	Revision protocol.Revision
	// Opening is the reply to the first initialize or server/discover.
	Opening probe.Reply
	// Handshake is the reply to the run's first initialize, which a modern server may have refused.
	Handshake probe.Reply
	// LockedOut is set if Opening is a refusal of the run's credentials.
	LockedOut bool
	// Jobs is how many scenarios run at once, and how many requests one step may have in flight.
	Jobs int
	// Started is nil unless the run has started an HTTP server.
	Started Started
	// Limits are shared with the run's other revisions.
	Limits *Limits
}

// Pool is the connections that the scenarios of one revision have in common.
type Pool struct {
	Setting
	// Blocked is set if no connection is of any use, even if it can be opened.
	Blocked error

	// doubted is set once a test case has had a second try.
	doubted bool
	// launchHangs is set once a process has not started beside the others. No further one is waited for there.
	launchHangs atomic.Bool
	// mixedUpIn is the first rule that has found replies mixed up. Any other would have the same cause.
	mixedUpIn string

	mu     sync.Mutex
	shared *probe.Client
	// spare is the connection for probes that may end it. A scenario holds spareMu while it uses it.
	spare   *probe.Client
	spareMu sync.Mutex
	// left are the processes that scenarios are done with.
	left   []*probe.Client
	leftMu sync.Mutex
	// workflow is the connection of users' scenarios, which run one at a time.
	workflow    *probe.Client
	listening   Memos[*probe.Client, bool]
	initialized Memos[string, probe.Reply]
	scattered   Memo[[]probe.Reply]
}

// Started is an HTTP server that the run has started.
type Started interface {
	Listens(context.Context) bool
	Restart(context.Context) error
	// Ending returns how its process has ended, and its last words.
	Ending(context.Context) (status, reason string)
}

// NewPool takes the client that has had the opening reply, if there is one, as the shared one.
func NewPool(setting Setting, opened *probe.Client) *Pool {
	p := &Pool{Setting: setting, shared: opened}
	if p.Limits = cmp.Or(p.Limits, new(Limits)); p.Limits.InTurn {
		p.Jobs = 1
	}
	p.Server.RenewSessions(p.Limits.InTurn)
	p.setAlone(false)
	return p
}

// CloseAll ends every connection and process. A scenario that needs one later gets a new one.
func (p *Pool) CloseAll() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.Server.Close()
	p.shared, p.spare, p.workflow = nil, nil, nil
}

// BeginWorkflows prepares for users' scenarios, which run once and alone, and see the end of a session for what it is.
func (p *Pool) BeginWorkflows() {
	p.setAlone(true)
	p.Server.RenewSessions(false)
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
	if p.shared != nil && p.shared.Lost() && (p.Alone() || p.Limits.InTurn) { // beside others, it is for a second try to replace
		p.shared.Close()
		p.shared = nil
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
		p.Withdraw(reply)
		if p.Alone() && len(capabilities) > 0 && errors.Is(reply.Err, probe.ErrTimeout) {
			// Unlike a disturbance this is remembered, and so waited for once.
			return nil, scenario.BlockedError{By: "initialize-extensible", Reason: "a client with capabilities got " + reply.String()}
		}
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
	if p.launchHangs.Load() {
		return nil, FurtherConnectionFailed(probe.Reply{Err: probe.ErrTimeout})
	}
	if p.Limits.OneProcess {
		p.Server.Close()
	}
	client, err := p.Server.Dial(ctx, revision)
	if errors.As(err, new(*probe.NoEndpointError)) {
		err = DisturbedError{err}
	}
	return client, err
}

// Unusable returns an error if not even the first connection could be opened.
func (p *Pool) Unusable() error {
	switch {
	case p.Opening.Result() != nil, p.Blocked != nil:
		return p.Blocked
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

// EveryExtension is EveryCapability with the extensions that the catalogue has rules for.
func EveryExtension() tree.Object {
	capabilities := EveryCapability()
	for _, extension := range features.Extensions() {
		capabilities = probe.WithExtension(capabilities, extension.ID, extension.Settings)
	}
	return capabilities
}
