package steps

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/suites/internal/schemas"
)

func (w *World) taskCheckSteps(v *scenario.Vocabulary) {
	v.Add(scenario.Shared, `each result that is no error has a "task"`, func() error {
		var t tally
		for _, reply := range w.replies {
			if completes(reply.Reply) {
				if t.seeSubject(reply.name); !reply.Result().Has("task") {
					t.add(reply.Exchange, flaw.Missing.At("$.result.task").In(reply.name), `a result with a "task"`, reply.String())
				}
			}
		}
		return w.conclude(t, "no tool accepted a task with the arguments made from its inputSchema")
	})
	for phrase, check := range map[string]func(*tally, task){
		`each new task is "working", unless it has been updated since its creation`:      checkBeginning,
		"each reply is the task that was asked for":                                      checkIdentity,
		`no task is "working" or "input_required"`:                                       checkEnded,
		"each completed task gives a result, which matches the outputSchema of its tool": w.checkResult,
		"each task gives the same outcome as when it ended":                              checkSameOutcome,
	} {
		v.Add(scenario.Shared, phrase, func() error { return w.everyTask(check, "the server kept no task long enough") })
	}
	v.Add(scenario.Shared, `each task whose result has isError is "failed", and each failed task has a statusMessage`, func() error {
		return w.everyTask(checkFailure, "no task failed")
	})
	v.Add(scenario.Shared, "no two tasks have the same id", func() error {
		return w.everyTaskPair(flaw.Duplicate, "a new id for each task", func(a, b string) bool { return a != b })
	})
	v.Add(scenario.Shared, "any two different ids differ in at least {int} characters", func(least int) error {
		return w.everyTaskPair(flaw.WrongValue, "ids with a random part", func(a, b string) bool { return a == b || differingCharacters(a, b) >= least })
	})
	v.Add(scenario.Working, `the pages of "tasks/list" hold each task that "tasks/get" finds`, w.tasksAreListed)
	v.Add(scenario.Working, `each task that had not ended is "cancelled" in the reply, and in "tasks/get" unless it is gone`, w.tasksAreCancelled)
}

func (w *World) everyTask(check func(*tally, task), nothingToSee string) error {
	var t tally
	for _, task := range w.tasks {
		if !task.mayBeGone(task.reply) {
			check(&t, task)
		}
	}
	return w.conclude(t, nothingToSee)
}

// addTask notes a wrong reply about a task. The detail is the method, since a step may look at two.
func (t *tally) addTask(task task, reply probe.Reply, expected string) {
	key, got := outcomeOf(reply), reply.String()
	if status := statusOf(reply); status != "" {
		key, got = flaw.WrongValue.At("$.result.status"), fmt.Sprintf("the status %q", status)
	}
	t.add(reply.Exchange, key.Of(reply.Exchange.Name()).In(task.tool.subject), expected, got)
}

// checkBeginning allows for a task that has moved on before the response was written.
func checkBeginning(t *tally, task task) {
	state := task.reply.Result().Object("task")
	status := state.Text("status")
	if t.seeSubject(task.tool.subject); status != "working" && status != "" && state.Text("lastUpdatedAt") == state.Text("createdAt") {
		t.add(task.reply.Exchange, flaw.WrongValue.At("$.result.task.status").In(task.tool.subject), `the status "working"`, fmt.Sprintf("the status %q", status))
	}
}

func checkIdentity(t *tally, task task) {
	id, named := task.reply.Result().Get("taskId").(string) // a result without one has the wrong shape
	key, place := outcomeOf(task.reply), flaw.Place{Subject: task.tool.subject}
	if named {
		key = flaw.WrongValue.At("$.result.taskId")
	}
	if task.reply.Negative {
		place.Probe = "other-metadata"
	}
	if t.seeAt(place); task.reply.Result() == nil || named && id != task.id {
		t.add(task.reply.Exchange, key.In(place.Subject).On(place.Probe), "the task that taskId names", task.reply.String())
	}
}

func checkEnded(t *tally, task task) {
	if task.state.Result() == nil {
		return
	}
	if t.seeSubject(task.tool.subject); isUnderWay(statusOf(task.state)) {
		t.add(task.outcome.Exchange, outcomeOf(task.outcome).In(task.tool.subject), "no answer until the task has ended",
			fmt.Sprintf("%s while the task was %q", task.outcome, statusOf(task.state)))
	}
}

