package framing

import (
	"fmt"
	"time"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

const closedStdin scenario.Fact = `a process whose stdin has closed: put "the client closes the stdin of a new process, and waits up to 5 seconds" before it`

// shutdown is what became of a process whose stdin has closed.
type shutdown struct {
	exited bool
	waited time.Duration
}

func stdinSteps() []judge.Step {
	return []judge.Step{
		{
			Phrase: "the client closes the stdin of a new process, and waits up to {int} seconds",
			Help:   "After the handshake, and no longer than --timeout. The time that the process took to start comes on top.",
			Traits: scenario.Traits{Phase: scenario.Isolated, Needs: []scenario.Fact{judge.OnStdio}, Gives: []scenario.Fact{closedStdin}},
			Bind:   scenario.With(func(c *judge.Case, w *scenario.Written) error { return closeStdin(c, w.Int(0)) }),
		},
		{
			Phrase: "the process has exited", Help: "The one whose stdin has closed, with any status.", Kind: scenario.Check,
			Traits: scenario.Traits{Needs: []scenario.Fact{closedStdin}}, Bind: scenario.Do(hasExited),
		},
	}
}

func closeStdin(c *judge.Case, seconds int) error {
	client, err := c.ConnectUsed(c.Ctx)
	if err != nil {
		return err
	}
	state := judge.PerCase[shutdown](c)
	state.waited = min(c.Server.Timeout, time.Duration(seconds)*time.Second)
	// Where a start crawls, so does an exit.
	exits := func(client *probe.Client) bool {
		return client.CloseInput(c.Ctx, state.waited+client.Opened().Latency())
	}
	// A process that another scenario has offered capabilities may have just asked for something, and be waiting for that.
	if state.exited = exits(client); !state.exited && len(client.Capabilities) > 0 {
		client.Close()
		if client, err = c.Connect(c.Ctx, tree.Object{}); err != nil {
			return err
		}
		state.exited = exits(client)
	}
	c.Cite(client.Opened())
	client.Close()
	return nil
}

func hasExited(c *judge.Case) error {
	if state := judge.PerCase[shutdown](c); !state.exited {
		return scenario.Found(flaw.Unending, "the process to exit", fmt.Sprintf("it was still running after %s", state.waited))
	}
	return nil
}
