package tools

import (
	"cmp"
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
	s := grammar.Selection{List: listed, None: "the server lists no tool"}
	for _, tool := range listed.Entries {
		if tool.HasID {
			s.Items = append(s.Items, memberItem(tool, "name"))
		}
	}
	return s, nil
}

// selectSchemas leaves out what is no object, since the shape of the list has a rule of its own.
func selectSchemas(c *judge.Case, members ...string) (grammar.Selection, error) {
	listed, err := c.Inventory().Offered(c.Ctx, protocol.MethodListTools)
	if err != nil {
		return grammar.Selection{}, err
	}
	s := grammar.Selection{List: listed, None: "no tool has an " + members[0], MaxFlaws: schemas.MaxProblems}
	for _, member := range members {
		for _, tool := range listed.Entries {
			if tool.Object.Object(member) != nil && (member != outputSchema || c.Revision >= protocol.Rev20250618) {
				s.Items = append(s.Items, memberItem(tool, member))
			}
		}
	}
	return s, nil
}

func selectSubschemas(c *judge.Case, args []grammar.Arg) (grammar.Selection, error) {
	s, err := args[0].Selector.All(c)
	roots := s.Items
	s.Items = nil
	for _, root := range roots {
		for _, node := range schemas.Walk(sourceOf(root)) {
			item := root
			item.Path, item.Value = root.Path+strings.TrimPrefix(node.Path, "$"), node.Keywords
			s.Items = append(s.Items, item)
		}
	}
	return s, cmp.Or(err, c.Ctx.Err())
}

func sourceOf(schema grammar.Item) tree.Object { return tree.AsObject(schema.Value) }
