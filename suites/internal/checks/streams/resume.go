package streams

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

const resumed scenario.Fact = "a resumed stream"

// resumption is a stream that was resumed, and the id of the request on another.
type resumption struct {
	stream  *traffic.Exchange
	foreign protocol.ID
}

func resumeSteps() []judge.Step {
	return []judge.Step{
		{
			Phrase: "the client has two requests answered on streams with event ids, and resumes the first from its first event",
			Traits: scenario.Traits{Phase: scenario.Isolated, Gives: []scenario.Fact{resumed}}, Bind: scenario.Do(resumeFirstOfTwo),
		},
		{
			Phrase: "the response to the second request is not replayed", Kind: scenario.Check,
			Traits: scenario.Traits{Needs: []scenario.Fact{resumed}}, Bind: scenario.Do(noForeignReplay),
		},
	}
}

func firstEventID(c *judge.Case, reply probe.Reply) (id string) {
	c.Server.Log.Inspect(func() {
		for _, frame := range reply.Exchange.Frames {
			if frame.Event != nil {
				id = cmp.Or(id, frame.Event.ID)
			}
		}
	})
	return id
}

func resumeFirstOfTwo(c *judge.Case) error {
	harmless, err := c.Inventory().Harmless(c.Ctx)
	if err != nil {
		return err
	}
	var ids [2]string
	for i := range ids {
		if err := c.Send(harmless); err != nil {
			return err
		}
		if ids[i] = firstEventID(c, c.Reply()); ids[i] == "" {
			return scenario.Skip("the server gives its events no ids")
		}
	}
	if ids[0] == ids[1] {
		return scenario.Skip("the two streams have the same event ids")
	}
	request := probe.Request{Verb: http.MethodGet, Negative: true}
	request.SetHeader(protocol.HeaderLastEventID, ids[0])
	reply := c.Conn.Current().Send(c.Ctx, request).WaitAtMost(c.Ctx, conns.StreamOpeningLimit)
	if reply.Status != http.StatusOK {
		return scenario.Skip("the server does not resume a stream that has ended")
	}
	*judge.PerCase[resumption](c) = resumption{reply.Exchange, c.Reply().Exchange.Calls[0].ID}
	c.Cite(reply)
	// A replay is sent at once, so it is there when a later request has been answered.
	_, err = c.Conn.Ask(harmless)
	return err
}

func noForeignReplay(c *judge.Case) (err error) {
	state := judge.PerCase[resumption](c)
	c.Server.Log.Inspect(func() {
		for _, frame := range state.stream.Frames {
			if slices.ContainsFunc(frame.Messages, func(m *traffic.Message) bool { return m.IsResponse() && m.ID == state.foreign }) {
				err = scenario.Found(flaw.Misplaced, "only messages of the first stream", "the response to the second request")
			}
		}
	})
	return err
}
