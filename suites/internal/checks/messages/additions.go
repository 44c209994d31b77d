package messages

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/exercise"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

var oneOfEachMethod = grammar.Request{
	Term: grammar.Term{
		Phrase: "a request of each method that has worked", Traits: scenario.Traits{Phase: scenario.Working},
		Help: "A harmless one, each list, and one tool, prompt, resource and completion. Each gets a progress token of its own, if they have one.",
	},
	Send: repeatVaried,
}

var addingParams = grammar.Variation{
	Term:  grammar.Term{Phrase: "adding the params {json}", Help: "Beside those that it has, which stay as they are."},
	Legal: true,
	Build: func(args []grammar.Arg) (func(*probe.Request), error) {
		added := tree.AsObject(args[0].Values[0])
		if added == nil {
			return nil, errors.New(`the params are a JSON object, such as {"city": "Oslo"}`)
		}
		return func(r *probe.Request) {
			params := maps.Clone(added)
			maps.Copy(params, r.Params)
			r.Params = params
		}, nil
	},
}

func repeatVaried(c *judge.Case, s grammar.Sending) error {
	plain, err := oneOfEachThatWorks(c)
	if err != nil {
		return err
	}
	var requests []conns.Request
	for i, request := range plain {
		s.Vary(&request)
		request.Params = withOwnToken(request.Params, i)
		requests = append(requests, conns.Request{Subject: request.Method, Request: request})
	}
	replies, err := c.Conn.AskEach(requests)
	var kept []conns.Reply
	for _, reply := range replies {
		// The server's own code may fail now and then, whatever the request.
		if reply.Sent.MayBeSlow && reply.Result() == nil {
			i := slices.IndexFunc(plain, func(r probe.Request) bool { return r.Method == reply.Sent.Method })
			if again, _ := c.Conn.Ask(plain[i]); again.Result() == nil {
				continue
			}
			if reply.Reply, _ = c.Conn.Ask(reply.Sent.Request); reply.Err != nil {
				continue
			}
		}
		kept = append(kept, reply)
	}
	c.KeepAll(kept)
	return err
}

// withOwnToken returns the params of the nth request, since no two in flight may have the same progress token.
func withOwnToken(params tree.Object, nth int) tree.Object {
	meta := params.Object("_meta")
	switch token := meta.Get(protocol.MetaProgressToken).(type) {
	case string:
		return params.With("_meta", meta.With(protocol.MetaProgressToken, token+strings.Repeat("+", nth)))
	case float64:
		return params.With("_meta", meta.With(protocol.MetaProgressToken, token+float64(1000*nth)))
	}
	return params
}

// oneOfEachThatWorks returns a request of each method that has had a result. Other rules report what has not worked.
func oneOfEachThatWorks(c *judge.Case) (requests []probe.Request, _ error) {
	basics, err := c.Inventory().Basics(c.Ctx)
	if err != nil {
		return nil, err
	}
	work := c.Exercise()
	calls, _ := work.PlainCalls(c.Ctx)
	if calls = slices.DeleteFunc(calls, func(call exercise.Call) bool { return call.Result() == nil }); len(calls) > 0 {
		requests = append(requests, exercise.Quickest(calls).Sent.Request) // the first gets the token as written
	}
	for _, b := range basics {
		requests = append(requests, b.Request)
	}
	for _, send := range []func(*conns.Conn) (exercise.Round, error){work.Prompts, work.Resources, work.Completions} {
		round, _ := send(c.Conn)
		if i := slices.IndexFunc(round.Replies, conns.Reply.IsSuccess); i >= 0 {
			requests = append(requests, round.Replies[i].Sent.Request)
		}
	}
	return requests, nil
}
