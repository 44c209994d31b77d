package lifecycle

import (
	"fmt"
	"time"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func startSteps() []judge.Step {
	return []judge.Step{{
		Phrase: "the first reply comes within {int} seconds, at the run's first start or at another",
		Help:   "A slow start is timed again with nothing beside it, since the first may have filled a cache.",
		Traits: scenario.Traits{Phase: scenario.Working, Needs: []scenario.Fact{judge.OnStdio}},
		Bind:   scenario.With(func(c *judge.Case, w *written) error { return startsWithin(c, time.Duration(w.Int(0))*time.Second) }),
	}, {
		Phrase: `a process that takes over {int} second to answer "server/discover" still answers "initialize"`,
		Help:   "Only after a slow start is another process timed and asked. Skips a server without a handshake.",
		Traits: scenario.Traits{Phase: scenario.Working, Needs: []scenario.Fact{judge.OnStdio}},
		Bind:   scenario.With(func(c *judge.Case, w *written) error { return keepsBothEras(c, time.Duration(w.Int(0))*time.Second) }),
	}}
}

func startsWithin(c *judge.Case, limit time.Duration) error {
	if err := c.Unusable(); err != nil {
		return err
	}
	if c.Cite(c.Opening); c.Opening.Latency() <= limit {
		return nil
	}
	if err := c.Conn.UseNew(tree.Object{}); err != nil {
		return err
	}
	if c.Conn.Current().Opened().Latency() <= limit {
		return nil
	}
	return scenario.Found(flaw.NoReply, fmt.Sprintf("a first reply within %s", limit), "a later one, at two starts")
}

func keepsBothEras(c *judge.Case, patience time.Duration) error {
	if err := c.Unusable(); err != nil {
		return err
	}
	if c.Cite(c.Opening); c.Opening.Latency() <= patience {
		return nil
	}
	client, err := c.Dial(c.Ctx, c.Revision)
	if err != nil {
		return err
	}
	defer client.Close()
	client.Taint()
	discovery := client.Do(c.Ctx, client.Opening())
	if discovery.Response == nil {
		c.Withdraw(discovery)
		return conns.FurtherConnectionFailed(discovery)
	}
	if discovery.Latency() <= patience {
		return nil
	}
	if !discovery.Offers(protocol.LatestLegacy) && !takesHandshake(c) {
		return scenario.Skip(`the server answers no "initialize" at all`)
	}
	client.Switch(protocol.LatestLegacy)
	c.Cite(discovery)
	c.Keep(client.Do(c.Ctx, client.Initialize()))
	return c.Expect(c.Reply().Result() != nil, `a result of "initialize"`)
}

// takesHandshake asks a process of its own, since a server need not name the older revisions in its discovery.
func takesHandshake(c *judge.Case) bool {
	client, err := c.Dial(c.Ctx, protocol.LatestLegacy)
	if err != nil {
		return false
	}
	defer client.Close()
	client.Taint()
	return client.Do(c.Ctx, client.Initialize()).Result() != nil
}
