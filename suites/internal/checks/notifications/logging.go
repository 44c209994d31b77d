package notifications

import (
	"slices"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/observed"
)

func logLevelsAreRespected(c *judge.Case) error {
	return everyLogMessage(c, func(t *judge.Tally, m *traffic.Message) {
		if level, floor := severity(m.Params().Text("level")), severityInForce(c, m); 0 <= level && level < floor {
			t.Add(m, flaw.Unexpected, "nothing below "+logLevels[floor], "a message at "+logLevels[level])
		}
	})
}

func logsAreAskedFor(c *judge.Case) error {
	return everyLogMessage(c, func(t *judge.Tally, m *traffic.Message) {
		if !slices.ContainsFunc(possibleCauses(m), asksForLogs) {
			t.Add(m, flaw.Unexpected, "no log message", "one that no request in flight had asked for")
		}
	})
}

var logLevels = []string{"debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"}

// severity is -1 for an unknown level.
func severity(level string) int { return slices.Index(logLevels, level) }

func everyLogMessage(c *judge.Case, check func(*judge.Tally, *traffic.Message)) error {
	var t judge.Tally
	for _, m := range c.Traffic.Initiated(protocol.NotifyLog) {
		t.SeeMessage(m)
		check(&t, m)
	}
	return c.Conclude(t, c.Inventory().Hints.Lacking(inventory.Logs, "the server sent no log message"))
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

// isConfirmedBefore reports whether the server had accepted a setting by the time that it sent m.
func isConfirmedBefore(setting *traffic.Call, m *traffic.Message) bool {
	carrier := m.Frame.Carrier()
	return setting.Response.Result() != nil && (observed.SentAfter(m, setting.Response) || carrier != nil && setting.AnsweredBefore(carrier.Seq))
}

// severityInForce returns the lowest level that may have applied to m, or -1 if none did.
func severityInForce(c *judge.Case, m *traffic.Message) int {
	var levels []int
	if c.Revision.Modern() {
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
			if isConfirmedBefore(call, m) {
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
