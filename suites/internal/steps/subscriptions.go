package steps

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

func (w *World) subscriptionSteps(v *scenario.Vocabulary) {
	v.Add(scenario.Shared, "the server declares some kind of change notification", func() error {
		return cmp.Or(w.unusable(), given(w.announcesChanges(), "the server declares neither listChanged nor subscribe"))
	})
	v.Add(scenario.Shared, "the client listens to everything with the id {json}", func(id string) error { return w.listenAs(w.everyChange(), id) })
	v.Add(scenario.Shared, "the first message of the subscription is its acknowledgment, with the subscription id {json}", w.acknowledgedFirst)
	v.Add(scenario.Passive, "every acknowledgment and every change notification is within the filter of its subscription", w.filtersAreRespected)
	v.Add(scenario.Passive, "every change notification carries the id of a subscription, and travels on its stream", w.changesAreTagged)
	v.Add(scenario.Passive, `no "notifications/resources/updated" goes to a session without a subscription`, w.updatesAreSubscribed)
	v.Add(scenario.Passive, "every subscription whose stream the server closes has had its response", w.subscriptionsEndGracefully)
	v.Add(scenario.Passive, "no change notification has the id of a subscription that was cancelled two round trips before", w.cancelledSubscriptionsAreQuiet)
}

// filterKeys maps each change notification to the member of the filter that asks for it.
var filterKeys = map[string]string{
	protocol.NotifyToolsChanged:     "toolsListChanged",
	protocol.NotifyPromptsChanged:   "promptsListChanged",
	protocol.NotifyResourcesChanged: "resourcesListChanged",
	protocol.NotifyResourceUpdated:  "resourceSubscriptions",
}

func (w *World) announcesChanges() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(announcedBy)), w.capabilities().Declares)
}

func (w *World) everyChange() tree.Object {
	filter := tree.Object{"toolsListChanged": true, "promptsListChanged": true, "resourcesListChanged": true}
	if resources := w.entriesIfAny(protocol.MethodListResources); len(resources) > 0 && w.capabilities().Declares("resources.subscribe") {
		filter["resourceSubscriptions"] = []any{resources[0].id}
	}
	return filter
}

func subscriptionOf(m *traffic.Message) protocol.ID {
	return traffic.IDOf(m.Params().Get("_meta", protocol.MetaSubscriptionID))
}

// listen opens a subscription, and waits for its first message.
func (w *World) listen(client *probe.Client, filter tree.Object, id protocol.ID) (*probe.Pending, probe.Reply, *traffic.Message) {
	var first *traffic.Message
	pending := client.Send(w.ctx, probe.Request{Method: protocol.MethodListen, ID: id, Params: tree.Object{"notifications": filter}, MayBeSlow: true})
	reply := pending.WaitFor(w.ctx, func(exchange *traffic.Exchange) bool {
		frames := exchange.Frames
		if !exchange.IsHTTP() {
			frames = w.Server.Log.Output(exchange.Session)
		}
		for _, frame := range frames {
			for _, m := range frame.Messages {
				// On stdio, an acknowledgment that names no subscription is most likely this one's.
				unclaimed := m.Method == protocol.NotifyAcknowledged && exchange.Session.Request(subscriptionOf(m)) == nil
				if frame.Seq > exchange.Seq && (exchange.IsHTTP() || unclaimed || m.ID == pending.Request.ID || subscriptionOf(m) == pending.Request.ID) {
					first = m
					return true
				}
			}
		}
		return false
	})
	return pending, reply, first
}

func (w *World) listenAs(filter tree.Object, idText string) error {
	var id protocol.ID
	client, err := w.currentClient()
	if err = cmp.Or(err, id.UnmarshalJSON([]byte(idText))); err != nil {
		return err
	}
	pending, reply, first := w.listen(client, filter, id)
	defer pending.Abandon(w.ctx)
	w.keep(reply)
	if w.reply.Response = first; first != nil && !reply.Exchange.IsHTTP() {
		w.evidence = append(w.evidence, first)
	}
	if errors.Is(reply.Err, probe.ErrTimeout) {
		return nil
	}
	return w.obstacle(client, pending.Request, reply)
}

func (w *World) acknowledgedFirst(id string) error {
	switch first := w.reply.Response; {
	case first == nil || first.IsResponse():
		return w.expect(false, protocol.NotifyAcknowledged)
	case first.Method != protocol.NotifyAcknowledged:
		return scenario.Found(flaw.Unexpected, protocol.NotifyAcknowledged+" first", first.Method)
	case subscriptionOf(first).String() != id:
		return scenario.Found(subscriptionIDFlaw(first), "the subscription id "+id, first.Params().Describe("_meta", protocol.MetaSubscriptionID))
	}
	return nil
}

