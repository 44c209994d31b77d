package suites

import (
	"context"
	"errors"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// plan is the rules of one revision, and how each went.
type plan struct {
	revision protocol.Revision
	rules    []*plannedRule
	cases    map[scenario.Phase][]*testCase
	// custom are the user's own test cases that send something, in order.
	custom   []*testCase
	jobs     int
	progress *progress
}

// newPlan takes the function that gives a test case its phase, and the way to run it.
func newPlan(revision protocol.Revision, rules []*plannedRule, options Options, prepare func(*testCase)) plan {
	p := plan{revision: revision, rules: rules, cases: map[scenario.Phase][]*testCase{}, jobs: options.Jobs, progress: newProgress(revision, rules, options.Progress)}
	for _, rule := range rules {
		for _, t := range rule.cases {
			if prepare(t); rule.Custom && t.phase != scenario.Passive {
				p.custom = append(p.custom, t)
			} else {
				p.cases[t.phase] = append(p.cases[t.phase], t)
			}
		}
	}
	return p
}

// prepare is that of newPlan for the steps of one registry. A step that it lacks gives the verdict "error".
func prepare[S any](t *testCase, registry *scenario.Registry[S], run func(context.Context, *scenario.Plan[S])) {
	script, mistakes := registry.Plan(t.steps, judge.OnHTTP, judge.OnStdio, judge.StartedByRun) // a user's steps have met their target before
	if mistakes != nil {
		t.run = func(context.Context) { t.outcome.Err = mistakes[0].Err }
		return
	}
	t.phase, t.run = script.Phase, func(ctx context.Context) { run(ctx, script) }
}

// sharing is what lets the scenarios of a plan get in each other's way.
type sharing interface {
	// Reset ends the connections that scenarios share.
	Reset(ctx context.Context)
	// OneSessionForAll reports whether even a scenario with a connection of its own shares its session.
	OneSessionForAll() bool
}

// runActive runs the scenarios that send something, phase by phase.
func (p plan) runActive(ctx context.Context, shared sharing) {
	var unmet sync.Map // the test case that a first Given has skipped, by that step's text
	for phase := range scenario.Passive {
		cases := p.cases[phase]
		jobs := p.jobs
		takeTurns := phase == scenario.Isolated && shared.OneSessionForAll()
		if takeTurns || phase >= scenario.Working { // whose steps send many requests at once
			jobs = 1
		}
		concurrently(jobs, cases, func(t *testCase) {
			if t.tryUnlessUnmet(ctx, &unmet); !t.disturbed() {
				p.progress.finished(t)
			}
		})
		p.retryDisturbed(ctx, cases, shared, phase == scenario.Isolated)
		if takeTurns {
			shared.Reset(ctx) // the session is as the last scenario left it
		}
	}
}

// tryUnlessUnmet asks a precondition once for the many scenarios that start with it, until
// the phases in which the server's state may change.
func (t *testCase) tryUnlessUnmet(ctx context.Context, unmet *sync.Map) {
	if len(t.steps) == 0 || t.steps[0].Keyword != "Given" || t.steps[0].Table != nil || t.steps[0].DocString != "" || t.phase > scenario.Working {
		t.try(ctx)
		return
	}
	if earlier, known := unmet.Load(t.steps[0].Text); known {
		t.outcome, t.evidence = earlier.(*testCase).outcome, earlier.(*testCase).evidence
		return
	}
	if t.try(ctx); t.outcome.Passed() == 0 && scenario.IsSkip(t.outcome.Err) {
		unmet.Store(t.steps[0].Text, t)
	}
}

// retryDisturbed runs scenarios again alone, where no other can be to blame.
func (p plan) retryDisturbed(ctx context.Context, cases []*testCase, shared sharing, isolated bool) {
	healthy := false // the shared connection, as the latest retry left it
	for _, t := range cases {
		if !t.disturbed() {
			continue
		}
		if healthy && !isolated {
			t.try(ctx)
		}
		if t.disturbed() {
			shared.Reset(ctx)
			t.try(ctx)
		}
		healthy = !t.disturbed()
		p.progress.finished(t)
	}
}

func (p plan) runPassive(ctx context.Context) {
	concurrently(p.jobs, p.cases[scenario.Passive], func(t *testCase) {
		t.try(ctx)
		p.progress.finished(t)
	})
	p.unblock()
}

// unblock gives a test case its own finding, if it has one, where the rule that it was left to has none.
func (p plan) unblock() {
	broken := map[string]bool{}
	for _, rule := range p.rules {
		broken[rule.ID] = !rule.unreported && rule.findings() != nil
	}
	for _, rule := range p.rules {
		for _, t := range rule.cases {
			if blocked, ok := errors.AsType[scenario.BlockedError](t.outcome.Err); ok && blocked.Otherwise != nil && !broken[blocked.By] {
				t.outcome.Err = blocked.Otherwise
			}
		}
	}
}

// runCustom runs the user's own scenarios. They may change state, so none runs beside another, or twice.
func (p plan) runCustom(ctx context.Context) {
	for _, t := range p.custom {
		t.try(ctx)
		p.progress.finished(t)
	}
}

func (t *testCase) try(ctx context.Context) {
	if ctx.Err() == nil {
		t.run(ctx)
	}
	// What a scenario saw while the run was being stopped proves nothing, unless it is what stopped it.
	if ctx.Err() != nil && !t.endedServer {
		t.outcome.Err, t.evidence = errStopped, nil
	}
}

var errStopped = errors.New("the run stopped early")

func (t *testCase) disturbed() bool { return conns.IsDisturbed(t.outcome.Err) }

func concurrently(jobs int, cases []*testCase, each func(*testCase)) {
	var group errgroup.Group
	group.SetLimit(jobs)
	for _, t := range cases {
		group.Go(func() error {
			each(t)
			return nil
		})
	}
	_ = group.Wait() // outcomes are in the cases
}

// progress reports each rule when its last test case has finished.
type progress struct {
	mu     sync.Mutex
	state  Progress
	left   map[*plannedRule]int
	report func(Progress)
}

func newProgress(revision protocol.Revision, rules []*plannedRule, report func(Progress)) *progress {
	p := &progress{state: Progress{Revision: revision}, left: map[*plannedRule]int{}, report: report}
	for _, rule := range rules {
		if len(rule.cases) > 0 {
			p.left[rule] = len(rule.cases)
		}
	}
	p.state.Total = len(p.left)
	return p
}

func (p *progress) finished(t *testCase) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.left[t.rule]--; p.left[t.rule] == 0 && p.report != nil {
		p.state.Rule = t.rule.ID
		p.state.Done++
		p.report(p.state)
	}
}
