// Package extapps judges the server's side of the Apps extension. It renders no view, and fetches nothing that one names.
package extapps

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/observed"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// Topic returns the terms.
func Topic() grammar.Topic {
	return grammar.Topic{
		Subjects:   slices.Concat(toolSubjects(), viewSubjects()),
		Predicates: slices.Concat(toolPredicates(), viewPredicates()),
		Extensions: map[string]func(*judge.Case) (bool, error){protocol.ExtensionApps: isUsed},
	}
}

var working = scenario.Traits{Phase: scenario.Working}

// flatLink is the deprecated place of a tool's link to its view.
const flatLink = "ui/resourceUri"

func linkOf(tool tree.Object) string {
	return cmp.Or(tool.Text("_meta", "ui", "resourceUri"), tool.Text("_meta", flatLink))
}

func isOfApp(tool tree.Object) bool {
	return tool.Get("_meta", "ui") != nil || tool.Get("_meta", flatLink) != nil
}

// claimsView does not go by "ui://", which other kinds of widget use too.
func claimsView(resource tree.Object) bool {
	return strings.Contains(strings.ToLower(resource.Text("mimeType")), "mcp-app")
}

// isUsed does not go by the server's capabilities: some SDKs always declare the extension, and others never do.
func isUsed(c *judge.Case) (bool, error) {
	if c.Traffic != nil {
		return slices.ContainsFunc(c.Traffic.Messages, func(m *traffic.Message) bool {
			return observed.Answers(m, protocol.MethodListTools) && slices.ContainsFunc(m.Result().Objects("tools"), isOfApp) ||
				observed.Answers(m, protocol.MethodListResources) && slices.ContainsFunc(m.Result().Objects("resources"), claimsView)
		}), nil
	}
	if err := c.Unusable(); err != nil {
		return false, err
	}
	return slices.ContainsFunc(toolsOf(c), func(e inventory.Entry) bool { return isOfApp(e.Object) }) ||
		slices.ContainsFunc(c.Inventory().EntriesIfAny(c.Ctx, protocol.MethodListResources), func(e inventory.Entry) bool { return claimsView(e.Object) }), nil
}

// once shares an answer among the built-in scenarios. A user's may have changed it.
func once[T any](c *judge.Case, find func() (T, error)) (T, error) {
	if c.Custom {
		return find()
	}
	return judge.PerRun[conns.Memo[T]](c).Get(find)
}

type toolList []inventory.Entry

// toolsOf returns the tools that a host with views is given. If that cannot connect, which another rule reports, it returns those of any host.
func toolsOf(c *judge.Case) toolList {
	tools, _ := once(c, func() (toolList, error) {
		offered, err := c.Exercise().Invited(c.Ctx)
		if err != nil {
			offered = c.Inventory()
		}
		return offered.EntriesIfAny(c.Ctx, protocol.MethodListTools), nil
	})
	return tools
}

// finding returns a test whose flaws are all that look returns.
func finding(wants string, look func(grammar.Item) []grammar.Flaw) grammar.Test {
	return grammar.Test{
		Holds: func(item grammar.Item) bool { return look(item) == nil },
		Explain: func(item grammar.Item, want bool) []grammar.Flaw {
			if !want {
				return []grammar.Flaw{{Key: flaw.Unexpected, Expected: grammar.Expecting(wants, want), Got: wants}}
			}
			flaws := look(item)
			for i := range flaws {
				flaws[i].Expected = cmp.Or(flaws[i].Expected, wants)
			}
			return flaws
		},
	}
}

func flawed(key flaw.Key, got string) []grammar.Flaw { return []grammar.Flaw{{Key: key, Got: got}} }
