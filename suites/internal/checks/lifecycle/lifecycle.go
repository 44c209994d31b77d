// Package lifecycle opens conversations, and judges how versions and capabilities are agreed.
package lifecycle

import (
	"slices"

	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// Topic returns the steps and terms.
func Topic() grammar.Topic {
	return grammar.Topic{
		Steps:      slices.Concat(openingSteps(), startSteps(), versionSteps(), handshakeSteps(), eraProbeSteps(), capabilitySteps(), statelessSteps()),
		Subjects:   []grammar.Subject{declaredMember(), resultOfAnyMethod()},
		Predicates: revisionPredicates(),
	}
}

type (
	written = scenario.Written
	action  = func(*judge.Case) error
)

// The traits of most steps.
var (
	sendsAsNew   = scenario.Traits{Phase: scenario.Opening, Gives: []scenario.Fact{judge.Replies}}
	looksAtReply = scenario.Traits{Needs: []scenario.Fact{judge.Replies}}
	passive      = scenario.Traits{Phase: scenario.Passive}
)
