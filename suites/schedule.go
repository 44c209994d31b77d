package suites

import (
	"context"
	"errors"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/suites/internal/steps"
)

// world is the state of one scenario.
type world interface {
	Vocabulary() scenario.Vocabulary
	// Finish ends what the scenario started. It returns the traffic that the verdict rests on,
	// and what qualifies a pass.
	Finish() (evidence []traffic.Evidence, remark string)
}

// sitting is the rules of one revision, and how each went.
type sitting struct {
	revision protocol.Revision
	rules    []*judged
	trials   map[scenario.Phase][]*trial
	newWorld func(context.Context) world
	jobs     int
	progress *progress
}

func newSitting(revision protocol.Revision, rules []*judged, options Options, newWorld func(context.Context) world) sitting {
	trials := map[scenario.Phase][]*trial{}
	vocabulary := newWorld(context.Background()).Vocabulary()
	for _, rule := range rules {
		if rule.Custom {
			continue // see runCustom
		}
		for _, t := range rule.trials {
			// A trial with an undefined step counts as Shared, and reports the step when it runs.
			phase, _ := vocabulary.PhaseOf(t.steps)
			trials[phase] = append(trials[phase], t)
		}
	}
	return sitting{revision, rules, trials, newWorld, options.Jobs, newProgress(revision, rules, options.Progress)}
}

// sharing is what lets the scenarios of a sitting get in each other's way.
type sharing interface {
	// Reset ends the connections that scenarios share.
	Reset(ctx context.Context)
	// OneSessionForAll reports whether even a scenario with a connection of its own shares its session.
	OneSessionForAll() bool
}

// runActive runs the scenarios that send something, phase by phase.
func (s sitting) runActive(ctx context.Context, shared sharing) {
	var unmet sync.Map // the trial that a first Given has skipped, by that step's text
	for phase := range scenario.Passive {
		trials := s.trials[phase]
		jobs := s.jobs
		takeTurns := phase == scenario.Isolated && shared.OneSessionForAll()
		if takeTurns || phase >= scenario.Working { // whose steps send many requests at once
			jobs = 1
		}
		concurrently(jobs, trials, func(t *trial) {
			if s.tryUnlessUnmet(ctx, t, phase, &unmet); !t.disturbed() {
				s.progress.finished(t)
			}
		})
		s.retryDisturbed(ctx, trials, shared, phase == scenario.Isolated)
		if takeTurns {
			shared.Reset(ctx) // the session is as the last scenario left it
		}
	}
}

// tryUnlessUnmet asks a precondition once for the many scenarios that start with it, until
// the phases in which the server's state may change.
func (s sitting) tryUnlessUnmet(ctx context.Context, t *trial, phase scenario.Phase, unmet *sync.Map) {
	if len(t.steps) == 0 || t.steps[0].Keyword != "Given" || t.steps[0].Table != nil || t.steps[0].DocString != "" || phase > scenario.Working {
		s.try(ctx, t)
		return
	}
	if earlier, known := unmet.Load(t.steps[0].Text); known {
		t.outcome, t.evidence = earlier.(*trial).outcome, earlier.(*trial).evidence
		return
	}
	if s.try(ctx, t); t.outcome.Passed == 0 && errors.As(t.outcome.Err, new(scenario.SkippedError)) {
		unmet.Store(t.steps[0].Text, t)
	}
}

// retryDisturbed runs scenarios again alone, where no other can be to blame.
func (s sitting) retryDisturbed(ctx context.Context, trials []*trial, shared sharing, isolated bool) {
	healthy := false // the shared connection, as the latest retry left it
	for _, t := range trials {
		if !t.disturbed() {
			continue
		}
		if healthy && !isolated {
			s.try(ctx, t)
		}
		if t.disturbed() {
			shared.Reset(ctx)
			s.try(ctx, t)
		}
		healthy = !t.disturbed()
		s.progress.finished(t)
	}
}

func (s sitting) runPassive(ctx context.Context) {
	concurrently(s.jobs, s.trials[scenario.Passive], func(t *trial) {
		s.try(ctx, t)
		s.progress.finished(t)
	})
	s.unblock()
}

// unblock gives a trial its own finding, if it has one, where the rule that it was left to has none.
func (s sitting) unblock() {
	broken := map[string]bool{}
	for _, rule := range s.rules {
		broken[rule.ID] = !rule.unreported && rule.findings() != nil
	}
	for _, rule := range s.rules {
		for _, t := range rule.trials {
			if blocked, ok := errors.AsType[scenario.BlockedError](t.outcome.Err); ok && blocked.Otherwise != nil && !broken[blocked.By] {
				t.outcome.Err = blocked.Otherwise
			}
		}
	}
}

func (s sitting) try(ctx context.Context, t *trial) {
	if ctx.Err() == nil {
		world := s.newWorld(ctx)
		t.outcome = world.Vocabulary().Execute(ctx, t.steps)
		if ran, ok := world.(*steps.World); ok {
			t.finishOn(ctx, ran)
		} else {
			t.finishOnClient()
		}
		t.evidence, t.remark = world.Finish()
	}
	// What a scenario saw while the run was being stopped proves nothing.
	if ctx.Err() != nil {
		t.outcome.Err, t.evidence = errStopped, nil
	}
}

// finishOn completes the outcome of a server's rule.
func (t *trial) finishOn(ctx context.Context, world *steps.World) {
	t.outcome.CheckFurther(t.steps, func(i int) error { return world.Vocabulary().Execute(ctx, t.steps[i:i+1]).Err })
	t.outcome.Judged, t.outcome.Exhaustive = world.Judged(t.outcome.Finished(len(t.steps)))
	if errors.As(t.outcome.Err, new(scenario.BrokenError)) && world.SharedHasEnded() {
		t.outcome.Err = steps.DisturbedError{Err: t.outcome.Err}
	}
}

// finishOnClient completes the outcome of a client's rule, whose steps have no codes of their own.
func (t *trial) finishOnClient() {
	t.outcome.Exhaustive = t.outcome.Finished(len(t.steps))
	if broken, ok := errors.AsType[scenario.BrokenError](t.outcome.Err); ok {
		t.outcome.Err = broken.On(scenario.ProbeOf(t.steps, t.outcome.Passed))
	}
}

var errStopped = errors.New("the run stopped early")

func (t *trial) disturbed() bool { return errors.As(t.outcome.Err, new(steps.DisturbedError)) }

func concurrently(jobs int, trials []*trial, each func(*trial)) {
	var group errgroup.Group
	group.SetLimit(jobs)
	for _, t := range trials {
		group.Go(func() error {
			each(t)
			return nil
		})
	}
	_ = group.Wait() // outcomes are in the trials
}

// progress reports each rule when its last trial has finished.
type progress struct {
	mu     sync.Mutex
	state  Progress
	left   map[*judged]int
	report func(Progress)
}

func newProgress(revision protocol.Revision, rules []*judged, report func(Progress)) *progress {
	p := &progress{state: Progress{Revision: revision}, left: map[*judged]int{}, report: report}
	for _, rule := range rules {
		if len(rule.trials) > 0 {
			p.left[rule] = len(rule.trials)
		}
	}
	p.state.Total = len(p.left)
	return p
}

func (p *progress) finished(t *trial) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.left[t.rule]--; p.left[t.rule] == 0 && p.report != nil {
		p.state.Rule = t.rule.ID
		p.state.Done++
		p.report(p.state)
	}
}
