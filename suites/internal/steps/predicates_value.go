package steps

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/schemas"
)

func valuePredicates() []grammar.Predicate {
	value := func(phrase, help string, build func(args []grammar.Arg) grammar.Test) grammar.Predicate {
		return predicate(phrase, help, grammar.JSON, build)
	}
	length := func(phrase, help, prefix string, holds func(got, want int) bool) grammar.Predicate {
		return value(phrase, help, func(args []grammar.Arg) grammar.Test {
			return hasLength(prefix+args[0].Written, func(n int) bool { return holds(n, args[0].Ints[0]) })
		})
	}
	exactly := func(got, want int) bool { return got == want }
	return []grammar.Predicate{
		value("is {values}", `Equals that JSON, or one of those: "a" or "b".`, func(args []grammar.Arg) grammar.Test {
			return ofOneValue(isOneOf(args[0].Values...), args[0].Values...)
		}),
		value("is {types}", "a string, an integer, a number, a boolean, an object or an array; or one of those.", func(args []grammar.Arg) grammar.Test { return isOfType(args[0].Words...) }),
		value("is present", "There is a value, be it null.", func([]grammar.Arg) grammar.Test { return isPresent() }),
		value("is absent", "There is none. Any other predicate fails without a value, and so does its opposite.", func([]grammar.Arg) grammar.Test { return isAbsent() }),
		value("is at least {json}", "A number that is no less, or a string that sorts no earlier.", func(args []grammar.Arg) grammar.Test {
			return isBetween("at least "+string(args[0].JSON), args[0].Values[0], nil)
		}),
		value("is at most {json}", "The other way round.", func(args []grammar.Arg) grammar.Test {
			return isBetween("at most "+string(args[0].JSON), nil, args[0].Values[0])
		}),
		value("is from {json} to {json}", "Both, with the lower bound first.", func(args []grammar.Arg) grammar.Test {
			return isBetween(fmt.Sprintf("a value from %s to %s", args[0].JSON, args[1].JSON), args[0].Values[0], args[1].Values[0])
		}),
		value("matches {regexp}", "A string of which a regular expression (RE2), in quotes, matches some part.", func(args []grammar.Arg) grammar.Test {
			return about(grammar.ValueTest("a string that matches "+args[0].Text, flaw.WrongFormat, func(value any) bool {
				text, isText := value.(string)
				return isText && args[0].Pattern.MatchString(text)
			}), "a string")
		}),
		value("matches {json}", "An object may have more members. An array has the same number of items, in order. null stands for null or absent.", matches),
		value("contains {json}", "An array with an item that matches it, a string with that text in it, or an object that matches it.", contains),
		length("has {int} items", "An array of that length.", "", exactly),
		length("has {int} item", "The same.", "", exactly),
		length("has at least {int} items", "Or longer.", "at least ", func(got, want int) bool { return got >= want }),
		length("has at most {int} items", "Or shorter.", "at most ", func(got, want int) bool { return got <= want }),
		value("has {path}", "There is a value at that path in it.", func(args []grammar.Arg) grammar.Test { return has(args[0].Paths[0], isPresent()) }),
		value("has {path} that {predicate}", "Some value at that path is so.", func(args []grammar.Arg) grammar.Test { return has(args[0].Paths[0], args[1].Test) }),
		value("has the annotations {json}", `Its annotations match, as in: the tool "search" has the annotations {"readOnlyHint": true}.`, func(args []grammar.Arg) grammar.Test {
			path, _ := jsonmatch.ParsePath("$.annotations") // a constant
			return has(path, matches(args))
		}),
		{Term: grammar.Term{Phrase: "fits the schema {json}", Help: "It is valid by that JSON Schema, with numbers as 64-bit floats."}, Looks: grammar.JSON, Build: fitsSchema},
	}
}

