package lifecycle

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func openingSteps() []judge.Step {
	return []judge.Step{
		{
			Phrase: "the client opens the conversation with {string}", Help: `"initialize" or "server/discover", as the first request of a connection that serves for nothing else.`,
			Traits: scenario.Traits{Gives: []scenario.Fact{judge.Replies}}, Bind: bindOpening,
		},
		{
			Phrase: `a new client that has sent "initialize"`, Help: `The steps that follow have a session or a process of their own, which has yet to send "notifications/initialized".`,
			Traits: sendsAsNew, Bind: scenario.Do(useHalfOpen),
		},
		{
			Phrase: "a new client that has sent nothing", Help: "The steps that follow have a session or a process of their own, with no handshake and no discovery.",
			Traits: scenario.Traits{Phase: scenario.Isolated}, Bind: scenario.Do(func(c *judge.Case) error { return c.Conn.Adopt(c.Dial(c.Ctx, c.Revision)) }),
		},
		{
			Phrase: "the stream of the first connection has named an endpoint, where no POST gets 404 or 405", Kind: scenario.Check,
			Traits: scenario.Traits{Phase: scenario.Isolated},
			Bind:   scenario.Do(endpointWorks),
		},
	}
}

// bindOpening gives a built-in rule the reply that the run has had already.
func bindOpening(w *written) (action, error) {
	method := w.Args[0]
	if method != protocol.MethodInitialize && method != protocol.MethodDiscover {
		return nil, fmt.Errorf("a conversation opens with %q or %q", protocol.MethodInitialize, protocol.MethodDiscover)
	}
	return func(c *judge.Case) error {
		switch {
		case c.Custom && method == protocol.MethodInitialize:
			return initializeAfresh(c, handshakeRevision(c))
		case c.Custom:
			return sendAsNew(c, max(c.Revision, protocol.Rev20260728), (*probe.Client).Opening)
		case c.Revision.Modern() && method == protocol.MethodInitialize:
			c.Keep(c.Handshake)
		case c.Opening.Result() == nil && c.Blocked != nil:
			return c.Blocked
		default:
			c.Keep(c.Opening)
		}
		return nil
	}, nil
}

// handshakeRevision is the revision under test, unless that has no handshake.
func handshakeRevision(c *judge.Case) protocol.Revision {
	return min(c.Revision, protocol.LatestLegacy)
}

func initializeAfresh(c *judge.Case, revision protocol.Revision) error {
	return sendAsNew(c, revision, (*probe.Client).Initialize)
}

// sendAsNew is for a user's scenario, which shares no reply with another.
func sendAsNew(c *judge.Case, revision protocol.Revision, first func(*probe.Client) probe.Request) error {
	client, err := c.Dial(c.Ctx, revision)
	if err != nil {
		return err
	}
	defer client.Close()
	request := first(client)
	request.Negative = true
	c.Keep(client.Do(c.Ctx, request))
	return c.Expect(c.Reply().Err == nil, "a reply")
}

func useHalfOpen(c *judge.Case) error {
	if err := c.Conn.Adopt(c.Dial(c.Ctx, handshakeRevision(c))); err != nil {
		return err
	}
	if err := c.Send(c.Conn.Current().Initialize()); err != nil {
		return conns.DisturbedError{Err: err}
	}
	if c.Reply().Result() == nil {
		return conns.FurtherConnectionFailed(c.Reply())
	}
	return nil
}

func endpointWorks(c *judge.Case) error {
	if evidence, err := c.Scattered(c.Ctx); evidence != nil {
		c.Cite(evidence...)
		return err
	}
	reply := c.Opening
	c.Cite(reply)
	if failure, ok := errors.AsType[*probe.NoEndpointError](reply.Err); ok {
		c.Cite(failure.Reply)
		return scenario.Found(flaw.Missing.Of("endpoint"), "an endpoint event with a URI", failure.Error())
	}
	if reply.Status == http.StatusNotFound || reply.Status == http.StatusMethodNotAllowed {
		return scenario.Found(flaw.WrongStatus, "an endpoint that accepts a POST", fmt.Sprintf("HTTP %d from %s", reply.Status, reply.Exchange.Request.URL))
	}
	return nil
}
