package steps

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

func (w *World) envelopeSteps(v *scenario.Vocabulary) {
	for phrase, check := range map[string]func(*tally, *traffic.Message){
		`every message has "jsonrpc" set to "2.0"`:                                checkVersion,
		`every message has exactly one of "method", "result" and "error"`:         checkKind,
		`every "result" and "params" is an object`:                                checkPayload,
		"every request has a string or integer id, and no notification has an id": checkRequestID,
		"every response has the id of a request that the client sent":             checkResponseID,
		"no request gets a second response":                                       checkRepeat,
		"no object in any message has the same key twice":                         checkDuplicateKeys,
	} {
		v.Add(scenario.Passive, phrase, func() error { return w.everyMessage(noMessages, check) })
	}
	v.Add(scenario.Passive, `every "traceparent" in the _meta of a message has the W3C format`, func() error {
		return w.everyMessage("the server sent no traceparent", checkTraceparent)
	})
	v.Add(scenario.Passive, `every error has an integer "code" and a string "message"`, func() error {
		return w.everyMessage("the server sent no error", checkError)
	})
	v.Add(scenario.Passive, "every ordinary request gets a response", w.everyRequestAnswered)
	v.Add(scenario.Passive, "no notification gets a response", w.noNotificationAnswered)
}

const noMessages = "the server sent no message"

// everyMessage applies check to the messages of ordinary traffic.
func (w *World) everyMessage(nothingToSee string, check func(*tally, *traffic.Message)) error {
	var t tally
	for _, message := range w.Traffic.Messages {
		// What answers a notification is wrong as a whole, and one rule says so.
		if !message.Excused() && (message.Answers == nil || message.Answers.IsRequest()) {
			check(&t, message)
		}
	}
	return w.conclude(t, nothingToSee)
}

func checkVersion(t *tally, m *traffic.Message) {
	if t.seeMessage(m); m.Body.Get("jsonrpc") != any("2.0") {
		t.flag(m, missingOr(flaw.WrongValue, "$", m.Body, "jsonrpc"), `"jsonrpc": "2.0"`, `has "jsonrpc": %s`, m.Body.Describe("jsonrpc"))
	}
}

func checkKind(t *tally, m *traffic.Message) {
	const expected = `exactly one of "method", "result" and "error"`
	t.seeMessage(m)
	var present []string
	for _, name := range []string{"method", "result", "error"} {
		if m.Body.Has(name) {
			present = append(present, `"`+name+`"`)
		}
	}
	_, named := m.Body.Get("method").(string)
	switch {
	case len(present) == 0:
		t.flag(m, flaw.Missing.At("$.result"), expected, "has none of them")
	case len(present) > 1:
		t.flag(m, flaw.Unexpected.At("$"), expected, "has %s", strings.Join(present, " and "))
	case m.Body.Has("method") && !named:
		t.flag(m, flaw.WrongType.At("$.method"), "a string as the method", "has the method %s", m.Body.Describe("method"))
	case m.Frame.Batch && m.Frame.Session.Revision != protocol.Rev20250326:
		t.flag(m, flaw.WrongType.At("$"), "one message, as only 2025-03-26 has batches", "came in an array")
	}
}

func checkPayload(t *tally, m *traffic.Message) {
	t.seeMessage(m)
	for _, name := range []string{"result", "params"} {
		if m.Body.Has(name) && m.Body.Object(name) == nil {
			t.flag(m, flaw.WrongType.At("$."+name), fmt.Sprintf("an object as %q", name), "has %q: %s", name, m.Describe(name))
		}
	}
}

func checkRequestID(t *tally, m *traffic.Message) {
	t.seeMessage(m)
	id, hasID := m.Body.Lookup("id")
	_, isString := id.(string)
	switch {
	case m.IsResponse():
	case strings.HasPrefix(m.Method, "notifications/") && hasID:
		t.flag(m, flaw.Unexpected.At("$.id"), "a notification without an id", "has the id %s", tree.Show(id))
	case hasID && !isString && !tree.IsInteger(id):
		t.flag(m, flaw.WrongType.At("$.id"), "a string or an integer as the id", "has the id %s", tree.Show(id))
	case !hasID && isServerRequest(m.Method):
		t.flag(m, flaw.Missing.At("$.id"), "a request with an id", "has none")
	}
}

func isServerRequest(method string) bool {
	return method == protocol.MethodPing || method == protocol.MethodCreateMessage || method == protocol.MethodElicit || method == protocol.MethodListRoots
}

