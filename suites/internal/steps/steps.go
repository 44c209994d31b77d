// Package steps is the general vocabulary, which the built-in rules and users' features share.
package steps

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// Vocabulary returns the steps and terms. Its sentences take the terms of every topic in language.
func Vocabulary(language *grammar.Language) grammar.Topic {
	return grammar.Topic{
		Steps: slices.Concat(preconditions(), connections(), calls(), inputs(), notifications(), outcomes(), values(language), listings(),
			exercises(), sentences(language), assumptions(language)),
		Requests:   slices.Concat(requests(), repeats()),
		Variations: slices.Concat(variations(), paramVariations()),
		Subjects:   slices.Concat(replySubjects(), listSubjects(), trafficSubjects()),
		Predicates: slices.Concat(replyPredicates(), httpPredicates(), valuePredicates(), sizePredicates(), shapePredicates(), contextPredicates(), originPredicates()),
	}
}

type (
	step    = judge.Step
	written = scenario.Written
	action  = func(*judge.Case) error
)

// The traits of most steps.
var (
	sends        = scenario.Traits{Gives: []scenario.Fact{judge.Replies}}
	works        = scenario.Traits{Phase: scenario.Working, Gives: sends.Gives}
	looksAtReply = scenario.Traits{Needs: sends.Gives}
	isolates     = scenario.Traits{Phase: scenario.Isolated}
	passive      = scenario.Traits{Phase: scenario.Passive}
)

// sentences are the steps that the grammar reads.
func sentences(language *grammar.Language) []step {
	then := func(word string, quantifier grammar.Quantifier, help string) step {
		return step{
			Phrase: word + " {subject} {predicate}", Help: help, Kind: scenario.Check, AnyBlock: true,
			Bind: func(w *written) (action, error) { return language.Then(w, quantifier, w.Args[0]+" "+w.Args[1]) },
		}
	}
	// shorthand is a step that stands for a sentence about the reply.
	shorthand := func(phrase, start, help string) step {
		return step{
			Phrase: phrase, Help: help, Kind: scenario.Check,
			Bind: func(w *written) (action, error) {
				return language.Then(w, grammar.Every, start+strings.Join(w.Args, ""))
			},
		}
	}
	return []step{
		{
			Phrase: "the client sends {request}", Help: "Sends it once, with any variations behind it, and answers no request for input.", Traits: sends, AnyBlock: true,
			Bind: func(w *written) (action, error) {
				send, err := language.When(w, w.Args[0])
				return func(c *judge.Case) error { return cmp.Or(send(c), setupSucceeded(c, w)) }, err
			},
		},
		then("the", grammar.Every, `Narrow a subject with "that PREDICATE" or "where PATH PREDICATE". Join predicates with "and" and ", or". ", unless it PREDICATE" leaves some unjudged.`),
		then("each", grammar.Every, "The same, for several."),
		then("every", grammar.Every, "The same."),
		then("no", grammar.No, "None of them may be so."),
		then("some", grammar.Some, "One of them has to be so."),
		shorthand("the HTTP status is {statuses}", "reply has the status ", `Short for "the reply has the status …".`),
		shorthand("the response has the id {json}", "reply has the id ", `Short for "the reply has the id …".`),
		{
			Phrase: "on HTTP the status is {statuses}", Help: "The same, and passes on the other transports.", Kind: scenario.Check, Traits: looksAtReply,
			Bind: func(w *written) (action, error) {
				// A copy takes the need for HTTP, which this step does not have.
				check, err := language.Then(new(*w), grammar.Every, "reply has the status "+w.Args[0])
				return func(c *judge.Case) error {
					if c.Server.Transport != features.HTTP {
						return nil
					}
					return check(c)
				}, err
			},
		},
	}
}

// setupSucceeded holds an ordinary request in a user's Given to success.
func setupSucceeded(c *judge.Case, w *written) error {
	if reply := c.Reply(); c.Custom && w.Keyword == "Given" && reply.Response != nil && !reply.Negative {
		return c.Expect(reply.IsSuccess(), "success, as the step is a Given")
	}
	return nil
}
