package steps

import (
	"net/http"
	"slices"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func replyPredicates() []grammar.Predicate {
	fixed := func(phrase, help, wants string, holds func(probe.Reply) bool) grammar.Predicate {
		return predicate(phrase, help, grammar.Message, func([]grammar.Arg) grammar.Test { return grammar.ReplyTest(wants, judge.OutcomeOf, holds) })
	}
	// orError is fixed for a predicate whose opposite is best said as "an error".
	orError := func(phrase, help, wants string, holds func(probe.Reply) bool) grammar.Predicate {
		test, opposite := grammar.ReplyTest(wants, judge.OutcomeOf, holds), grammar.ReplyTest("an error", judge.OutcomeOf, nil)
		return grammar.Fixed(phrase, help, grammar.Message, grammar.Test{Holds: test.Holds, Explain: func(item grammar.Item, want bool) []grammar.Flaw {
			if want {
				return test.Explain(item, true)
			}
			return opposite.Explain(item, true)
		}})
	}
	return []grammar.Predicate{
		orError("is a result", `It is no protocol error. Any predicate can be turned round, with "is not", "has no" or "does not".`, "a result",
			func(r probe.Reply) bool { return r.Result() != nil }),
		orError("is a success", "A final result without isError.", "success", probe.Reply.IsSuccess),
		fixed("is a tool error", "A result with isError.", `a result with "isError": true`, probe.Reply.IsToolError),
		fixed("asks for input", `A result with the resultType "input_required".`, "a request for input", probe.Reply.AsksForInput),
		fixed("is an error", "A protocol error, with any code.", "an error", probe.Reply.IsError),
		predicate("is an empty result", "A result with no member but _meta and resultType.", grammar.Message, isEmptyResult),
		predicate("is the error {ints}", "A protocol error with that code, or one of those: -32601 or -32602.", grammar.Message, isErrorWith),
		predicate("is the error {ints} with the status {statuses}", "Both, as one finding.", grammar.HTTP, isErrorWithStatus),
		predicate("has the error {ints}", `The same as "is the error".`, grammar.Message, isErrorWith),
		{Term: grammar.Term{Phrase: "has the id {json}", Help: "A result with that very id, of the same type."}, Looks: grammar.Message, Build: hasID},
	}
}

// predicate returns one whose arguments cannot be wrong.
func predicate(phrase, help string, looks grammar.Aspect, build func([]grammar.Arg) grammar.Test) grammar.Predicate {
	return grammar.Predicate{
		Term: grammar.Term{Phrase: phrase, Help: help}, Looks: looks,
		Build: func(args []grammar.Arg) (grammar.Test, error) { return build(args), nil },
	}
}

func isEmptyResult([]grammar.Arg) grammar.Test {
	return grammar.ReplyTest("the result {}", func(r probe.Reply) flaw.Key {
		if r.Result() != nil {
			return flaw.WrongValue.At("$.result")
		}
		return judge.OutcomeOf(r)
	}, func(r probe.Reply) bool {
		empty := r.Result() != nil
		for name := range r.Result() {
			empty = empty && (name == "_meta" || name == "resultType") // servers of both eras put that on every result
		}
		return empty
	})
}

func isErrorWith(args []grammar.Arg) grammar.Test {
	test := grammar.ReplyTest("error "+args[0].Written, judge.ErrorOutcomeOf, func(r probe.Reply) bool { return slices.ContainsFunc(args[0].Ints, r.Response.IsErrorWith) })
	return grammar.Test{
		Holds: func(item grammar.Item) bool {
			if item.Listed != "" {
				item.Case.JudgeSubject(item.Listed)
			}
			return test.Holds(item)
		},
		Explain: func(item grammar.Item, want bool) []grammar.Flaw {
			flaws := test.Explain(item, want)
			if flaws[0].Key.Subject = item.Listed; item.Reply.IsError() && !item.Reply.Response.HasErrorCode() {
				// That rule may still pass, as it does not look at most replies to negative probes.
				flaws[0].LeftTo = scenario.BlockedError{By: "error-shape", Reason: "the error has no readable code"}
			}
			return flaws
		},
	}
}

// isErrorWithStatus speaks of the status only if the error is right.
func isErrorWithStatus(args []grammar.Arg) grammar.Test {
	isError, status := isErrorWith(args[:1]), hasStatus(args[1:])
	return grammar.Test{
		Holds: func(item grammar.Item) bool { return isError.Holds(item) && status.Holds(item) },
		Explain: func(item grammar.Item, want bool) []grammar.Flaw {
			flaws := isError.Explain(item, want)
			if want && isError.Holds(item) {
				flaws[0].Key = judge.StatusOutcomeOf(item.Reply)
			}
			flaws[0].Expected = grammar.Expecting("HTTP "+args[1].Written+" with error "+args[0].Written, want)
			return flaws
		},
	}
}

func hasID(args []grammar.Arg) (grammar.Test, error) {
	var id protocol.ID
	err := id.UnmarshalJSON(args[0].JSON)
	expected := "a response with the id " + id.String()
	hasOther := func(r probe.Reply) bool {
		return r.Response != nil && r.Response.ID != id && r.Status < http.StatusBadRequest
	}
	test := grammar.ReplyTest(expected, judge.OutcomeOf, func(r probe.Reply) bool { return r.Result() != nil && !hasOther(r) })
	return grammar.Test{Holds: test.Holds, Explain: func(item grammar.Item, want bool) []grammar.Flaw {
		if hasOther(item.Reply) {
			// Whether such a response can be told from none at all depends on what else is in flight.
			return []grammar.Flaw{{Key: flaw.NoReply, Expected: expected, Got: "a response with the id " + item.Reply.Response.ID.String()}}
		}
		return test.Explain(item, want)
	}}, err
}
