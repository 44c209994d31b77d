package streams

import (
	"context"
	"net/http"
	"time"

	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func reopenSteps() []judge.Step {
	return []judge.Step{{
		Phrase: "the client opens a GET stream, closes it, and asks for another until it gets one or half the timeout has passed",
		Help:   "The reply is that of the last GET.",
		Traits: scenario.Traits{Phase: scenario.Isolated, Needs: []scenario.Fact{judge.OnHTTP}, Gives: []scenario.Fact{judge.Replies}}, Bind: scenario.Do(reopen),
	}}
}

// reopen is patient, because a server that allows one stream at a time has to notice first that the other has gone.
func reopen(c *judge.Case) error {
	client, err := c.Conn.Client()
	if err != nil {
		return err
	}
	get := probe.Request{Verb: http.MethodGet, Negative: true}
	first := client.Send(c.Ctx, get)
	reply := first.WaitAtMost(c.Ctx, conns.StreamOpeningLimit)
	if c.Cite(reply); !isOpen(reply) {
		return scenario.Skip("the server offers no GET stream")
	}
	first.HangUp()
	deadline := time.Now().Add(c.Server.Timeout / 2)
	for pause := 5 * time.Millisecond; ; pause *= 2 {
		reply = client.Send(c.Ctx, get).WaitAtMost(c.Ctx, c.Server.Timeout)
		if reply.Status == http.StatusNotFound && client.Do(c.Ctx, probe.Request{Method: c.SentinelMethod(), Negative: true}).Status == http.StatusNotFound {
			return scenario.Skip("the server ends a session when its GET stream is closed")
		}
		if isOpen(reply) || !time.Now().Before(deadline) {
			c.Keep(reply)
			return c.Conn.Obstacle(client, get, reply)
		}
		if !probe.Pause(c.Ctx, min(pause, time.Until(deadline))) {
			return context.Cause(c.Ctx)
		}
	}
}

func isOpen(reply probe.Reply) bool { return reply.Status == http.StatusOK && reply.IsEventStream() }
