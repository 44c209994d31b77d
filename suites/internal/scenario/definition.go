// Package scenario is the one step registry and the one executor, for the server's rules, the
// client's, and users' own features. godog runs the steps. Selection, scheduling and reporting
// stay outside, because godog's own count a skip as a pass.
package scenario

import "strings"

// Phase says when a scenario runs. A scenario takes the latest phase of any of its steps,
// and a phase ends before the next begins.
type Phase int

// The phases.
const (
	// Shared scenarios cannot harm each other, and use one connection.
	Shared Phase = iota
	// Opening scenarios are about how a connection of their own begins. On stdio they run beside the Shared
	// ones, and leave their processes to the Isolated ones. Elsewhere they run beside those.
	Opening
	// Isolated scenarios have a connection of their own.
	Isolated
	// Working scenarios run the server's own code, which may be slow enough to hold up others.
	Working
	// Changing scenarios alter what the server offers, so they follow all that rely on it.
	Changing
	// Exploring scenarios try many inputs, and may end the server again and again.
	Exploring
	// Passive scenarios send nothing, and read the traffic of all the others.
	Passive
	// Comparing scenarios send nothing either. They judge what was read for a contract before the run.
	Comparing
)

// Kind says what a step does.
type Kind int

// The kinds.
const (
	// Action steps send something, or may.
	Action Kind = iota
	// Check steps change nothing, so they still run after a check that has failed.
	Check
	// Precondition steps ask about the server. As a Given they may skip even a user's scenario.
	Precondition
	// Foreign steps are a user's own, in Go. They may be either, and give their Gives whether or not they pass.
	Foreign
)

// Fact is something that a step needs, and that an earlier step or the target gives.
// Its text finishes the sentence "the step needs …", and says how to get it.
type Fact string

// Traits are what is known of a step before it runs.
type Traits struct {
	Phase        Phase
	Needs, Gives []Fact
}

// Definition is a step for scenarios whose state is an S.
type Definition[S any] struct {
	// Phrase is literal text with placeholders: {string} (in double quotes), {int}, {json}, and
	// {text} (anything, or nothing). Any other word in braces is text that Bind reads further.
	// A phrase that ends in a colon takes a table or a doc string.
	Phrase string
	// Help is set on the steps that users' features may have.
	Help string
	Kind Kind
	Traits
	// AnyBlock leaves it to Bind whether a table or a doc string belongs under the step.
	AnyBlock bool
	// Bind reads the arguments, so that a mistake in them shows when the feature loads. Once
	// the scenario has saved a value, it is called again just before the step runs.
	Bind func(*Written) (func(S) error, error)
}

// Do is the Bind of a step without arguments.
func Do[S any](run func(S) error) func(*Written) (func(S) error, error) {
	return func(*Written) (func(S) error, error) { return run, nil }
}

// With is the Bind of a step whose arguments cannot be wrong.
func With[S any](run func(S, *Written) error) func(*Written) (func(S) error, error) {
	return func(w *Written) (func(S) error, error) {
		for i, arg := range w.Args {
			// Reading the arguments notes their mistakes.
			if w.Arg(i); strings.Contains(w.phrases[0], "{int}") && strings.Trim(arg, "-0123456789") == "" && arg != "" {
				w.Int(i)
			}
		}
		return func(state S) error { return run(state, w) }, nil
	}
}
