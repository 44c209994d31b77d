package clientsteps

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

type object = map[string]any

// encode is for values that always have a JSON form.
func encode(value any) jsontext.Value {
	text, _ := protocol.Marshal(value)
	return text
}

// decode returns a value of jsonmatch, and nil for what is no JSON.
func decode(text jsontext.Value) any {
	value, err := jsonmatch.Parse(text)
	if err != nil {
		return nil
	}
	return value
}

// valueAt returns nil for what is absent. path is one of this package's own.
func valueAt(text jsontext.Value, path string) any {
	parsed, err := jsonmatch.ParsePath(path)
	if err != nil {
		panic(err)
	}
	if nodes := parsed.Select(decode(text)); nodes != nil {
		return nodes[0].Value
	}
	return nil
}

func textAt(text jsontext.Value, path string) string {
	found, _ := valueAt(text, path).(string)
	return found
}

// An expectation judges a value of jsonmatch, which is nil if there is none.
type expectation func(subject string, got any) error

func matching(pattern any) expectation {
	return func(subject string, got any) error {
		if !jsonmatch.Matches(got, pattern) {
			return unexpected(subject, string(encode(pattern)), got)
		}
		return nil
	}
}

func asPattern(w *scenario.Written, i int) (expectation, error) {
	text, err := asJSON(w, i)
	return matching(decode(text)), err
}

// asAbsence reads a path that has to lead to nothing. A pattern would let null pass there.
func asAbsence(w *scenario.Written, i int) (expectation, error) {
	path, err := jsonmatch.ParsePath(w.Arg(i))
	return func(subject string, got any) error {
		if got == nil || path.Select(got) != nil {
			return unexpected(subject, "a value without "+path.String(), got)
		}
		return nil
	}, err
}

func unexpected(subject, expected string, got any) error {
	text := "nothing"
	if got != nil {
		text = string(encode(got))
	}
	return scenario.BrokenError{{Subject: subject, Expected: expected, Got: text}}
}

// expectList compares with a list that a step writes as "a, b, c".
func expectList(got []string, want string) error {
	if joined := strings.Join(got, ", "); joined != want {
		return scenario.Expected(want, cmp.Or(joined, "nothing"))
	}
	return nil
}
