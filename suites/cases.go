package suites

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/suites/internal/checks"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/suites/internal/steps"
)

// prepareServer returns the function that prepares the test cases of a server's rules.
// users holds the steps of the user's own scenarios.
func prepareServer(state *judge.Run, users *scenario.Registry[*judge.Case]) func(*testCase) {
	return func(t *testCase) {
		registry, run := checks.Catalogue(), t.runBuiltIn
		if t.rule.Custom {
			registry, run = users, t.runCustom
		}
		prepare(t, registry, func(ctx context.Context, script *scenario.Plan[*judge.Case]) {
			c := state.NewCase(ctx)
			run(c, script)
			t.replies, t.provoked = c.Replies, c.OnlyProvoked() && t.phase == scenario.Passive && !t.rule.Custom
			t.evidence, t.remark = c.Finish()
		})
		if t.rule.Extension != "" {
			t.phase = max(t.phase, scenario.Working) // it may take a call to tell whether the server uses it
		}
	}
}

func (t *testCase) runBuiltIn(c *judge.Case, script *scenario.Plan[*judge.Case]) {
	if err := t.enterExtension(c); err != nil {
		t.outcome = scenario.Outcome{Err: err}
		return
	}
	t.outcome = script.Execute(c.Ctx, c, nil)
	if c.Postponed != nil && (t.outcome.Err == nil || scenario.IsSkip(t.outcome.Err)) {
		t.outcome.Err, t.outcome.Steps[len(t.outcome.Steps)-1] = c.Postponed, c.Postponed
	}
	t.judged, t.exhaustive = c.Judged(t.outcome.Finished(len(t.steps)))
	if errors.As(t.outcome.Err, new(scenario.BrokenError)) && c.Conn.SharedHasEnded(leastServed(c)) {
		t.outcome.Err = conns.DisturbedError{Err: t.outcome.Err}
	}
}

// leastServed returns a reply with an HTTP error, if there is one, and otherwise the latest.
func leastServed(c *judge.Case) probe.Reply {
	for _, reply := range c.Replies {
		if reply.Status >= http.StatusBadRequest {
			return reply.Reply
		}
	}
	return c.Reply()
}

// runCustom gives each finding the probe of its step, since a user's steps are not written to have codes of their own.
func (t *testCase) runCustom(c *judge.Case, script *scenario.Plan[*judge.Case]) {
	c.Custom = true
	if t.phase != scenario.Passive {
		if t.outcome.Err = steps.Enter(c); t.outcome.Err != nil {
			return
		}
	}
	if t.outcome.Err = t.enterExtension(c); t.outcome.Err != nil {
		return
	}
	var places []flaw.Place
	t.exhaustive = true
	t.outcome = script.Execute(c.Ctx, c, func(i int, err error) error {
		if t.phase != scenario.Passive {
			err = unexcused(t.steps[i], script.KindOf(i), err)
		}
		probe := scenario.ProbeOf(t.steps, i)
		judged, exhaustive := c.Judged(scenario.Decided(err))
		if t.exhaustive = t.exhaustive && exhaustive; scenario.Decided(err) {
			for _, place := range judged {
				t.judged, places = append(t.judged, place.On(probe)), append(places, place)
			}
		}
		if broken, ok := errors.AsType[scenario.BrokenError](err); ok {
			return broken.On(probe)
		}
		return err
	})
	if t.phase != scenario.Passive {
		t.blameForEnd(c)
	}
	if finished := t.outcome.Finished(len(t.steps)); finished {
		t.judged = append(t.judged, places...) // for an entry without a code
	} else {
		t.exhaustive = false
	}
}

// blameForEnd fails a scenario that has ended the server, with a step that says so.
func (t *testCase) blameForEnd(c *judge.Case) {
	const probe = "still-running"
	broken, ok := errors.AsType[scenario.BrokenError](steps.IsStillRunning(c))
	if t.judged = append(t.judged, flaw.Place{Probe: probe}); !ok {
		return
	}
	t.endedServer = scenario.Decided(t.outcome.Err)
	if c.Started != nil {
		_ = c.Conn.RestartServer() // if it fails, the next scenario says that it cannot connect
	}
	if !t.endedServer || conns.IsSilence(c.Reply()) || broken.SaidBy(t.outcome.Err) {
		return
	}
	ran := len(t.outcome.Steps)
	t.steps = slices.Insert(slices.Clone(t.steps), ran, features.Step{Keyword: "Then", Text: steps.StillRunning, Line: t.steps[ran-1].Line})
	t.outcome.Add(broken.On(probe))
}

// unexcused turns a skip into a finding: the user wrote the scenario for this very server.
func unexcused(step features.Step, kind scenario.Kind, err error) error {
	if blocked, ok := errors.AsType[scenario.BlockedError](err); ok && blocked.Otherwise != nil {
		return blocked.Otherwise
	}
	if !scenario.IsSkip(err) || errors.As(err, new(scenario.ExcusedError)) || step.Keyword == "Given" && kind == scenario.Precondition {
		return err
	}
	return scenario.Found(flaw.Missing, step.Text, err.Error())
}

// line is that of the step that did not pass, or else the scenario's.
func (t *testCase) line() int {
	if passed := t.outcome.Passed(); passed < len(t.steps) {
		return t.steps[passed].Line
	}
	return t.rule.Line
}
