package inputs

import (
	"cmp"
	"errors"
	"slices"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/exercise"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func callAskingTool(c *judge.Case) error {
	calls, err := c.Exercise().Calls(c.Ctx)
	if err != nil && !errors.As(err, new(scenario.SkippedError)) {
		return err
	}
	i := slices.IndexFunc(calls, func(call exercise.Call) bool { return !call.Plain && call.AsksForInput() })
	if i < 0 {
		return scenario.SkippedError(lacking(c, noInput))
	}
	if !c.Custom {
		client, err := c.Exercise().CapableClient(c.Ctx)
		if err != nil {
			return err
		}
		c.Conn.Use(client)
		c.ForgetEvidence() // any round before this one was only preparation
	}
	// A fresh state, in case the server lets each be used once.
	if err := c.Send(calls[i].Sent.Request); err != nil {
		return err
	}
	return scenario.Given(c.Reply().AsksForInput(), "the tool asks for input only sometimes")
}

func sendAgain(c *judge.Case, s grammar.Sending) error {
	client, err := c.Conn.Client()
	if err = cmp.Or(err, c.Expect(c.Reply().AsksForInput(), "a request for input")); err != nil {
		return err
	}
	asked := c.Replies[len(c.Replies)-1]
	if asked.Sent.Method == "" {
		return scenario.Skip("the latest step sent no request that can be sent again")
	}
	request := client.Retry(asked.Sent.Request, asked.Result())
	request.ID = protocol.ID{} // a retry is a request of its own
	s.Vary(&request)
	return c.Send(request)
}
