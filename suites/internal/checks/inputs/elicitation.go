package inputs

import (
	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
)

func completedElicitationsAreKnown(c *judge.Case) error {
	type elicitation struct {
		session *traffic.Session
		id      string
	}
	// All are collected first: the request and the notification may travel on different streams.
	given := map[elicitation]bool{}
	for _, m := range c.Traffic.Messages {
		asked := m.Body.Objects("error", "data", "elicitations")
		if m.Method == protocol.MethodElicit {
			asked = append(asked, m.Params())
		}
		for _, params := range asked {
			if id, found := params.LookupText("elicitationId"); found {
				given[elicitation{m.Frame.Session, id}] = true
			}
		}
	}
	var t judge.Tally
	for _, m := range c.Traffic.Initiated(protocol.NotifyElicitationComplete) {
		id, found := m.Params().LookupText("elicitationId") // a notification without one has the wrong shape
		if t.SeeMessage(m); found && !given[elicitation{m.Frame.Session, id}] {
			t.Add(m, flaw.WrongValue.At("$.params.elicitationId"), "the id of an elicitation of this session", "another id")
		}
	}
	return c.Conclude(t, "the server announced the end of no elicitation")
}
