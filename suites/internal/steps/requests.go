package steps

import (
	"strings"

	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func requests() []grammar.Request {
	term := func(phrase, help string) grammar.Term { return grammar.Term{Phrase: phrase, Help: help} }
	return []grammar.Request{
		{Term: term("{string}", `A request with that method, such as "ping".`), TakesEach: true, Send: sendMethod},
		{Term: term("the notification {string}", "A notification with that method."), Send: func(c *judge.Case, s grammar.Sending) error {
			// The handshake's own notification is the only one that every server has to know.
			method := s.Args[0].Text
			return sendVaried(c, s, probe.Request{Method: method, Notification: true, Negative: method != protocol.NotifyInitialized})
		}},
		{Term: term("a harmless request", "One that changes nothing and that this server answers, usually ping or server/discover."), Send: func(c *judge.Case, s grammar.Sending) error {
			request, err := c.Inventory().Harmless(c.Ctx)
			if err != nil {
				return err
			}
			return sendVaried(c, s, request)
		}},
		{Term: term("a list request", "The first page of a list that works, or else a harmless request."), Send: func(c *judge.Case, s grammar.Sending) error {
			basics, err := c.Inventory().Basics(c.Ctx)
			if err != nil {
				return err
			}
			return sendVaried(c, s, basics[min(1, len(basics)-1)].Request)
		}},
		{Term: term("a harmless request and each list request", "Side by side."), Send: sendBasics},
		{
			Term: grammar.Term{Phrase: "an HTTP {verb}", Help: "GET, DELETE or OPTIONS, with the headers of the session.", Traits: scenario.Traits{Phase: scenario.Isolated, Needs: []scenario.Fact{judge.OnHTTP}}},
			Send: func(c *judge.Case, s grammar.Sending) error {
				return sendVaried(c, s, probe.Request{Verb: s.Args[0].Words[0]})
			},
		},
		{Term: grammar.Term{Phrase: "the text {text}", Help: "Those bytes, as a line or a POST. It waits for no response.", Traits: isolates}, Send: func(c *judge.Case, s grammar.Sending) error {
			request := probe.Request{Raw: []byte(s.Args[0].Text), Notification: true, Negative: true}
			if c.Inventory().MayCall == nil && strings.Contains(s.Args[0].Text, protocol.MethodCallTool) {
				return inventory.ErrNoToolCalls
			}
			if c.Conn.IsShared() {
				return c.Send(request) // the traffic of the others stays ordinary
			}
			client, err := c.Conn.Client()
			if err == nil {
				client.Taint()
				c.Keep(client.Do(c.Ctx, request))
			}
			return err
		}},
	}
}

func sendVaried(c *judge.Case, s grammar.Sending, request probe.Request) error {
	s.Vary(&request)
	if err := prepareCall(c, &request); err != nil {
		return err
	}
	return c.Send(request)
}

func sendMethod(c *judge.Case, s grammar.Sending) error {
	method := s.Args[0].Text
	if s.Each != nil {
		return sendForEach(c, s, method)
	}
	err := sendVaried(c, s, probe.Request{Method: method})
	if inventory.IsList(method) {
		judge.PerCase[namedList](c).exchange = c.Reply().Exchange
	}
	return err
}

// namedList is the latest request for a list that a step has named. Where the run
// chooses the list, it is no subject: which it is depends on what the server offers.
type namedList struct{ exchange *traffic.Exchange }

func sendBasics(c *judge.Case, s grammar.Sending) error {
	basics, err := c.Inventory().Basics(c.Ctx)
	if err != nil {
		return err
	}
	var requests []conns.Request
	for _, b := range basics {
		s.Vary(&b.Request)
		requests = append(requests, conns.Request{Subject: b.Method, Request: b.Request})
	}
	return c.SendEach(requests)
}
