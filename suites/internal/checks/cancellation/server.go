package cancellation

import (
	"slices"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
)

func serverCancelsItsOwn(c *judge.Case) error {
	var t judge.Tally
	requests := c.Traffic.Initiated()
	for _, m := range c.Traffic.Initiated(protocol.NotifyCancelled) {
		id, session := traffic.IDOf(m.Params().Get("requestId")), m.Frame.Session
		own := slices.ContainsFunc(requests, func(r *traffic.Message) bool { return r.Frame.Session == session && r.IsRequest() && r.ID == id })
		if c.Revision.Modern() {
			own = session.Request(id) != nil && session.Request(id).Method == protocol.MethodListen
		}
		if t.SeeMessage(m); !own && !id.IsZero() && !mayHaveMissedRequest(c, m) {
			t.Add(m, flaw.WrongValue.At("$.params.requestId"), "the id of the server's own request, or of a subscription", describeCancelled(session.Request(id)))
		}
	}
	return c.Conclude(t, "the server cancelled nothing")
}

// mayHaveMissedRequest reports whether the client had given up on a reply stream before m, and
// with it on any request of the server that was still on its way there.
func mayHaveMissedRequest(c *judge.Case, m *traffic.Message) bool {
	return c.Server.Transport == features.HTTP && !c.Revision.Modern() && slices.ContainsFunc(m.Frame.Session.Calls, func(call *traffic.Call) bool {
		return call.Response == nil && call.CancelledAt != 0 && call.CancelledAt < m.Frame.Seq
	})
}

// describeCancelled leaves out the id, which differs from run to run.
func describeCancelled(request *traffic.Call) string {
	if request == nil {
		return "an id that no request has"
	}
	return "the id of the client's " + request.Method
}
