package messages

import (
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

const (
	sentMixed scenario.Fact = `requests to compare: put "the client sends 8 requests of mixed methods without waiting" before it`
	hasSecond scenario.Fact = "a second client"
)

// concurrency is the state of a scenario that has several requests in flight.
type concurrency struct {
	first, second *probe.Client
	basics        []inventory.Basic
	replies       []conns.Reply
}

func concurrencySteps() []judge.Step {
	return []judge.Step{
		{
			Phrase: "the client sends {int} requests of mixed methods without waiting", Help: "A harmless request and each list request, in turn.",
			Traits: scenario.Traits{Gives: []scenario.Fact{judge.Replies, sentMixed}},
			Bind: func(w *scenario.Written) (func(*judge.Case) error, error) {
				count := w.Int(0)
				return func(c *judge.Case) error { return sendMixed(c, count) }, checkCount(count)
			},
		},
		{
			Phrase: "each gets the result of its own method", Help: "Each of those has a result, with the list that its request gets alone and no other.",
			Kind: scenario.Check, Traits: scenario.Traits{Needs: []scenario.Fact{sentMixed}}, Bind: scenario.Do(eachGetsItsOwn),
		},
		{Phrase: "a second client opens a conversation", Traits: scenario.Traits{Gives: []scenario.Fact{judge.Replies, hasSecond}}, Bind: scenario.Do(openSecond)},
		{
			Phrase: "the two clients send different requests with the same ids at the same time",
			Traits: scenario.Traits{Needs: []scenario.Fact{hasSecond}, Gives: []scenario.Fact{sentMixed}}, Bind: scenario.Do(sendWithSameIDs),
		},
		{
			Phrase: "once the second client has left, a harmless request of the first gets a result",
			Traits: scenario.Traits{Needs: []scenario.Fact{hasSecond}}, Bind: scenario.Do(firstIsServedAlone),
		},
	}
}

func beginConcurrency(c *judge.Case) (state *concurrency, err error) {
	state = judge.PerCase[concurrency](c)
	if state.basics, err = c.Inventory().Basics(c.Ctx); err == nil {
		state.first, err = c.Conn.Client()
	}
	return state, err
}

func (s *concurrency) request(nth int) probe.Request { return s.basics[nth%len(s.basics)].Request }

func (s *concurrency) collect(c *judge.Case, flight []*probe.Pending) {
	s.replies = nil
	for _, pending := range flight {
		s.replies = append(s.replies, conns.Reply{Reply: pending.Wait(c.Ctx), Sent: conns.Request{Subject: pending.Request.Method, Request: pending.Request}})
	}
	c.KeepAll(s.replies)
}

func sendMixed(c *judge.Case, count int) error {
	state, err := beginConcurrency(c)
	if err != nil {
		return err
	}
	var flight []*probe.Pending
	for i := range count {
		flight = append(flight, state.first.Send(c.Ctx, state.request(i)))
	}
	state.collect(c, flight)
	if state.first.Lost() && c.Conn.IsShared() && !c.Alone() {
		return conns.DisturbedError{Err: probe.ErrLost}
	}
	return nil
}

func eachGetsItsOwn(c *judge.Case) error {
	state := judge.PerCase[concurrency](c)
	var t judge.Tally
	for _, reply := range state.replies {
		if errors.Is(reply.Err, probe.ErrRateLimited) || reply.Status >= http.StatusBadGateway {
			return fmt.Errorf("the server was too busy: %s", reply)
		}
		alone := state.basics[slices.IndexFunc(state.basics, func(b inventory.Basic) bool { return b.Method == reply.Sent.Method })].Result
		own := reply.Result() != nil
		for _, kind := range inventory.Kinds {
			own = own && reply.Result().Has(kind.Member) == alone.Has(kind.Member)
		}
		if !own {
			// Which of them loses the race differs from run to run, so none is the subject, and nor does it matter how.
			t.Add(reply.Exchange, flaw.Unstable.On("together"), "the result that the request gets alone", reply.Sent.Method+" got "+reply.String())
		}
	}
	return c.Conclude(t, "")
}

// openSecond leaves the first client open: it is the shared one.
func openSecond(c *judge.Case) error {
	state, err := beginConcurrency(c)
	if err != nil {
		return err
	}
	if state.second, err = c.Dial(c.Ctx, c.Revision); err != nil {
		if failure, ok := errors.AsType[*probe.NoEndpointError](err); ok {
			c.Cite(failure.Reply)
			return scenario.Found(judge.OutcomeOf(failure.Reply), "an event stream for the second client", failure.Error())
		}
		return err
	}
	c.Conn.Use(state.first)
	c.Conn.Own(state.second)
	return keepUnlessLimited(c, state.second.Open(c.Ctx))
}

func keepUnlessLimited(c *judge.Case, reply probe.Reply) error {
	if c.Keep(reply); errors.Is(reply.Err, probe.ErrRateLimited) {
		return reply.Err
	}
	return nil
}

func sendWithSameIDs(c *judge.Case) error {
	const pairs = 3
	state := judge.PerCase[concurrency](c)
	var flight []*probe.Pending
	for i := range pairs {
		id := state.first.NewID()
		for j, client := range []*probe.Client{state.first, state.second} {
			request := state.request(i + j)
			request.ID = id
			flight = append(flight, client.Send(c.Ctx, request))
		}
	}
	state.collect(c, flight)
	return nil
}

func firstIsServedAlone(c *judge.Case) error {
	judge.PerCase[concurrency](c).second.Close()
	request, first, err := harmless(c)
	if err != nil {
		return err
	}
	if err = keepUnlessLimited(c, first.Do(c.Ctx, request)); err != nil || c.Reply().Result() != nil {
		return err
	}
	return scenario.Found(judge.OutcomeOf(c.Reply()).On("first-client"), "a result for the first client", c.Reply().String())
}
