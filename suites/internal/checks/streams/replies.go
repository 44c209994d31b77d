package streams

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/transport/sse"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

const noStreams = "the server sent no such stream"

func replySteps() []judge.Step {
	return []judge.Step{judge.PassiveStep("no reply stream stays open for more than 500 ms after it has carried its response", streamsEnd)}
}

func replyStreams(c *judge.Case) []*traffic.Exchange {
	return slices.DeleteFunc(c.Traffic.Served(), func(e *traffic.Exchange) bool { return e.MediaType() != sse.MediaType })
}

var replyStream = grammar.Subject{
	Term: grammar.Term{
		Phrase: "reply stream", Traits: scenario.Traits{Phase: scenario.Passive},
		Help: `Each event stream that answers a POST, in the whole run. "$" is {"retry": ms, "events": [{"id": …, "event": …, "data": …}]}, with the fields that were sent, and "[some data]" for any but "".`,
	},
	Has: grammar.JSON | grammar.HTTP | grammar.Exchange,
	Select: func(c *judge.Case, _ []grammar.Arg) (grammar.Selection, error) {
		items := grammar.ItemsOf(replyStreams(c), func(e *traffic.Exchange) grammar.Item {
			item := grammar.ExchangeItem(e, "the stream of")
			item.Value, item.Path, item.Rekey = viewOf(e), "$", rekey
			return item
		})
		return grammar.Selection{Items: items, None: noStreams}, nil
	},
}

// viewOf returns a stream as JSON. A comment, or a retry field alone, is no event.
func viewOf(e *traffic.Exchange) map[string]any {
	view, events := map[string]any{}, []any{}
	for _, frame := range e.Frames {
		event := frame.Event
		if event == nil {
			continue
		}
		if event.HasRetry {
			view["retry"] = float64(event.Retry.Milliseconds())
		}
		if event.Data != nil || event.ID != "" {
			events = append(events, viewOfEvent(event))
		}
	}
	view["events"] = events
	return view
}

func viewOfEvent(event *sse.Event) map[string]any {
	view := map[string]any{"data": ""}
	if len(bytes.TrimSpace(event.Data)) > 0 {
		view["data"] = "[some data]"
	}
	if event.ID != "" {
		view["id"] = event.ID
	}
	if event.Type != "" {
		view["event"] = event.Type
	}
	return view
}

// rekey leaves no path in a key, since none leads into a message.
func rekey(key flaw.Key) flaw.Key {
	switch {
	case strings.HasPrefix(key.Path, "$.events"):
		return flaw.Missing // the event that is due, whichever of its fields is wrong
	case key.Path == "$.retry":
		key = key.Of("retry")
	}
	return key.At("")
}

var isClosedEarly = grammar.Fixed("is closed ahead of its response", "By the server, with an event id for the client to resume from.", grammar.Exchange, grammar.Test{
	Holds: func(item grammar.Item) bool { return closedForResumption(item.Reply.Exchange) },
	Explain: func(_ grammar.Item, want bool) []grammar.Flaw {
		if want {
			return []grammar.Flaw{{Key: flaw.Unending, Expected: "an end ahead of the response, with an event id", Got: "none"}}
		}
		return []grammar.Flaw{{Key: flaw.NoReply, Expected: "the stream to stay open until the response", Got: "an early end"}}
	},
})

// closedForResumption holds for a stream that the server ended ahead of its response, with an event id to resume from.
func closedForResumption(e *traffic.Exchange) bool {
	call := e.Requests()[0]
	answeredHere := call.Response != nil && call.Response.Frame.Exchange == e
	astray := call.Response != nil && call.Response.Frame.Exchange.Origin() != e // which another rule reports
	return !answeredHere && !astray && e.Ended == transcript.EndedByServer && e.LastEventID != "" && call.CancelledAt == 0
}

func streamsEnd(c *judge.Case) error {
	// Real clients hang up as soon as they have the response, which shows nothing.
	const lingered = 500 * time.Millisecond
	var t judge.Tally
	for _, e := range replyStreams(c) {
		call := e.Requests()[0]
		if call.Response == nil || call.Response.Frame.Exchange != e || call.CancelledAt != 0 || call.Method == protocol.MethodListen {
			continue
		}
		if t.See(); e.Ended == transcript.EndedByClient && e.EndedAt-call.Response.Frame.At > lingered {
			t.Add(e, flaw.Unending, "the stream to end after the response", "the stream of "+e.Name()+" stayed open")
		}
	}
	return c.Conclude(t, noStreams)
}
