package steps

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/spelling"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func preconditions() []step {
	given := func(phrase, help string, met action) step {
		return step{Phrase: phrase, Help: help, Kind: scenario.Precondition, Bind: scenario.Do(met)}
	}
	capability := func(phrase, help string, met func(*judge.Case, string) error) step {
		return step{Phrase: phrase, Help: help, Kind: scenario.Precondition, Bind: func(w *written) (action, error) {
			return func(c *judge.Case) error { return met(c, w.Args[0]) }, checkCapability(w.Args[0])
		}}
	}
	return []step{
		capability("the server declares {string}", `As a Given, skips the scenario without that capability, such as "resources.subscribe".`,
			func(c *judge.Case, name string) error { return c.Inventory().Declares(name) }),
		capability("the server does not declare {string}", "The opposite.", doesNotDeclare),
		given("the server is on a loopback address", "As a Given, skips the scenario for any other URL, and on stdio.", func(c *judge.Case) error {
			return scenario.Given(c.Server.IsLoopback(), "the server is not on a loopback address")
		}),
		given("the server is not on a loopback address", "The opposite.", func(c *judge.Case) error {
			return scenario.Given(!c.Server.IsLoopback(), "the server is on a loopback address")
		}),
		{
			Phrase: "the server has no handshake", Help: `It does not accept "initialize".`, Kind: scenario.Check,
			Bind: scenario.Do(func(c *judge.Case) error {
				return scenario.Given(c.Handshake.Response.Result() == nil, "the server also has a handshake")
			}),
		},
		{
			Phrase: "the server also speaks {string}", Help: `As a Given, skips the scenario unless "initialize" gets that revision.`, Kind: scenario.Precondition, Traits: isolates,
			Bind: scenario.With(func(c *judge.Case, w *written) error {
				reply, err := c.InitializeFor(c.Ctx, w.Arg(0))
				return cmp.Or(err, scenario.Given(reply.Result().Text("protocolVersion") == w.Arg(0), "the server does not speak "+w.Arg(0)))
			}),
		},
	}
}

func doesNotDeclare(c *judge.Case, capability string) error {
	switch {
	case c.Unusable() != nil:
		return c.Unusable()
	case c.Capabilities() == nil && c.Revision.Modern():
		return scenario.BlockedError{By: "discover-shape", Reason: "the server's capabilities cannot be read"}
	case c.Capabilities() == nil:
		return scenario.BlockedError{By: "initialize-shape", Reason: "the server's capabilities cannot be read"}
	case c.Capabilities().Declares(capability):
		c.JudgeSubject(capability) // it is no longer undeclared
		return scenario.Skip("the server declares the capability")
	}
	return nil
}

// definedCapabilities holds the names that any revision has under each path.
var definedCapabilities = map[string][]string{
	"": {
		"tools", "prompts", "resources", "logging", "completions", "tasks", "extensions", "experimental",
		"roots", "sampling", "elicitation", // a client's, but no misspelling
	},
	"tools.":                {"listChanged"},
	"prompts.":              {"listChanged"},
	"resources.":            {"listChanged", "subscribe"},
	"tasks.":                {"list", "cancel", "requests"},
	"tasks.requests.":       {"tools"},
	"tasks.requests.tools.": {"call"},
}

// checkCapability refuses a misspelt path, which would skip its scenario on every server.
// A server may have capabilities of its own, so a name that is near no defined one is fine.
func checkCapability(path string) error {
	parent := ""
	for name := range strings.SplitSeq(path, ".") {
		defined := definedCapabilities[parent]
		if nearest := spelling.Nearest(name, defined); nearest != "" && !slices.Contains(defined, name) {
			return fmt.Errorf("no revision has the capability %q; the nearest is %q", parent+name, parent+nearest)
		}
		parent += name + "."
	}
	return nil
}
