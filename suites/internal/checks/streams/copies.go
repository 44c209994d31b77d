package streams

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/observed"
)

// copySteps look for what a session gets twice.
func copySteps() []judge.Step {
	return []judge.Step{
		judge.PassiveStep("no message appears on more than one stream of a session", noBroadcast),
		judge.PassiveStep("no two events in one session have the same id, other than on a resumed stream", eventIDsAreUnique),
		judge.PassiveStep("no two requests of the server in one session have the same id", serverIDsAreUnique),
	}
}

// isCopy reports whether two messages are one, sent on two streams. Equal notifications in the
// replies to two requests, or far apart in time, are two. So is a greeting that each new stream gets.
func isCopy(a, b *traffic.Message) bool {
	first, second := a.Frame.Exchange, b.Frame.Exchange
	if first == nil || first.Origin() == second.Origin() || !bytes.Equal(a.Raw, b.Raw) {
		return false
	}
	if second.Origin().Seq > a.Frame.Seq || mayBeGreeting(a) {
		return false
	}
	onGET := first.Origin().Request.Method == http.MethodGet || second.Origin().Request.Method == http.MethodGet
	return (onGET || a.Method == protocol.NotifyProgress) && (b.Frame.At-a.Frame.At).Abs() < observed.CrossStreamSkew
}

// mayBeGreeting holds for a notification on a GET stream that no tool call can have caused.
func mayBeGreeting(m *traffic.Message) bool {
	return !m.IsRequest() && m.Frame.Exchange.Origin().Request.Method == http.MethodGet &&
		!slices.ContainsFunc(m.Frame.Session.Calls, func(call *traffic.Call) bool {
			return call.Method == protocol.MethodCallTool && call.Exchange.Seq < m.Frame.Seq
		})
}

func noBroadcast(c *judge.Case) error {
	type key struct {
		session *traffic.Session
		text    string
	}
	var t judge.Tally
	latest := map[key]*traffic.Message{}
	for _, m := range c.Traffic.Initiated() {
		k := key{m.Frame.Session, string(m.Raw)}
		if t.SeeMessage(m); latest[k] != nil && isCopy(latest[k], m) {
			t.AddRepeat(latest[k], m, flaw.Duplicate, "each message on one stream", m.Method+" came on two")
		}
		latest[k] = m
	}
	return c.Conclude(t, "the server sent only responses")
}

func eventIDsAreUnique(c *judge.Case) error {
	type key struct {
		session *traffic.Session
		id      string
	}
	var t judge.Tally
	latest := map[key]*traffic.Frame{}
	for _, frame := range c.Traffic.Frames {
		// A resumed stream may repeat the events that it replays.
		if frame.Event == nil || frame.Event.ID == "" || frame.Exchange.Request.Header.Get(protocol.HeaderLastEventID) != "" || frame.Excused() {
			continue
		}
		k := key{frame.Session, frame.Event.ID}
		if t.See(); latest[k] != nil {
			t.AddRepeat(latest[k], frame, flaw.Duplicate, "a new id for each event", fmt.Sprintf("the id %q again", k.id))
		}
		latest[k] = frame
	}
	return c.Conclude(t, "the server gives its events no ids")
}

func serverIDsAreUnique(c *judge.Case) error {
	type use struct {
		session *traffic.Session
		id      protocol.ID
	}
	var t judge.Tally
	first := map[use]*traffic.Message{}
	for _, m := range c.Traffic.Initiated() {
		// Without a session id, the requests of one client may come from any number of servers.
		sessionless := m.Frame.Exchange != nil && !m.Frame.Session.EventStream && m.Frame.Exchange.Request.Header.Get(protocol.HeaderSessionID) == ""
		if !m.IsRequest() || sessionless {
			continue
		}
		t.SeeMessage(m)
		key := use{m.Frame.Session, m.ID}
		if earlier := first[key]; earlier == nil {
			first[key] = m
		} else if !isCopy(earlier, m) {
			t.AddRepeat(earlier, m, flaw.Duplicate.At("$.id"), "a new id for each request", fmt.Sprintf("%s has the id %s again", m.Method, m.ID))
		}
	}
	return c.Conclude(t, c.Inventory().Hints.Lacking(inventory.AsksForInput, "the server sent no request"))
}
