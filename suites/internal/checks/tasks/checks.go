package tasks

import (
	"fmt"
	"iter"
	"reflect"
	"slices"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/checks/tools"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/observed"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/suites/internal/schemas"
)

// checkSteps hold several replies about one task against each other.
func checkSteps() []judge.Step {
	needs := []scenario.Fact{started, judge.Replies}
	check := func(phrase string, check func(*judge.Case, *judge.Tally, task, probe.Reply)) judge.Step {
		return judge.Step{Phrase: phrase, Kind: scenario.Check, Traits: scenario.Traits{Needs: needs}, Bind: scenario.Do(func(c *judge.Case) error {
			var t judge.Tally
			for task, reply := range answered(c) {
				if !task.mayBeGone(reply) {
					check(c, &t, task, reply)
				}
			}
			return c.Conclude(t, noneKept)
		})}
	}
	asks := scenario.Traits{Phase: scenario.Working, Needs: needs}
	return []judge.Step{
		check(`each "completed" task that has not expired gives a result, and any success fits the outputSchema of its tool`, checkResult),
		check(`each task that is neither "cancelled" nor expired gives the same result or error code as the first time, apart from _meta`, checkSameOutcome),
		{Phrase: `the pages of "tasks/list" hold each task that "tasks/get" finds both before and after`, Traits: asks, Bind: scenario.Do(areListed)},
		{Phrase: `each task that had not ended is "cancelled" in the reply, and in "tasks/get" unless it is gone`, Traits: asks, Bind: scenario.Do(areCancelled)},
	}
}

// answered yields each task with the reply that the latest step got about it.
func answered(c *judge.Case) iter.Seq2[task, probe.Reply] {
	return func(yield func(task, probe.Reply) bool) {
		for _, t := range stateOf(c).tasks {
			i := slices.IndexFunc(c.Replies, func(r conns.Reply) bool {
				return r.Sent.Subject == t.tool.Subject && r.Sent.Params.Text("taskId") == t.id
			})
			if i >= 0 && !yield(t, c.Replies[i].Reply) {
				return
			}
		}
	}
}

// addWrong notes a wrong reply about a task. The detail is the method, since a step may look at two.
func addWrong(t *judge.Tally, task task, reply probe.Reply, expected string) {
	key, got := judge.OutcomeOf(reply), reply.String()
	if status := statusOf(reply); status != "" {
		key, got = flaw.WrongValue.At("$.result.status"), fmt.Sprintf("the status %q", status)
	}
	t.Add(reply.Exchange, key.Of(reply.Exchange.Name()).In(task.tool.Subject), expected, got)
}

func checkResult(c *judge.Case, t *judge.Tally, task task, reply probe.Reply) {
	t.SeeSubject(task.tool.Subject)
	switch schema := task.tool.Object.Object("outputSchema"); {
	case statusOf(task.state) != "completed":
		t.Miss(task.tool.Subject)
	case reply.Result() == nil:
		addWrong(t, task, reply, "the result of the completed task")
	case schema != nil && reply.IsSuccess():
		tools.CheckOutput(t, reply.Exchange, task.tool.Subject, reply.Result(), schemas.Compile(schema, c.Revision))
	}
}

func checkSameOutcome(_ *judge.Case, t *judge.Tally, task task, reply probe.Reply) {
	first, again := task.outcome.Result().With("_meta", nil), reply.Result().With("_meta", nil)
	if t.See(); statusOf(task.state) != "cancelled" && (!probe.SameErrorCode(task.outcome, reply) || !reflect.DeepEqual(first, again)) {
		t.Add(reply.Exchange, flaw.Unstable.In(task.tool.Subject), task.outcome.String()+" again", reply.String())
	}
}

// found returns those of the tasks that tasks/get finds.
func found(c *judge.Case, tasks []task) (kept []task, _ error) {
	for _, t := range tasks {
		reply, err := c.Conn.Ask(t.request(methodGet))
		if err != nil {
			c.Cite(reply)
			return nil, err
		}
		if reply.Result() != nil {
			kept = append(kept, t)
		}
	}
	return kept, nil
}

// areListed asks for a task both before and after, since it may expire in between.
func areListed(c *judge.Case) error {
	tasks, err := found(c, stateOf(c).tasks)
	if err != nil {
		return err
	}
	listed, err := c.Inventory().Read(c.Conn, methodList)
	if err != nil {
		return err
	}
	if listed.Cut {
		return scenario.Skip("the list of tasks is too long to read")
	}
	if tasks, err = found(c, tasks); err != nil {
		return err
	}
	var t judge.Tally
	for _, task := range tasks {
		t.See()
		if _, isListed := listed.Find(task.id); !isListed {
			key, got := flaw.Missing, "a list that ends without it"
			if listed.Last().Result() == nil {
				key, got = judge.OutcomeOf(listed.Last()), listed.Last().String()
			}
			t.Add(listed.Last().Exchange, key, "every task in the list", got)
		}
	}
	return c.Conclude(t, `"tasks/get" finds none of the tasks`)
}

func areCancelled(c *judge.Case) error {
	var t judge.Tally
	for task, reply := range answered(c) {
		after, err := c.Conn.Ask(task.request(methodGet))
		if err != nil {
			return err
		}
		said, ended := statusOf(reply), observed.IsTerminal(statusOf(after)) || after.ErrorCode() == protocol.CodeInvalidParams
		switch {
		case isUnderWay(said), reply.IsUnknownMethod(), reply.Result() == nil && isUnderWay(statusOf(after)):
			addWrong(&t, task, reply, `the status "cancelled"`)
		case reply.Result() == nil, said != "cancelled" && ended && statusOf(after) != "cancelled": // it was too late
		case isUnderWay(statusOf(after)), ended && after.Result() != nil && statusOf(after) != "cancelled":
			addWrong(&t, task, after, `the status "cancelled" from "tasks/get"`)
		default:
			t.SeeSubject(task.tool.Subject)
		}
	}
	return c.Conclude(t, "every task had ended before it could be cancelled")
}