func subscriptionIDFlaw(m *traffic.Message) flaw.Key {
	return missingOr(flaw.WrongValue, "$.params", m.Params(), "_meta", protocol.MetaSubscriptionID)
}

// listenOf returns the subscriptions/listen request that m says it belongs to.
func listenOf(m *traffic.Message) *traffic.Call {
	if call := m.Frame.Session.Request(subscriptionOf(m)); call != nil && call.Method == protocol.MethodListen {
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

func (w *World) filtersAreRespected() error {
	var t tally
	for _, m := range w.initiated() {
		call := listenOf(m)
		if call == nil {
			continue
		}
		t.seeSubject(m.Method)
		filter := call.Params().Object("notifications")
		if key, isChange := filterKeys[m.Method]; isChange && !asksFor(filter, key) {
			t.add(m, flaw.Unexpected.In(m.Method), "only what the filter asks for", "the notification without "+key)
		}
		uris := m.Params().Array("notifications", "resourceSubscriptions")
		if m.Method == protocol.NotifyResourceUpdated {
			uris = []any{m.Params().Get("uri")}
		}
		for _, uri := range uris {
			if text, _ := uri.(string); asksFor(filter, "resourceSubscriptions") && !covers(filter.Array("resourceSubscriptions"), text) {
				t.add(m, flaw.Unexpected.Of("uri").In(m.Method), "only the resources that the filter names", tree.Show(uri))
			}
		}
		if m.Method != protocol.NotifyAcknowledged {
			continue
		}
		for _, key := range filterKeys {
			if asksFor(m.Params().Object("notifications"), key) && !asksFor(filter, key) {
				t.add(m, flaw.Unexpected.At("$.params.notifications."+key).In(m.Method), "a subset of the filter", key+", which was not asked for")
			}
		}
	}
	return w.conclude(t, "no subscription got a message")
}

func (w *World) changesAreTagged() error {
	var t tally
	for _, m := range w.initiated(slices.Collect(maps.Keys(filterKeys))...) {
		t.seeSubject(m.Method)
		if call := listenOf(m); call == nil {
			t.add(m, subscriptionIDFlaw(m).In(m.Method), "the id of a subscription", "the subscription id "+m.Params().Describe("_meta", protocol.MetaSubscriptionID))
		} else if call.Exchange.IsHTTP() && call.Exchange != m.Frame.Exchange {
			t.add(m, flaw.Misplaced.In(m.Method), "the stream of its subscription", "the stream of "+m.Frame.Exchange.Name())
		}
	}
	return w.conclude(t, w.lacking(ChangesList, "the server announced no change"))
}

func (w *World) updatesAreSubscribed() error {
	var t tally
	for _, m := range w.initiated(protocol.NotifyResourceUpdated) {
		// An update may name a part of the resource, so any subscription will do.
		active := map[string]bool{}
		for _, call := range m.Frame.Session.Calls {
			uri := call.Params().Text("uri")
			if call.Method == protocol.MethodSubscribe && call.Exchange.Seq < m.Frame.Seq {
				active[uri] = true
			} else if call.Method == protocol.MethodUnsubscribe && call.AnsweredBefore(m.Frame.Seq) && call.Response.Result() != nil &&
				(call.Response.Frame.Exchange == m.Frame.Exchange || m.Frame.At-call.Response.Frame.At > crossStreamSkew) {
				delete(active, uri)
			}
		}
		subject := named("resource", m.Params().Text("uri"))
		if t.seeSubject(subject); len(active) == 0 {
			t.add(m, flaw.Unexpected.In(subject), "no update without a subscription", "an update")
		}
	}
	return w.conclude(t, w.lacking(ChangesResource, "the server announced no update of a resource"))
}

func (w *World) subscriptionsEndGracefully() error {
	var t tally
	for _, call := range w.Traffic.Calls {
		if e := call.Exchange; call.Method == protocol.MethodListen && e.Succeeded() && e.Ended == transcript.EndedByServer {
			if t.see(); call.Response == nil {
				t.add(call, flaw.NoReply, "a result before the stream closes", "none")
			}
		}
	}
	return w.conclude(t, "the server ended no subscription")
}

func (w *World) cancelledSubscriptionsAreQuiet() error {
	var t tally
	for _, call := range w.Traffic.Calls {
		if call.Method == protocol.MethodListen && call.CancelledAt != 0 {
			t.see()
		}
	}
	for _, m := range w.initiated(slices.Collect(maps.Keys(filterKeys))...) {
		if call := listenOf(m); call != nil && call.CancelledAt != 0 && roundTripsBetween(m.Frame.Session, call.CancelledAt, m.Frame.Seq) >= 2 {
			t.add(m, flaw.Unexpected.In(m.Method), "nothing for a cancelled subscription", "a notification with its id")
		}
	}
	return w.conclude(t, "the client cancelled no subscription")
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
