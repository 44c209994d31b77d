// Package tools judges tools, their schemas and their results.
package tools

import (
	"slices"

	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
)

// Topic returns the steps and terms.
func Topic() grammar.Topic {
	return grammar.Topic{
		Steps: slices.Concat(schemaSteps(), annotationSteps(), []judge.Step{
			olderSessionStep(),
			judge.PassiveStep("every success of a tool with an outputSchema has structuredContent that matches it", outputMatchesSchema),
			judge.PassiveStep("every success with structuredContent has a text block with the same JSON, or with its only member", structuredIsAlsoText),
		}),
		Subjects:   subjects(),
		Predicates: append(slices.Concat(schemaPredicates(), contentPredicates()), saysToolIsUnknown()),
	}
}
