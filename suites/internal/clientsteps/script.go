package clientsteps

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/protocol"
)

func (w *World) scriptSteps() phrases {
	options := &w.serverOptions
	return phrases{
		"the server speaks {text}": func(list string) {
			options.Revisions = nil
			for revision := range strings.SplitSeq(list, " and ") {
				options.Revisions = append(options.Revisions, protocol.Revision(revision))
			}
		},
		"the server issues no session id":        func() { options.NoSessions = true },
		"the server replies with plain JSON":     func() { options.Replies = fakeserver.JSON },
		"the server's instructions are {string}": func(text string) { options.Script.Instructions = text },
		"the server declares only {json}": func(capabilities string) error {
			return protocol.Unmarshal([]byte(capabilities), &options.Script.Capabilities)
		},
		"the server offers the tool {string} with the input schema {json}": func(name, schema string) {
			tool := fakeserver.Tool{Tool: protocol.Tool{Name: name, InputSchema: jsontext.Value(schema)}}
			options.Script.Tools = append(options.Script.Tools, tool)
		},
		"on {string} the server {text}":            w.reaction(0),
		"on the first {string} the server {text}":  w.reaction(1),
		"on the second {string} the server {text}": w.reaction(2),
		"then it {text}":                           w.addAction,
	}
}

// reaction returns the step that scripts the nth request of a method, or with zero every one.
func (w *World) reaction(nth int) func(method, action string) error {
	return func(method, action string) error {
		script := &w.serverOptions.Script
		script.Reactions = append(script.Reactions, fakeserver.Reaction{When: fakeserver.Match{Method: method, Nth: nth}})
		return w.addAction(action)
	}
}

func (w *World) addAction(text string) error {
	reactions := w.serverOptions.Script.Reactions
	if len(reactions) == 0 || w.server != nil {
		return errors.New(`a script starts with 'on "METHOD" the server', ahead of the first call`)
	}
	for _, action := range actions {
		if words := action.phrase.FindStringSubmatch(text); words != nil {
			latest := &reactions[len(reactions)-1]
			latest.Steps = append(latest.Steps, action.step(w, words[1:]))
			return nil
		}
	}
	return fmt.Errorf("the server knows no action %q", text)
}

type step = fakeserver.Step

// action is something that a script can have the server do. The fake server checks its arguments.
type action struct {
	phrase *regexp.Regexp
	step   func(w *World, args []string) step
}

var placeholders = strings.NewReplacer("TEXT", `"([^"]*)"`, "NUMBER", `(-?\d+)`, "JSON", `(\{.*\})`, "BYTES", "'(.*)'")

func does(phrase string, step func(*World, []string) step) action {
	return action{regexp.MustCompile("^" + placeholders.Replace(phrase) + "$"), step}
}

func always(fixed step) func(*World, []string) step {
	return func(*World, []string) step { return fixed }
}

// askKey names the one request to the client in a round of input.
const askKey = "input"

var escapes = strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\u2028`, "\u2028", `\uFEFF`, "\uFEFF")

var actions = []action{
	does("answers as usual", always(step{Proceed: true})),
	does("never answers", always(step{Wait: true})),
	does("breaks the connection", always(step{Cut: true})),
	does("forgets the session", always(step{ExpireSession: true})),
	does("answers JSON", func(_ *World, a []string) step { return step{Reply: jsontext.Value(a[0])} }),
	does("answers with the text TEXT", func(_ *World, a []string) step { return step{Text: a[0]} }),
	does("answers with a text of NUMBER letters", func(_ *World, a []string) step { return step{Text: letters(number(a[0]))} }),
	does("answers with the error NUMBER(?: and the data JSON)?", func(_ *World, a []string) step {
		return step{Fail: &protocol.Error{Code: number(a[0]), Message: "Scripted", Data: optional(a[1])}}
	}),
	does("answers with HTTP NUMBER", func(_ *World, a []string) step { return step{Status: number(a[0])} }),
	does("sets the header TEXT", func(_ *World, a []string) step {
		name, value, _ := strings.Cut(a[0], ": ")
		return step{Header: map[string]string{name: value}}
	}),
	does("points Location at a second server", func(w *World, _ []string) step {
		return step{Header: map[string]string{"Location": w.secondServer().URL}}
	}),
	does("writes BYTES", func(_ *World, a []string) step {
		return step{Raw: &fakeserver.Raw{Chunks: []string{escapes.Replace(a[0])}}}
	}),
	does("pauses for NUMBER ms", func(_ *World, a []string) step { return step{Delay: milliseconds(a[0])} }),
	does("ends the stream with a retry time of NUMBER ms", func(_ *World, a []string) step {
		return step{CloseStream: &fakeserver.CloseStream{Retry: milliseconds(a[0])}}
	}),
	does("reports progress NUMBER", func(_ *World, a []string) step {
		return step{Progress: &fakeserver.Progress{Progress: float64(number(a[0]))}}
	}),
	does("logs TEXT at the level TEXT", func(_ *World, a []string) step {
		return step{Log: &fakeserver.Log{Level: a[1], Data: encode(a[0])}}
	}),
	does("notifies TEXT(?: with JSON)?( on the GET stream)?", func(_ *World, a []string) step {
		return step{Notify: &fakeserver.Notification{Method: a[0], Params: optional(a[1]), Standalone: a[2] != ""}}
	}),
	does("asks(, whatever the client declared,)? for TEXT(?: with JSON)?", func(_ *World, a []string) step {
		return step{Ask: []fakeserver.Ask{{Key: askKey, Unchecked: a[0] != "", Method: a[1], Params: optional(a[2])}}}
	}),
	does("adds the tool TEXT", func(_ *World, a []string) step {
		return step{Change: &fakeserver.Change{Tools: []fakeserver.Tool{{Tool: protocol.Tool{Name: a[0]}}}}}
	}),
	does("removes TEXT", func(_ *World, a []string) step { return step{Change: &fakeserver.Change{Remove: a}} }),
	does("updates the resource TEXT", func(_ *World, a []string) step { return step{Update: &fakeserver.Update{URI: a[0]}} }),
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // the phrase lets only digits through
	return n
}

func milliseconds(digits string) fakeserver.Duration {
	return fakeserver.Duration(time.Duration(number(digits)) * time.Millisecond)
}

func optional(text string) jsontext.Value {
	if text == "" {
		return nil
	}
	return jsontext.Value(text)
}

func letters(n int) string { return strings.Repeat("a", n) }
