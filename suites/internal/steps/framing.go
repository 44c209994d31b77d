package steps

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"unicode/utf8"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/transport/sse"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

func (w *World) framingSteps(v *scenario.Vocabulary) {
	const noEvents = "the server sent no event stream"
	for _, step := range []struct {
		phrase, nothingToSee string
		check                func(*tally, *traffic.Frame)
	}{
		{"every message is valid UTF-8", noMessages, checkUTF8},
		{"every line on stdout is a JSON-RPC message", noMessages, checkStdoutPure},
		{"every message on stdout fills exactly one line", noMessages, checkOneLine},
		{"no line on stdout is blank", noMessages, checkNotBlank},
		{"no event stream ends in the middle of an event", noEvents, checkEventComplete},
		{`the data of every "message" event is empty or one JSON-RPC message`, noEvents, checkEventData},
		{`no message travels outside the data of a "message" event`, noEvents, checkEventPlace},
	} {
		v.Add(scenario.Passive, step.phrase, func() error { return w.everyFrame(step.nothingToSee, step.check) })
	}
	v.Add(scenario.Passive, `every HTTP reply to a request has the Content-Type "application/json" or "text/event-stream"`, func() error {
		return w.everyReplyToRequest(checkContentType)
	})
	v.Add(scenario.Passive, `every "application/json" reply is one JSON-RPC response`, func() error {
		return w.everyReplyToRequest(checkJSONBody)
	})
	v.Add(scenario.Passive, "every POST without a request gets 202 with no body, or an error status", w.everyNotificationStatus)
}

func (w *World) everyFrame(nothingToSee string, check func(*tally, *traffic.Frame)) error {
	var t tally
	for _, frame := range w.Traffic.Frames {
		if !frame.Excused() {
			check(&t, frame)
		}
	}
	return w.conclude(t, nothingToSee)
}

func checkUTF8(t *tally, f *traffic.Frame) {
	if f.Messages == nil {
		return
	}
	t.seeMessage(f.Messages[0])
	// An event stream may start with a byte-order mark. JSON may not.
	text := f.Raw
	if f.Event != nil {
		text = f.Event.Data
	}
	if bytes.HasPrefix(text, []byte(traffic.ByteOrderMark)) {
		t.add(f, flaw.Unexpected.Of("byte-order-mark"), "no byte-order mark", f.Messages[0].Name()+" starts with one")
	}
	if utf8.Valid(f.Raw) {
		return
	}
	for rest := f.Raw; ; {
		r, size := utf8.DecodeRune(rest)
		if r == utf8.RuneError && size == 1 {
			t.flag(f.Messages[0], flaw.WrongFormat, "UTF-8", "has the byte 0x%02X", rest[0])
			return
		}
		rest = rest[size:]
	}
}

// checkStdoutPure tells a banner from a print in a handler by when it comes. Its text is a log, and no part of the key.
func checkStdoutPure(t *tally, f *traffic.Frame) {
	when := afterwards
	if first := f.Session.FirstMessageAt; first == 0 || f.Seq <= first {
		when = atStartup
	}
	if t.seeAt(flaw.Place{Probe: when}); len(f.Junk) > 0 {
		t.add(f, flaw.Unexpected.On(when), "only JSON-RPC messages on stdout", f.JunkExcerpt())
	}
}

func checkNotBlank(t *tally, f *traffic.Frame) {
	if t.see(); len(bytes.TrimSpace(f.Raw)) == 0 {
		t.add(f, flaw.Unexpected, "a message on every line", "a blank line")
	}
}

func checkOneLine(t *tally, f *traffic.Frame) {
	const expected = "one message to a line"
	if f.Messages == nil {
		return
	}
	switch t.see(); {
	case bytes.ContainsRune(bytes.TrimSpace(f.Raw), '\n'):
		t.add(f, flaw.Unexpected.Of("newline"), expected, f.Messages[0].Name()+" runs over several lines")
	case len(f.Messages) > 1 && !f.Batch: // the same flaw as the next, when two writes are read as one
		t.add(f, flaw.Missing.Of("newline"), expected, "several messages on one line")
	case f.Unterminated:
		t.add(f, flaw.Missing.Of("newline"), expected, f.Messages[0].Name()+" is not followed by a newline")
	}
}

