package clientsteps

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func scriptSteps() []definition {
	return []definition{
		acts("the server speaks {text}", set1(asText, func(w *World, list string) {
			w.serverOptions.Revisions = nil
			for revision := range strings.SplitSeq(list, " and ") {
				w.serverOptions.Revisions = append(w.serverOptions.Revisions, protocol.Revision(revision))
			}
		})),
		acts("the server issues no session id", set(func(w *World) { w.serverOptions.NoSessions = true })),
		acts("the server replies with plain JSON", set(func(w *World) { w.replyWith(fakeserver.JSON) })),
		acts("the server replies with event streams", set(func(w *World) { w.replyWith(fakeserver.SSE) })),
		acts("the server's instructions are {string}", set1(asText, func(w *World, text string) { w.serverOptions.Script.Instructions = text })),
		acts("the server declares only {json}", set1(as[*protocol.ServerCapabilities], func(w *World, capabilities *protocol.ServerCapabilities) {
			w.serverOptions.Script.Capabilities = capabilities
		})),
		acts("the server offers the tool {string} with the input schema {json}", set2(asText, asJSON, func(w *World, name string, schema jsontext.Value) {
			script := &w.serverOptions.Script
			script.Tools = append(script.Tools, fakeserver.Tool{Tool: protocol.Tool{Name: name, InputSchema: schema}})
		})),
		reaction("on {string} the server {text}", 0),
		reaction("on the first {string} the server {text}", 1),
		reaction("on the second {string} the server {text}", 2),
		gives(hasScript, acts("on the first call of {string} the server {text}", do2(asText, asAction, func(w *World, tool string, action func(*World) step) error {
			return w.react(fakeserver.Match{Method: protocol.MethodCallTool, Name: tool, Nth: 1}, action)
		}))),
		gives(hasScript, acts("on {string} with the cursor {string} the server {text}", func(written *scenario.Written) (func(*World) error, error) {
			when := fakeserver.Match{Method: written.Arg(0), Params: encode(object{"cursor": written.Arg(1)})}
			action, err := asAction(written, 2)
			return func(w *World) error { return w.react(when, action) }, err
		})),
		needs(hasScript, acts("then it {text}", do1(asAction, (*World).addAction))),
	}
}

// reaction returns the step that scripts the nth request of a method, or with zero every one.
func reaction(phrase string, nth int) definition {
	return gives(hasScript, acts(phrase, do2(asText, asAction, func(w *World, method string, action func(*World) step) error {
		return w.react(fakeserver.Match{Method: method, Nth: nth}, action)
	})))
}

func (w *World) react(when fakeserver.Match, action func(*World) step) error {
	script := &w.serverOptions.Script
	script.Reactions = append(script.Reactions, fakeserver.Reaction{When: when})
	return w.addAction(action)
}

func (w *World) replyWith(style fakeserver.ReplyStyle) {
	w.serverOptions.Replies, w.choseReplies = style, true
}

// listOfHidden is a list whose one tool no other reply names, so that a call of it shows that the list was read.
func (w *World) listOfHidden(description string) jsontext.Value {
	list := object{"tools": []object{{"name": "hidden", "description": description, "inputSchema": object{"type": "object"}}}}
	if w.revision.Modern() {
		maps.Copy(list, object{"resultType": "complete", "ttlMs": 0, "cacheScope": "private"})
	}
	return encode(list)
}

func (w *World) addAction(action func(*World) step) error {
	if w.server != nil {
		return errors.New("a script goes ahead of the first call")
	}
	reactions := w.serverOptions.Script.Reactions
	latest := &reactions[len(reactions)-1]
	latest.Steps = append(latest.Steps, action(w))
	return nil
}

func asAction(written *scenario.Written, i int) (func(*World) step, error) {
	text := written.Arg(i)
	for _, action := range actions {
		words := action.phrase.FindStringSubmatch(text)
		if words == nil {
			continue
		}
		if at := action.phrase.SubexpIndex("json"); at >= 0 && words[at] != "" {
			written.JSON(words[at]) // which notes a mistake
		}
		return func(w *World) step { return action.step(w, words[1:]) }, nil
	}
	return nil, fmt.Errorf("the server knows no action %q", text)
}

type step = fakeserver.Step

// action is something that a script can have the server do. The fake server checks its arguments.
type action struct {
	phrase *regexp.Regexp
	step   func(w *World, args []string) step
}

var placeholders = strings.NewReplacer("TEXT", `"([^"]*)"`, "NUMBER", `(-?\d+)`, "JSON", `(?P<json>\{.*\})`, "BYTES", "'(.*)'")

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
	does(`lists the tool "hidden"(?:, described as BYTES)?`, func(w *World, a []string) step { return step{Reply: w.listOfHidden(escapes.Replace(a[0]))} }),
	does(`lists the tool "hidden", described in NUMBER letters`, func(w *World, a []string) step { return step{Reply: w.listOfHidden(letters(number(a[0])))} }),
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
	does("writes BYTES", func(w *World, a []string) step {
		return step{Raw: &fakeserver.Raw{Chunks: []string{strings.ReplaceAll(escapes.Replace(a[0]), "HIDDEN", string(w.listOfHidden("")))}}}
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
