package tasks

import (
	"slices"
	"sync"
	"time"

	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/exercise"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// lifetime is the ttl asked for, so that a server soon forgets what the run has started.
const lifetime = 5 * time.Minute

var starts = scenario.Traits{Phase: scenario.Working, Gives: []scenario.Fact{judge.Replies, started}}

func startSteps() []judge.Step {
	given := func(phrase, help string, times int) judge.Step {
		return judge.Step{Phrase: phrase, Help: help, Traits: starts, Bind: scenario.Do(func(c *judge.Case) error { return startEach(c, times, asTask) })}
	}
	return []judge.Step{
		given("a new task of each tool that supports them", "Of up to four tools that the run may call. The tasks are cancelled when the scenario ends.", 1),
		given("two new tasks of each tool that supports them", "The same, twice.", 2),
	}
}

func requests() []grammar.Request {
	return []grammar.Request{
		{
			Term: grammar.Term{
				Phrase: "a call to each tool whose taskSupport is {strings}", Traits: starts,
				Help: `Of up to four that the run may call. It is a task if a variation sets the param "task".`,
			},
			Send: func(c *judge.Case, s grammar.Sending) error {
				tools, err := toolsWith(c, s.Args[0].Words...)
				if err != nil {
					return err
				}
				return callEach(c, tools, s.Vary)
			},
		},
		{
			Term: grammar.Term{Phrase: "a call to a working tool without task support", Help: "The first by name whose plain call succeeds.", Traits: starts},
			Send: func(c *judge.Case, s grammar.Sending) error {
				tool, err := workingTool(c)
				if err != nil {
					return err
				}
				err = callEach(c, []inventory.Tool{tool}, s.Vary)
				for i := range c.Replies {
					c.Replies[i].Sent.Subject = "" // the flaw is the server's: any other tool might have been picked to show it
				}
				return err
			},
		},
	}
}

func asTask(r *probe.Request) { r.Params["task"] = tree.Object{"ttl": lifetime.Milliseconds()} }

// startEach calls each tool that supports tasks so many times, and needs one task at least to come of it.
func startEach(c *judge.Case, times int, vary func(*probe.Request)) error {
	tools, err := supportingTools(c)
	if err != nil {
		return err
	}
	if err := callEach(c, slices.Repeat(tools, times), vary); err != nil || stateOf(c).tasks != nil {
		return err
	}
	for _, reply := range c.Replies {
		switch {
		case reply.Result().Has("task"):
			return scenario.BlockedError{By: "tool-result-shape", Reason: "the task has no readable id"}
		case reply.IsSuccess():
			return scenario.BlockedError{By: "task-created", Reason: "the server created no task"}
		}
	}
	return scenario.Skip("no tool accepted a task with the arguments made from its inputSchema")
}

// callEach keeps the replies, and the tasks in them. Those are cancelled when the test case ends.
func callEach(c *judge.Case, tools []inventory.Tool, vary func(*probe.Request)) error {
	var round exercise.Round
	began, offered, s := time.Now(), c.Inventory(), stateOf(c)
	calls, err := exercise.CallEach(c.Conn, tools, func(_ int, t inventory.Tool) probe.Request {
		request := offered.CallRequest(t.Entry, t.Least)
		vary(&request)
		request.Negative = request.Negative || rulesOut(t.Entry, request)
		round.Requests = append(round.Requests, conns.Request{Subject: t.Subject, Request: request})
		return request
	})
	s.tasks = nil
	for _, call := range calls {
		round.Replies = append(round.Replies, call.Reply)
		if id, found := createdBy(call.Result()); found {
			t := task{tool: call.Tool, client: c.Conn.Current(), id: id, created: call.Reply.Reply}
			if ttl, limited := call.Result().Get("task", "ttl").(float64); limited {
				t.expires = began.Add(time.Duration(min(ttl, float64(lifetime.Milliseconds()))) * time.Millisecond)
			}
			s.tasks, s.unfinished = append(s.tasks, t), append(s.unfinished, t)
		}
	}
	c.OnFinish(func() { cancelUnfinished(c) })
	return c.KeepRound(round, err)
}

// cancelUnfinished stops the work that the test case has started, where the server lets it.
func cancelUnfinished(c *judge.Case) {
	const patience = time.Second
	s := stateOf(c)
	if !c.Capabilities().Declares("tasks.cancel") {
		return
	}
	var group sync.WaitGroup
	for _, t := range s.unfinished {
		group.Go(func() { t.client.Send(c.Ctx, t.request(methodCancel)).WaitAtMost(c.Ctx, patience) }) // another rule judges cancellation
	}
	group.Wait()
	s.unfinished = nil
}
