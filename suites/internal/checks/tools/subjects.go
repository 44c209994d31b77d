package tools

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/schemas"
	"github.com/mcpconform/mcp-conform/suites/internal/steps"
)

const (
	inputSchema  = "inputSchema"
	outputSchema = "outputSchema"
)

func subjects() []grammar.Subject {
	subject := func(phrase, help string, pick func(*judge.Case, []grammar.Arg) (grammar.Selection, error)) grammar.Subject {
		return grammar.Subject{Term: grammar.Term{Phrase: phrase, Help: help}, Has: grammar.JSON, Select: pick}
	}
	in := func(members ...string) func(*judge.Case, []grammar.Arg) (grammar.Selection, error) {
		return func(c *judge.Case, _ []grammar.Arg) (grammar.Selection, error) { return selectSchemas(c, members...) }
	}
	return []grammar.Subject{
		subject("tool name", "The name of each listed tool.", selectNames),
		subject(inputSchema, "That of each listed tool.", in(inputSchema)),
		subject(outputSchema, "That of each listed tool that has one, from 2025-06-18.", in(outputSchema)),
		subject("tool schema", "Both of those.", in(inputSchema, outputSchema)),
		subject("subschema of an {subject}", "The schema itself and each schema in it, at any depth. No $ref is followed.", selectSubschemas),
		subject("subschema of a {subject}", "The same.", selectSubschemas),
	}
}

func memberItem(tool inventory.Entry, member string) grammar.Item {
	item := steps.EntryItem(tool)
	item.Path, item.Value = "$."+member, tool.Get(member)
	return item
}

func selectNames(c *judge.Case, _ []grammar.Arg) (grammar.Selection, error) {
	listed, err := c.Inventory().Offered(c.Ctx, protocol.MethodListTools)
	if err != nil {
		return grammar.Selection{}, err
	}
	var names []grammar.Item
	for _, tool := range listed.Entries {
		if tool.HasID {
			names = append(names, memberItem(tool, "name"))
		}
	}
	return grammar.Selection{Items: slices.Values(names), List: listed, None: "the server lists no tool"}, nil
}

// selectSchemas leaves out what is no object, since the shape of the list has a rule of its own.
func selectSchemas(c *judge.Case, members ...string) (grammar.Selection, error) {
	listed, err := c.Inventory().Offered(c.Ctx, protocol.MethodListTools)
	if err != nil {
		return grammar.Selection{}, err
	}
	var found []grammar.Item
	for _, member := range members {
		for _, tool := range listed.Entries {
			if tool.Object.Object(member) != nil && (member != outputSchema || c.Revision >= protocol.Rev20250618) {
				found = append(found, memberItem(tool, member))
			}
		}
	}
	return grammar.Selection{Items: slices.Values(found), List: listed, None: "no tool has an " + members[0], MaxFlaws: schemas.MaxProblems}, nil
}

func selectSubschemas(c *judge.Case, args []grammar.Arg) (grammar.Selection, error) {
	roots, err := args[0].Selector.All(c)
	return roots.Expand(func(root grammar.Item) (subschemas []grammar.Item) {
		for _, node := range schemas.Walk(sourceOf(root)) {
			item := root
			item.Path, item.Value = root.Path+strings.TrimPrefix(node.Path, "$"), node.Keywords
			subschemas = append(subschemas, item)
		}
		return subschemas
	}), cmp.Or(err, c.Ctx.Err())
}

func sourceOf(schema grammar.Item) tree.Object { return tree.AsObject(schema.Value) }
