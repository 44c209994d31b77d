package suites

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/mcpconform/mcp-conform/features"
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
	var preparing errgroup.Group
	preparing.SetLimit(runtime.GOMAXPROCS(0))
	for _, rule := range rules {
		preparing.Go(func() error {
			for _, t := range rule.cases {
				prepare(t)
			}
			return nil
		})
	}
	_ = preparing.Wait() // a mistake is the outcome of its test case
	for _, rule := range rules {
		for _, t := range rule.cases {
			if rule.Custom && t.phase != scenario.Passive {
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

// runActive runs the built-in scenarios that send something, phase by phase. It returns false if the pool has to start over.
// It calls between while nothing is in flight, and before the server's own code has run.
func (p plan) runActive(ctx context.Context, state *judge.Run, between func()) bool {
	pool, unmet := state.Pool, new(sync.Map)
	for phase := range scenario.Passive {
		var cases []conns.TestCase
		// A launch costs less beside those of the Opening scenarios than alone, later.
		if phase == scenario.Shared && pool.Server.Transport == features.Stdio && !pool.Limits.InTurn && p.cases[scenario.Opening] != nil && p.cases[scenario.Working] != nil {
			cases = append(cases, preparation(state.PrepareCalls))
		}
		for _, t := range p.casesOf(phase, pool.Server.Transport) {
			cases = append(cases, scheduled{t, unmet, p.progress})
		}
		if !pool.Run(ctx, phase, cases) {
			return false
		}
		if phase == scenario.Isolated {
			between()
		}
	}
	return true
}

func (p plan) casesOf(phase scenario.Phase, transport features.Transport) []*testCase {
	switch onStdio := transport == features.Stdio; {
	case phase == scenario.Opening:
		return nil
	case phase == scenario.Shared && onStdio, phase == scenario.Isolated && !onStdio:
		return slices.Concat(p.cases[scenario.Opening], p.cases[phase])
	}
	return p.cases[phase]
}

// preparation is work among the test cases that has no outcome.
type preparation func(context.Context)

func (prepare preparation) Try(ctx context.Context) conns.Try {
	prepare(ctx)
	return conns.Try{}
}

func (preparation) Overrule(error) {}
func (preparation) Finish()        {}

// scheduled is a test case as a pool runs it.
type scheduled struct {
	*testCase
	// unmet holds the test case that a first Given has skipped, by that step's text.
	unmet    *sync.Map
	progress *progress
}

func (s scheduled) Try(ctx context.Context) conns.Try {
	s.tryUnlessUnmet(ctx, s.unmet)
	return conns.Try{Rule: s.rule.ID, Level: s.rule.Level, Phase: s.phase, Err: s.outcome.Err, Replies: s.replies}
}

func (s scheduled) Overrule(err error) { s.outcome.Err = err }
func (s scheduled) Finish()            { s.progress.finished(s.testCase) }

// tryUnlessUnmet asks a precondition once for the many scenarios that start with it, until
// the phases in which the server's state may change.
func (t *testCase) tryUnlessUnmet(ctx context.Context, unmet *sync.Map) {
	if len(t.steps) == 0 || t.steps[0].Keyword != "Given" || t.steps[0].Table != nil || t.steps[0].DocString != "" || t.phase > scenario.Working || t.rule.Extension != "" {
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

// runEach runs test cases that cannot disturb each other.
func (p plan) runEach(ctx context.Context, phase scenario.Phase) {
	var group errgroup.Group
	group.SetLimit(p.jobs)
	for _, t := range p.cases[phase] {
		group.Go(func() error {
			t.try(ctx)
			p.progress.finished(t)
			return nil
		})
	}
	_ = group.Wait() // outcomes are in the cases
}

// runExploring gives a second chance to the test cases that an early stop has kept from exploring.
func (p plan) runExploring(ctx context.Context) {
	for _, t := range p.cases[scenario.Exploring] {
		if errors.Is(t.outcome.Err, errStopped) {
			t.try(ctx)
		}
	}
}

func (p plan) runPassive(ctx context.Context) {
	p.runEach(ctx, scenario.Passive)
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
