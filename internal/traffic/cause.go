package traffic

import (
	"cmp"
	"net/http"
	"slices"
	"sort"

	"github.com/mcpconform/mcp-conform/protocol"
)

// Carrier returns the HTTP request in whose reply the frame came, resumed or not. It returns
// nil on a stream that all requests share: stdout, or that of a GET.
func (f *Frame) Carrier() *Exchange {
	if f.Exchange == nil || f.Exchange.Origin().Request.Method == http.MethodGet {
		return nil
	}
	return f.Exchange.Origin()
}

// Cause returns what most likely led to the frame: its carrier, or else the request that it names, or
// else the latest one in flight, or else the client's latest message. It is nil if the server spoke first.
func (f *Frame) Cause() *Exchange {
	if carrier := f.Carrier(); carrier != nil {
		return carrier
	}
	calls := f.Session.Calls
	calls = calls[:sort.Search(len(calls), func(i int) bool { return calls[i].Exchange.Seq > f.Seq })]
	var cause *Call
	if len(f.Messages) > 0 {
		cause = f.Messages[0].named(calls)
	}
	if cause == nil {
		cause = latest(calls, func(c *Call) bool { return c.inFlightAt(f.Seq) })
	}
	if cause == nil {
		cause = latest(calls, func(c *Call) bool { return c.Method != "" })
	}
	if cause == nil {
		return nil
	}
	return cause.Exchange
}

// provocations goes by the calls so far. Servers react late, so garbage counts until a second round trip behind it is complete.
func (f *Frame) provocations() (inputs []*Exchange) {
	session, until := f.Session, f.Seq
	if len(session.garbage) == 0 {
		return nil
	}
	for range 2 {
		roundTrip := latest(session.Calls, func(c *Call) bool { return c.IsRequest() && c.AnsweredBefore(until) })
		if roundTrip == nil {
			until = 0
			break
		}
		until = roundTrip.Exchange.Seq
	}
	for _, call := range session.garbage {
		if e := call.Exchange; until < e.Seq && e.Seq < f.Seq && !slices.Contains(inputs, e) {
			inputs = append(inputs, e)
		}
	}
	return inputs
}

// named returns the request that m answers, or whose progress or subscription it is.
func (m *Message) named(calls []*Call) *Call {
	if m.IsResponse() {
		return m.Answers
	}
	token, subscription := IDOf(m.Params().Get("progressToken")), IDOf(m.Params().Get("_meta", protocol.MetaSubscriptionID))
	if m.Method == protocol.NotifyCancelled { // of the client's requests, a server cancels only subscriptions
		subscription = IDOf(m.Params().Get("requestId"))
	}
	if cmp.Or(token, subscription).IsZero() {
		return nil
	}
	return latest(calls, func(c *Call) bool {
		return c.IsRequest() && (c.Method == protocol.MethodListen && c.ID == subscription ||
			!token.IsZero() && IDOf(c.Params().Get("_meta", protocol.MetaProgressToken)) == token)
	})
}

// inFlightAt leaves out what may stay open for good: a subscription, and discovery at an older server.
func (c *Call) inFlightAt(seq int) bool {
	cancelled := c.CancelledAt != 0 && c.CancelledAt < seq
	return c.IsRequest() && !c.AnsweredBefore(seq) && !cancelled && c.Method != protocol.MethodListen && c.Method != protocol.MethodDiscover
}
