package steps

import (
	"slices"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func (w *World) loggingSteps(v *scenario.Vocabulary) {
	v.Add(scenario.Passive, `no "notifications/message" comes from a server that does not declare "logging"`, func() error {
		return w.everyLogMessage(func(t *tally, m *traffic.Message) {
			if declared := w.declaredIn(m.Frame.Session); declared != nil && !declared.Declares("logging") {
				t.add(m, flaw.Undeclared, `the capability "logging"`, "a log message without it")
			}
		})
	})
	v.Add(scenario.Passive, "no log message is less severe than the level in force", func() error {
		return w.everyLogMessage(func(t *tally, m *traffic.Message) {
			if level, floor := severity(m.Params().Text("level")), w.severityInForce(m); 0 <= level && level < floor {
				t.add(m, flaw.Unexpected, "nothing below "+logLevels[floor], "a message at "+logLevels[level])
			}
		})
	})
	v.Add(scenario.Passive, "every log message belongs to an unanswered request that set a log level", func() error {
		return w.everyLogMessage(func(t *tally, m *traffic.Message) {
			if !slices.ContainsFunc(possibleCauses(m), asksForLogs) {
				t.add(m, flaw.Unexpected, "no log message", "one that no request in flight had asked for")
			}
		})
	})
}

var logLevels = []string{"debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"}

// severity is -1 for an unknown level.
func severity(level string) int { return slices.Index(logLevels, level) }

func (w *World) everyLogMessage(check func(*tally, *traffic.Message)) error {
	var t tally
	for _, m := range w.initiated(protocol.NotifyLog) {
		t.seeMessage(m)
		check(&t, m)
	}
	return w.conclude(t, w.lacking(Logs, "the server sent no log message"))
}

func asksForLogs(call *traffic.Call) bool {
	return call.Method != protocol.MethodListen && call.Params().Has("_meta", protocol.MetaLogLevel)
}

// possibleCauses returns the requests that a notification may belong to: that of its
// stream, or on stdio all that are in flight.
func possibleCauses(m *traffic.Message) (calls []*traffic.Call) {
	candidates := m.Frame.Session.Calls
	if exchange := m.Frame.Exchange; exchange != nil && !m.Frame.Session.EventStream {
		candidates = exchange.Origin().Calls
	}
	for _, call := range candidates {
		if call.IsRequest() && call.Exchange.Seq < m.Frame.Seq && !call.AnsweredBefore(m.Frame.Seq) {
			calls = append(calls, call)
		}
	}
	return calls
}

// severityInForce returns the lowest level that may have applied to m, or -1 if none did.
func (w *World) severityInForce(m *traffic.Message) int {
	var levels []int
	if w.Revision.Modern() {
		for _, call := range possibleCauses(m) {
			if asksForLogs(call) {
				levels = append(levels, severity(call.Params().Text("_meta", protocol.MetaLogLevel)))
			}
		}
	} else {
		// Going back, each setting may still hold until one is found that was made after it had been confirmed.
		replacedAt := 0
		for _, call := range slices.Backward(m.Frame.Session.Calls) {
			if call.Method != protocol.MethodSetLogLevel || call.Exchange.Seq > m.Frame.Seq || call.AnsweredBefore(replacedAt) {
				continue
			}
			levels = append(levels, severity(call.Params().Text("level")))
			if call.AnsweredBefore(m.Frame.Seq) && call.Response.Result() != nil {
				replacedAt = max(replacedAt, call.Exchange.Seq)
			}
		}
		if replacedAt == 0 {
			return -1
		}
	}
	if levels == nil {
		return -1
	}
	return slices.Min(levels)
}
