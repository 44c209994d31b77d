// Package subscriptions listens for changes, and judges what a server announces and to whom.
package subscriptions

import (
	"slices"

	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// Topic returns the steps.
func Topic() grammar.Topic {
	return grammar.Topic{Steps: slices.Concat(listenSteps(), changeSteps(), []judge.Step{
		judge.PassiveStep("every acknowledgment and every change notification is within the filter of its subscription", filtersAreRespected),
		judge.PassiveStep("every change notification carries the id of a subscription, and on HTTP travels on its stream", changesAreTagged),
		judge.PassiveStep("every subscription whose stream the server closes has had its response", subscriptionsEndGracefully),
		judge.PassiveStep("no change notification has the id of a subscription that was cancelled two round trips before", cancelledSubscriptionsAreQuiet),
	})}
}

type (
	written = scenario.Written
	action  = func(*judge.Case) error
)
