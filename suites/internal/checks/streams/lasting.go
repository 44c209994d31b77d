package streams

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/transport/sse"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// lastingSteps are about the streams that a client reads while they are still open.
func lastingSteps() []judge.Step {
	passive := scenario.Traits{Phase: scenario.Passive, Needs: []scenario.Fact{judge.OnHTTP}}
	return []judge.Step{
		{
			Phrase: "a GET stream stays open, carries a message, or says when to come back", Help: "Two in a row are watched for 100 ms each.",
			Traits: scenario.Traits{Phase: scenario.Isolated, Needs: []scenario.Fact{judge.OnHTTP}}, Bind: scenario.Do(getStreamLasts),
		},
		{
			Phrase: "every GET stream, and every stream with a message ahead of its response, has X-Accel-Buffering: no",
			Help:   "In the whole run. A stream with only its response ends at once, and no buffer holds it up.",
			Kind:   scenario.Check, Traits: passive, Bind: scenario.Do(areUnbuffered),
		},
		{
			Phrase: "no elicitation or sampling request comes on the GET stream while a tool call waits", Help: "In the whole run, apart from tasks.",
			Kind: scenario.Check, Traits: passive, Bind: scenario.Do(asksInReply),
		},
	}
}

func getStreamLasts(c *judge.Case) error {
	const atOnce = 100 * time.Millisecond
	client, err := c.Conn.Client()
	if err != nil {
		return err
	}
	for range 2 {
		reply := client.Send(c.Ctx, probe.Request{Verb: http.MethodGet, Negative: true}).WaitAtMost(c.Ctx, conns.StreamOpeningLimit)
		if c.Cite(reply); !isOpen(reply) {
			return scenario.Skip("the server offers no GET stream")
		}
		stream := reply.Exchange
		if !client.Await(c.Ctx, atOnce, func() bool {
			return stream.Ended == transcript.EndedByServer && stream.Retry == 0 && messagesOn(stream) == 0
		}) {
			return nil
		}
	}
	return scenario.Found(flaw.NoReply, "a stream that stays open, or HTTP 405", "an empty stream that ends at once")
}

func messagesOn(stream *traffic.Exchange) (count int) {
	for _, frame := range stream.Frames {
		count += len(frame.Messages)
	}
	return count
}

func areUnbuffered(c *judge.Case) error {
	const header = "X-Accel-Buffering"
	var t judge.Tally
	for _, e := range c.Traffic.Exchanges {
		if !e.Succeeded() || e.MediaType() != sse.MediaType || e.Request.Method != http.MethodGet && messagesOn(e) <= len(e.Requests()) {
			continue
		}
		if t.See(); !strings.EqualFold(e.Header.Get(header), "no") {
			t.Add(e, flaw.Missing.Of(header), header+": no", "an event stream without it")
		}
	}
	return c.Conclude(t, noStreams)
}

func asksInReply(c *judge.Case) error {
	var t judge.Tally
	for _, m := range c.Traffic.Initiated(protocol.MethodElicit, protocol.MethodCreateMessage) {
		if t.See(); m.Frame.Exchange == nil || m.Frame.Carrier() != nil {
			continue
		}
		waits := func(call *traffic.Call) bool {
			return call.Method == protocol.MethodCallTool && !call.Params().Has("task") && call.Exchange.Seq < m.Frame.Seq && !call.AnsweredBefore(m.Frame.Seq) && call.CancelledAt == 0
		}
		if slices.ContainsFunc(m.Frame.Session.Calls, waits) && !m.Params().Has("_meta", "io.modelcontextprotocol/related-task") {
			t.Add(m, flaw.Misplaced.On(m.Method), "the request in the reply to the call that waits for it", m.Method+" on the GET stream")
		}
	}
	return c.Conclude(t, c.Inventory().Hints.Lacking(inventory.AsksForInput, "the server asked for no input"))
}
