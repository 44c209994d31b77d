package lifecycle

import (
	"fmt"
	"time"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func startSteps() []judge.Step {
	return []judge.Step{{
		Phrase: "the first reply comes within {int} seconds, at the run's first start or at another",
		Help:   "A slow start is timed again with nothing beside it, since the first may have filled a cache.",
		Traits: scenario.Traits{Phase: scenario.Working, Needs: []scenario.Fact{judge.OnStdio}},
		Bind:   scenario.With(func(c *judge.Case, w *written) error { return startsWithin(c, time.Duration(w.Int(0))*time.Second) }),
	}}
}

func startsWithin(c *judge.Case, limit time.Duration) error {
	if err := c.Unusable(); err != nil {
		return err
	}
	if c.Cite(c.Opening); waitFor(c.Opening) <= limit {
		return nil
	}
	if err := c.Conn.UseNew(tree.Object{}); err != nil {
		return err
	}
	if waitFor(c.Conn.Current().Opened()) <= limit {
		return nil
	}
	return scenario.Found(flaw.NoReply, fmt.Sprintf("a first reply within %s", limit), "a later one, at two starts")
}

func waitFor(reply probe.Reply) time.Duration {
	return reply.Response.Frame.At - reply.Exchange.Request.At
}
