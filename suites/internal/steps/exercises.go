package steps

import (
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/exercise"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// exercises run the server's own code. The built-in rules share the replies.
func exercises() []step {
	round := func(phrase, help string, send func(*exercise.Exercise, *conns.Conn) (exercise.Round, error)) step {
		return step{Phrase: phrase, Help: help, Traits: works, Bind: scenario.Do(func(c *judge.Case) error { return c.KeepRound(send(c.Exercise(), c.Conn)) })}
	}
	return []step{
		{
			Phrase: "the client calls each tool that it may call", Help: "With the config's arguments, or with the least that its inputSchema requires.", Traits: works,
			Bind: scenario.Do(callEachTool),
		},
		round("the client calls each tool that it may call, without a required argument or with one of the wrong type",
			"Up to two calls each, after valid ones.", (*exercise.Exercise).InvalidCalls),
		round("the client reads the listed resources", "Leaves out those at https URLs, and those of over 4 MiB.", (*exercise.Exercise).Resources),
		round("the client gets the listed prompts", `With the config's arguments, and "1" for any other that is required.`, (*exercise.Exercise).Prompts),
		round("the client asks to complete each argument of the listed prompts and templates", "Starting from an empty value.", (*exercise.Exercise).Completions),
	}
}

func callEachTool(c *judge.Case) error {
	offered := c.Inventory()
	callable, err := offered.Callable(c.Ctx)
	if err != nil {
		return err
	}
	round := exercise.Round{Remarks: callable.Remarks}
	for _, tool := range callable.Tools {
		round.Requests = append(round.Requests, conns.Request{Subject: tool.Subject, Request: offered.CallRequest(tool.Entry, tool.Least)})
	}
	calls, err := c.Exercise().PlainCalls(c.Ctx)
	for _, call := range calls {
		round.Replies = append(round.Replies, call.Reply)
	}
	return c.KeepRound(round, err)
}
