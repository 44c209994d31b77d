package steps

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// Stage runs users' own scenarios in one revision, one at a time. They share a connection, so
// that what one changes is there for the next on stdio as it is on HTTP.
type Stage struct {
	exam   *Exam
	client *probe.Client
	tools  []entry // as last listed
}

// NewStage returns a stage that connects at its first scenario.
func (e *Exam) NewStage() *Stage { return &Stage{exam: e} }

// Scene is the state of one of a user's scenarios.
type Scene struct {
	*World
	stage *Stage
	// setup is set during a Given, where a request has to succeed.
	setup  bool
	inputs inputs
	tokens []string // for progress, one for each round of the latest request
}

// Action is a step with its arguments read.
type Action func(*Scene) error

// ExcusedError is the error of a step that skips a user's scenario on purpose. No other skip does.
type ExcusedError string

func (e ExcusedError) Error() string { return string(e) }

// Play runs one scenario. Call Finish on the scene afterwards.
func (st *Stage) Play(ctx context.Context, book *Phrasebook, steps []features.Step) (s *Scene, outcome scenario.Outcome) {
	s = &Scene{World: st.exam.NewWorld(ctx), stage: st}
	if outcome.Err = s.enter(); outcome.Err != nil {
		return s, outcome
	}
	outcome.Exhaustive = true
	judged := make([][]flaw.Place, len(steps))
	perform := func(i int) error {
		action, err := book.Compile(steps[i])
		if s.setup = steps[i].Keyword == "Given"; err == nil {
			err = unexcused(steps[i], action(s))
		}
		var exhaustive bool
		judged[i], exhaustive = s.Judged(scenario.Decided(err))
		outcome.Exhaustive = outcome.Exhaustive && exhaustive
		if broken, ok := errors.AsType[scenario.BrokenError](err); ok {
			return broken.On(scenario.ProbeOf(steps, i))
		}
		return err
	}
	for i := range steps {
		if outcome.Err = perform(i); outcome.Err != nil {
			break
		}
		outcome.Passed++
	}
	outcome.CheckFurther(steps, func(i int) error {
		if !book.onlyChecks(steps[i].Text) {
			return scenario.ErrNoCheck
		}
		return perform(i)
	})
	finished := outcome.Finished(len(steps))
	outcome.Exhaustive = outcome.Exhaustive && finished
	for i, places := range judged {
		if _, err := outcome.ErrorOf(i); !scenario.Decided(err) {
			continue
		}
		for _, place := range places {
			if outcome.Judged = append(outcome.Judged, place.On(scenario.ProbeOf(steps, i))); finished {
				outcome.Judged = append(outcome.Judged, place) // for an entry without a code
			}
		}
	}
	return s, outcome
}

// unexcused turns a skip into a finding: the user wrote the scenario for this very server.
func unexcused(step features.Step, err error) error {
	if reason, ok := errors.AsType[ExcusedError](err); ok {
		return scenario.SkippedError(reason)
	}
	if blocked, ok := errors.AsType[scenario.BlockedError](err); ok && blocked.Otherwise != nil {
		return blocked.Otherwise
	}
	reason, skipped := errors.AsType[scenario.SkippedError](err)
	switch {
	case !skipped, reason == noToolCalls:
		return err
	case step.Keyword == "Given" && isPrecondition(step.Text):
		return err
	}
	return scenario.Found(flaw.Missing, step.Text, string(reason))
}

func isPrecondition(text string) bool {
	return slices.ContainsFunc([]string{"the server declares ", "the server does not declare ", "the server also speaks ", "the server is "},
		func(start string) bool { return strings.HasPrefix(text, start) })
}

// enter takes up the stage's connection, or makes a new one if an earlier scenario spoilt it.
func (s *Scene) enter() (err error) {
	st := s.stage
	if st.client != nil && (st.client.Lost() || st.client.Tainted() || s.sessionHasEnded(st.client)) {
		st.client.Close()
		st.client = nil
	}
	if st.client == nil {
		if st.client, err = s.connect(s.ctx, everyCapability()); err != nil {
			return err
		}
		if !s.Revision.Modern() && s.Server.Transport == features.HTTP {
			// A server may send its own requests there, and not in the reply to the call.
			st.client.Send(s.ctx, probe.Request{Verb: http.MethodGet}).WaitAtMost(s.ctx, streamOpeningLimit)
		}
	}
	s.client = st.client
	s.client.AnswerWith(s.inputs.answer)
	return nil
}

// builtIn returns the action that runs a step of the catalogue's vocabulary.
func builtIn(step features.Step) Action {
	return func(s *Scene) error {
		if s.MayCall == nil && strings.HasPrefix(step.Text, "the client sends") && strings.Contains(step.Text, protocol.MethodCallTool) {
			return scenario.SkippedError(noToolCalls)
		}
		before := s.reply.Exchange
		s.anyMethod = false // users' baselines have the list as the subject
		if err := s.Vocabulary().Execute(s.ctx, []features.Step{step}).Err; err != nil {
			return err
		}
		if s.setup && s.reply.Exchange != before && s.reply.Response != nil && !s.reply.Negative {
			return s.expect(completes(s.reply), fmt.Sprintf("success for the Given step (%s)", step.Text))
		}
		return nil
	}
}

// Context returns the context of the run.
func (s *Scene) Context() context.Context { return s.ctx }
