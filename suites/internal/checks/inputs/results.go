package inputs

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/loosejson"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/observed"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
)

func selectAskingResults(c *judge.Case, _ []grammar.Arg) (grammar.Selection, error) {
	var asking []observed.Shaped
	for _, result := range c.Traffic.Results() {
		if inventory.SubjectOf(result.Answers) == "" {
			c.JudgeSubject(result.Answers.Method) // a method that has stopped asking no longer has the flaw
		}
		if (probe.Reply{Response: result.Message}).AsksForInput() {
			asking = append(asking, result)
		}
	}
	return grammar.Selection{Items: grammar.ItemsOf(asking, grammar.ShapedItem), None: lacking(c, noInput)}, nil
}

// answers makes the method the subject of a finding, unless the item has one of its own.
func answers(args []grammar.Arg) (grammar.Test, error) {
	methodOf := func(item grammar.Item) string {
		if m := item.Reply.Response; m != nil && m.Answers != nil {
			return m.Answers.Method
		}
		return ""
	}
	test := grammar.Test{
		Holds: func(item grammar.Item) bool { return slices.Contains(args[0].Words, methodOf(item)) },
		Explain: func(item grammar.Item, want bool) []grammar.Flaw {
			method, got := methodOf(item), "no response"
			if method != "" {
				got = fmt.Sprintf("one to %q", method)
			}
			return []grammar.Flaw{{Key: flaw.Misplaced.In(method), Expected: grammar.Expecting("such a response only to "+args[0].Written, want), Got: got}}
		},
	}
	// The method is no probe as well.
	test.Tally = func(t *judge.Tally, item grammar.Item) {
		if t.SeeAt(item.Place); !test.Holds(item) {
			found := test.Explain(item, true)[0]
			t.Add(item.Evidence, found.Key.In(cmp.Or(item.Place.Subject, found.Key.Subject)), found.Expected, found.Got)
		}
	}
	return test, nil
}

func hasUniqueInputKeys() grammar.Test {
	return grammar.Test{
		Holds: func(item grammar.Item) bool {
			return item.Reply.Response != nil && !repeatsInputKey(item.Reply.Response.Raw)
		},
		Explain: func(_ grammar.Item, want bool) []grammar.Flaw {
			got := "a key twice"
			if !want {
				got = "no key twice"
			}
			return []grammar.Flaw{{Key: flaw.Duplicate.At("$.result.inputRequests"), Expected: grammar.Expecting("a key of its own for each input request", want), Got: got}}
		},
	}
}

func repeatsInputKey(message []byte) bool {
	const depth = 3 // of a key in $.result.inputRequests
	decoder, seen := jsontext.NewDecoder(bytes.NewReader(message), loosejson.Syntax), map[jsontext.Pointer]bool{}
	for {
		if _, err := decoder.ReadToken(); err != nil {
			return false
		}
		if decoder.StackDepth() != depth {
			continue
		}
		// Names and values are counted alike, so an odd count follows a name.
		if kind, count := decoder.StackIndex(depth); kind == '{' && count%2 == 1 && decoder.StackPointer().Parent() == "/result/inputRequests" {
			if seen[decoder.StackPointer()] {
				return true
			}
			seen[decoder.StackPointer()] = true
		}
	}
}
