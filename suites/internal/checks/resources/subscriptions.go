package resources

import (
	"cmp"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/observed"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func subscribeBriefly(c *judge.Case) error {
	listed, err := c.Inventory().Offered(c.Ctx, protocol.MethodListResources)
	if err != nil || len(listed.Entries) == 0 {
		return cmp.Or(err, scenario.Skip("the server lists no resource"))
	}
	c.Conn.Listen()
	var replies []conns.Reply
	for _, method := range []string{protocol.MethodSubscribe, protocol.MethodUnsubscribe} {
		request := probe.Request{Method: method, Params: tree.Object{"uri": listed.Entries[0].ID}}
		if err := c.Send(request); err != nil {
			return err
		}
		replies = append(replies, conns.Reply{Reply: c.Reply(), Sent: conns.Request{Subject: method, Request: request}})
	}
	c.Replies = replies
	return nil
}

func updatesAreSubscribed(c *judge.Case) error {
	var t judge.Tally
	for _, m := range c.Traffic.Initiated(protocol.NotifyResourceUpdated) {
		// An update may name a part of the resource, so any subscription will do.
		active := map[string]bool{}
		for _, call := range m.Frame.Session.Calls {
			uri := call.Params().Text("uri")
			if call.Method == protocol.MethodSubscribe && call.Exchange.Seq < m.Frame.Seq {
				active[uri] = true
			} else if call.Method == protocol.MethodUnsubscribe && call.Response.Result() != nil && observed.SentAfter(m, call.Response) {
				delete(active, uri)
			}
		}
		subject := inventory.Named("resource", m.Params().Text("uri"))
		if t.SeeSubject(subject); len(active) == 0 {
			t.Add(m, flaw.Unexpected.In(subject), "no update without a subscription", "an update")
		}
	}
	return c.Conclude(t, c.Inventory().Hints.Lacking(inventory.ChangesResource, "the server announced no update of a resource"))
}
