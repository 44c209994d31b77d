package headers

import (
	"slices"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/steps"
)

// selectMirrored gives each argument the call that has all the arguments of its tool.
func selectMirrored(c *judge.Case, _ []grammar.Arg) (grammar.Selection, error) {
	offered := c.Inventory()
	callable, err := offered.Callable(c.Ctx)
	c.Remark(callable.Remarks...)
	var mirrored []grammar.Item
	for _, tool := range callable.Tools {
		c.JudgeSubject(tool.Subject) // one that mirrors nothing has no such flaw
		params, invalid := protocol.HeaderParams([]byte(tree.Show(tool.Get("inputSchema"))))
		if invalid != nil {
			continue // clients drop the tool, and a rule of its own says so
		}
		for _, param := range params {
			text, present := param.Value([]byte(tree.Show(tool.Full)))
			if !present {
				continue
			}
			value, _ := jsonmatch.Parse([]byte(tree.Show(tool.Full.Get(param.Path...)))) // it has just been encoded
			call := offered.CallRequest(tool.Entry, tool.Full)
			call.Negative = true // the rules for tools have their own calls to judge
			mirrored = append(mirrored, grammar.Item{
				Value: map[string]any{
					"param": steps.ParamName(append([]string{"arguments"}, param.Path...)), "value": value,
					"header": protocol.HeaderParamPrefix + param.Name, "text": protocol.EncodeHeaderValue(text), "other": otherThan(text),
				},
				Path: "$", Place: flaw.Place{Subject: tool.Subject}, Detail: param.Name, Request: &call,
			})
		}
	}
	return grammar.Selection{Items: slices.Values(mirrored), None: "no tool that the run may call mirrors an argument with x-mcp-header"}, err
}

// otherThan returns a value of the same type.
func otherThan(value string) string {
	switch value {
	case "true":
		return "false"
	case "false":
		return "true"
	case "7":
		return "8"
	}
	return "7"
}
