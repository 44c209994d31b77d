package inputs

import (
	"fmt"
	"slices"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
)

// clientCapabilities returns what the client had declared when it got m.
func clientCapabilities(c *judge.Case, m *traffic.Message) tree.Object {
	if m.Answers != nil {
		return c.Traffic.DeclaredBy(m.Answers)
	}
	return m.Frame.Session.ClientCapabilities
}

func goesToClientWith(args []grammar.Arg) (grammar.Test, error) {
	capability := args[0].Text
	return grammar.Test{
		Holds: func(item grammar.Item) bool {
			return item.Reply.Response != nil && clientCapabilities(item.Case, item.Reply.Response).Declares(capability)
		},
		Explain: func(_ grammar.Item, want bool) []grammar.Flaw {
			with, without := "a client that declares "+args[0].Written, "a client that does not declare "+args[0].Written
			if !want {
				with, without = without, with
			}
			return []grammar.Flaw{{Key: flaw.Undeclared.Of(capability), Expected: "such a message only to " + with, Got: "one to " + without}}
		},
	}, nil
}

// errorsHaveStatus is for the error that asks for a capability. It may answer any request, a negative probe too.
func errorsHaveStatus(c *judge.Case, code, status int) error {
	var t judge.Tally
	for _, m := range c.Traffic.Messages {
		// Once a stream has carried a notification, its status can no longer be changed.
		if m.ErrorCode() == code && !streamedBefore(m) {
			if t.SeeMessage(m); m.Frame.Exchange.Status != status {
				t.Flag(m, flaw.WrongStatus, fmt.Sprintf("HTTP %d", status), "came with HTTP %d", m.Frame.Exchange.Status)
			}
		}
	}
	return c.Conclude(t, fmt.Sprintf("the server sent no error %d", code))
}

func streamedBefore(m *traffic.Message) bool {
	return slices.ContainsFunc(m.Frame.Exchange.Frames, func(f *traffic.Frame) bool { return f.Seq < m.Frame.Seq && f.Messages != nil })
}
