package notifications

import (
	"fmt"
	"slices"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/observed"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
)

// progress is a progress notification, with the request whose token it has.
type progress struct {
	*traffic.Message
	of *traffic.Call
}

func everyProgress(c *judge.Case, check func(*judge.Tally, progress)) error {
	var t judge.Tally
	for _, call := range c.Traffic.Calls {
		if !observed.ProgressTokenOf(call).IsZero() && (probe.Reply{Response: call.Response}).IsSuccess() {
			t.JudgeSubject(inventory.SubjectOf(call)) // it had the chance to report progress
		}
	}
	for _, m := range c.Traffic.Initiated(protocol.NotifyProgress) {
		t.SeeMessage(m)
		check(&t, progress{m, c.Traffic.RequestOf(m)})
	}
	return c.Conclude(t, c.Inventory().Hints.Lacking(inventory.Progress, "the server sent no progress"))
}

func progressTokensAreKnown(c *judge.Case) error {
	return everyProgress(c, func(t *judge.Tally, p progress) {
		if p.of == nil && p.Params().Has("progressToken") {
			t.Add(p.Message, flaw.WrongValue.At("$.params.progressToken"), "a token that the client sent", "the token "+p.Params().Describe("progressToken"))
		}
	})
}

func progressStops(c *judge.Case) error {
	return everyProgress(c, func(t *judge.Tally, p progress) {
		if p.of != nil && isLate(c, p) {
			t.Add(p.Message, flaw.Unexpected.In(inventory.SubjectOf(p.of)), "no progress after the response", "progress "+p.Params().Describe("progress"))
		}
	})
}

func isLate(c *judge.Case, p progress) bool {
	ends := []*traffic.Message{p.of.Response}
	if result := p.of.Response.Result(); result.Has("task") { // a task keeps its token
		ends = endsOfTask(c, p.Frame.Session, result.Text("task", "taskId"))
	}
	return slices.ContainsFunc(ends, func(end *traffic.Message) bool {
		return end != nil && observed.SentAfter(p.Message, end)
	})
}

// endsOfTask returns the messages that show a task as ended. They may be on different streams.
func endsOfTask(c *judge.Case, session *traffic.Session, id string) (ends []*traffic.Message) {
	for _, m := range c.Traffic.Messages {
		for _, state := range observed.TaskStatesIn(m) {
			if m.Frame.Session == session && state.Text("taskId") == id && observed.IsTerminal(state.Text("status")) {
				ends = append(ends, m)
			}
		}
	}
	return ends
}

func progressIncreases(c *judge.Case) error {
	type series struct {
		of     *traffic.Call
		stream *traffic.Exchange // order is certain only within one
	}
	latest := map[series]float64{}
	return everyProgress(c, func(t *judge.Tally, p progress) {
		value, isNumber := p.Params().Get("progress").(float64)
		if p.of == nil || !isNumber {
			return
		}
		key := series{p.of, p.Frame.Exchange}
		if before, ok := latest[key]; ok && value <= before {
			t.Add(p.Message, flaw.WrongValue.At("$.params.progress").In(inventory.SubjectOf(p.of)), "a greater value each time", fmt.Sprintf("%v after %v", value, before))
		}
		latest[key] = value
	})
}