// about limits a test and its opposite to some types.
func about(test grammar.Test, types ...string) grammar.Test {
	test.Misfit = func(item grammar.Item) string {
		if isOfType(types...).Holds(item) {
			return ""
		}
		return strings.Join(types, " or ")
	}
	return test
}

// ofOneValue keeps "is not true" from passing on the list that a wildcard gives, whatever is in it.
func ofOneValue(test grammar.Test, wanted ...any) grammar.Test {
	test.Misfit = func(item grammar.Item) string {
		if item.Collected && !slices.ContainsFunc(wanted, func(value any) bool { return grammar.Item{Value: value}.Type() == "an array" }) {
			return `one value (for a list, write "does not contain")`
		}
		return ""
	}
	return test
}

func isOneOf(wanted ...any) grammar.Test {
	var shown []string
	for _, value := range wanted {
		shown = append(shown, tree.Show(value))
	}
	return grammar.ValueTest(strings.Join(shown, " or "), flaw.WrongValue, func(value any) bool {
		return slices.ContainsFunc(wanted, func(one any) bool { return jsonmatch.Equal(one, value) })
	})
}

// isOfType names the type that it finds, and not the value, which may be content.
func isOfType(types ...string) grammar.Test {
	return grammar.Test{
		Holds: func(item grammar.Item) bool {
			got := item.Type()
			return !item.Absent && (slices.Contains(types, got) || got == "an integer" && slices.Contains(types, "a number"))
		},
		Explain: func(item grammar.Item, want bool) []grammar.Flaw {
			return []grammar.Flaw{item.Flaw(flaw.WrongType, grammar.Expecting(strings.Join(types, " or "), want), item.Type())}
		},
	}
}

func isPresent() grammar.Test {
	return grammar.Test{
		OfAbsence: true,
		Holds: func(item grammar.Item) bool {
			found, _ := item.Value.([]any)
			return !item.Absent && (!item.Collected || len(found) > 0)
		},
		Explain: func(item grammar.Item, want bool) []grammar.Flaw {
			if want {
				return []grammar.Flaw{item.Flaw(flaw.Missing, "a value", "none")}
			}
			return []grammar.Flaw{item.Flaw(flaw.Unexpected, "nothing", item.Type())}
		},
	}
}

func isAbsent() grammar.Test {
	present := isPresent()
	return grammar.Test{
		OfAbsence: true,
		Holds:     func(item grammar.Item) bool { return !present.Holds(item) },
		Explain:   func(item grammar.Item, want bool) []grammar.Flaw { return present.Explain(item, !want) },
	}
}

// isBetween takes nil for no bound.
func isBetween(wants string, low, high any) grammar.Test {
	inOrder := func(a, b any) bool {
		order, ordered := jsonmatch.Order(a, b)
		return ordered && order <= 0
	}
	kind := "a number"
	if _, isText := cmp.Or(low, high).(string); isText {
		kind = "a string"
	}
	return about(grammar.ValueTest(wants, flaw.WrongValue, func(value any) bool {
		return (low == nil || inOrder(low, value)) && (high == nil || inOrder(value, high))
	}), kind)
}

func hasLength(wants string, holds func(int) bool) grammar.Test {
	return about(grammar.Test{
		Holds: func(item grammar.Item) bool {
			items, isArray := item.Value.([]any)
			return isArray && holds(len(items))
		},
		Explain: func(item grammar.Item, want bool) []grammar.Flaw {
			kind, got := flaw.WrongType, item.Type()
			if items, isArray := item.Value.([]any); isArray {
				kind, got = flaw.WrongValue, strconv.Itoa(len(items))
			}
			return []grammar.Flaw{item.Flaw(kind, grammar.Expecting(wants+" items", want), got)}
		},
	}, "an array")
}

