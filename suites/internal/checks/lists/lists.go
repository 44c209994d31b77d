// Package lists judges how lists are paged, and whether they stay the same.
package lists

import (
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/suites/internal/steps"
)

// Topic returns the steps.
func Topic() grammar.Topic {
	needsList := scenario.Traits{Needs: []scenario.Fact{steps.Listed}}
	compares := scenario.Traits{Needs: []scenario.Fact{reread}}
	check := func(phrase string, traits scenario.Traits, run func(*judge.Case) error) judge.Step {
		return judge.Step{Phrase: phrase, Kind: scenario.Check, Traits: traits, Bind: scenario.Do(run)}
	}
	return grammar.Topic{Steps: append([]judge.Step{
		{
			Phrase: "no two entries have the same name or URI", Help: "In the list that the scenario has read.", Kind: scenario.Check, Traits: needsList,
			Bind: scenario.Do(entriesAreUnique),
		},
		check("the cursors lead to a page without a nextCursor", needsList, listEnds),
		check("every page with a cacheScope has that of the first", needsList, scopeIsTheSame),
		{Phrase: "the second page holds the same entries when the client asks for it again", Traits: needsList, Bind: scenario.Do(secondPageIsTheSame)},
		{
			Phrase: "two clients in turn read each list again", Traits: scenario.Traits{Phase: scenario.Isolated, Gives: compares.Needs},
			Bind: scenario.Do(func(c *judge.Case) error {
				_, err := rereadings(c)
				return err
			}),
		},
		check("they see the same entries, unless the list has changed over time", compares, listsAreTheSame),
		check("they see the tools in the same order", compares, orderIsTheSame),
	}, startupSteps()...)}
}
