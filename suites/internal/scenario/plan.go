package scenario

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
)

// Plan is a scenario whose steps are all defined, and have what they need.
type Plan[S any] struct {
	Phase Phase
	// Phrases are those that the steps are made of.
	Phrases []string

	registry *Registry[S]
	steps    []features.Step
	bound    []bound[S]
	// variables are those that bound was read with, until Execute takes them over.
	variables jsonmatch.Variables
}

// Mistake is what is wrong with the way that a step is written.
type Mistake struct {
	Line int
	Err  error
}

// Plan checks a scenario without running it. given are the facts that hold at its start.
func (r *Registry[S]) Plan(steps []features.Step, given ...Fact) (*Plan[S], []Mistake) {
	variables := jsonmatch.Variables{}
	plan := &Plan[S]{registry: r, steps: steps, variables: variables}
	given = slices.Clone(given)
	var mistakes []Mistake
	for _, step := range steps {
		b, err := r.bind(step, variables)
		if miss, ok := errors.AsType[UndefinedError](err); ok {
			err = r.explain(step.Text, miss)
		}
		if err == nil && mistakes == nil { // a step that could not be read may be the one that gives it
			err = plan.admit(b, given)
		}
		if err != nil {
			mistakes = append(mistakes, Mistake{step.Line, err})
			continue
		}
		given = append(given, b.written.traits.Gives...)
		for _, name := range b.written.saves {
			variables[name] = jsonmatch.StandIn
		}
	}
	if mistakes != nil {
		return nil, mistakes
	}
	return plan, nil
}

func (p *Plan[S]) admit(b bound[S], given []Fact) error {
	traits := b.written.traits
	for _, fact := range traits.Needs {
		if !slices.Contains(given, fact) {
			return fmt.Errorf("the step %.200q needs %s", b.written.Text, fact)
		}
	}
	if p.bound != nil && (traits.Phase == Passive) != (p.Phase == Passive) {
		return errors.New("a step that reads the whole run's traffic runs when all else has ended, so its scenario can have no other kind of step")
	}
	p.Phase, p.Phrases, p.bound = max(p.Phase, traits.Phase), append(p.Phrases, b.written.phrases...), append(p.bound, b)
	return nil
}

// KindOf returns the kind of a step.
func (p *Plan[S]) KindOf(step int) Kind { return p.bound[step].Kind }
