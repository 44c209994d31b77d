package scenario_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func TestScenario(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "scenario")
}

// notes is the state of a scenario: what its steps have written down.
type notes struct{ lines []string }

type definition = scenario.Definition[*notes]

func write(line string) func(*notes) error {
	return func(n *notes) error {
		n.lines = append(n.lines, line)
		return nil
	}
}

func fails(err error) func(*scenario.Written) (func(*notes) error, error) {
	return scenario.Do(func(*notes) error { return err })
}

func writeJSON(w *scenario.Written) (func(*notes) error, error) {
	return write(string(w.JSON(w.Last()))), nil
}

func writeArg(w *scenario.Written) (func(*notes) error, error) { return write(w.Arg(0)), nil }

const hasPen scenario.Fact = "a pen"

var errInk = errors.New("out of ink")

var registry = scenario.NewRegistry([]definition{
	{Phrase: "it writes {string}", Bind: writeArg},
	{Phrase: "it stores {json}", Bind: writeJSON},
	{Phrase: "it stores:", Bind: writeJSON},
	{Phrase: "it counts to {int}", Bind: scenario.With(func(n *notes, w *scenario.Written) error { return write(fmt.Sprint(w.Int(0)))(n) })},
	{Phrase: "it takes a pen", Traits: scenario.Traits{Gives: []scenario.Fact{hasPen}}, Bind: fails(nil)},
	{Phrase: "it signs", Traits: scenario.Traits{Needs: []scenario.Fact{hasPen}}, Bind: fails(nil)},
	{Phrase: "it works alone", Traits: scenario.Traits{Phase: scenario.Isolated}, Bind: fails(nil)},
	{Phrase: "it reads the traffic", Traits: scenario.Traits{Phase: scenario.Passive}, Bind: fails(nil)},
	{Phrase: "it skips", Bind: fails(scenario.Skip("no %s", "paper"))},
	{Phrase: "it runs dry", Kind: scenario.Check, Bind: fails(errInk)},
	{Phrase: "it panics", Kind: scenario.Check, Bind: scenario.Do(func(*notes) error { panic("a blot") })},
	{Phrase: "it sees {string}", Kind: scenario.Check, Bind: writeArg},
	{Phrase: "it misses {string}", Kind: scenario.Check, Bind: scenario.With(func(_ *notes, w *scenario.Written) error {
		return scenario.Expected(w.Arg(0), "nothing")
	})},
	{Phrase: "it saves {string} as {json}", Bind: func(w *scenario.Written) (func(*notes) error, error) {
		name, text := w.Arg(0), w.JSON(w.Last())
		w.Saves(name)
		return func(*notes) (err error) {
			w.Variables[name], err = jsonmatch.Parse(text)
			return err
		}, nil
	}},
	{Phrase: "it cannot save {string}", Kind: scenario.Check, Bind: func(w *scenario.Written) (func(*notes) error, error) {
		w.Saves(w.Arg(0))
		return func(*notes) error { return scenario.Expected("a value", "none") }, nil
	}},
}...)

// stepsOf numbers the lines from 1. Each starts with its keyword.
func stepsOf(lines ...string) (steps []features.Step) {
	for i, line := range lines {
		keyword, text, _ := strings.Cut(line, " ")
		steps = append(steps, features.Step{Keyword: keyword, Text: text, Line: i + 1})
	}
	return steps
}

func play(r *scenario.Registry[*notes], steps []features.Step) (scenario.Outcome, []string) {
	GinkgoHelper()
	plan, mistakes := r.Plan(steps)
	Expect(mistakes).To(BeEmpty())
	var state notes
	return plan.Execute(GinkgoT().Context(), &state, nil), state.lines
}

func run(lines ...string) (scenario.Outcome, []string) {
	GinkgoHelper()
	return play(registry, stepsOf(lines...))
}
