package steps

import (
	"fmt"
	"time"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func (w *World) progressSteps(v *scenario.Vocabulary) {
	v.Add(scenario.Passive, "every progress notification has the token of a request", func() error {
		return w.everyProgress(func(t *tally, p progress) {
			if p.of == nil && p.Params().Has("progressToken") {
				t.add(p.Message, flaw.WrongValue.At("$.params.progressToken"), "a token that the client sent", "the token "+p.Params().Describe("progressToken"))
			}
		})
	})
	v.Add(scenario.Passive, "each progress value is greater than the one before it", w.progressIncreases)
	v.Add(scenario.Passive, "no progress notification follows the response to its request", func() error {
		return w.everyProgress(func(t *tally, p progress) {
			if p.of != nil && w.isLate(p) {
				t.add(p.Message, flaw.Unexpected.In(subjectOf(p.of)), "no progress after the response", "progress "+p.Params().Describe("progress"))
			}
		})
	})
	v.Add(scenario.Passive, "every progress notification comes in the reply to the request with its token", func() error {
		return w.everyProgress(func(t *tally, p progress) {
			if p.of != nil && p.Frame.Exchange != p.of.Exchange {
				t.add(p.Message, flaw.Misplaced.In(subjectOf(p.of)), "progress on the request's own stream", "progress on the stream of "+p.Frame.Exchange.Name())
			}
		})
	})
}

// progress is a progress notification, with the request whose token it has.
type progress struct {
	*traffic.Message
	of *traffic.Call
}

func (w *World) everyProgress(check func(*tally, progress)) error {
	type key struct {
		session *traffic.Session
		token   protocol.ID
	}
	var t tally
	holders := map[key][]*traffic.Call{}
	for _, call := range w.Traffic.Calls {
		if token := traffic.IDOf(call.Params().Get("_meta", protocol.MetaProgressToken)); !token.IsZero() {
			holders[key{call.Exchange.Session, token}] = append(holders[key{call.Exchange.Session, token}], call)
			if completes(probe.Reply{Response: call.Response}) {
				t.judgeSubject(subjectOf(call)) // it had the chance to report progress
			}
		}
	}
	for _, m := range w.initiated(protocol.NotifyProgress) {
		p := progress{Message: m}
		// A token may be used again. The latest request in flight holds it, or else the latest of all.
		for _, call := range holders[key{m.Frame.Session, traffic.IDOf(m.Params().Get("progressToken"))}] {
			better := p.of == nil || p.of.Exchange != m.Frame.Exchange && (p.of.AnsweredBefore(m.Frame.Seq) || !call.AnsweredBefore(m.Frame.Seq))
			if call.Exchange.Seq < m.Frame.Seq && better {
				p.of = call
			}
		}
		t.seeMessage(m)
		check(&t, p)
	}
	return w.conclude(t, w.lacking(Progress, "the server sent no progress"))
}

// crossStreamSkew is how much later than another a message may arrive, on a different
// HTTP stream, and still have been sent first.
const crossStreamSkew = 250 * time.Millisecond

func (w *World) isLate(p progress) bool {
	end := p.of.Response
	if end.Result().Has("task") { // a task keeps its token
		end = w.endOfTask(p.Frame.Session, end.Result().Text("task", "taskId"))
	}
	if end == nil || end.Frame.Seq >= p.Frame.Seq {
		return false
	}
	return end.Frame.Exchange == p.Frame.Exchange || p.Frame.At-end.Frame.At > crossStreamSkew
}

// endOfTask returns the first message that shows a task to have run to its end. Cancelled work may go on for a while.
func (w *World) endOfTask(session *traffic.Session, id string) *traffic.Message {
	for _, m := range w.Traffic.Messages {
		for _, state := range taskStatesIn(m) {
			if status := state.Text("status"); m.Frame.Session == session && state.Text("taskId") == id && (status == "completed" || status == "failed") {
				return m
			}
		}
	}
	return nil
}

func (w *World) progressIncreases() error {
	type series struct {
		of     *traffic.Call
		stream *traffic.Exchange // order is certain only within one
	}
	latest := map[series]float64{}
	return w.everyProgress(func(t *tally, p progress) {
		value, isNumber := p.Params().Get("progress").(float64)
		if p.of == nil || !isNumber {
			return
		}
		key := series{p.of, p.Frame.Exchange}
		if before, ok := latest[key]; ok && value <= before {
			t.add(p.Message, flaw.WrongValue.At("$.params.progress").In(subjectOf(p.of)), "a greater value each time", fmt.Sprintf("%v after %v", value, before))
		}
		latest[key] = value
	})
}
