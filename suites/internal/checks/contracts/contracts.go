// Package contracts judges how a server differs from its contract.
package contracts

import (
	"fmt"
	"strings"

	"github.com/mcpconform/mcp-conform/suites/internal/contract"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

const compared scenario.Fact = `a contract: put "Given the server has been compared with a contract" before it`

// Topic returns the steps.
func Topic() grammar.Topic {
	needs := scenario.Traits{Needs: []scenario.Fact{compared}}
	return grammar.Topic{Steps: []judge.Step{
		{
			Phrase: "the server has been compared with a contract", Kind: scenario.Precondition,
			Traits: scenario.Traits{Phase: scenario.Comparing, Gives: needs.Needs}, Bind: scenario.Do(isCompared),
		},
		{Phrase: "it still has each {string} of the contract, under the same name", Kind: scenario.Check, Traits: needs, Bind: scenario.With(isKept)},
		{Phrase: "no change from the contract is {string}", Kind: scenario.Check, Traits: needs, Bind: hasNone},
	}}
}

// kinds are those that a feature can name, each with what its findings expect instead.
var kinds = map[string]struct {
	contract.Kind
	expected string
}{
	"a narrower input": {contract.NarrowerInput, "each call that the contract allows"},
	"a wider output":   {contract.WiderOutput, "only output that the contract allows"},
	"a less safe tool": {contract.LessSafe, "a tool as safe as in the contract"},
	"a weaker hint":    {contract.WeakerHint, "the hints of the contract"},
	"a rewording":      {contract.Rewording, "the words of the contract"},
	"undecided":        {contract.Undecided, "a change that is known to be compatible"},
}

func hasNone(w *scenario.Written) (func(*judge.Case) error, error) {
	kind, known := kinds[w.Arg(0)]
	if !known {
		return nil, scenario.ErrUndefined
	}
	return func(c *judge.Case) error {
		return conclude(c, kind.expected, func(change contract.Change) bool { return change.Kind == kind.Kind })
	}, nil
}

func isCompared(c *judge.Case) error {
	if c.Comparison == nil {
		return scenario.Skip("there is no contract to compare with (--contract FILE)")
	}
	return c.Comparison.Err
}

func isKept(c *judge.Case, w *scenario.Written) error {
	noun := w.Arg(0)
	if noun == "resource" && !c.Comparison.WithResources {
		return scenario.Skip("resources are compared only if the contract holds them (--contract-resources)")
	}
	return conclude(c, fmt.Sprintf("each %s of the contract", noun), func(change contract.Change) bool {
		return change.Kind == contract.Removal && strings.HasPrefix(change.Key.Subject, noun+" ")
	})
}

func conclude(c *judge.Case, expected string, breaks func(contract.Change) bool) error {
	c.All = true
	for _, method := range inventory.OfferLists {
		if noun := inventory.Kinds[method].Noun; noun != "resource" || c.Comparison.WithResources {
			c.JudgeSubject(inventory.Every(noun))
		}
	}
	var broken scenario.BrokenError
	for _, change := range c.Comparison.Changes {
		if breaks(change) {
			finding := scenario.Finding(change.Key, expected, change.Text)
			finding.Witness, finding.Diff = change.Witness, change.Diff
			broken = append(broken, finding)
		}
	}
	if broken == nil {
		return nil
	}
	return broken
}
