package steps

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/suites/internal/shapes"
)

func (w *World) errorSteps(v *scenario.Vocabulary) {
	v.Add(scenario.Passive, "no error has an undefined code from -32768 to -32100", func() error {
		return w.everyErrorCode("a code that JSON-RPC defines, or one outside its range", func(code int, _ *traffic.Message) bool {
			defined := code == protocol.CodeParseError || protocol.CodeInternalError <= code && code <= protocol.CodeInvalidRequest
			return defined || code < -32768 || code > -32100
		})
	})
	v.Add(scenario.Passive, "no error has a code from {int} to {int}", func(from, to int) error {
		return w.everyErrorCode("a code outside that range", func(code int, _ *traffic.Message) bool {
			return code > from || code < to || code == protocol.CodeResourceNotFound // which has a rule of its own
		})
	})
	v.Add(scenario.Passive, "no error has a retired code, or a code from -32020 to -32099 that does not apply", func() error {
		// The rule for unknown resources says so if the server has kept their old code.
		oldCode := slices.ContainsFunc(w.judgedErrors(), func(m *traffic.Message) bool {
			return hasOldNotFound(m) && m.Answers.Params().Text("uri") == unknownURI
		})
		return w.everyErrorCode("a code that is free, or used as defined", func(code int, m *traffic.Message) bool {
			return reservedCodeApplies(code, m) || oldCode && hasOldNotFound(m)
		})
	})
	v.Add(scenario.Passive, "every error has the data that its code calls for", w.errorDataHasShape)
	v.Add(scenario.Passive, "no unreadable input gets a result, HTTP 5xx, or an error code other than -32700 and -32600", w.unreadableInputIsRefused)
}

const noErrors = "the server sent no error"

// judgedErrors returns the errors of ordinary traffic. From 2026-07-28 those come with an
// HTTP error status too, and the errors that MCP defines are judged wherever they occur.
func (w *World) judgedErrors() (errs []*traffic.Message) {
	for _, m := range w.Traffic.Messages {
		if !m.IsError() || m.Answers == nil || !m.Answers.IsRequest() {
			continue
		}
		status := m.Answers.Exchange.Status
		prescribed := w.Revision.Modern() && (status == http.StatusBadRequest || status == http.StatusNotFound) && !m.Answers.Exchange.Negative()
		if !m.Excused() || prescribed || w.Revision.Modern() && m.ErrorCode() == protocol.CodeUnsupportedVersion {
			errs = append(errs, m)
		}
	}
	return errs
}

func (w *World) everyErrorCode(expected string, ok func(code int, m *traffic.Message) bool) error {
	var t tally
	for _, m := range w.judgedErrors() {
		if t.seeAt(flaw.Place{Probe: methodOf(m)}); !ok(m.ErrorCode(), m) {
			t.add(m, flaw.WrongError.Of(strconv.Itoa(m.ErrorCode())).On(methodOf(m)), expected, fmt.Sprintf("%s has the code %d", m.Name(), m.ErrorCode()))
		}
	}
	return w.conclude(t, noErrors)
}

func hasOldNotFound(m *traffic.Message) bool {
	return m.ErrorCode() == protocol.CodeResourceNotFound && m.Answers.Method == protocol.MethodReadResource
}

func reservedCodeApplies(code int, m *traffic.Message) bool {
	switch code {
	case protocol.CodeHeaderMismatch:
		return m.Answers.Exchange.IsHTTP()
	case protocol.CodeMissingCapability:
		return true
	case protocol.CodeUnsupportedVersion:
		return m.Answers.Exchange.Negative() || m.Answers.Params().Text("_meta", protocol.MetaProtocolVersion) != string(protocol.LatestModern)
	}
	return code != protocol.CodeResourceNotFound && (code > -32020 || code < -32099)
}

func (w *World) errorDataHasShape() error {
	var t tally
	for _, m := range w.judgedErrors() {
		t.addFlaws(shaped{m, shapes.ErrorData(w.Revision, m.ErrorCode(), m.Body.Get("error", "data"))}, shapes.Structure, placeOf(m))
	}
	return w.conclude(t, noErrors)
}

func (w *World) unreadableInputIsRefused() error {
	const expected = "error -32700 or -32600, an HTTP 4xx, or silence"
	var t tally
	for _, call := range w.Traffic.Calls {
		if !call.IsUnreadable() {
			continue
		}
		switch t.see(); {
		case call.Exchange.Status >= http.StatusInternalServerError:
			t.add(call, flaw.ServerError, expected, fmt.Sprintf("HTTP %d", call.Exchange.Status))
		case call.Response == nil || call.Exchange.Status >= http.StatusBadRequest:
		case call.Response.ErrorCode() != protocol.CodeParseError && call.Response.ErrorCode() != protocol.CodeInvalidRequest:
			reply := probe.Reply{Response: call.Response}
			t.add(call, outcomeOf(reply), expected, reply.String())
		}
	}
	return w.conclude(t, "the client sent no unreadable input")
}
