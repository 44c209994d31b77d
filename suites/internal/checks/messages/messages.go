// Package messages judges the JSON-RPC envelope, errors, and what becomes of legal requests.
package messages

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
)

// Topic returns the steps and terms.
func Topic() grammar.Topic {
	return grammar.Topic{
		Steps:      slices.Concat(envelopeSteps(), answerSteps(), errorSteps(), sizeSteps(), concurrencySteps(), overlapSteps(), survivalSteps(), batchSteps()),
		Requests:   []grammar.Request{oneOfEachMethod, bundled},
		Variations: []grammar.Variation{addingParams, withAnotherBehind},
		Predicates: []grammar.Predicate{hasCodeOutside, repeatsKey, isSecondResponse, hasLoneSurrogate},
	}
}

var (
	repeatsKey = duplicate("has a key twice", "Some object in the message does.", "each key once", "a key twice", func(m *traffic.Message) bool {
		return !jsontext.Value(m.Raw).IsValid(jsontext.AllowInvalidUTF8(true))
	})
	isSecondResponse = duplicate("is a second response", "Its request has had one before.", "one response", "a second response", func(m *traffic.Message) bool { return m.Repeat && !m.Excused() })
)

func duplicate(phrase, help, once, what string, holds func(*traffic.Message) bool) grammar.Predicate {
	test := grammar.Test{
		Holds: func(item grammar.Item) bool { return item.Reply.Response != nil && holds(item.Reply.Response) },
		Explain: func(_ grammar.Item, want bool) []grammar.Flaw {
			if want {
				return []grammar.Flaw{{Key: flaw.Missing, Expected: what, Got: "none"}}
			}
			return []grammar.Flaw{{Key: flaw.Duplicate, Expected: once, Got: what}}
		},
	}
	return grammar.Fixed(phrase, help, grammar.Message, test)
}

const noMessages = "the server sent no message"

// everyMessage returns a step that applies check to the messages of ordinary traffic.
func everyMessage(phrase, nothingToSee string, check func(*judge.Tally, *traffic.Message)) judge.Step {
	return judge.PassiveStep(phrase, func(c *judge.Case) error {
		var t judge.Tally
		for _, m := range c.Traffic.Ordinary() {
			check(&t, m)
		}
		return c.Conclude(t, nothingToSee)
	})
}
