package steps

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/transport/sse"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

func (w *World) streamSteps(v *scenario.Vocabulary) {
	v.Add(scenario.Passive, "every response comes in the reply to its request, or in a resumption of that reply", func() error {
		return w.everyMessage(noMessages, func(t *tally, m *traffic.Message) {
			if t.see(); m.Answers != nil && m.Frame.Exchange.Origin() != m.Answers.Exchange {
				t.add(m, flaw.Misplaced, "the response in the reply to its POST", m.Name()+" came on the stream of "+m.Frame.Exchange.Name())
			}
		})
	})
	v.Add(scenario.Passive, "no message appears on more than one stream of a session", w.noBroadcast)
	v.Add(scenario.Passive, "no two events in one session have the same id", w.eventIDsAreUnique)
	for phrase, check := range map[string]func(*tally, *traffic.Exchange){
		"the server ends every reply stream that has carried its response":                 checkStreamEnds,
		"every reply stream starts with an event that has an id and empty data":            checkPriming,
		"every reply stream that the server closes before its response has a retry field":  checkRetry,
		"the server closes no reply stream ahead of its response for the client to resume": checkStaysOpen,
		`every event stream has the header "X-Accel-Buffering: no"`:                        checkUnbuffered,
	} {
		v.Add(scenario.Passive, phrase, func() error { return w.everyReplyStream(check) })
	}
	v.Add(scenario.Passive, "no request to the endpoint is redirected", func() error {
		t := tally{looked: len(w.Traffic.Exchanges)}
		for _, e := range w.Traffic.Redirects {
			if !e.Negative() {
				t.add(e, flaw.WrongStatus, "no redirect", fmt.Sprintf("HTTP %d to %s", e.Status, e.Header.Get("Location")))
			}
		}
		return w.conclude(t, "the client sent no request")
	})
	v.Add(scenario.Isolated, "two requests have been answered on streams with event ids", w.answerTwice)
	v.Add(scenario.Isolated, "the client resumes the first stream from its first event", w.resumeFirst)
	v.Add(scenario.Isolated, "no message of the second stream is replayed", w.noForeignReplay)
}

// isCrossed reports whether a response went to the POST of another request, or came from there.
func (w *World) isCrossed(reply probe.Reply) (crossed bool) {
	if w.Server.Transport != features.HTTP || reply.Exchange == nil {
		return false
	}
	if reply.Response != nil {
		carrier := reply.Response.Frame.Exchange.Origin()
		return carrier != reply.Exchange && carrier.Request.Method == http.MethodPost
	}
	w.Server.Log.Inspect(func() {
		for _, frame := range reply.Exchange.Frames {
			crossed = crossed || slices.ContainsFunc(frame.Messages, func(m *traffic.Message) bool {
				return m.Answers != nil && m.Answers.Exchange != reply.Exchange.Origin()
			})
		}
	})
	return crossed
}

func (w *World) everyReplyStream(check func(*tally, *traffic.Exchange)) error {
	var t tally
	for _, e := range w.Traffic.Exchanges {
		if len(e.Requests()) > 0 && e.Succeeded() && !e.Negative() && e.MediaType() == sse.MediaType {
			check(&t, e)
		}
	}
	return w.conclude(t, "the server sent no such stream")
}

func checkStreamEnds(t *tally, e *traffic.Exchange) {
	call := e.Requests()[0]
	if call.Response == nil || call.Response.Frame.Exchange != e || call.CancelledAt != 0 || call.Method == protocol.MethodListen {
		return
	}
	// Real clients hang up as soon as they have the response, which shows nothing.
	const lingered = 500 * time.Millisecond
	if t.see(); e.Ended == transcript.EndedByClient && e.EndedAt-call.Response.Frame.At > lingered {
		t.add(e, flaw.Unending, "the stream to end after the response", "the stream of "+e.Name()+" stayed open")
	}
}

func checkPriming(t *tally, e *traffic.Exchange) {
	for _, frame := range e.Frames {
		event := frame.Event
		if event == nil || event.Data == nil && event.ID == "" {
			continue // a comment, or a retry field alone
		}
		if t.see(); event.ID == "" || len(bytes.TrimSpace(event.Data)) > 0 {
			t.add(e, flaw.Missing, "an event with an id and empty data first", "the stream of "+e.Name()+" starts with another")
		}
		return
	}
}

// closedForResumption holds for a stream that the server ended ahead of its response, with an event id to resume from.
func closedForResumption(e *traffic.Exchange) bool {
	call := e.Requests()[0]
	answeredHere := call.Response != nil && call.Response.Frame.Exchange == e
	astray := call.Response != nil && call.Response.Frame.Exchange.Origin() != e // which another rule reports
	return !answeredHere && !astray && e.Ended == transcript.EndedByServer && e.LastEventID != "" && call.CancelledAt == 0
}

