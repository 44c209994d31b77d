package conns

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// Run runs the test cases of one phase, so that what they find is about the server and not about the run's
// load or order. It returns false if the server has fared differently beside the others: see [Pool.StartOver].
func (p *Pool) Run(ctx context.Context, phase scenario.Phase, cases []TestCase) bool {
	oneSession := phase == scenario.Isolated && p.OneSessionForAll()
	if !p.Limits.InTurn && !oneSession && phase < scenario.Working { // whose steps send many requests at once
		// With replicas, a second try fails as easily as the first. They are looked for last, when a rule may have done so already.
		return p.runSideBySide(ctx, cases) && (phase != scenario.Isolated || !p.doubted || ctx.Err() != nil || !p.isScattered(ctx))
	}
	if phase == scenario.Working && cases != nil {
		p.dropSpoiltShared(ctx)
	}
	for _, t := range cases {
		p.blameMixUpOnce(t, p.runInTurn(ctx, t))
		t.Finish()
	}
	if oneSession {
		p.CloseAll() // the session is as the last scenario left it
	}
	return true
}

func (p *Pool) runSideBySide(ctx context.Context, cases []TestCase) bool {
	tries := make([]Try, len(cases))
	var group errgroup.Group
	group.SetLimit(p.Jobs)
	for i, t := range cases {
		group.Go(func() error {
			if tries[i] = p.try(ctx, t); !tries[i].isDoubtful() {
				t.Finish()
			}
			return nil
		})
	}
	_ = group.Wait() // the outcomes are in tries
	if ctx.Err() == nil && slices.ContainsFunc(tries, Try.isMixedUp) {
		return false // any scenario may have been hit, and a second try just as well
	}
	for i, t := range cases {
		if first := tries[i]; first.isDoubtful() && ctx.Err() == nil {
			if p.doubted = true; p.confirm(ctx, t, first).contradicts(first) && ctx.Err() == nil {
				return false
			}
			t.Finish()
		}
	}
	return true
}

// confirm tries a test case again with nothing else in flight. A launch is slow, so only
// what fails the gate, or has lost its connection, also gets new connections.
func (p *Pool) confirm(ctx context.Context, t TestCase, first Try) Try {
	switch ownProcess := first.Phase != scenario.Shared && p.Server.Transport == features.Stdio; {
	case first.wasServed() && p.Server.Transport == features.HTTP:
		return first // load makes a server refuse, not serve, and the reply to a POST cannot be another's
	case IsDisturbed(first.Err), first.Level == features.Must, first.lostConnection():
		return p.tryAlone(ctx, t, first)
	case ownProcess:
		return first
	}
	return p.try(ctx, t)
}

func (p *Pool) runInTurn(ctx context.Context, t TestCase) (last Try) {
	first := p.try(ctx, t)
	p.withdrawMixedUp(first)
	// What runs the server's own code is repeated only if its connection was lost.
	if !IsDisturbed(first.Err) && !first.isUnfounded() && (!first.isDoubtful() || first.Phase >= scenario.Working) || ctx.Err() != nil {
		return first
	}
	if IsDisturbed(first.Err) {
		p.Server.RenewSessions(true) // its work may take more requests than one session allows
	}
	second := p.tryAlone(ctx, t, first)
	switch p.withdrawMixedUp(second); {
	case !second.isUnfounded():
		return second
	case p.Limits.OneProcess:
		t.Overrule(errNeedsTwo)
	case second.findings() != nil:
		t.Overrule(scenario.Skip("the server ends a session before the scenario is done with it"))
	}
	return Try{}
}

// blameMixUpOnce leaves the finding to the first rule that has seen replies mixed up.
func (p *Pool) blameMixUpOnce(t TestCase, last Try) {
	if last.isMixedUp() {
		p.mixedUpIn = cmp.Or(p.mixedUpIn, last.Rule)
	}
	bundled := slices.ContainsFunc(last.Replies, func(r Reply) bool { return r.Exchange != nil && len(r.Exchange.Requests()) > 1 })
	if (last.isMixedUp() || bundled && last.findings() != nil) && p.mixedUpIn != "" && p.mixedUpIn != last.Rule {
		t.Overrule(scenario.BlockedError{By: p.mixedUpIn, Reason: "the server mixes up requests that are in flight together", Otherwise: last.findings()})
	}
}

// dropSpoiltShared keeps what a negative probe has done to the shared connection from the scenarios that get no second try.
func (p *Pool) dropSpoiltShared(ctx context.Context) {
	if p.shared == nil {
		return
	}
	reply := p.shared.Send(ctx, probe.Request{Method: p.SentinelMethod(), Negative: true}).WaitAtMost(ctx, time.Second)
	if p.shared.Lost() || reply.IsError() && !reply.IsUnknownMethod() {
		p.CloseAll()
	}
}

// withdrawMixedUp keeps a misrouted reply from being judged as the answer to another request.
func (p *Pool) withdrawMixedUp(t Try) {
	for _, reply := range t.Replies {
		if t.isMixedUp() && reply.Exchange != nil {
			p.Server.Note(reply.Exchange, traffic.Withdrawn)
		}
	}
}

func (p *Pool) try(ctx context.Context, t TestCase) Try {
	before := p.Server.Interruptions()
	try := t.Try(ctx)
	try.interrupted = p.Server.Interruptions() != before
	return try
}

// tryAlone runs a test case as its rerun line would, with no other connection open.
func (p *Pool) tryAlone(ctx context.Context, t TestCase, first Try) Try {
	p.CloseAll()
	p.launchHangs.Store(false)
	p.setAlone(true)
	defer p.setAlone(false)
	if p.Server.Transport == features.SSE || first.wasRefusedStream() {
		p.Server.SpaceStreams(true)
	}
	return p.try(ctx, t)
}

func (p *Pool) setAlone(alone bool) {
	p.Server.SpaceStreams(p.Limits.InTurn)
	p.Server.SetAlone(alone)
}

// Alone reports whether the scenario has the server to itself, on new connections, so that no further try would fare better.
func (p *Pool) Alone() bool { return p.Server.IsAlone() }

// UnlessAlone returns err as it is for a scenario that is Alone, and otherwise asks for a second try.
func (p *Pool) UnlessAlone(err error) error {
	if p.Alone() {
		return err
	}
	return DisturbedError{err}
}

// Withdraw takes a connection that could not be opened away from the passive rules, unless the scenario is Alone.
func (p *Pool) Withdraw(opening probe.Reply) {
	if !p.Alone() && opening.Exchange != nil {
		p.Server.Withdraw(opening.Exchange)
		if p.Server.Transport == features.Stdio && errors.Is(opening.Err, probe.ErrTimeout) && !p.Limits.InTurn {
			p.launchHangs.Store(true)
		}
	}
}
