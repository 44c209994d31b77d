package inputs

import (
	"slices"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
)

func samplingRequests(c *judge.Case) grammar.Selection {
	return requestsFor(c, protocol.MethodCreateMessage, "the server asked for no sampling")
}

func selectSamplingRequests(c *judge.Case, _ []grammar.Arg) (grammar.Selection, error) {
	return samplingRequests(c), nil
}

func toolUsesArePaired(c *judge.Case) error {
	var t judge.Tally
	requests := samplingRequests(c)
	for item := range requests.Items {
		t.SeeAt(item.Place)
		if i := firstUnpaired(tree.AsObject(item.Value).Objects("params", "messages")); i >= 0 {
			t.Flag(item.Reply.Response, flaw.WrongValue.Of("messages"), "a user message with one tool_result for each tool_use, and nothing else", "breaks the pairing at messages[%d]", i)
		}
	}
	return c.Conclude(t, requests.None)
}

// firstUnpaired returns the index at which the pairing breaks, which may be just past the end, or -1.
func firstUnpaired(messages []tree.Object) int {
	var awaited []string
	for i, message := range append(messages, nil) {
		blocks := message.Objects("content")
		if block := message.Object("content"); block != nil {
			blocks = []tree.Object{block}
		}
		results := idsOf(blocks, "tool_result", "toolUseId")
		if !slices.Equal(results, awaited) || results != nil && (len(results) != len(blocks) || message.Text("role") != "user") {
			return i
		}
		awaited = idsOf(blocks, "tool_use", "id")
	}
	return -1
}

func idsOf(blocks []tree.Object, kind, member string) (ids []string) {
	for _, block := range blocks {
		if block.Text("type") == kind {
			ids = append(ids, block.Text(member))
		}
	}
	slices.Sort(ids)
	return ids
}
