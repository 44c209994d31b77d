package lifecycle

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func versionSteps() []judge.Step {
	return []judge.Step{
		{
			Phrase: `a new client sends "initialize" for version {string}`, Help: "That client leaves when it has the reply.", Traits: sendsAsNew,
			Bind: scenario.With(func(c *judge.Case, w *written) error { return initializeFor(c, w.Arg(0)) }),
		},
		{
			Phrase: `the server answers "initialize" for version {string} with another version, saved as {string}`,
			Help:   "As a Given, skips the scenario if the server refuses that version, or agrees to it.", Kind: scenario.Precondition, Traits: sendsAsNew,
			Bind: bindCounterOffer,
		},
		{
			Phrase: "the version {string} is no older than the revision under test, if the server has agreed to that revision", Kind: scenario.Check,
			Bind: scenario.With(func(c *judge.Case, w *written) error { return isNoOlder(c, w.Arg(0)) }),
		},
	}
}

func initializeFor(c *judge.Case, version string) error {
	if c.Custom {
		return initializeAfresh(c, protocol.Revision(version))
	}
	reply, err := c.InitializeFor(c.Ctx, version)
	c.Keep(reply)
	return err
}

func bindCounterOffer(w *written) (action, error) {
	asked := w.Arg(0)
	w.Saves(w.Args[1])
	return func(c *judge.Case) error {
		if err := initializeFor(c, asked); err != nil {
			return err
		}
		offer, named := c.Reply().Result().LookupText("protocolVersion")
		w.Variables[w.Args[1]] = offer
		return scenario.Given(named && offer != asked, "the server makes no counter-offer to version "+asked)
	}, nil
}

func isNoOlder(c *judge.Case, offer string) error {
	revision := string(c.Revision)
	if offer < revision && c.Opening.Result().Text("protocolVersion") == revision {
		return scenario.Found(flaw.WrongValue.At("$.result.protocolVersion"), revision+" or newer, which the server supports", fmt.Sprintf("protocolVersion %q", offer))
	}
	return nil
}

func revisionPredicates() []grammar.Predicate {
	return []grammar.Predicate{
		grammar.Fixed("lists the revision under test", "An array with that revision among its items.", grammar.JSON, listsRevision()),
		grammar.Fixed("mentions the revision under test", "It is anywhere in the text of the message, or of an HTTP body that holds none.", grammar.Message, mentionsRevision()),
	}
}

func listsRevision() grammar.Test {
	return grammar.Test{
		Holds: func(item grammar.Item) bool {
			versions, _ := item.Value.([]any)
			return slices.Contains(versions, any(string(item.Case.Revision)))
		},
		Explain: func(item grammar.Item, want bool) []grammar.Flaw {
			return []grammar.Flaw{item.Flaw(flaw.WrongValue, grammar.Expecting("a list with "+string(item.Case.Revision), want), item.Show())}
		},
	}
}

func mentionsRevision() grammar.Test {
	return grammar.Test{
		Holds: func(item grammar.Item) bool {
			text := item.Reply.Body
			if item.Reply.Response != nil {
				text = string(item.Reply.Response.Raw)
			}
			return strings.Contains(text, string(item.Case.Revision))
		},
		Explain: func(item grammar.Item, want bool) []grammar.Flaw {
			return []grammar.Flaw{{Key: flaw.Missing, Expected: grammar.Expecting("a reply that names "+string(item.Case.Revision), want), Got: item.Reply.String()}}
		},
	}
}
