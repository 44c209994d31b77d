package steps

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// values look into the result of the latest call.
func values(language *grammar.Language) []step {
	check := func(phrase, help string, bind func(*written) (action, error)) step {
		return step{Phrase: phrase, Help: help, Kind: scenario.Check, Traits: looksAtReply, Bind: bind}
	}
	valueAt := check("the value at {string} {predicate}",
		`The call succeeded with such a value in its result, at a path like "$.structuredContent.items[0]". A path with [*] gives the list of all that it finds. JSON may go in a doc string, after a colon.`,
		func(w *written) (action, error) {
			check, err := language.ValueAt(w, `"`+w.Args[0]+`" `+w.Args[1])
			return onSuccess(check), err
		})
	valueAt.AnyBlock = true
	return []step{
		{Phrase: "the value at {string} is saved as {string}", Help: "Later steps of the scenario have it as ${NAME}.", Traits: looksAtReply, Bind: saveValue},
		valueAt,
		check("the values at {string} are unique", "No two items of the list there are equal.", inOrder("unique values", flaw.Duplicate, firstRepeat)),
		check("the values at {string} are increasing", "Each number or string in the list there is greater than the one before it.", inOrder("increasing values", flaw.WrongValue, firstStepBack)),
		check("the result has:", "A table of paths and their values, with no heading. A cell is JSON, or the text of a string.", resultHas),
		check("the items at {string} are:", "A table with a row for each item, in order. Its heading names members, or paths in an item.", itemsAre),
	}
}

func saveValue(w *written) (action, error) {
	path, err := jsonmatch.ParsePath(w.Arg(0))
	w.Saves(w.Args[1])
	return onSuccess(func(result grammar.Item) error {
		value := result.At(path)
		w.Variables[w.Args[1]] = value.Value
		return grammar.Check(value, isPresent())
	}), err
}

// inOrder binds a check of a list. culprit returns the index of the first item that is out of place, or -1.
func inOrder(expected string, kind flaw.Key, culprit func([]any) int) func(*written) (action, error) {
	return func(w *written) (action, error) {
		path, err := jsonmatch.ParsePath(w.Arg(0))
		return onSuccess(func(result grammar.Item) error {
			list := result.At(path)
			items, _ := list.Value.([]any)
			if err := cmp.Or(grammar.Check(list, isPresent()), grammar.Check(list, isOfType("an array"))); err != nil {
				return err
			}
			if i := culprit(items); i >= 0 {
				return scenario.Found(kind.At(list.Path).In(list.Place.Subject), expected+" at "+list.Path, fmt.Sprintf("%s as item %d", tree.Show(items[i]), i+1))
			}
			return nil
		}), err
	}
}

func firstRepeat(items []any) int {
	seen := map[string]bool{}
	return slices.IndexFunc(items, func(item any) (repeated bool) {
		repeated, seen[tree.Show(item)] = seen[tree.Show(item)], true
		return repeated
	})
}

func firstStepBack(items []any) int {
	for i := 1; i < len(items); i++ {
		if order, ordered := jsonmatch.Order(items[i-1], items[i]); !ordered || order >= 0 {
			return i
		}
	}
	return -1
}

// cellTest wants the JSON in a cell, or a string with the cell's text.
func cellTest(cell string) grammar.Test {
	value, err := jsonmatch.Parse([]byte(cell))
	if err != nil {
		return isOneOf(cell)
	}
	test := isOneOf(value)
	test.Holds = isOneOf(value, cell).Holds
	return test
}

// allFindings runs every check, so that one wrong cell hides no other.
func allFindings(errs ...error) error {
	var all scenario.BrokenError
	for _, err := range errs {
		broken, isBroken := errors.AsType[scenario.BrokenError](err)
		if all = append(all, broken...); err != nil && !isBroken {
			return err
		}
	}
	if all == nil {
		return nil
	}
	return all
}

func pathsIn(w *written, cells []string) (paths []jsonmatch.Path, _ error) {
	for _, cell := range cells {
		path, err := jsonmatch.ParsePath(w.Expand(cell))
		if err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}

var errNoTable = errors.New("the step takes a table")

func resultHas(w *written) (action, error) {
	if w.Table == nil {
		return nil, errNoTable
	}
	var column []string
	var tests []grammar.Test
	for _, row := range w.Table {
		if len(row) != 2 {
			return nil, errors.New("the table needs two columns, a path and its value, and no heading")
		}
		column, tests = append(column, row[0]), append(tests, cellTest(w.Expand(row[1])))
	}
	paths, err := pathsIn(w, column)
	return onSuccess(func(result grammar.Item) error {
		var errs []error
		for i, path := range paths {
			errs = append(errs, grammar.Check(result.At(path), tests[i]))
		}
		return allFindings(errs...)
	}), err
}

func itemsAre(w *written) (action, error) {
	if w.Table == nil {
		return nil, errNoTable
	}
	columns, err := pathsIn(w, w.Table[0])
	at, atErr := jsonmatch.ParsePath(w.Arg(0))
	rows := w.Table[1:]
	return onSuccess(func(result grammar.Item) error {
		list := result.At(at)
		if err := grammar.Check(list, hasLength(fmt.Sprint(len(rows)), func(n int) bool { return n == len(rows) })); err != nil {
			return err
		}
		var errs []error
		for i, value := range list.Value.([]any) {
			item := list
			item.Value, item.Path = value, jsonmatch.Item(list.Path, i)
			for j, column := range columns {
				errs = append(errs, grammar.Check(item.At(column), cellTest(w.Expand(rows[i][j]))))
			}
		}
		return allFindings(errs...)
	}), cmp.Or(err, atErr)
}
