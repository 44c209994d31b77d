package subscriptions

import (
	"maps"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// filterKeys maps each change notification to the member of the filter that asks for it.
var filterKeys = map[string]string{
	protocol.NotifyToolsChanged:     "toolsListChanged",
	protocol.NotifyPromptsChanged:   "promptsListChanged",
	protocol.NotifyResourcesChanged: "resourcesListChanged",
	protocol.NotifyResourceUpdated:  "resourceSubscriptions",
}

func subscriptionIDFlaw(m *traffic.Message) flaw.Key {
	return judge.MissingOr(flaw.WrongValue, "$.params", m.Params(), "_meta", protocol.MetaSubscriptionID)
}

// listenOf returns the subscriptions/listen request that m says it belongs to.
func listenOf(m *traffic.Message) *traffic.Call {
	if call := m.Frame.Session.Request(conns.SubscriptionOf(m)); call != nil && call.Method == protocol.MethodListen {
		return call
	}
	return nil
}

func asksFor(filter tree.Object, key string) bool {
	return filter.Get(key) == any(true) || len(filter.Array(key)) > 0
}

// covers goes by the start of the URI, since an update may name a part of a resource.
func covers(subscribed []any, uri string) bool {
	return slices.ContainsFunc(subscribed, func(parent any) bool {
		text, _ := parent.(string)
		return strings.HasPrefix(strings.ToLower(uri), strings.ToLower(strings.TrimSuffix(text, "/")))
	})
}

func filtersAreRespected(c *judge.Case) error {
	var t judge.Tally
	for _, m := range c.Traffic.Initiated() {
		call := listenOf(m)
		if call == nil {
			continue
		}
		t.SeeSubject(m.Method)
		filter := call.Params().Object("notifications")
		if key, isChange := filterKeys[m.Method]; isChange && !asksFor(filter, key) {
			t.Add(m, flaw.Unexpected.In(m.Method), "only what the filter asks for", "the notification without "+key)
		}
		uris := m.Params().Array("notifications", "resourceSubscriptions")
		if m.Method == protocol.NotifyResourceUpdated {
			uris = []any{m.Params().Get("uri")}
		}
		for _, uri := range uris {
			if text, _ := uri.(string); asksFor(filter, "resourceSubscriptions") && !covers(filter.Array("resourceSubscriptions"), text) {
				t.Add(m, flaw.Unexpected.Of("uri").In(m.Method), "only the resources that the filter names", tree.Show(uri))
			}
		}
		if m.Method != protocol.NotifyAcknowledged {
			continue
		}
		for _, key := range filterKeys {
			if asksFor(m.Params().Object("notifications"), key) && !asksFor(filter, key) {
				t.Add(m, flaw.Unexpected.At("$.params.notifications."+key).In(m.Method), "a subset of the filter", key+", which was not asked for")
			}
		}
	}
	return c.Conclude(t, "no subscription got a message")
}

func changesAreTagged(c *judge.Case) error {
	var t judge.Tally
	for _, m := range c.Traffic.Initiated(slices.Collect(maps.Keys(filterKeys))...) {
		t.SeeSubject(m.Method)
		if call := listenOf(m); call == nil {
			t.Add(m, subscriptionIDFlaw(m).In(m.Method), "the id of a subscription", "the subscription id "+m.Params().Describe("_meta", protocol.MetaSubscriptionID))
		} else if call.Exchange.IsHTTP() && call.Exchange != m.Frame.Exchange {
			t.Add(m, flaw.Misplaced.In(m.Method), "the stream of its subscription", "the stream of "+m.Frame.Exchange.Name())
		}
	}
	return c.Conclude(t, c.Inventory().Hints.Lacking(inventory.ChangesList, "the server announced no change"))
}

func subscriptionsEndGracefully(c *judge.Case) error {
	var t judge.Tally
	for _, call := range c.Traffic.Calls {
		if e := call.Exchange; call.Method == protocol.MethodListen && e.Succeeded() && e.Ended == transcript.EndedByServer {
			if t.See(); call.Response == nil {
				t.Add(call, flaw.NoReply, "a result before the stream closes", "none")
			}
		}
	}
	return c.Conclude(t, "the server ended no subscription")
}

func cancelledSubscriptionsAreQuiet(c *judge.Case) error {
	var t judge.Tally
	for _, call := range c.Traffic.Calls {
		if call.Method == protocol.MethodListen && call.CancelledAt != 0 {
			t.See()
		}
	}
	for _, m := range c.Traffic.Initiated(slices.Collect(maps.Keys(filterKeys))...) {
		if call := listenOf(m); call != nil && call.CancelledAt != 0 && roundTripsBetween(m.Frame.Session, call.CancelledAt, m.Frame.Seq) >= 2 {
			t.Add(m, flaw.Unexpected.In(m.Method), "nothing for a cancelled subscription", "a notification with its id")
		}
	}
	return c.Conclude(t, "the client cancelled no subscription")
}

// roundTripsBetween counts requests that were sent and answered one after another.
func roundTripsBetween(session *traffic.Session, from, to int) (count int) {
	for _, call := range session.Calls {
		if call.Exchange.Seq > from && call.AnsweredBefore(to) {
			from = call.Response.Frame.Seq
			count++
		}
	}
	return count
}