func matches(args []grammar.Arg) grammar.Test {
	pattern := args[0].Values[0]
	test := grammar.ValueTest("a match of "+tree.Show(pattern), flaw.WrongValue, func(value any) bool { return jsonmatch.Matches(value, pattern) })
	return grammar.Test{Holds: test.Holds, Misfit: ofOneValue(test, pattern).Misfit, Explain: func(item grammar.Item, want bool) []grammar.Flaw {
		mismatch := jsonmatch.Compare(item.Value, pattern)
		if mismatch == nil || item.Absent {
			return test.Explain(item, want)
		}
		item.Path, item.Value, item.Written = item.Path+strings.TrimPrefix(mismatch.Path, "$"), mismatch.Got, ""
		if wanted, isArray := mismatch.Want.([]any); isArray {
			return hasLength(strconv.Itoa(len(wanted)), nil).Explain(item, true)
		}
		if mismatch.Absent {
			return []grammar.Flaw{item.Flaw(flaw.Missing, tree.Show(mismatch.Want), "nothing there")}
		}
		return isOneOf(mismatch.Want).Explain(item, true)
	}}
}

func contains(args []grammar.Arg) grammar.Test {
	part := args[0].Values[0]
	return about(grammar.ValueTest("a value that contains "+tree.Show(part), flaw.WrongValue, func(value any) bool {
		switch value := value.(type) {
		case []any:
			return slices.ContainsFunc(value, func(item any) bool { return jsonmatch.Matches(item, part) })
		case map[string]any:
			return jsonmatch.Matches(value, part)
		case string:
			text, isText := part.(string)
			if !isText {
				text = tree.Show(part) // such as a saved number
			}
			return strings.Contains(value, text)
		}
		return false
	}), "an array", "a string", "an object")
}

// has holds if some value at path passes the test.
func has(path jsonmatch.Path, test grammar.Test) grammar.Test {
	return grammar.Test{
		Holds: func(item grammar.Item) bool { return slices.ContainsFunc(item.Each(path), test.Holds) },
		Explain: func(item grammar.Item, want bool) (flaws []grammar.Flaw) {
			for _, value := range item.Each(path) {
				if test.Holds(value) != want {
					flaws = append(flaws, test.Explain(value, want)...)
				}
			}
			if flaws == nil {
				missing := item.At(path)
				missing.Absent, missing.Beside = true, cmp.Or(missing.Beside, "the path leads to no value")
				return test.Explain(missing, true)
			}
			return flaws
		},
	}
}

func fitsSchema(args []grammar.Arg) (grammar.Test, error) {
	// The validator knows numbers as float64 only.
	rounded := func(value any) any {
		value, _ = tree.Parse([]byte(tree.Show(value)))
		return value
	}
	source := tree.AsObject(rounded(args[0].Values[0]))
	schema := schemas.Compile(source, protocol.Rev20251125)
	if problems, _ := schema.Problems(); problems != nil {
		return grammar.Test{}, fmt.Errorf("the schema is not valid: %s", problems[0].Text)
	}
	if _, usable := schema.Validate(nil); !usable || source == nil {
		return grammar.Test{}, errors.New("the schema has to be an object, in a known dialect, whose references lead into itself")
	}
	const wants = "a value that fits the schema"
	test := grammar.ValueTest(wants, flaw.WrongValue, func(value any) bool {
		problems, judged := schema.Validate(rounded(value))
		return judged && problems == nil
	})
	return grammar.Test{Holds: test.Holds, Explain: func(item grammar.Item, want bool) (flaws []grammar.Flaw) {
		if item.Absent || !want {
			return test.Explain(item, want)
		}
		problems, judged := schema.Validate(rounded(item.Value))
		if !judged {
			return []grammar.Flaw{{Unjudged: errors.New("the value is too much work to check against the schema")}}
		}
		for _, problem := range problems {
			flaws = append(flaws, grammar.Flaw{Key: judge.Under(item.Path, problem.Key), Expected: wants + " at " + item.Path, Got: problem.Text})
		}
		return flaws
	}}, nil
}
