package streams

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

const resumed scenario.Fact = "a resumed stream"

// replayStartLimit is spent only on a stream that stays silent.
const replayStartLimit = 250 * time.Millisecond

// resumption is the ids of two requests, and the streams that resume the first: in its session, and in another.
type resumption struct {
	requests   [2]protocol.ID
	own, other *traffic.Exchange
}

func resumeSteps() []judge.Step {
	check := func(phrase, help string, check func(*judge.Case) error) judge.Step {
		return judge.Step{Phrase: phrase, Help: help, Kind: scenario.Check, Traits: scenario.Traits{Needs: []scenario.Fact{resumed}}, Bind: scenario.Do(check)}
	}
	return []judge.Step{
		{
			Phrase: "the client has two requests answered on streams with event ids, and both it and another session resume the first from its first event",
			Help:   "By a GET with Last-Event-ID. There is no other session if the server issues no session ids.",
			Traits: scenario.Traits{Phase: scenario.Isolated, Needs: []scenario.Fact{judge.OnHTTP}, Gives: []scenario.Fact{resumed}}, Bind: scenario.Do(resumeFirstOfTwo),
		},
		check("the response to the second request is not replayed", "On the stream that the client has resumed.", func(c *judge.Case) error {
			if state := judge.PerCase[resumption](c); replays(c, state.own, state.requests[1]) {
				return scenario.Found(flaw.Misplaced, "only messages of the first stream", "the response to the second request")
			}
			return nil
		}),
		check("the other session gets neither response", "On the stream that it has asked for.", func(c *judge.Case) error {
			if state := judge.PerCase[resumption](c); replays(c, state.other, state.requests[:]...) {
				return scenario.Found(flaw.Misplaced.On("other-session"), "no message of another session", "a response that belongs to the first session")
			}
			return nil
		}),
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
	state := judge.PerCase[resumption](c)
	var ids [2]string
	for i := range ids {
		if err := c.Send(harmless); err != nil {
			return err
		}
		if ids[i] = firstEventID(c, c.Reply()); ids[i] == "" {
			return scenario.Skip("the server gives its events no ids")
		}
		state.requests[i] = c.Reply().Exchange.Calls[0].ID
	}
	if ids[0] == ids[1] {
		return scenario.Skip("the two streams have the same event ids")
	}
	// The other session goes first, since a server may forget the events that it has replayed.
	own := c.Conn.Current()
	if own.SessionID() != "" {
		other, err := c.Connect(c.Ctx, tree.Object{})
		if err != nil {
			if err = c.Postpone(err); err != nil {
				return err
			}
		} else if c.Conn.Own(other); other.SessionID() != own.SessionID() {
			state.other = resume(c, other, ids[0], harmless)
		}
	}
	state.own = resume(c, own, ids[0], harmless)
	return scenario.Given(state.own != nil || replays(c, state.other, state.requests[:]...), "the server does not resume a stream that has ended")
}

// resume returns the stream that continues from an event, or nil if the server gives none.
func resume(c *judge.Case, client *probe.Client, eventID string, harmless probe.Request) *traffic.Exchange {
	request := probe.Request{Verb: http.MethodGet, Negative: true}
	request.SetHeader(protocol.HeaderLastEventID, eventID)
	reply := client.Send(c.Ctx, request).WaitAtMost(c.Ctx, conns.StreamOpeningLimit)
	if reply.Status != http.StatusOK {
		return nil
	}
	c.Cite(reply)
	// A replay is sent at once, but a request on another connection can overtake its start. Once it has begun,
	// the rest is there when such a request has been answered.
	client.Await(c.Ctx, replayStartLimit, func() bool { return len(reply.Exchange.Frames) > 0 || reply.Exchange.Ended != "" })
	client.Do(c.Ctx, harmless)
	return reply.Exchange
}

// replays reports whether a stream has carried the response to one of the requests.
func replays(c *judge.Case, stream *traffic.Exchange, requests ...protocol.ID) (found bool) {
	isResponse := func(m *traffic.Message) bool { return m.IsResponse() && slices.Contains(requests, m.ID) }
	c.Server.Log.Inspect(func() {
		found = stream != nil && slices.ContainsFunc(stream.Frames, func(f *traffic.Frame) bool { return slices.ContainsFunc(f.Messages, isResponse) })
	})
	return found
}
