package grammar_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func TestGrammar(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "grammar")
}

// language has one subject, whose items are the numbers 1 to 4, and a few predicates.
func language() *grammar.Language {
	numbers := grammar.Subject{Term: grammar.Term{Phrase: "number"}, Has: grammar.JSON, Select: func(*judge.Case, []grammar.Arg) (grammar.Selection, error) {
		return grammar.Selection{Items: grammar.ItemsOf([]int{1, 2, 3, 4}, func(n int) grammar.Item {
			return grammar.Item{Path: "$", Value: map[string]any{"n": float64(n)}, Place: flaw.Place{Subject: strconv.Itoa(n)}}
		})}, nil
	}}
	is := grammar.Predicate{Term: grammar.Term{Phrase: "is {ints}"}, Looks: grammar.JSON, Build: func(args []grammar.Arg) (grammar.Test, error) {
		return grammar.ValueTest(args[0].Written, flaw.WrongValue, func(value any) bool {
			if object, ok := value.(map[string]any); ok {
				value = object["n"]
			}
			n, _ := value.(float64)
			return slices.Contains(args[0].Ints, int(n))
		}), nil
	}}
	l := new(grammar.Language)
	l.Add(grammar.Topic{Subjects: []grammar.Subject{numbers}, Predicates: []grammar.Predicate{is, grammar.Fixed("is sent", "", grammar.Message, grammar.Test{})}})
	return l
}

// outcomeOf returns the subjects of the findings, or else what the sentence gave.
func outcomeOf(quantifier grammar.Quantifier, sentence string) string {
	check, err := language().Then(new(scenario.Written), quantifier, sentence)
	if err != nil {
		return "refused: " + err.Error()
	}
	err = check(judge.NewRun(new(conns.Pool), nil).NewCase(context.Background()))
	broken, ok := errors.AsType[scenario.BrokenError](err)
	if !ok {
		return fmt.Sprint(err)
	}
	var subjects []string
	for _, finding := range broken {
		subjects = append(subjects, finding.Subject)
	}
	return "broken: " + strings.Join(subjects, " ")
}

var _ = DescribeTable("A sentence", func(quantifier grammar.Quantifier, sentence, want string) {
	Expect(outcomeOf(quantifier, sentence)).To(Equal(want))
},
	Entry(nil, grammar.Every, "number is 1, 2, 3 or 4", "<nil>"),
	Entry(nil, grammar.Every, "number is 1 or 2", "broken: 3 4"),
	Entry(nil, grammar.Every, "number is not 1 or 2", "broken: 1 2"),
	Entry(nil, grammar.No, "number is 1 or 2", "broken: 1 2"),
	Entry(nil, grammar.Some, "number is 3", "<nil>"),
	Entry(nil, grammar.Some, "number is 5", "broken: "),
	Entry("and binds tighter than or", grammar.Every, "number is 1 or 2 and is 2 or 3, or is 4", "broken: 1 3"),
	Entry("no turns the whole condition round", grammar.No, "number is 1, or is 2 or 3 and is 3", "broken: 1 3"),
	Entry(nil, grammar.Every, "number that is 1 or 2 and is not 1 is 3", "broken: 2"),
	Entry(nil, grammar.Every, `number where "$.n" is 1 or 2 is 2`, "broken: 1"),
	Entry(nil, grammar.Every, "number is 1, unless it is 2 or 3", "broken: 4"),
	Entry("a filter that leaves nothing skips", grammar.Every, "number that is 5 is 1", "there is no number that is 5"),
	Entry("and so does an exception", grammar.Every, "number is 5, unless it is not 5", "each number is not 5"),
	Entry("a mistyped path passes no opposite", grammar.Every, `number where "$.m" is not 1 is 5`, `there is no number where "$.m" is not 1`),
	Entry(nil, grammar.Every, "number is 1 or", "refused: undefined step"),
	Entry(nil, grammar.Every, "numbers is 1", "refused: undefined step"),
	Entry(nil, grammar.Every, "number is sent", `refused: "is sent" is said of a reply or a message, and the step is about something else`),
)
