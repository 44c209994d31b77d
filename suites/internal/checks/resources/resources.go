// Package resources judges resources, prompts and completions.
package resources

import (
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// Topic returns the steps and terms.
func Topic() grammar.Topic {
	replies := []scenario.Fact{judge.Replies}
	check := func(phrase string, traits scenario.Traits, run func(*judge.Case) error) judge.Step {
		return judge.Step{Phrase: phrase, Kind: scenario.Check, Traits: traits, Bind: scenario.Do(run)}
	}
	return grammar.Topic{
		Steps: []judge.Step{
			{
				Phrase: "the client reads a resource that nothing listed matches, in a scheme of its own", Help: "Reads " + inventory.UnknownURI + ".",
				Traits: scenario.Traits{Gives: replies},
				Bind:   scenario.Do(func(c *judge.Case) error { return readUnknown(c, inventory.UnknownURI) }),
			},
			{
				Phrase: "the client reads a resource that nothing listed matches, beside a listed one", Help: "Reads the first listed URI with " + inventory.UnknownSuffix + " behind it.",
				Traits: scenario.Traits{Phase: scenario.Working, Gives: replies},
				Bind:   scenario.Do(readUnknownNeighbour),
			},
			{Phrase: "the client subscribes to the first listed resource, and unsubscribes", Traits: scenario.Traits{Gives: replies}, Bind: scenario.Do(subscribeBriefly)},
			check("each reply with contents has some at the URI that was asked for, or below it", scenario.Traits{Needs: replies}, contentsMatchURI),
			check("no completion has a total that is less than the number of its values", scenario.Traits{Needs: replies}, totalsAddUp),
			judge.PassiveStep(`no "notifications/resources/updated" goes to a session without a subscription`, updatesAreSubscribed),
		},
		Predicates: []grammar.Predicate{answersMadeUpArgument()},
	}
}
