package tasks

import (
	"slices"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/observed"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

const (
	noneKept     = "the server kept no task long enough"
	noneReported = "the server reported no task"
)

func subjects() []grammar.Subject {
	ofTasks := scenario.Traits{Needs: []scenario.Fact{started}}
	return []grammar.Subject{
		{
			Term: grammar.Term{
				Phrase: "task", Traits: ofTasks,
				Help: `Each that the latest step to start tasks has given, as that step last saw it. As a reply, an awaited task is the answer to "tasks/result".`,
			},
			Has: grammar.JSON | grammar.Message, Variable: "task", Select: selectTasks,
		},
		{Term: grammar.Term{Phrase: "pair of task ids", Help: "The ids of each two of those, as an array.", Traits: ofTasks}, Has: grammar.JSON, Select: selectPairs},
		{
			Term: grammar.Term{
				Phrase: "task status notification, or result of {strings}", Traits: scenario.Traits{Phase: scenario.Passive},
				Help: `Each "notifications/tasks/status" in the whole run, and each result of those methods.`,
			},
			Has: grammar.JSON | grammar.Message | grammar.HTTP, Select: selectReports,
		},
	}
}

func selectTasks(c *judge.Case, _ []grammar.Arg) (grammar.Selection, error) {
	var kept []grammar.Item
	for _, t := range stateOf(c).tasks {
		item := grammar.Item{Path: "$.result.task", Reply: t.created, Place: flaw.Place{Subject: t.tool.Subject}, Evidence: t.created.Exchange}
		value := t.created.Result().Object("task")
		if t.outcome.Response != nil {
			value, item.Path, item.Reply, item.Evidence = t.state.Result(), "$.result", t.outcome, t.state.Exchange
			item.Name = `"tasks/get", after the answer to "tasks/result"`
		}
		if value == nil {
			continue
		}
		if isUnderWay(statusOf(t.state)) {
			item.Evidence = t.outcome.Exchange // that answer is what came too early
		}
		item.Value = map[string]any(value.With("taskId", t.id)) // another id from tasks/get is one rule's finding
		kept = append(kept, item)
	}
	return grammar.Selection{Items: slices.Values(kept), None: noneKept}, nil
}

func selectPairs(c *judge.Case, _ []grammar.Arg) (grammar.Selection, error) {
	var pairs []grammar.Item
	tasks := stateOf(c).tasks
	for i, later := range tasks {
		for _, earlier := range tasks[:i] {
			pairs = append(pairs, grammar.Item{Value: []any{earlier.id, later.id}, Path: "$.result.task.taskId", Evidence: later.created.Exchange})
		}
	}
	return grammar.Selection{Items: slices.Values(pairs), None: "the server accepted only one task at a time"}, nil
}

// selectReports makes the kind of message the subject: which task it happened to be about is not what is wrong.
func selectReports(c *judge.Case, args []grammar.Arg) (grammar.Selection, error) {
	var reports []*traffic.Message
	for _, m := range c.Traffic.Messages {
		if m.Method == notifyStatus || m.Result() != nil && observed.Answers(m, args[0].Words...) {
			reports = append(reports, m)
		}
	}
	items := grammar.ItemsOf(reports, func(m *traffic.Message) grammar.Item {
		item := grammar.MessageItem(m)
		item.Place, item.Name = flaw.Place{Subject: m.Name()}, ""
		return item
	})
	return grammar.Selection{Items: items, None: noneReported}, nil
}
