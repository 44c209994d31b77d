package scenario

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/cucumber/godog"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
)

// Execute runs the steps in order, until one does not pass. After a Then that finds the rule broken,
// the checks right behind it still run: a known flaw would otherwise hide every new one.
// review, unless nil, sees each step's error, and returns the one that counts.
func (p *Plan[S]) Execute(ctx context.Context, state S, review func(step int, err error) error) (outcome Outcome) {
	variables, again := p.variables, p.variables == nil
	if clear(variables); again {
		variables = jsonmatch.Variables{}
	}
	p.variables = nil
	var stopped error
	next := func() error {
		i := len(outcome.Steps)
		b, err := p.bound[i], error(nil)
		if again || len(variables) > 0 {
			b, err = p.registry.bind(p.steps[i], variables)
		}
		if err == nil {
			err = b.run(state)
		}
		if review != nil {
			err = review(i, err)
		}
		if outcome.Add(err); outcome.Err != nil && !p.checksFurther(i, outcome) {
			return outcome.Err
		}
		return nil
	}
	// Strict would refuse a step that two patterns match. What it guards against is counted below.
	godog.TestSuite{
		Options: &godog.Options{
			Format: silentFormat, Output: io.Discard, NoColors: true, DefaultContext: ctx,
			FeatureContents: []godog.Feature{{Name: "scenario", Contents: gherkinOf(p.steps)}},
		},
		ScenarioInitializer: func(sc *godog.ScenarioContext) {
			registered := map[*entry[S]]bool{}
			for _, b := range p.bound {
				if !registered[b.entry] {
					registered[b.entry] = true
					sc.Step(b.pattern(), next)
				}
			}
			sc.StepContext().After(func(ctx context.Context, _ *godog.Step, _ godog.StepResultStatus, err error) (context.Context, error) {
				stopped = cmp.Or(stopped, err) // such as a panic, which godog has caught
				return ctx, nil
			})
		},
	}.Run()
	if outcome.Err == nil && (len(outcome.Steps) < len(p.steps) || len(p.steps) == 0) {
		outcome.Add(cmp.Or(stopped, errors.New("the scenario's steps did not run")))
	}
	return outcome
}

// checksFurther reports whether the step after the ith runs, though the scenario has not passed.
// It does not where a step has failed to give what the next may need.
func (p *Plan[S]) checksFurther(i int, outcome Outcome) bool {
	written := p.bound[i].written
	mayOwe := outcome.Steps[i] != nil && (written.saves != nil || written.traits.Gives != nil && p.KindOf(i) != Foreign)
	return errors.As(outcome.Err, new(BrokenError)) && p.steps[i].Keyword == "Then" && !mayOwe &&
		i+1 < len(p.steps) && p.steps[i+1].Keyword == "Then" && p.KindOf(i+1) == Check
}

// gherkinOf writes steps as a feature of one scenario, which is the only input that godog takes.
func gherkinOf(steps []features.Step) []byte {
	text := []byte("Feature: f\nScenario: s\n")
	for _, step := range steps {
		text = fmt.Appendf(text, "%s %s\n", step.Keyword, step.Text)
	}
	return text
}
