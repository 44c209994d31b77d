package messages

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

const sentBatch scenario.Fact = "a batch whose members have been sent alone"

// batch is one that has been sent. alone has the reply that each of its requests got by itself.
type batch struct {
	alone []probe.Reply
	whole probe.Reply
}

type plainBatch struct{ conns.Memo[bool] }

func batchSteps() []judge.Step {
	isolated := scenario.Traits{Phase: scenario.Isolated}
	return []judge.Step{
		{
			Phrase: "the server answers a batch of two harmless requests", Help: "As a Given, skips the scenario if it does not. Only 2025-03-26 has batches.",
			Kind: scenario.Precondition, Traits: isolated, Bind: scenario.Do(answersPlainBatch),
		},
		{
			Phrase: "these messages have each been sent alone, and are then sent in one batch: {members}",
			Help:   `With commas between them: "request", "request with a string id", "lists", "unknown method" or "notification", without the quotes.`,
			Traits: scenario.Traits{Phase: scenario.Isolated, Gives: []scenario.Fact{sentBatch}},
			Bind: func(w *scenario.Written) (func(*judge.Case) error, error) {
				kinds := strings.Split(w.Arg(0), ", ")
				for _, kind := range kinds {
					if batchMembers[kind] == nil {
						return nil, fmt.Errorf("%q is no kind of message for a batch", kind)
					}
				}
				return func(c *judge.Case) error { return sendAloneAndBatched(c, kinds) }, nil
			},
		},
		{
			Phrase: "the batch is not refused, each request in it gets a result or an error as it does alone, and the server goes on answering",
			Help:   "The order of the responses does not matter.",
			Kind:   scenario.Check, Traits: scenario.Traits{Needs: []scenario.Fact{sentBatch}}, Bind: scenario.Do(isMetAsAlone),
		},
	}
}

// batchMembers make the messages of each kind from the harmless request and the lists.
var batchMembers = map[string]func(client *probe.Client, basics []probe.Request) []probe.Request{
	"request": func(_ *probe.Client, basics []probe.Request) []probe.Request { return basics[:1] },
	"lists":   func(_ *probe.Client, basics []probe.Request) []probe.Request { return basics[1:] },
	"request with a string id": func(client *probe.Client, basics []probe.Request) []probe.Request {
		return []probe.Request{{Method: basics[0].Method, ID: protocol.StringID("id-" + client.NewID().String())}}
	},
	"unknown method": func(*probe.Client, []probe.Request) []probe.Request { return []probe.Request{{Method: unknownMethod}} },
	// A server has to ignore the cancellation of a request that it does not know.
	"notification": func(client *probe.Client, _ []probe.Request) []probe.Request {
		return []probe.Request{{Method: protocol.NotifyCancelled, Notification: true, Params: tree.Object{"requestId": client.NewID()}}}
	},
}

const unknownMethod = "mcp-conform/unknown"

func answersPlainBatch(c *judge.Case) error {
	answers, err := judge.PerRun[plainBatch](c).Get(func() (bool, error) {
		request, err := c.Inventory().Harmless(c.Ctx)
		if err != nil {
			return false, err
		}
		conn := c.Pool.Conn(c.Ctx)
		defer conn.Close()
		if err := conn.UseDisposable(); err != nil {
			return false, err
		}
		whole, err := askBatched(conn, []probe.Request{request, request})
		return !slices.ContainsFunc(repliesOf(c, whole), func(r conns.Reply) bool { return r.Result() == nil }), err
	})
	return cmp.Or(err, scenario.Given(answers, "the server does not answer even a batch of two requests, which batch-accepted reports"))
}

func askBatched(conn *conns.Conn, members []probe.Request) (probe.Reply, error) {
	client, err := conn.Client()
	if err != nil {
		return probe.Reply{}, err
	}
	var texts [][]byte
	for _, member := range members {
		member.ID = cmp.Or(member.ID, client.NewID())
		texts = append(texts, client.Encode(member))
	}
	owed := slices.ContainsFunc(members, func(r probe.Request) bool { return !r.Notification })
	return conn.Ask(probe.Request{Raw: fmt.Appendf(nil, "[%s]", bytes.Join(texts, []byte(","))), Negative: true, MayBeDropped: owed, Notification: !owed})
}

func sendAloneAndBatched(c *judge.Case, kinds []string) error {
	known, err := c.Inventory().Basics(c.Ctx)
	if err != nil {
		return err
	}
	client, err := c.Conn.Client()
	if err != nil {
		return err
	}
	var basics []probe.Request
	for _, basic := range known {
		basics = append(basics, basic.Request)
	}
	// They are made twice, since no id may be used again.
	members := func() (all []probe.Request) {
		for _, kind := range kinds {
			all = append(all, batchMembers[kind](client, basics)...)
		}
		return all
	}
	state := judge.PerCase[batch](c)
	for _, member := range append(members(), basics[0]) {
		member.MayBeDropped = member.Method == unknownMethod
		reply, err := c.Conn.Ask(member)
		switch {
		case err != nil:
			return err
		case reply.Err != nil, reply.Status >= http.StatusMultipleChoices, !member.Notification && reply.Response == nil:
			return scenario.Skip("even alone, %s gets %s", member.Method, reply)
		case !member.Notification:
			state.alone = append(state.alone, reply)
		}
	}
	state.whole, err = askBatched(c.Conn, members())
	c.Cite(state.whole)
	return err
}

func isMetAsAlone(c *judge.Case) error {
	state := judge.PerCase[batch](c)
	if whole := state.whole; whole.Status >= http.StatusMultipleChoices || whole.Exchange == nil {
		return scenario.Found(judge.StatusOutcomeOf(whole), "the batch to be accepted", whole.String())
	}
	var t judge.Tally
	c.Server.Log.Inspect(func() {
		for i, call := range state.whole.Exchange.Requests() {
			switch reply := (probe.Reply{Response: call.Response}); {
			case call.Response == nil:
				t.Add(nil, flaw.NoReply, "a response to each request", "none to "+call.Method)
			case reply.IsError() != state.alone[i].IsError():
				t.Add(nil, judge.OutcomeOf(reply), "what the request gets alone", call.Method+" got "+reply.String())
			}
		}
	})
	if err := c.Conclude(t, ""); err != nil {
		return err
	}
	request, _, err := harmless(c)
	if err = cmp.Or(err, c.Send(request)); err != nil || c.Reply().Result() != nil {
		return err
	}
	return scenario.Found(judge.OutcomeOf(c.Reply()).On("afterwards"), "a result for the next request", c.Reply().String())
}

func repliesOf(c *judge.Case, whole probe.Reply) (replies []conns.Reply) {
	c.Server.Log.Inspect(func() { replies = repliesIn(whole) })
	return replies
}
