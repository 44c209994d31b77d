package steps

import (
	"maps"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// repeats let two forms of one request be compared.
func repeats() []grammar.Request {
	return []grammar.Request{{
		Term: grammar.Term{
			Phrase: "each request again that succeeded with the arguments {json}", Help: "Those of the latest step that sent something.",
			Traits: scenario.Traits{Phase: scenario.Working, Needs: sends.Gives},
		},
		Send: sendAgain,
	}}
}

func paramVariations() []grammar.Variation {
	return []grammar.Variation{
		{
			Term: grammar.Term{Phrase: "with the param {string} set to {json}", Help: `Keeps the others. A slash leads into an object, as in "arguments/city".`}, Legal: true,
			Build: func(args []grammar.Arg) (func(*probe.Request), error) {
				return changeParam(args[0].Text, func(holder tree.Object, name string) { holder[name] = args[1].Values[0] }), nil
			},
		},
		{
			Term: grammar.Term{Phrase: "without the param {string}", Help: "Leaves it out."}, Legal: true,
			Build: func(args []grammar.Arg) (func(*probe.Request), error) {
				return changeParam(args[0].Text, func(holder tree.Object, name string) { delete(holder, name) }), nil
			},
		},
	}
}

// The escapes are those of a JSON pointer.
var (
	escapeParam   = strings.NewReplacer("~", "~0", "/", "~1")
	unescapeParam = strings.NewReplacer("~1", "/", "~0", "~")
)

// ParamName returns what a step calls the param at path.
func ParamName(path []string) string {
	escaped := make([]string, len(path))
	for i, name := range path {
		escaped[i] = escapeParam.Replace(name)
	}
	return strings.Join(escaped, "/")
}

// changeParam copies each object on the way, since requests share them.
func changeParam(param string, change func(holder tree.Object, name string)) func(*probe.Request) {
	var changed func(tree.Object, string) tree.Object
	changed = func(object tree.Object, path string) tree.Object {
		name, rest, nested := strings.Cut(path, "/")
		if name = unescapeParam.Replace(name); nested {
			return object.With(name, changed(object.Object(name), rest))
		}
		copied := tree.Object{}
		maps.Copy(copied, object)
		change(copied, name)
		return copied
	}
	return func(r *probe.Request) { r.Params = changed(r.Params, param) }
}

func sendAgain(c *judge.Case, s grammar.Sending) error {
	var requests []conns.Request
	for _, reply := range c.Replies {
		request := reply.Sent
		if !reply.IsSuccess() || !request.Params.Has("arguments") || !jsonmatch.Equal(plain(request.Params.Object("arguments")), s.Args[0].Values[0]) {
			continue
		}
		request.ID = protocol.ID{}
		s.Vary(&request.Request)
		requests = append(requests, request)
	}
	if c.ForgetEvidence(); requests == nil {
		return scenario.Skip("no request succeeded with the arguments %s", s.Args[0].JSON)
	}
	return c.SendEach(requests)
}
