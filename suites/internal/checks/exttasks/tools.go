package exttasks

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// maxTools is small because a task is costly work, and several scenarios start their own.
const maxTools = 4

// tool is one that has answered with a task.
type tool struct {
	inventory.Tool
	call probe.Request
	// outcome is that of its task, if that has ended in time.
	outcome *traffic.Message
	asks    bool
	// garbled is set if its task has ended, and does not say how.
	garbled bool
}

// kind tells apart the tools that show different sides of the extension.
func (t tool) kind() string {
	return fmt.Sprint(t.asks, t.outcome == nil, t.outcome != nil && t.outcome.IsError(), t.outcome.IsToolError())
}

type knownTools struct{ conns.Memo[[]tool] }

// toolsOf returns a few of the tools that the run may call and that answer with a task. Nothing in their definitions says so.
func toolsOf(c *judge.Case) ([]tool, error) {
	known := judge.PerRun[knownTools](c)
	if c.Custom {
		known = judge.PerCase[knownTools](c)
	}
	tools, err := known.Get(func() ([]tool, error) { return findTools(c) })
	if len(tools) > maxTools {
		c.Remark(fmt.Sprintf("tried %d of the %d tools that answer with a task", maxTools, len(tools)))
	}
	return slices.Clone(tools[:min(len(tools), maxTools)]), err
}

func findTools(c *judge.Case) (tools []tool, _ error) {
	if _, err := c.Exercise().Calls(c.Ctx); err != nil {
		return nil, err
	}
	offered, err := c.Exercise().Invited(c.Ctx)
	if err != nil {
		return nil, err
	}
	callable, err := offered.Callable(c.Ctx)
	if err != nil {
		return nil, err
	}
	tasks := tasksSoFar(c)
	for _, t := range callable.Tools {
		first := slices.IndexFunc(tasks, func(task *traffic.Task) bool {
			params := task.Call.Params()
			return params.Text("name") == t.ID && tree.Show(params.Get("arguments")) == tree.Show(t.Full)
		})
		if first >= 0 {
			found := tool{Tool: t, call: offered.CallRequest(t.Entry, t.Full)}
			c.Server.Log.Inspect(func() {
				task := tasks[first]
				found.outcome, found.asks = task.Outcome, task.Rounds != nil
				found.garbled = task.Outcome == nil && slices.ContainsFunc(task.States, func(m *traffic.Message) bool {
					return statusOf(m) == protocol.TaskCompleted || statusOf(m) == protocol.TaskFailed
				})
			})
			tools = append(tools, found)
		}
	}
	if tools == nil && slices.ContainsFunc(offered.EntriesIfAny(c.Ctx, protocol.MethodListTools), func(e inventory.Entry) bool { return offered.WhyNotCalled(e) != "" }) {
		return nil, scenario.Skip("no tool that the run may call answers with a task; --call-tools all calls the others too")
	}
	// One of each kind comes first.
	slices.SortFunc(tools, func(a, b tool) int { return cmp.Compare(a.ID, b.ID) })
	seen, rank := map[string]int{}, map[string]int{}
	for _, t := range tools {
		rank[t.ID] = seen[t.kind()]
		seen[t.kind()]++
	}
	slices.SortStableFunc(tools, func(a, b tool) int { return rank[a.ID] - rank[b.ID] })
	return tools, scenario.Given(tools != nil, "no tool answers with a task")
}

func callOfEach() grammar.Request {
	return grammar.Request{
		Term: grammar.Term{
			Phrase: "the call of each tool that answers with a task", Help: "Of up to four that the run may call, in the Tasks extension. A task is followed to its end.",
			Traits: scenario.Traits{Phase: scenario.Working, Gives: []scenario.Fact{judge.Replies}},
		},
		Send: func(c *judge.Case, s grammar.Sending) error {
			tools, err := toolsOf(c)
			if err != nil {
				return err
			}
			var requests []conns.Request
			for _, t := range tools {
				s.Vary(&t.call)
				requests = append(requests, conns.Request{Subject: t.Subject, Request: t.call})
			}
			return c.SendEach(requests)
		},
	}
}

func callPredicates() []grammar.Predicate {
	ofTool := func(phrase, help, wants string, holds func(probe.Reply, tool) bool) grammar.Predicate {
		test := grammar.ReplyTest(wants, judge.OutcomeOf, nil)
		test.Holds = func(item grammar.Item) bool {
			tools, _ := toolsOf(item.Case) // without any, it does not hold
			return slices.ContainsFunc(tools, func(t tool) bool { return t.Subject == item.Place.Subject && holds(item.Reply, t) })
		}
		predicate := grammar.Fixed(phrase, help, grammar.Message, test)
		predicate.Phase = scenario.Working
		return predicate
	}
	return []grammar.Predicate{
		grammar.Fixed("comes by way of a task", "It is the outcome of one, in the Tasks extension.", grammar.Message,
			grammar.ReplyTest("the outcome of a task", judge.OutcomeOf, func(reply probe.Reply) bool { return reply.Task != nil })),
		ofTool("is for a tool whose task has failed", `With the same arguments, its task had the status "failed".`, `this, from a call whose task is "failed"`,
			func(_ probe.Reply, t tool) bool { return t.outcome != nil && t.outcome.IsError() }),
		ofTool("may be the tool's own refusal", "An error that its task has had too, or may have, or isError from any tool but a read-only one whose task has succeeded.",
			"the tool's own refusal", isOwnRefusal),
	}
}

func isOwnRefusal(reply probe.Reply, t tool) bool {
	asTask := probe.Reply{Response: t.outcome}
	if reply.IsToolError() {
		return !asTask.IsSuccess() || !t.IsReadOnly()
	}
	return reply.IsError() && (t.garbled || asTask.IsError() && probe.SameErrorCode(reply, asTask))
}
