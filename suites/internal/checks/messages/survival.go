package messages

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/exercise"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func survivalSteps() []judge.Step {
	return []judge.Step{{
		Phrase: "each connection that has called the tools still answers a harmless request, and a quick call that it has answered before",
		Help:   "Calls each tool that it may call first. Silence behind a call that has not returned is an error, not a finding.",
		Kind:   scenario.Check, Traits: scenario.Traits{Phase: scenario.Working}, Bind: scenario.Do(stillAnswers),
	}}
}

func stillAnswers(c *judge.Case) error {
	request, shared, err := harmless(c)
	if err != nil {
		return err
	}
	calls, err := c.Exercise().Calls(c.Ctx)
	if err != nil {
		return err
	}
	callers, err := callersOf(c, shared, calls)
	if err != nil {
		return err
	}
	callable, _ := c.Inventory().Callable(c.Ctx) // the calls went to those
	open := unreturned(c, callable.Tools, calls)
	for _, caller := range callers {
		client, own := caller.client, caller.calls
		silent := firstSilence(c, client, request, own)
		if silent == "" {
			continue
		}
		c.OnFinish(c.CloseAll) // which would hold up the scenarios that follow
		if open == "" {
			return stopped(silent)
		}
		// A server that works on one request at a time may just be busy with the call that is open.
		if silent = firstSilence(c, client, request, own); silent == "" {
			continue
		}
		if err := stopsAfterOne(c, request, calls); err != nil {
			return err
		}
		return fmt.Errorf("a call of %s has not returned, and %s has had no response since: the server is stuck, or needs a longer --timeout", open, silent)
	}
	return nil
}

// caller is a connection, and the calls that it has had answered.
type caller struct {
	client *probe.Client
	calls  []exercise.Call
}

func callersOf(c *judge.Case, shared *probe.Client, calls []exercise.Call) ([]caller, error) {
	if c.Custom {
		return []caller{{shared, calls}}, nil
	}
	capable, err := c.Exercise().CapableClient(c.Ctx)
	inviting, plain := caller{client: capable}, caller{client: shared}
	for _, call := range calls {
		if call.Plain {
			plain.calls = append(plain.calls, call)
		} else {
			inviting.calls = append(inviting.calls, call)
		}
	}
	return []caller{inviting, plain}, err
}

// unreturned names the tools with a call that is still open. Any of them may be holding up the others.
func unreturned(c *judge.Case, tools []inventory.Tool, calls []exercise.Call) string {
	var open []string
	for _, t := range tools {
		if !wasAnswered(calls, t, t.Full) || !c.Custom && !wasAnswered(calls, t, t.Least) {
			open = append(open, t.Subject)
		}
	}
	return strings.Join(open[:min(len(open), 5)], " or ")
}

func stopped(silent string) error {
	return scenario.Found(flaw.NoReply, "a response after a tool call has returned", "none to "+silent)
}

// firstSilence names the request that is not answered, if there is one.
func firstSilence(c *judge.Case, client *probe.Client, idle probe.Request, calls []exercise.Call) string {
	unanswered := func(request probe.Request) bool {
		reply := askWithin(c, client, request, c.Server.Timeout)
		c.Cite(reply)
		return isSilent(reply) && !client.Lost() // the end of a process is left to request-answered
	}
	if unanswered(idle) {
		return idle.Method
	}
	quick := slices.DeleteFunc(slices.Clone(calls), func(call exercise.Call) bool { return call.Took >= exercise.LongEnoughToCancel })
	if len(quick) == 0 {
		return ""
	}
	again := exercise.Quickest(quick).Sent
	again.Params = maps.Clone(again.Params)
	delete(again.Params, "_meta") // its progress token has been used
	const tries = 2               // what a tool depends on may hang once
	for range tries {
		if !unanswered(again.Request) {
			return ""
		}
	}
	return "another call of " + again.Subject
}

// stopsAfterOne repeats the calls that have returned, one at a time, in a process that has no other to work on.
func stopsAfterOne(c *judge.Case, idle probe.Request, calls []exercise.Call) error {
	calls = slices.DeleteFunc(slices.Clone(calls), func(call exercise.Call) bool { return call.Plain })
	if c.Server.Transport != features.Stdio || len(calls) == 0 {
		return nil
	}
	if err := c.Conn.UseNew(conns.EveryCapability()); err != nil {
		return err
	}
	for _, call := range calls {
		reply := askWithin(c, c.Conn.Current(), call.Sent.Request, c.Server.Timeout)
		if isSilent(reply) {
			return nil
		}
		c.ForgetEvidence()
		c.Cite(reply)
		if silent := firstSilence(c, c.Conn.Current(), idle, []exercise.Call{call}); silent != "" {
			return stopped(silent + ", after a call of " + call.Tool.Subject)
		}
	}
	return nil
}
