package lifecycle

import (
	"time"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func eraProbeSteps() []judge.Step {
	return []judge.Step{{
		Phrase: `a new client sends "server/discover", which the server does not know, and then "initialize" and a ping`, Traits: sendsAsNew,
		Bind: scenario.Do(initializeAfterDiscovery),
	}}
}

// initializeAfterDiscovery keeps the reply to initialize, or the silence that the ping has met.
func initializeAfterDiscovery(c *judge.Case) error {
	client, err := c.Dial(c.Ctx, protocol.LatestModern)
	if err != nil {
		return err
	}
	defer c.Leave(c.Ctx, client)
	client.Taint()
	pending := client.Send(c.Ctx, client.Opening())
	client.Switch(c.Revision)
	reply := client.Do(c.Ctx, client.Initialize())
	if reply.Result() != nil {
		// A server that handles requests side by side may get this far before the first one ends it.
		if later := client.Do(c.Ctx, probe.Request{Method: protocol.MethodPing}); conns.IsSilence(later) {
			reply = later
		}
	}
	discovery := discoveryBeside(c, pending, reply)
	if discovery.Result() != nil || discovery.ErrorCode() == protocol.CodeUnsupportedVersion {
		client.Close() // it may have settled on that era
		return scenario.Skip(`the server knows "server/discover"`)
	}
	c.Cite(discovery)
	if c.Keep(reply); reply.Result() == nil {
		client.Close()
	}
	if conns.IsSilence(reply) && !c.Alone() {
		// A server that cannot run twice at a time ends here as well.
		c.Withdraw(reply)
		return conns.FurtherConnectionFailed(reply)
	}
	if isUnknownInTurn(discovery, client.Opened()) && reply.Result() != nil {
		future := client.Send(c.Ctx, probe.FutureRequest()).WaitAtMost(c.Ctx, time.Second)
		c.Limits.NotModern.Store(future.Response != nil && !future.OffersModern() && !future.Result().Has("resultType"))
	}
	return nil
}

// isUnknownInTurn holds if discovery was refused as SDKs refuse an unknown method, and before the handshake had its result.
// A server of both eras that takes the two requests side by side may refuse it only because the handshake has won.
func isUnknownInTurn(discovery, handshake probe.Reply) bool {
	unknown := discovery.IsUnknownMethod() || discovery.ErrorCode() == protocol.CodeInvalidParams
	return unknown && handshake.Response != nil && discovery.Response.Frame.Seq < handshake.Response.Frame.Seq
}

// discoveryBeside returns the answer to the era probe, which the answer to initialize may overtake.
// An older server need not answer the probe, so the wait is long only where a finding depends on it.
func discoveryBeside(c *judge.Case, discovery *probe.Pending, initialize probe.Reply) probe.Reply {
	switch {
	case conns.IsSilence(initialize):
		return discovery.Peek()
	case initialize.Result() == nil:
		return discovery.WaitAtMost(c.Ctx, c.Server.Timeout)
	}
	return discovery.WaitAtMost(c.Ctx, time.Second)
}
