package lifecycle

import (
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/observed"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func statelessSteps() []judge.Step {
	return []judge.Step{
		{
			Phrase: "the server is on HTTP, or has no handshake", Kind: scenario.Precondition,
			Help: "As a Given, skips the scenario where a request without a version could be taken for one of the handshake era.",
			Bind: scenario.Do(func(c *judge.Case) error {
				// On HTTP the version header tells the eras apart.
				return scenario.Given(c.Server.Transport == features.HTTP || c.Handshake.Response.Result() == nil, "the server also has a handshake")
			}),
		},
		{
			Phrase: `the server sends no request, apart from a "notifications/…" with an id`, Kind: scenario.Check, Traits: passive,
			Help: "None in the whole run, not even in the reply to a negative probe.", Bind: scenario.Do(sendsNoRequest),
		},
	}
}

func sendsNoRequest(c *judge.Case) error {
	var t judge.Tally
	for _, m := range c.Traffic.Messages {
		// Another rule reports a notification with an id.
		if t.See(); m.IsRequest() && !strings.HasPrefix(m.Method, "notifications/") {
			t.Add(m, flaw.Unexpected.In(m.Method), "only responses and notifications", "a request")
		}
	}
	return c.Conclude(t, "the server sent no message")
}

// resultOfAnyMethod is for what a server puts on every result: the tool that happens to show a flaw is not what is wrong.
func resultOfAnyMethod() grammar.Subject {
	return grammar.Subject{
		Term: grammar.Term{Phrase: "result of any method", Help: "Each result in the whole run, with one finding for each method and not for each tool.", Traits: passive},
		Has:  grammar.JSON | grammar.Message | grammar.HTTP,
		Select: func(c *judge.Case, _ []grammar.Arg) (grammar.Selection, error) {
			sent := slices.DeleteFunc(slices.Clone(c.Traffic.Results()), func(result observed.Shaped) bool { return result.Carrier != nil })
			items := grammar.ItemsOf(sent, func(result observed.Shaped) grammar.Item {
				item := grammar.ShapedItem(result)
				item.Place = flaw.Place{Probe: result.Answers.Method}
				return item
			})
			return grammar.Selection{Items: items, None: "the server sent no result"}, nil
		},
	}
}
