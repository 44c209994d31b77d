// Package inputs judges what a server asks of the client, in a request of its own or in a result.
package inputs

import (
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// Topic returns the steps and terms.
func Topic() grammar.Topic {
	passive := scenario.Traits{Phase: scenario.Passive}
	return grammar.Topic{
		Steps: []judge.Step{
			{
				Phrase: "a tool that the client may call asks for input", Help: `Calls such a tool, and stops at its "input_required" result. It calls them all to find one.`,
				Traits: scenario.Traits{Phase: scenario.Working, Gives: []scenario.Fact{judge.Replies}}, Bind: scenario.Do(callAskingTool),
			},
			judge.PassiveStep(`every "tool_use" in a sampling request is followed by a user message of matching "tool_result" blocks only`, toolUsesArePaired),
			judge.PassiveStep(`every "notifications/elicitation/complete" names an elicitation that its session was given`, completedElicitationsAreKnown),
			{
				Phrase: "every error {int} that is the first message of its reply comes with the HTTP status {int}", Kind: scenario.Check,
				Traits: scenario.Traits{Phase: scenario.Passive, Needs: []scenario.Fact{judge.OnHTTP}},
				Bind:   scenario.With(func(c *judge.Case, w *scenario.Written) error { return errorsHaveStatus(c, w.Int(0), w.Int(1)) }),
			},
		},
		Requests: []grammar.Request{{
			Term: grammar.Term{
				Phrase: "the call again", Help: "The request whose reply has just asked for input, with the client's inputResponses and the server's requestState.",
				Traits: scenario.Traits{Phase: scenario.Working, Needs: []scenario.Fact{judge.Replies}},
			},
			Send: sendAgain,
		}},
		Subjects: []grammar.Subject{
			{
				Term: grammar.Term{Phrase: "result that asks for input", Help: `Each with the resultType "input_required", in the whole run.`, Traits: passive},
				Has:  grammar.JSON | grammar.Message | grammar.HTTP, Select: selectAskingResults,
			},
			{
				Term: grammar.Term{Phrase: "sampling request", Help: `Each in the whole run, be it a message or one of a result's inputRequests. It has "$.params".`, Traits: passive},
				Has:  grammar.JSON | grammar.Message, Select: selectSamplingRequests,
			},
			{
				Term: grammar.Term{Phrase: "form field", Help: "The schema of each property that an elicitation in the whole run asks the user for.", Traits: passive},
				Has:  grammar.JSON, Select: selectFormFields,
			},
		},
		Predicates: []grammar.Predicate{
			grammar.Fixed("is worded like a secret", "A form field for free text whose name or title is that of a password, a key, a token or a card number.", grammar.JSON, isWordedLikeSecret()),
			grammar.Fixed("has each key of its inputRequests once", "As the message was written, before a parser kept only one.", grammar.Message, hasUniqueInputKeys()),
			{Term: grammar.Term{Phrase: "answers {strings}", Help: "It is the response to a request with one of those methods."}, Looks: grammar.Message, Build: answers},
			{
				Term:  grammar.Term{Phrase: "goes to a client that declares {string}", Help: "That capability, in the handshake or in the _meta of the request.", Traits: passive},
				Looks: grammar.Message, Build: goesToClientWith,
			},
		},
	}
}

// requestsFor returns each request with a method, whether it came alone or inside a result.
func requestsFor(c *judge.Case, method, none string) grammar.Selection {
	sent := grammar.Selection{Items: grammar.ItemsOf(c.Traffic.Messages, grammar.MessageItem), None: lacking(c, none)}
	return sent.Expand(func(item grammar.Item) (requests []grammar.Item) {
		m := item.Reply.Response
		if m.Method == method {
			requests = append(requests, item)
		}
		for _, request := range m.Result().Object("inputRequests") {
			if request := tree.AsObject(request); request.Text("method") == method {
				item.Value, item.Path = map[string]any(request), "$.result.inputRequests.*" // its key is the server's choice, and may vary
				requests = append(requests, item)
			}
		}
		return requests
	})
}

// lacking adds to the reason for a skip how to get a tool called that asks for input.
func lacking(c *judge.Case, reason string) string {
	return c.Inventory().Hints.Lacking(inventory.AsksForInput, reason)
}

const noInput = "the server asked for no input"
