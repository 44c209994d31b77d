// Package framing judges what carries the messages: the lines of stdio, events, and HTTP replies.
package framing

import (
	"slices"

	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// Topic returns the steps and terms.
func Topic() grammar.Topic {
	return grammar.Topic{
		Steps:      slices.Concat(stdinSteps(), httpSteps()),
		Requests:   []grammar.Request{cutInTwo},
		Subjects:   append(frameSubjects(), httpReply),
		Predicates: slices.Concat(framePredicates(), httpPredicates()),
	}
}

var passive = scenario.Traits{Phase: scenario.Passive}
