// Package clientsteps defines the steps of the client features. They script a fake server, have a program
// or mcpclient's public API talk to it, and read what crossed the wire.
package clientsteps

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/replay/mock"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/mcpclient"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// World is one scenario: one client, its host, and a server that nothing else talks to.
type World struct {
	ctx       context.Context
	revision  protocol.Revision
	transport features.Transport
	// patience bounds one reply, and the wait for something that is expected to happen.
	patience time.Duration
	cleanups []func()

	// Steps fill these in until the first call starts the server and connects.
	serverOptions fakeserver.Options
	clientOptions mcpclient.Options
	recording     *mock.Mock
	authority     *authority
	host          mcpclient.Host
	hostedAs      string
	knowledge     map[string]string // what the host knows from each server
	// driver is set where a program is the client. It gets replies in a style that it can read, unless a step has chosen one.
	driver       *Driver
	choseReplies bool

	server *fakeserver.Server
	second *fakeserver.HTTPServer
	client *mcpclient.Client
	last   outcome
	*observations
}

// observations are what has happened in a world. Scenarios with a plain server share them.
type observations struct {
	wire traffic.Log
	// end is set once a program has ended, after which nothing changes.
	end *ending

	mu      sync.Mutex
	changed chan struct{} // closed and replaced at each change of what follows
	entries []transcript.Entry
	heard   []string
	shown   map[string]jsontext.Value // the latest that each party was given
}

// NewWorld returns a world whose server speaks one revision, until a step says otherwise.
func NewWorld(ctx context.Context, revision protocol.Revision, transport features.Transport, patience time.Duration) *World {
	return &World{
		ctx: ctx, revision: revision, transport: transport, patience: patience,
		serverOptions: fakeserver.Options{Revisions: []protocol.Revision{revision}},
		clientOptions: mcpclient.Options{Name: "scenario-host", Version: "1.0", Timeout: patience},
		knowledge:     map[string]string{},
		observations:  &observations{shown: map[string]jsontext.Value{}, changed: make(chan struct{})},
	}
}

const closingPhrase = "the server's script is used up, and nothing failed unnoticed"

// WithClosing adds the step that ends every scenario, so that none passes by missing its own point.
func WithClosing(steps []features.Step) []features.Step {
	return append(slices.Clip(steps), features.Step{Keyword: "Then", Text: closingPhrase})
}

func (w *World) nothingLeftOver() error {
	if err := w.last.succeeded(); err != nil && !w.last.examined {
		return err
	}
	if w.client != nil {
		_ = w.client.Close() // for its last requests, which a recording has to hold too
	}
	if w.recording != nil {
		if misses := errors.Join(w.recording.Misses()...); misses != nil {
			return scenario.Expected("only requests that the recording holds", misses.Error())
		}
	}
	// By the wire, since the server passes over the script of a request that is cancelled at once.
	for _, reaction := range w.serverOptions.Script.Reactions {
		if len(w.requestsNamed(reaction.When.Method)) < max(reaction.When.Nth, 1) {
			return scenario.Expected("the scripted "+reaction.When.Method, "no such request")
		}
	}
	return nil
}

// Finish ends the client and the servers. The evidence is the traffic from before that.
func (w *World) Finish() (evidence []traffic.Evidence) {
	var log traffic.Log
	for _, entry := range w.transcript() {
		log.Add(entry)
	}
	_ = w.host.Close() // a verdict has been reached
	for _, cleanup := range slices.Backward(w.cleanups) {
		cleanup()
	}
	for _, exchange := range w.telling(log.Exchanges()) {
		evidence = append(evidence, exchange)
	}
	return evidence
}

// telling returns the part of a routine that its scenario is about: the login, the script, or else the end.
func (w *World) telling(all []*traffic.Exchange) []*traffic.Exchange {
	const few = 3
	switch {
	case w.end == nil:
		return all
	case w.authority != nil:
		return slices.DeleteFunc(all, func(e *traffic.Exchange) bool { return strings.HasSuffix(e.Request.URL, "/mcp") && e.Succeeded() })
	case w.serverOptions.Script.Reactions != nil:
		if at := slices.IndexFunc(all, func(e *traffic.Exchange) bool { return e.Name() == w.serverOptions.Script.Reactions[0].When.Method }); at >= 0 {
			return all[at:min(len(all), at+few)]
		}
	}
	return all[max(0, len(all)-few):]
}

func (w *World) onFinish(cleanup func()) { w.cleanups = append(w.cleanups, cleanup) }

// note makes a change that a step may be waiting for.
func (w *World) note(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
	close(w.changed)
	w.changed = make(chan struct{})
}

// eventually tries check after each change, and returns its last error when patience ends.
func (w *World) eventually(check func() error) error {
	ctx, cancel := context.WithTimeout(w.ctx, w.patience)
	defer cancel()
	for {
		w.mu.Lock()
		changed := w.changed
		w.mu.Unlock()
		err := check()
		if err == nil || w.end != nil {
			return err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return err
		}
	}
}

// show notes what a party, such as the model, was given.
func (w *World) show(party string, value any) {
	w.note(func() { w.shown[party] = encode(value) })
}

func (w *World) shownTo(party string) jsontext.Value {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.shown[party]
}

// wasGiven defines the step that compares what a party was given with a pattern.
func wasGiven(party string) definition {
	return checks(party+" was given {json}", do1(asPattern, func(w *World, expect expectation) error { return expect(party, decode(w.shownTo(party))) }))
}

func wasGivenNothing(party string) definition {
	return checks(party+" was given nothing", do(func(w *World) error {
		if given := w.shownTo(party); given != nil {
			return scenario.Expected("nothing for "+party, string(given))
		}
		return nil
	}))
}
