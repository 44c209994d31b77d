package steps

import (
	"fmt"
	"unicode/utf8"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
)

func sizePredicates() []grammar.Predicate {
	return []grammar.Predicate{
		predicate("has at most {int} characters", "A string that is no longer.", grammar.JSON, func(args []grammar.Arg) grammar.Test {
			return about(atMost(args[0].Ints[0], "characters", func(item grammar.Item) (int, bool) {
				text, isText := item.Value.(string)
				return utf8.RuneCountInString(text), isText
			}), "a string")
		}),
		predicate("takes at most {int} bytes", "As compact JSON.", grammar.JSON, func(args []grammar.Arg) grammar.Test {
			return atMost(args[0].Ints[0], "bytes", func(item grammar.Item) (int, bool) { return len(tree.Show(item.Value)), !item.Absent })
		}),
		predicate("has at most {int} characters of text", "A tool's result, in all its blocks and embedded resources.", grammar.Message, func(args []grammar.Arg) grammar.Test {
			return atMost(args[0].Ints[0], "characters of text", func(item grammar.Item) (size int, _ bool) {
				for _, block := range item.Reply.Response.Result().Objects("content") {
					size += utf8.RuneCountInString(block.Text("text")) + utf8.RuneCountInString(block.Text("resource", "text"))
				}
				return size, !item.Absent
			})
		}),
	}
}

// atMost quotes the size, and never the value.
func atMost(limit int, unit string, measure func(grammar.Item) (size int, measurable bool)) grammar.Test {
	return grammar.Test{
		Holds: func(item grammar.Item) bool {
			size, measurable := measure(item)
			return measurable && size <= limit
		},
		Explain: func(item grammar.Item, want bool) []grammar.Flaw {
			expected := grammar.Expecting(fmt.Sprintf("at most %d %s", limit, unit), want)
			if size, measurable := measure(item); measurable {
				return []grammar.Flaw{item.Flaw(flaw.WrongValue, expected, fmt.Sprint(size))}
			}
			return []grammar.Flaw{item.Flaw(flaw.WrongType, expected, item.Type())}
		},
	}
}
