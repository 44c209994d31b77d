package steps

import (
	"errors"
	"slices"
	"time"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func (w *World) cancellationSteps(v *scenario.Vocabulary) {
	v.Add(scenario.Working, "a tool that the client may call takes a while", func() error {
		slowest, err := w.slowestCall()
		if err != nil && !errors.As(err, new(scenario.SkippedError)) {
			return err
		}
		return given(slowest.took >= longEnoughToCancel, w.lacking(Slow, "no tool that the run may call is slow enough to cancel"))
	})
	v.Add(scenario.Working, "the client calls the slowest tool that it may call, and cancels at once", w.callAndCancel)
	v.Add(scenario.Working, "the client cancels again where the cancellation can overtake the call", w.cancelAgain)
	v.Add(scenario.Working, "no result comes in the time that the tool would have taken", w.noLateResult)
	v.Add(scenario.Isolated, "the client cancels that request after its response", func() error {
		if w.Revision.Modern() && w.Server.Transport == features.HTTP {
			return scenario.Skip("a request is cancelled by closing its stream, which ends with the response")
		}
		if !w.succeeded() {
			return DisturbedError{probe.ErrLost}
		}
		params := tree.Object{"requestId": w.reply.Response.ID}
		return w.send(probe.Request{Method: protocol.NotifyCancelled, Notification: true, Params: params})
	})
	v.Add(scenario.Passive, "every cancellation from the server names a request of its own, or a subscription", w.serverCancelsItsOwn)
}

const (
	longEnoughToCancel = 250 * time.Millisecond
	longestWait        = 3 * time.Second
)

func (w *World) slowestCall() (toolCall, error) {
	if w.Hints.Roles[Slow] != "" {
		t, err := w.toolFor(Slow)
		return toolCall{namedReply: namedReply{name: t.subject, took: w.Server.Timeout / 2}, request: w.callRequest(t, t.least)}, err
	}
	calls, err := w.workout()
	if err != nil {
		return toolCall{}, err
	}
	var slowest toolCall
	for _, call := range calls {
		if call.plain && call.took > slowest.took {
			slowest = call
		}
	}
	// Among slow tools that take about as long, chance must not decide which is the subject.
	enough := max(slowest.took*3/4, longEnoughToCancel)
	for _, call := range calls {
		if call.plain && call.took >= enough && call.name < slowest.name {
			slowest = call
		}
	}
	return slowest, given(slowest.took > 0, "no tool answered in time")
}

func (w *World) callAndCancel() error {
	slowest, err := w.slowestCall()
	if err != nil {
		return err
	}
	sentinel, err := w.harmless()
	if err != nil {
		return err
	}
	w.client.Taint()
	w.pending = w.client.Send(w.ctx, slowest.request)
	if w.Server.Transport != features.Stdio {
		// Separate POSTs have no order. After this round trip the call has most likely arrived.
		w.client.Do(w.ctx, sentinel)
	}
	w.pending.Cancel(w.ctx)
	w.cite(w.pending.Peek())
	return nil
}

func (w *World) cancelAgain() {
	if w.Server.Transport != features.Stdio && !w.Revision.Modern() {
		w.pending.AwaitStatus(w.ctx, streamOpeningLimit)
		w.pending.Cancel(w.ctx)
	}
}

func (w *World) noLateResult() error {
	slowest, err := w.slowestCall()
	if err != nil {
		return err
	}
	if w.Revision.Modern() && w.Server.Transport == features.HTTP {
		return scenario.Skip("cancelling closes the stream on which a result would be seen")
	}
	if err := w.sendHarmless(""); err != nil {
		return err
	}
	if w.Server.Transport != features.Stdio {
		// On a busy server the first cancellation may still have overtaken the call.
		w.pending.WaitAtMost(w.ctx, min(slowest.took, longestWait)/4)
		w.pending.Cancel(w.ctx)
	}
	if w.judgeSubject(slowest.name); w.pending.Peek().Response != nil {
		return nil // the two crossed, or the server works through its requests in order
	}
	w.keep(w.pending.WaitAtMost(w.ctx, min(slowest.took+longEnoughToCancel, longestWait)))
	if completes(w.reply) {
		return scenario.Found(flaw.Accepted.In(slowest.name), "no result after the cancellation", w.reply.String())
	}
	return nil
}

func (w *World) serverCancelsItsOwn() error {
	var t tally
	requests := w.initiated()
	for _, m := range w.initiated(protocol.NotifyCancelled) {
		id, session := traffic.IDOf(m.Params().Get("requestId")), m.Frame.Session
		own := slices.ContainsFunc(requests, func(r *traffic.Message) bool { return r.Frame.Session == session && r.IsRequest() && r.ID == id })
		if w.Revision.Modern() {
			own = session.Request(id) != nil && session.Request(id).Method == protocol.MethodListen
		}
		if t.seeMessage(m); !own && !id.IsZero() && !w.mayHaveMissedRequest(m) {
			t.add(m, flaw.WrongValue.At("$.params.requestId"), "the id of the server's own request, or of a subscription", describeCancelled(session.Request(id)))
		}
	}
	return w.conclude(t, "the server cancelled nothing")
}

// mayHaveMissedRequest reports whether the client had given up on a reply stream before m, and
// with it on any request of the server that was still on its way there.
func (w *World) mayHaveMissedRequest(m *traffic.Message) bool {
	return w.Server.Transport == features.HTTP && !w.Revision.Modern() && slices.ContainsFunc(m.Frame.Session.Calls, func(call *traffic.Call) bool {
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
