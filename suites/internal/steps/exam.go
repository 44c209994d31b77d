// Package steps defines the Gherkin steps that judge a server, one file for each topic.
package steps

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// Exam is what the scenarios of one revision have in common.
type Exam struct {
	Server   *probe.Server
	Revision protocol.Revision
	// Opening is the reply to the first initialize or server/discover.
	Opening probe.Reply
	// Handshake is the reply to the run's first initialize, which a modern server may have refused.
	Handshake probe.Reply
	// LockedOut is set if Opening is a refusal of the run's credentials.
	LockedOut bool
	// MayCall reports whether the run may call a tool. It is nil if the run may call none.
	MayCall func(tool tree.Object) bool
	Hints   Hints
	// Jobs is how many requests one step may have in flight.
	Jobs int
	// Traffic is set once every scenario that sends something has ended.
	Traffic *traffic.View

	mu       sync.Mutex
	shared   *probe.Client
	memos    sync.Map
	finished sync.Pool // of *World
	// spare is the connection for probes that may end it. A scenario holds spareMu while it uses it.
	spare   *probe.Client
	spareMu sync.Mutex
}

// NewExam returns an exam whose scenarios share client, which has had the opening reply.
// client is nil if no connection could be made.
func NewExam(server *probe.Server, revision protocol.Revision, client *probe.Client, opening probe.Reply) *Exam {
	return &Exam{Server: server, Revision: revision, Opening: opening, shared: client}
}

// CloseShared ends the connections that scenarios share. One that needs them later gets new ones.
func (e *Exam) CloseShared() {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, client := range []*probe.Client{e.shared, e.spare} {
		if client != nil {
			client.Close()
		}
	}
	e.shared, e.spare = nil, nil
}

// Reset is CloseShared ahead of a scenario that has to have the server to itself.
func (e *Exam) Reset(ctx context.Context) {
	e.CloseShared()
	if e.Server.Transport == features.SSE {
		// Nothing confirms that the server has noticed the end of an event stream.
		select {
		case <-time.After(100 * time.Millisecond):
		case <-ctx.Done():
		}
	}
}

// OneSessionForAll reports whether the server has given a second client the session id of the first.
func (e *Exam) OneSessionForAll() bool { return e.Server.RepeatsSessionID() }

func (e *Exam) sharedClient(ctx context.Context) (client *probe.Client, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if err := e.unusable(); err != nil {
		return nil, err
	}
	if e.shared == nil {
		e.shared, err = e.connect(ctx, tree.Object{})
	}
	return e.shared, err
}

// connect makes a client that is ready for requests.
func (e *Exam) connect(ctx context.Context, capabilities tree.Object) (*probe.Client, error) {
	client, err := e.dial(ctx, e.Revision)
	if err != nil {
		return nil, err
	}
	client.Capabilities = capabilities
	if reply := client.Open(ctx); reply.Result() == nil {
		client.Close()
		return nil, furtherConnectionFailed(reply)
	}
	if e.Revision.Modern() && e.Server.Transport == features.Stdio && e.Handshake.Result() != nil {
		// A process that speaks both eras may settle on one only at the first message after discovery.
		client.Send(ctx, probe.Request{Method: "mcp-conform/unknown", Negative: true}).WaitAtMost(ctx, time.Second)
	}
	return client, nil
}

// furtherConnectionFailed is DisturbedError because some servers cannot run twice at a time.
func furtherConnectionFailed(reply probe.Reply) error {
	return DisturbedError{scenario.BlockedError{By: "clients-concurrent", Reason: fmt.Sprintf("a further connection to the server got %s", reply)}}
}

func (e *Exam) dial(ctx context.Context, revision protocol.Revision) (*probe.Client, error) {
	if err := e.unusable(); err != nil {
		return nil, err
	}
	return e.Server.Dial(ctx, revision)
}

// unusable returns an error if not even the first connection could be opened.
func (e *Exam) unusable() error {
	if e.Opening.Result() != nil {
		return nil
	}
	if errors.Is(e.Opening.Err, probe.ErrWrongID) {
		return scenario.BlockedError{By: "response-id", Reason: "the first response could not be told by its id"}
	}
	if e.Revision.Modern() {
		return scenario.BlockedError{By: "discover-answered", Reason: "discovery failed"}
	}
	return scenario.BlockedError{By: "initialize-answered", Reason: "the handshake failed"}
}

// capabilities returns what the server declared when the first connection was opened.
func (e *Exam) capabilities() tree.Object { return e.Opening.Result().Object("capabilities") }

// DisturbedError wraps the error of a scenario that another one may have caused, by ending the
// process or the session that they shared. The scenario deserves a second run, alone.
type DisturbedError struct{ Err error }

func (d DisturbedError) Error() string { return d.Err.Error() }

// Unwrap returns the error as it stands if the second run fares no better.
func (d DisturbedError) Unwrap() error { return d.Err }

type memo[T any] struct {
	mu    sync.Mutex
	known bool
	value T
	err   error
}

// once returns the outcome of the first undisturbed call of find with that key, so that
// scenarios which look at the same answers ask for them once.
func once[T any](e *Exam, key string, find func() (T, error)) (T, error) {
	stored, _ := e.memos.LoadOrStore(key, new(memo[T]))
	m := stored.(*memo[T])
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.known {
		m.value, m.err = find()
		m.known = !errors.As(m.err, new(DisturbedError))
	}
	return m.value, m.err
}

// retried reports whether it has been called with that key before.
func (e *Exam) retried(key string) bool {
	_, before := e.memos.LoadOrStore("retried "+key, true)
	return before
}
