package steps

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/observed"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
)

// trafficSubjects pick from what the server has sent in the whole run.
func trafficSubjects() []grammar.Subject {
	subject := func(phrase, help string, pick func(*judge.Case, []grammar.Arg) grammar.Selection) grammar.Subject {
		return grammar.Subject{
			Term: grammar.Term{Phrase: phrase, Help: help, Traits: passive}, Has: grammar.JSON | grammar.Message | grammar.HTTP,
			Select: func(c *judge.Case, args []grammar.Arg) (grammar.Selection, error) { return pick(c, args), nil },
		}
	}
	return []grammar.Subject{
		subject("message", "Each message of the server in the whole run, with the bodies of HTTP errors that claim to be JSON-RPC, and without other replies to negative probes. A scenario with such a subject sends nothing, and runs last.",
			func(c *judge.Case, _ []grammar.Arg) grammar.Selection {
				return messages(c.Traffic.Ordinary(), "the server sent no message")
			}),
		subject("{string} message", "Each request or notification with that method, in the whole run.", func(c *judge.Case, args []grammar.Arg) grammar.Selection {
			return messages(c.Traffic.Initiated(args[0].Text), noneSent(c, args[0].Text))
		}),
		subject("request or notification", "Each that the revision defines, in the whole run.", func(c *judge.Case, _ []grammar.Arg) grammar.Selection {
			return shaped(c.Traffic.Initiatives(), "the server sent only responses")
		}),
		subject("result", "Each result in the whole run.", func(c *judge.Case, _ []grammar.Arg) grammar.Selection { return shaped(c.Traffic.Results(), noResults) }),
		subject("result, request or notification", "Both of those.", func(c *judge.Case, _ []grammar.Arg) grammar.Selection {
			return shaped(slices.Concat(c.Traffic.Results(), c.Traffic.Initiatives()), noResults)
		}),
		subject("result of {string}", "Each final result of that method, in the whole run.", resultsOf),
		subject("success of {string}", "The same, without isError and without a task.", func(c *judge.Case, args []grammar.Arg) grammar.Selection {
			s := messages(c.Traffic.Successes(args[0].Text), fmt.Sprintf("no %q succeeded", args[0].Text))
			s.ResultsOf = args[0].Text
			return s
		}),
		subject("error", "Each protocol error in the whole run.", func(c *judge.Case, _ []grammar.Arg) grammar.Selection { return errorsIn(c.Traffic.Errors()) }),
		subject("error with the code {int}", "Those with that code.", func(c *judge.Case, args []grammar.Arg) grammar.Selection {
			errs := slices.DeleteFunc(c.Traffic.Errors(), func(m *traffic.Message) bool { return !m.IsErrorWith(args[0].Ints[0]) })
			return messages(errs, "the server sent no error "+args[0].Written)
		}),
	}
}

const noResults = "the server sent no result"

// roleBehind names the kind of tool that makes a server send a message.
var roleBehind = map[string]inventory.Role{
	protocol.NotifyProgress: inventory.Progress, protocol.NotifyLog: inventory.Logs, protocol.NotifyResourceUpdated: inventory.ChangesResource,
	protocol.MethodCreateMessage: inventory.AsksForInput, protocol.MethodElicit: inventory.AsksForInput,
}

// noneSent words the reason to skip where the server has sent no message with a method.
func noneSent(c *judge.Case, method string) string {
	none := fmt.Sprintf("the server sent no %q", method)
	if role, ok := roleBehind[method]; ok {
		return c.Inventory().Hints.Lacking(role, none)
	}
	return none
}

func messages(sent []*traffic.Message, none string) grammar.Selection {
	return grammar.Selection{Items: grammar.ItemsOf(sent, grammar.MessageItem), None: none}
}

func shaped(sent []observed.Shaped, none string) grammar.Selection {
	return grammar.Selection{Items: grammar.ItemsOf(sent, grammar.ShapedItem), None: none}
}

func resultsOf(c *judge.Case, args []grammar.Arg) grammar.Selection {
	method := args[0].Text
	results := slices.DeleteFunc(slices.Clone(c.Traffic.Results()), func(m observed.Shaped) bool {
		return m.Answers.Method != method || (probe.Reply{Response: m.Message}).AsksForInput() || m.Final() != m.Message
	})
	items := grammar.ItemsOf(results, func(m observed.Shaped) grammar.Item {
		item := grammar.ShapedItem(m)
		item.Place.Probe = "" // the step names the method
		return item
	})
	return grammar.Selection{Items: items, None: fmt.Sprintf("the server sent no %q result", method), ResultsOf: method}
}

// errorsIn places an error by its method: the tool that happened to show it is not what is wrong.
func errorsIn(sent []*traffic.Message) grammar.Selection {
	items := grammar.ItemsOf(sent, func(m *traffic.Message) grammar.Item {
		item := grammar.MessageItem(m)
		item.Place, item.Detail = flaw.Place{Probe: observed.MethodOf(m)}, strconv.Itoa(m.ErrorCode())
		return item
	})
	return grammar.Selection{Items: items, None: "the server sent no error"}
}
