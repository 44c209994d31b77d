package tasks

import (
	"fmt"
	"slices"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/spelling"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func predicates() []grammar.Predicate {
	ofTasks := scenario.Traits{Needs: []scenario.Fact{started}}
	return []grammar.Predicate{
		grammar.Fixed("is the task that was asked for", "A result that has no other taskId than its request.", grammar.Message, isAskedFor()),
		{
			Term:  grammar.Term{Phrase: "refuses an expired task", Help: "The error -32602, for a task of the scenario whose ttl has passed.", Traits: ofTasks},
			Looks: grammar.Message, Build: func([]grammar.Arg) (grammar.Test, error) { return refusesExpired(), nil },
		},
		{
			Term:  grammar.Term{Phrase: "differs in {int} or more characters", Help: "An array of two strings that do, position by position."},
			Looks: grammar.JSON, Build: func(args []grammar.Arg) (grammar.Test, error) { return differsIn(args[0].Ints[0]), nil },
		},
	}
}

// paramsBehind returns the params of the request that an item answers, or has failed to.
func paramsBehind(item grammar.Item) tree.Object {
	for _, reply := range item.Case.Replies {
		if reply.Exchange == item.Reply.Exchange && reply.Sent.Params != nil {
			return reply.Sent.Params
		}
	}
	if m := item.Reply.Response; m != nil && m.Answers != nil {
		return m.Answers.Params()
	}
	return nil
}

func isAskedFor() grammar.Test {
	// A server that goes by the metadata has another flaw than one that finds no task at all.
	probeOf := func(item grammar.Item) string {
		if paramsBehind(item).Has("_meta", metaRelated) {
			return "other-metadata"
		}
		return ""
	}
	return grammar.Test{
		Holds: func(item grammar.Item) bool {
			item.Case.Judge(item.Place.On(probeOf(item)))
			id, named := item.Reply.Result().LookupText("taskId") // a result without one has the wrong shape
			return item.Reply.Result() != nil && (!named || id == paramsBehind(item).Text("taskId"))
		},
		Explain: func(item grammar.Item, want bool) []grammar.Flaw {
			key := judge.OutcomeOf(item.Reply)
			if item.Reply.Result().Has("taskId") {
				key = flaw.WrongValue.At("$.result.taskId")
			}
			return []grammar.Flaw{{Key: key.On(probeOf(item)), Expected: grammar.Expecting("the task that taskId names", want), Got: item.Reply.String()}}
		},
	}
}

func refusesExpired() grammar.Test {
	test := grammar.ReplyTest("error -32602 for an expired task", judge.ErrorOutcomeOf, nil)
	test.Holds = func(item grammar.Item) bool {
		id := paramsBehind(item).Text("taskId")
		return slices.ContainsFunc(stateOf(item.Case).tasks, func(t task) bool { return t.id == id && t.mayBeGone(item.Reply) })
	}
	return test
}

func differsIn(least int) grammar.Test {
	return grammar.Test{
		Holds: func(item grammar.Item) bool {
			a, b, ok := pairIn(item.Value)
			return ok && spelling.Differences(a, b) >= least
		},
		Explain: func(item grammar.Item, want bool) []grammar.Flaw {
			expected := grammar.Expecting(fmt.Sprintf("two values that differ in %d or more characters", least), want)
			a, b, ok := pairIn(item.Value)
			switch {
			case !ok:
				return []grammar.Flaw{item.Flaw(flaw.WrongType, "an array of two strings", "something else")}
			case a == b && want:
				return []grammar.Flaw{item.Flaw(flaw.Duplicate, "two different values", fmt.Sprintf("%q and %q", a, b))}
			}
			return []grammar.Flaw{item.Flaw(flaw.WrongValue, expected, fmt.Sprintf("%q and %q", a, b))}
		},
	}
}

func pairIn(value any) (a, b string, ok bool) {
	pair, _ := value.([]any)
	if len(pair) != 2 {
		return "", "", false
	}
	a, firstIsText := pair[0].(string)
	b, ok = pair[1].(string)
	return a, b, ok && firstIsText
}
