package steps

import (
	"cmp"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
)

// originPredicates look at how a message came about.
func originPredicates() []grammar.Predicate {
	return []grammar.Predicate{
		predicate("answers a request that {predicate}", `It is a response, and the client's request is so. There "$" is the whole request.`, grammar.Message, answersRequest),
		predicate("came over HTTP", "It did not come on stdio.", grammar.Message, func([]grammar.Arg) grammar.Test {
			return grammar.ReplyTest("a reply over HTTP", judge.OutcomeOf, func(r probe.Reply) bool { return r.Status != 0 })
		}),
	}
}

func answersRequest(args []grammar.Arg) grammar.Test {
	wants := "the response to a request that " + args[0].Written
	return grammar.Test{
		Holds: func(item grammar.Item) bool {
			response := item.Reply.Response
			return response != nil && response.Answers != nil && args[0].Test.Holds(grammar.Item{Case: item.Case, Value: map[string]any(response.Answers.Body), Path: "$"})
		},
		Explain: func(item grammar.Item, want bool) []grammar.Flaw {
			return []grammar.Flaw{{Key: flaw.Unexpected, Expected: grammar.Expecting(wants, want), Got: cmp.Or(item.Reply.String(), "no response")}}
		},
	}
}