func checkStaysOpen(t *tally, e *traffic.Exchange) {
	if t.see(); closedForResumption(e) {
		t.add(e, flaw.NoReply, "the stream to stay open until the response", "the stream of "+e.Name()+" was closed before it")
	}
}

func checkRetry(t *tally, e *traffic.Exchange) {
	if !closedForResumption(e) {
		return
	}
	if t.see(); !slices.ContainsFunc(e.Frames, func(f *traffic.Frame) bool { return f.Event != nil && f.Event.HasRetry }) {
		t.add(e, flaw.Missing.Of("retry"), "a retry field before the stream closes", "the stream of "+e.Name()+" has none")
	}
}

func checkUnbuffered(t *tally, e *traffic.Exchange) {
	if t.see(); !strings.EqualFold(e.Header.Get("X-Accel-Buffering"), "no") {
		t.add(e, headerFlaw(e.Header, "X-Accel-Buffering"), "X-Accel-Buffering: no", "the stream of "+e.Name()+" without it")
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
	return (onGET || a.Method == protocol.NotifyProgress) && (b.Frame.At-a.Frame.At).Abs() < crossStreamSkew
}

// mayBeGreeting holds for a notification on a GET stream that no tool call can have caused.
func mayBeGreeting(m *traffic.Message) bool {
	return !m.IsRequest() && m.Frame.Exchange.Origin().Request.Method == http.MethodGet &&
		!slices.ContainsFunc(m.Frame.Session.Calls, func(call *traffic.Call) bool {
			return call.Method == protocol.MethodCallTool && call.Exchange.Seq < m.Frame.Seq
		})
}

func (w *World) noBroadcast() error {
	type key struct {
		session *traffic.Session
		text    string
	}
	var t tally
	latest := map[key]*traffic.Message{}
	for _, m := range w.initiated() {
		k := key{m.Frame.Session, string(m.Raw)}
		if t.seeMessage(m); latest[k] != nil && isCopy(latest[k], m) {
			t.add(m, flaw.Duplicate, "each message on one stream", m.Method+" came on two")
		}
		latest[k] = m
	}
	return w.conclude(t, "the server sent only responses")
}

func (w *World) eventIDsAreUnique() error {
	type key struct {
		session *traffic.Session
		id      string
	}
	var t tally
	seen := map[key]bool{}
	for _, frame := range w.Traffic.Frames {
		// A resumed stream may repeat the events that it replays.
		if frame.Event == nil || frame.Event.ID == "" || frame.Exchange.Request.Header.Get(protocol.HeaderLastEventID) != "" || frame.Excused() {
			continue
		}
		k := key{frame.Session, frame.Event.ID}
		if t.see(); seen[k] {
			t.add(frame, flaw.Duplicate, "a new id for each event", fmt.Sprintf("the id %q again", k.id))
		}
		seen[k] = true
	}
	return w.conclude(t, "the server gives its events no ids")
}

func (w *World) firstEventID(reply probe.Reply) (id string) {
	w.Server.Log.Inspect(func() {
		for _, frame := range reply.Exchange.Frames {
			if frame.Event != nil {
				id = cmp.Or(id, frame.Event.ID)
			}
		}
	})
	return id
}

func (w *World) answerTwice() error {
	for range 2 {
		if err := w.sendHarmless(""); err != nil {
			return err
		}
		if w.firstEventID(w.reply) == "" {
			return scenario.Skip("the server gives its events no ids")
		}
		w.replies = append(w.replies, namedReply{Reply: w.reply})
	}
	return given(w.firstEventID(w.replies[0].Reply) != w.firstEventID(w.reply), "the two streams have the same event ids")
}

func (w *World) resumeFirst() error {
	request := probe.Request{Verb: http.MethodGet, Negative: true}
	setHeader(&request, protocol.HeaderLastEventID, w.firstEventID(w.replies[0].Reply))
	resumed := w.client.Send(w.ctx, request).WaitAtMost(w.ctx, streamOpeningLimit)
	if resumed.Status != http.StatusOK {
		return scenario.Skip("the server does not resume a stream that has ended")
	}
	// A replay is sent at once, so it is there when a later request has been answered.
	err := w.sendHarmless("")
	w.evidence = w.evidence[:len(w.replies)]
	w.keep(resumed)
	return err
}

func (w *World) noForeignReplay() (err error) {
	w.Server.Log.Inspect(func() {
		for _, frame := range w.reply.Exchange.Frames {
			for _, m := range frame.Messages {
				if m.IsResponse() && m.ID == w.replies[1].Exchange.Calls[0].ID {
					err = scenario.Found(flaw.Misplaced, "only messages of the first stream", "the response to the second request")
				}
			}
		}
	})
	return err
}
