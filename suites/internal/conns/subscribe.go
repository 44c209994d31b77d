package conns

import (
	"context"

	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
)

// SubscriptionOf returns the id of the subscription that a notification says it belongs to.
func SubscriptionOf(m *traffic.Message) protocol.ID {
	return traffic.IDOf(m.Params().Get("_meta", protocol.MetaSubscriptionID))
}

// Subscription is a subscriptions/listen request that is under way.
type Subscription struct {
	*probe.Pending
	Reply probe.Reply
	// First is its first message, if any came.
	First *traffic.Message
}

// IsAcknowledged reports whether the server has accepted it.
func (s Subscription) IsAcknowledged() bool {
	return s.First != nil && s.First.Method == protocol.NotifyAcknowledged
}

// Subscribe opens a subscription of 2026-07-28, and waits for its first message. id may be zero.
func (p *Pool) Subscribe(ctx context.Context, client *probe.Client, filter tree.Object, id protocol.ID) Subscription {
	return p.SubscribeWith(ctx, client, filter, probe.Request{ID: id})
}

// SubscribeWith is Subscribe for a request that has more of its own than an id.
func (p *Pool) SubscribeWith(ctx context.Context, client *probe.Client, filter tree.Object, request probe.Request) (s Subscription) {
	request.Method, request.Params, request.MayBeSlow = protocol.MethodListen, tree.Object{"notifications": filter}, true
	s.Pending = client.Send(ctx, request)
	s.Reply = s.WaitFor(ctx, func(exchange *traffic.Exchange) bool {
		frames := exchange.Frames
		if !exchange.IsHTTP() {
			frames = p.Server.Log.Output(exchange.Session)
		}
		for _, frame := range frames {
			for _, m := range frame.Messages {
				// On stdio, an acknowledgment that names no subscription is most likely this one's.
				unclaimed := m.Method == protocol.NotifyAcknowledged && exchange.Session.Request(SubscriptionOf(m)) == nil
				if frame.Seq > exchange.Seq && (exchange.IsHTTP() || unclaimed || m.ID == s.Request.ID || SubscriptionOf(m) == s.Request.ID) {
					s.First = m
					return true
				}
			}
		}
		return false
	})
	return s
}