func checkEventComplete(t *tally, f *traffic.Frame) {
	if f.Event == nil {
		return
	}
	// The client's hanging up can cut an event too, but not one whose whole message it had waited for.
	cutByServer := f.Exchange.Ended == transcript.EndedByServer || f.Messages != nil && f.Exchange.Request.Method == http.MethodPost
	if t.see(); f.Event.CutOff && f.Event.Data != nil && cutByServer {
		t.add(f, flaw.Unending, "a blank line after the last event", "the stream of "+f.Exchange.Name()+" ends without one")
	}
}

func checkEventData(t *tally, f *traffic.Frame) {
	if f.Event == nil {
		return
	}
	switch t.see(); {
	case f.Event.CutOff || f.Misplaced:
	case len(f.Junk) > 0:
		t.add(f, flaw.WrongFormat.Of("data"), "a JSON-RPC message as the data", f.JunkExcerpt())
	case len(f.Messages) > 1 && !f.Batch:
		t.add(f, flaw.Unexpected.Of("message"), "one message to an event", "several in the stream of "+f.Exchange.Name())
	}
}

func checkEventPlace(t *tally, f *traffic.Frame) {
	if f.Event == nil {
		return
	}
	switch t.see(); {
	case !f.Misplaced:
	case f.Event.Type != "" && f.Event.Type != "message":
		t.add(f, flaw.WrongValue.Of("event"), `an event named "message", or with no name`, fmt.Sprintf("a message in an event named %q", f.Event.Type))
	default:
		t.add(f, flaw.Missing.Of("data"), `"data:" before each line of a message`, "lines without it in the stream of "+f.Exchange.Name())
	}
}

func (w *World) everyReplyToRequest(check func(*tally, *traffic.Exchange)) error {
	var t tally
	for _, exchange := range w.Traffic.Exchanges {
		if len(exchange.Requests()) > 0 && exchange.Succeeded() && !exchange.Negative() {
			t.see()
			check(&t, exchange)
		}
	}
	return w.conclude(t, "no request was served")
}

const jsonMediaType = "application/json"

func checkContentType(t *tally, e *traffic.Exchange) {
	if mediaType := e.MediaType(); mediaType != jsonMediaType && mediaType != sse.MediaType {
		t.add(e, headerFlaw(e.Header, "Content-Type"), "application/json or text/event-stream", fmt.Sprintf("%s got HTTP %d with %s", e.Name(), e.Status, describeContentType(e.Header)))
	}
}

func checkJSONBody(t *tally, e *traffic.Exchange) {
	const expected = "one JSON-RPC response as the body"
	if e.MediaType() != jsonMediaType || e.Ended != transcript.EndedByServer {
		return
	}
	if len(e.Frames) == 0 {
		t.add(e, flaw.Missing.Of("body"), expected, e.Name()+" got an empty body")
		return
	}
	switch body := e.Frames[0]; {
	case body.Event != nil:
		t.add(e, flaw.WrongType.Of("body"), expected, e.Name()+" got an event stream")
	case len(body.Junk) > 0:
		t.add(e, flaw.WrongFormat.Of("body"), expected, e.Name()+" got "+body.JunkExcerpt())
	case !body.Batch && (len(body.Messages) != 1 || !body.Messages[0].IsResponse()):
		t.add(e, flaw.Unexpected.Of("message"), expected, e.Name()+" got other messages")
	}
}

func (w *World) everyNotificationStatus() error {
	var t tally
	// Another rule judges the answer to the handshake's notification, and so all that are like it.
	handshake := slices.IndexFunc(w.Traffic.Exchanges, func(e *traffic.Exchange) bool { return e.Name() == protocol.NotifyInitialized && e.Succeeded() })
	likeHandshake := func(e *traffic.Exchange) bool {
		if handshake < 0 || w.Revision.Modern() {
			return false
		}
		other := w.Traffic.Exchanges[handshake]
		return e.Status == other.Status && (len(e.Frames) == 0) == (len(other.Frames) == 0)
	}
	for _, e := range w.Traffic.Exchanges {
		if e.Request.Method != http.MethodPost || e.Status == 0 || len(e.Calls) == 0 || len(e.Requests()) > 0 || e.Calls[0].IsUnreadable() {
			continue
		}
		switch t.see(); {
		case !e.Succeeded(), likeHandshake(e):
		case e.Status != http.StatusAccepted:
			t.add(e, flaw.WrongStatus, "HTTP 202 or an error status", fmt.Sprintf("%s got HTTP %d", e.Name(), e.Status))
		case len(e.Frames) > 0:
			t.add(e, flaw.Unexpected.Of("body"), "no body", e.Name()+" got the body "+e.Body())
		}
	}
	return w.conclude(t, "the client sent no notification")
}