func checkError(t *tally, m *traffic.Message) {
	if !m.Body.Has("error") || !m.IsError() && m.Body.Has("result") {
		return
	}
	t.seeAt(flaw.Place{Probe: methodOf(m)})
	_, hasMessage := m.Body.LookupText("error", "message")
	for member, fits := range map[string]bool{"code": m.HasErrorCode(), "message": hasMessage} {
		if !fits {
			key := missingOr(flaw.WrongType, "$", m.Body, "error", member).On(methodOf(m))
			t.add(m, key, `an object with an integer "code" and a string "message"`, m.Name()+" has the error "+m.Describe("error"))
		}
	}
}

func checkResponseID(t *tally, m *traffic.Message) {
	if !m.IsResponse() {
		return
	}
	// Which request it answers is a guess, so the method is no part of the key.
	subject, id := subjectOf(m.Answers), m.Body.Describe("id")
	switch t.seeSubject(subject); {
	case m.Answers == nil:
		t.add(m, flaw.Unexpected, "the id of a request", fmt.Sprintf("%s has the id %s, which no request had", m.Name(), id))
	case m.Answers.ID != m.ID:
		t.add(m, missingOr(flaw.WrongValue, "$", m.Body, "id").In(subject), "the id of the request", fmt.Sprintf("%s has the id %s, not %s", m.Name(), id, m.Answers.ID))
	}
}

func checkRepeat(t *tally, m *traffic.Message) {
	if t.seeMessage(m); m.Repeat {
		t.flag(m, flaw.Duplicate, "one response", "came a second time")
	}
}

func checkDuplicateKeys(t *tally, m *traffic.Message) {
	if t.seeMessage(m); !jsontext.Value(m.Raw).IsValid(jsontext.AllowInvalidUTF8(true)) {
		t.flag(m, flaw.Duplicate, "each key once", "repeats one")
	}
}

// Later versions may add fields behind a hyphen.
var traceparent = regexp.MustCompile(`^[0-9a-f]{2}-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}($|-)`)

func checkTraceparent(t *tally, m *traffic.Message) {
	t.judge(placeOf(m))
	for _, member := range []string{"result", "params"} {
		if meta := m.Body.Object(member, "_meta"); meta.Has("traceparent") {
			if t.see(); !traceparent.MatchString(meta.Text("traceparent")) {
				t.flag(m, flaw.WrongFormat.At("$."+member+"._meta.traceparent"), "version-traceid-parentid-flags", "has the traceparent %s", meta.Describe("traceparent"))
			}
		}
	}
}

func (w *World) everyRequestAnswered() error {
	var t tally
	for _, call := range w.Traffic.Calls {
		exchange := call.Exchange
		refused := exchange.Status >= http.StatusBadRequest && exchange.Status != http.StatusInternalServerError
		if !call.IsRequest() || exchange.Negative() || refused || call.CancelledAt != 0 {
			continue
		}
		closedEarly := w.Server.Transport == features.HTTP && exchange.Ended == transcript.EndedByServer &&
			call.Method != protocol.MethodListen && (exchange.LastEventID == "" || w.Revision.Modern())
		place := placeOfCall(call)
		key := flaw.NoReply.In(place.Subject).On(place.Probe)
		switch t.seeAt(place); {
		case call.Response != nil:
		case strings.HasPrefix(call.GaveUp, probe.ErrLost.Error()) && w.Server.Transport != features.HTTP:
			// All that were waiting lost their answers, so none can be named as the cause.
			t.add(call, flaw.NoReply, "a response", call.Method+": "+call.GaveUp)
		case call.GaveUp != "":
			t.add(call, key, "a response", call.Method+": "+call.GaveUp)
		case closedEarly, exchange.Status == http.StatusInternalServerError:
			t.add(call, key, "a response", fmt.Sprintf("%s: HTTP %d ended without one", call.Method, exchange.Status))
		}
	}
	return w.conclude(t, "the client sent no request")
}

func (w *World) noNotificationAnswered() error {
	var t tally
	for _, call := range w.Traffic.Calls {
		if call.IsNotification() {
			t.see()
		}
	}
	for _, m := range w.Traffic.Messages {
		refusal := m.Frame.Exchange != nil && !m.Frame.Exchange.Succeeded()
		if m.Answers != nil && m.Answers.IsNotification() && !refusal {
			t.add(m, flaw.Unexpected, "no response to a notification", m.Outline())
		}
	}
	return w.conclude(t, "the client sent no notification")
}