func (w *World) checkResult(t *tally, task task) {
	t.seeSubject(task.tool.subject)
	switch schema := task.tool.Object.Object("outputSchema"); {
	case statusOf(task.state) != "completed":
		t.miss(task.tool.subject)
	case task.reply.Result() == nil:
		t.addTask(task, task.reply, "the result of the completed task")
	case schema != nil && completes(task.reply):
		t.checkOutput(task.reply.Exchange, task.tool.subject, task.reply.Result(), schemas.Compile(schema, w.Revision))
	}
}

func checkSameOutcome(t *tally, task task) {
	first, again := task.outcome.Result().With("_meta", nil), task.reply.Result().With("_meta", nil)
	if t.see(); statusOf(task.state) != "cancelled" && (!sameErrorCode(task.outcome, task.reply) || !reflect.DeepEqual(first, again)) {
		t.add(task.reply.Exchange, flaw.Unstable.In(task.tool.subject), task.outcome.String()+" again", task.reply.String())
	}
}

func checkFailure(t *tally, task task) {
	switch status := statusOf(task.state); {
	case status == "failed":
		if t.seeSubject(task.tool.subject); task.state.Result().Text("statusMessage") == "" {
			t.add(task.state.Exchange, missingOr(flaw.WrongValue, "$.result", task.state.Result(), "statusMessage").In(task.tool.subject), "a statusMessage that says what failed", task.state.Result().Describe("statusMessage"))
		}
	case status == "completed" && task.outcome.IsToolError():
		t.addTask(task, task.state, `the status "failed" for a result with isError`)
	}
}

func (w *World) everyTaskPair(key flaw.Key, expected string, ok func(a, b string) bool) error {
	var t tally
	for i, later := range w.tasks {
		for _, earlier := range w.tasks[:i] {
			if t.see(); !ok(earlier.id, later.id) {
				t.add(later.reply.Exchange, key.At("$.result.task.taskId"), expected, fmt.Sprintf("%q and %q", earlier.id, later.id))
			}
		}
	}
	return w.conclude(t, "the server accepted only one task at a time")
}

func differingCharacters(a, b string) int {
	same := 0
	for i := range min(len(a), len(b)) {
		if a[i] == b[i] {
			same++
		}
	}
	return max(len(a), len(b)) - same
}

// tasksAreListed asks for a task both before and after, since it may expire in between.
func (w *World) tasksAreListed() error {
	if err := w.sendForTasks(methodGetTask, nil); err != nil {
		return err
	}
	w.tasks = slices.DeleteFunc(w.tasks, func(t task) bool { return t.reply.Result() == nil })
	listed, err := w.listAfresh(methodListTasks)
	if err != nil {
		return err
	}
	if listed.cut {
		return scenario.Skip("the list of tasks is too long to read")
	}
	if err := w.sendForTasks(methodGetTask, nil); err != nil {
		return err
	}
	var t tally
	for _, task := range w.tasks {
		if task.reply.Result() == nil {
			continue
		}
		if t.see(); !slices.ContainsFunc(listed.entries, func(e entry) bool { return e.is(task.id) }) {
			key, got := flaw.Missing, "a list that ends without it"
			if listed.last().Result() == nil {
				key, got = outcomeOf(listed.last()), listed.last().String()
			}
			t.add(listed.last().Exchange, key, "every task in the list", got)
		}
	}
	return w.conclude(t, `"tasks/get" finds none of the tasks`)
}

func (w *World) tasksAreCancelled() error {
	var t tally
	for _, task := range w.tasks {
		after, err := w.ask(task.request(methodGetTask))
		if err != nil {
			return err
		}
		said, ended := statusOf(task.reply), isTerminal(statusOf(after)) || after.ErrorCode() == protocol.CodeInvalidParams
		switch {
		case isUnderWay(said), isUnknownMethod(task.reply), task.reply.Result() == nil && isUnderWay(statusOf(after)):
			t.addTask(task, task.reply, `the status "cancelled"`)
		case task.reply.Result() == nil, said != "cancelled" && ended && statusOf(after) != "cancelled": // it was too late
		case isUnderWay(statusOf(after)), ended && after.Result() != nil && statusOf(after) != "cancelled":
			t.addTask(task, after, `the status "cancelled" from "tasks/get"`)
		default:
			t.seeSubject(task.tool.subject)
		}
	}
	return w.conclude(t, "every task had ended before it could be cancelled")
}
