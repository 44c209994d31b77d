// Package streams judges which stream each message travels on, and how streams start, end and resume.
package streams

import (
	"slices"

	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
)

// Topic returns the steps and terms.
func Topic() grammar.Topic {
	return grammar.Topic{
		Steps:      slices.Concat(replySteps(), copySteps(), resumeSteps(), reopenSteps(), lastingSteps()),
		Subjects:   []grammar.Subject{replyStream},
		Predicates: []grammar.Predicate{isClosedEarly, comesInOwnReply},
	}
}
