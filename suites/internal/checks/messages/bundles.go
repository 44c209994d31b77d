package messages

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

var bundled = grammar.Request{
	Term: grammar.Term{
		Phrase: "{int} harmless requests in one {bundle}",
		Help:   `In one "write" to stdin, a line each, or in one "batch", which only 2025-03-26 has. Each has a reply.`,
	},
	Send: sendBundle,
}

var withAnotherBehind = grammar.Variation{
	Term: grammar.Term{
		Phrase: "with another request behind it",
		Help:   "For one that the server may drop: once the other is answered, it gets about a second more. Streamable HTTP needs no other.",
	},
	Legal: true,
	Build: func([]grammar.Arg) (func(*probe.Request), error) {
		return func(r *probe.Request) { r.MayBeDropped = true }, nil
	},
}

// checkCount bounds how many requests one step has in flight.
func checkCount(count int) error {
	const most = 1000
	if count < 1 || count > most {
		return fmt.Errorf("the step sends from 1 to %d requests", most)
	}
	return nil
}

func sendBundle(c *judge.Case, s grammar.Sending) error {
	count, isBatch := s.Args[0].Ints[0], s.Args[1].Written == "batch"
	if !isBatch && c.Server.Transport != features.Stdio {
		return scenario.ExcusedError("only stdio has several messages in one write")
	}
	request, client, err := harmless(c)
	if err = cmp.Or(checkCount(count), err); err != nil {
		return err
	}
	s.Vary(&request)
	lines := make([]string, count)
	for i := range lines {
		request.ID = client.NewID()
		lines[i] = string(client.Encode(request))
	}
	text := strings.Join(lines, "\n")
	if isBatch {
		text = "[" + strings.Join(lines, ",") + "]"
	}
	err = c.Send(probe.Request{
		Raw: []byte(text), Negative: true,
		Header: request.Header, LowerCase: request.LowerCase, Credentials: request.Credentials, MayBeDropped: request.MayBeDropped,
	})
	c.Replies = repliesOf(c, c.Reply())
	return err
}

// repliesIn returns a reply for each request of a bundle, or the one reply to all if none has a result.
func repliesIn(whole probe.Reply) (replies []conns.Reply) {
	if whole.Exchange == nil || !slices.ContainsFunc(whole.Exchange.Requests(), func(call *traffic.Call) bool { return call.Response.Result() != nil }) {
		return []conns.Reply{{Reply: whole}}
	}
	for _, call := range whole.Exchange.Requests() {
		reply := whole
		if reply.Response, reply.Err = call.Response, nil; call.Response == nil {
			reply.Err = errors.New("no response to some of them")
		}
		replies = append(replies, conns.Reply{Reply: reply})
	}
	return replies
}
