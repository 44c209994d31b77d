package steps

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func (w *World) sessionSteps(v *scenario.Vocabulary) {
	v.Add(scenario.Isolated, "an initialized session with a session id", w.openSession)
	v.Add(scenario.Isolated, "an initialized session with a session id, be it empty", func() error {
		if err := w.sendsSessionHeader(); err != nil {
			return err
		}
		return w.connectAlone()
	})
	v.Add(scenario.Isolated, "the server has accepted a DELETE for that session", w.deleteSession)
	v.Add(scenario.Shared, "the session id has only visible ASCII characters", w.sessionIDIsVisible)
	v.Add(scenario.Shared, "the two session ids are neither equal nor a count", w.sessionIDsDiffer)
	v.Add(scenario.Shared, "the session serves {int} pings in a row", w.sessionServes)
	v.Add(scenario.Shared, "the server issues session ids", w.issuesSessions)
	v.Add(scenario.Passive, "no response has a session id other than that of its request", w.sessionIDIsConstant)
}

func (w *World) openSession() error {
	if err := w.issuesSessions(); err != nil {
		return err
	}
	return w.connectAlone()
}

func (w *World) sendsSessionHeader() error {
	return cmp.Or(w.unusable(), given(hasHeader(w.Opening.Header, protocol.HeaderSessionID), "the server issues no session id"))
}

// issuesSessions leaves an empty id to the one rule that it breaks.
func (w *World) issuesSessions() error {
	return cmp.Or(w.sendsSessionHeader(), given(w.Opening.Header.Get(protocol.HeaderSessionID) != "", "the session id is empty, so it names no session"))
}

func (w *World) sessionIDIsConstant() error {
	var t tally
	for _, e := range w.Traffic.Exchanges {
		sent, got := e.Request.Header.Get(protocol.HeaderSessionID), e.Header.Get(protocol.HeaderSessionID)
		if e.Name() == protocol.MethodInitialize || e.Negative() || !e.Succeeded() {
			continue
		}
		if t.see(); hasHeader(e.Header, protocol.HeaderSessionID) && got != sent {
			t.add(e, flaw.Unstable.Of(protocol.HeaderSessionID), "the session id of the request, or none", e.Name()+" got another one")
		}
	}
	return w.conclude(t, "no request was served")
}

func (w *World) deleteSession() error {
	if err := w.send(probe.Request{Verb: http.MethodDelete}); err != nil {
		return err
	}
	if w.reply.Status/100 != 2 {
		return scenario.Skip("the server does not let clients end a session")
	}
	w.client.Taint()
	return nil
}

func (w *World) sessionIDIsVisible() error {
	id := w.client.SessionID()
	w.cite(w.client.Opened())
	if strings.ContainsFunc(id, func(r rune) bool { return r < 0x21 || r > 0x7e }) {
		return scenario.Found(flaw.WrongFormat.Of(protocol.HeaderSessionID), "only the characters 0x21 to 0x7E", fmt.Sprintf("the session id %+q", id))
	}
	return nil
}

func (w *World) sessionIDsDiffer() error {
	// Ids from a secure source differ in far more places than this, whatever their alphabet.
	const fewestDifferences = 5
	first, second := w.client.SessionID(), w.second.SessionID()
	w.cite(w.client.Opened())
	w.cite(w.second.Opened())
	differences := max(len(first), len(second))
	for i := range min(len(first), len(second)) {
		if first[i] == second[i] {
			differences--
		}
	}
	if differences < fewestDifferences {
		key := flaw.WrongValue
		if first == second {
			key = flaw.Duplicate
		}
		return scenario.Found(key.Of(protocol.HeaderSessionID), "two unrelated session ids", fmt.Sprintf("%q and %q", first, second))
	}
	return nil
}

// sessionServes does its own asking, because to every other step a lost session is an obstacle.
func (w *World) sessionServes(count int) error {
	for range count {
		w.keep(w.client.Do(w.ctx, probe.Request{Method: w.sentinelMethod()}))
		if w.reply.Err != nil {
			return w.obstacle(w.client, probe.Request{Method: w.sentinelMethod()}, w.reply)
		}
		if status := w.reply.Status; status == http.StatusNotFound || status == http.StatusBadRequest {
			err := scenario.Found(flaw.WrongStatus, "the session to go on", w.reply.String())
			if !w.retried("session reuse") {
				return DisturbedError{err} // a server may end any one session
			}
			return err
		}
	}
	return nil
}
