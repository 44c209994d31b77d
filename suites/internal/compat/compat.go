// Package compat tells what a change of a tool's schema does to those who use it. It compares what two
// schemas mean, and calls a change compatible only if it can show that. docs/contracts.md has the method.
package compat

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/suites/internal/schemas"
)

// Effect is what a change does to a user.
type Effect int

// The effects.
const (
	Breaking Effect = iota
	Undecided
	// Reworded is for what a model reads.
	Reworded
	Compatible
)

// Change is one difference between two schemas.
type Change struct {
	Effect Effect
	// Path leads from the whole value to the place, as in ".filter.tags[*]".
	Path string
	// Keyword is that of JSON Schema which makes the difference, or Gone, Renamed or Added.
	Keyword string
	// Text goes on from the name of the place, as in "is now required". A Reworded change has Before and After instead.
	Text          string
	Before, After string
	// Witness is JSON. For an input the old schema accepts it and the new does not, and for an output it is the other way round.
	Witness string
}

// The keywords of a member that comes or goes.
const (
	Gone     = "gone"
	Renamed  = "renamed"
	Added    = "added"
	Required = byRequired
)

// Direction is the way in which a schema's values travel.
type Direction int

// The directions.
const (
	Input Direction = iota
	Output
)

// Compare takes two schemas as [jsonmatch.Parse] gives them.
func Compare(before, after tree.Object, direction Direction) []Change {
	if reflect.DeepEqual(before, after) {
		return nil
	}
	old, now := read(before), read(after)
	if old == nil || now == nil {
		return compareOutlines(before, after, direction)
	}
	return compare(old, now, direction)
}

func read(source tree.Object) *schemas.Reading {
	usable := true
	converted := tree.Rewrite(map[string]any(source), func(name string) string { return name }, func(value any) any {
		number, isNumber := value.(jsonmatch.Number)
		if !isNumber {
			return value
		}
		// Exact arithmetic takes as many digits as the exponent says.
		const mostDigits = 400
		rounded, err := strconv.ParseFloat(string(number), 64)
		usable = usable && err == nil && rounded != 0 && len(number) <= mostDigits
		return json.Number(number)
	})
	if usable {
		return schemas.Read(converted.(map[string]any))
	}
	return nil
}

// compareOutlines is for schemas that no validator can use. It still sees which members come, go or become required.
func compareOutlines(before, after tree.Object, direction Direction) []Change {
	outline := func(schema tree.Object) *schemas.Reading {
		members := map[string]any{}
		for name := range schema.Object("properties") {
			members[name] = map[string]any{"description": schema.Text("properties", name, "description")}
		}
		var required []any
		for _, name := range schema.Array("required") {
			if _, isName := name.(string); isName && !slices.Contains(required, name) {
				required = append(required, name)
			}
		}
		return schemas.Read(map[string]any{"type": "object", "properties": members, "required": append([]any{}, required...)})
	}
	var changes []Change
	if old, now := outline(before), outline(after); old != nil && now != nil {
		changes = compare(old, now, direction)
	}
	for i := range changes {
		changes[i].Witness = ""
	}
	return append(changes, Change{Effect: Undecided, Keyword: "schema", Text: "has changed, and is invalid, too large or refers to another document"})
}

func compare(before, after *schemas.Reading, direction Direction) []Change {
	c := comparison{direction: direction, declarations: compareDeclarations(before, after)}
	if direction == Input {
		c.harmful, c.harmless = gapsBetween(before, after, allOf{ofKind[object]}), gapsBetween(after, before, allOf{ofKind[object]})
	} else {
		c.harmful, c.harmless = gapsBetween(after, before, nil), gapsBetween(before, after, nil)
	}
	changes := c.changes()
	slices.SortStableFunc(changes, func(a, b Change) int {
		return cmp.Or(cmp.Compare(a.Effect, b.Effect), strings.Compare(a.Path, b.Path), strings.Compare(a.Keyword, b.Keyword))
	})
	return changes
}
