package clientsteps

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// members is a JSON object whose values stay as they were written.
type members = map[string]jsontext.Value

type object = map[string]any

// encode is for values that always have a JSON form.
func encode(value any) jsontext.Value {
	text, _ := protocol.Marshal(value)
	return text
}

// member follows a path of names, and returns nil for what is absent.
func member(value jsontext.Value, path ...string) jsontext.Value {
	for _, name := range path {
		var all members
		_ = protocol.Unmarshal(value, &all) // what is not an object has no members
		value = all[name]
	}
	return value
}

func expectJSON(subject string, got jsontext.Value, pattern string) error {
	if !jsontext.Value(pattern).IsValid() {
		return fmt.Errorf("the pattern %s is not JSON", pattern)
	}
	if !covers(got, jsontext.Value(pattern)) {
		return scenario.BrokenError{{Subject: subject, Expected: pattern, Got: cmp.Or(string(got), "nothing")}}
	}
	return nil
}

// covers reports whether got fits a pattern. An object may have more members than its pattern, an
// array may not have more items, and null stands for absence. Numbers are compared digit by digit.
func covers(got, pattern jsontext.Value) bool {
	switch pattern.Kind() {
	case 'n':
		return got == nil
	case '{':
		var have, want members
		fits := got.Kind() == '{' && protocol.Unmarshal(got, &have) == nil && protocol.Unmarshal(pattern, &want) == nil
		for name, value := range want {
			fits = fits && covers(have[name], value)
		}
		return fits
	case '[':
		var have, want []jsontext.Value
		return got.Kind() == '[' && protocol.Unmarshal(got, &have) == nil && protocol.Unmarshal(pattern, &want) == nil &&
			slices.EqualFunc(have, want, covers)
	case '"':
		var have, want string
		return got.Kind() == '"' && protocol.Unmarshal(got, &have) == nil && protocol.Unmarshal(pattern, &want) == nil && have == want
	}
	return string(got) == string(pattern)
}

// expectList compares with a list that a step writes as "a, b, c".
func expectList(got []string, want string) error {
	if joined := strings.Join(got, ", "); joined != want {
		return scenario.Expected(want, cmp.Or(joined, "nothing"))
	}
	return nil
}
