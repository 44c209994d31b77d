package sessions

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
)

// sendEachKind leaves the scenario's own connection alone, since the DELETE may end a session.
func sendEachKind(c *judge.Case, s grammar.Sending) error {
	harmless, err := c.Inventory().Harmless(c.Ctx)
	if err != nil {
		return err
	}
	conn := c.Pool.Conn(c.Ctx)
	c.OnFinish(conn.Close)
	if err := conn.UseNew(tree.Object{}); err != nil {
		return err
	}
	var replies []conns.Reply
	for _, request := range kindsOfRequest(c, conn.Current(), harmless) {
		s.Vary(&request)
		// The detail does not name the harmless request, since which that is depends on the server.
		ask, detail := conn.Ask, cmp.Or(request.Verb, http.MethodPost)
		if request.Method == protocol.MethodInitialize {
			ask, detail = conn.AskAsNew, request.Method
		}
		reply, err := ask(request)
		if err != nil {
			return err
		}
		replies = append(replies, conns.Reply{Reply: reply, Sent: conns.Request{Detail: detail, Request: request}})
	}
	c.KeepAll(replies)
	return nil
}

func kindsOfRequest(c *judge.Case, client *probe.Client, harmless probe.Request) []probe.Request {
	get := probe.Request{Verb: http.MethodGet}
	switch {
	case c.Server.Transport == features.SSE:
		return []probe.Request{harmless, get}
	case c.Revision.Modern():
		return []probe.Request{harmless}
	case client.SessionID() == "":
		return []probe.Request{harmless, client.Opening(), get}
	}
	return []probe.Request{harmless, client.Opening(), get, {Verb: http.MethodDelete}}
}

func isRefusal() grammar.Test {
	// A server that has let a GET in may send no status until its first event.
	silence := func(reply probe.Reply) error {
		if !reply.IsServed() && errors.Is(reply.Err, probe.ErrTimeout) {
			return reply.Err
		}
		return nil
	}
	return grammar.Test{
		Holds: func(item grammar.Item) bool {
			if err := silence(item.Reply); err != nil {
				_ = item.Case.Postpone(err) // in a user's scenario, Explain reports it
				return false
			}
			return !item.Reply.IsServed()
		},
		Explain: func(item grammar.Item, want bool) []grammar.Flaw {
			if err := silence(item.Reply); err != nil {
				return []grammar.Flaw{{Unjudged: err}}
			}
			if !want {
				return []grammar.Flaw{{Key: judge.StatusOutcomeOf(item.Reply), Expected: "no refusal", Got: item.Reply.String()}}
			}
			got := fmt.Sprintf("HTTP %d", item.Reply.Status)
			if item.Detail != "" {
				got += " for " + item.Detail
			}
			return []grammar.Flaw{{Key: flaw.Accepted, Expected: "a refusal", Got: got}}
		},
	}
}
