package exttasks

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

const started scenario.Fact = `tasks to look at: put a step such as "a task from each tool that answers with one" before it`

var (
	starts    = scenario.Traits{Phase: scenario.Working, Gives: []scenario.Fact{started, judge.Replies}}
	ofStarted = scenario.Traits{Phase: scenario.Working, Needs: []scenario.Fact{started}}
)

// state is that of a test case.
type state struct{ tasks []*task }

func stateOf(c *judge.Case) *state { return judge.PerCase[state](c) }

// task is one that a scenario has started.
type task struct {
	*probe.Task
	subject string
	// answers are the client's to what it waits for.
	answers tree.Object
	// promised is set if the server has agreed to notify the client of it, before it ended.
	promised bool
}

// look polls once.
func (t *task) look(ctx context.Context) error {
	return t.Poll(ctx, time.Now(), func() bool { return true })
}

func startSteps() []judge.Step {
	given := func(phrase, help string, start func(*judge.Case) ([]*task, error)) judge.Step {
		return judge.Step{Phrase: phrase, Help: help, Traits: starts, Bind: scenario.Do(func(c *judge.Case) (err error) {
			stateOf(c).tasks, err = start(c)
			return err
		})}
	}
	return []judge.Step{
		given("a task from each tool that answers with one", "Of up to four that the run may call, in the Tasks extension. They are cancelled when the scenario ends.", startAll),
		given("a task from each tool that answers with one, and another once that is cancelled", "The same, twice.", startTwice),
		given("a task that waits for input, from each tool that has one", "The same, polled until it asks.", startWaiting),
	}
}

func startAll(c *judge.Case) ([]*task, error) { return start(c, func(tool) bool { return true }) }

func start(c *judge.Case, suits func(tool) bool) (tasks []*task, _ error) {
	tools, err := toolsOf(c)
	if err != nil {
		return nil, err
	}
	for _, t := range tools {
		if !suits(t) {
			continue
		}
		created, err := call(c, t.call)
		switch {
		case created != nil && created.ID != "":
			c.OnFinish(func() { created.Cancel(c.Ctx) })
			tasks = append(tasks, &task{Task: created, subject: t.Subject})
		case created != nil:
			return nil, scenario.BlockedError{By: "ext-tasks-shape", Reason: "the task has no readable id"}
		case err != nil && !scenario.IsSkip(err):
			return nil, err
		}
	}
	c.Replies = nil
	for _, t := range tasks {
		c.Replies = append(c.Replies, conns.Reply{Reply: t.Handle, Sent: conns.Request{Subject: t.subject}})
	}
	return tasks, scenario.Given(tasks != nil, "no tool answered with such a task")
}

// call gives any input that the tool wants ahead of its task.
func call(c *judge.Case, request probe.Request) (*probe.Task, error) {
	const maxRounds = 3
	request.KeepsTask, request.Capabilities = true, conns.EveryExtension()
	for round := 0; ; round++ {
		reply, err := c.Conn.Ask(request)
		if err != nil {
			return nil, err
		}
		if !reply.AsksForInput() || round == maxRounds {
			return c.Conn.Current().TaskOf(request, reply), nil
		}
		request = c.Conn.Current().Retry(request, reply.Result())
	}
}

// startTwice cancels in between, since a server may give the same call the task that is already at work on it.
func startTwice(c *judge.Case) ([]*task, error) {
	first, err := startAll(c)
	if err != nil {
		return nil, err
	}
	for _, t := range first {
		t.Cancel(c.Ctx)
	}
	second, err := startAll(c)
	return append(first, second...), err
}

func startWaiting(c *judge.Case) ([]*task, error) {
	tasks, err := start(c, func(t tool) bool { return t.asks })
	if err != nil {
		return nil, err
	}
	deadline := time.Now().Add(c.Server.Timeout)
	err = each(tasks, func(t *task) error {
		return t.Poll(c.Ctx, deadline, func() bool { return len(t.Latest.Result().Object("inputRequests")) > 0 })
	})
	tasks = slices.DeleteFunc(tasks, func(t *task) bool {
		t.answers = t.Answers()
		return t.Status() != protocol.TaskNeedsInput || len(t.answers) == 0
	})
	return tasks, cmp.Or(err, scenario.Given(len(tasks) > 0, "no task came to ask for input"))
}

// each works on the tasks side by side. One that is too slow or gives no result is no obstacle to the others.
func each(tasks []*task, work func(*task) error) error {
	var group errgroup.Group
	for _, t := range tasks {
		group.Go(func() error {
			if err := conns.TaskObstacle(work(t)); !scenario.IsSkip(err) {
				return err
			}
			return nil
		})
	}
	return group.Wait()
}

func startedSubjects() []grammar.Subject {
	return []grammar.Subject{
		{
			Term: grammar.Term{
				Phrase: "started task", Traits: ofStarted,
				Help: `Each that the latest such step has given, in the Tasks extension. ${task} has its "taskId", and the client's "answers" to what it waits for.`,
			},
			Has: grammar.JSON, Variable: "task",
			Select: func(c *judge.Case, _ []grammar.Arg) (grammar.Selection, error) {
				return grammar.Selection{Items: grammar.ItemsOf(stateOf(c).tasks, func(t *task) grammar.Item {
					value := map[string]any{"taskId": t.ID, "answers": plain(t.answers)}
					return grammar.Item{Value: value, Path: "$.result", Place: flaw.Place{Subject: t.subject}, Evidence: t.Handle.Exchange}
				})}, nil
			},
		},
		{
			Term: grammar.Term{Phrase: "pair of ids of started tasks", Help: "Of each two of those, as an array.", Traits: ofStarted}, Has: grammar.JSON,
			Select: func(c *judge.Case, _ []grammar.Arg) (grammar.Selection, error) {
				var pairs []grammar.Item
				for i, later := range stateOf(c).tasks {
					for _, earlier := range stateOf(c).tasks[:i] {
						pairs = append(pairs, grammar.Item{Value: []any{earlier.ID, later.ID}, Path: "$.result.taskId", Evidence: later.Handle.Exchange})
					}
				}
				return grammar.Selection{Items: slices.Values(pairs), None: "the server made only one task"}, nil
			},
		},
	}
}

// plain returns an object as decoded JSON.
func plain(object tree.Object) any {
	value, _ := tree.Parse([]byte(tree.Show(object))) // it has just been encoded
	return value
}

// taskBehind returns the started task that an item is, or is a reply about.
func taskBehind(item grammar.Item) *task {
	id := tree.AsObject(item.Value).Text("taskId")
	if m := item.Reply.Response; m != nil && m.Answers != nil {
		id = m.Answers.Params().Text("taskId")
	}
	for _, t := range stateOf(item.Case).tasks {
		if t.ID == id {
			return t
		}
	}
	return nil
}

// ofTask returns a predicate of a started task, or of a reply about one. got words its flaw.
func ofTask(phrase, help string, looks grammar.Aspect, key flaw.Key, wants, got string, holds func(grammar.Item, *task) bool) grammar.Predicate {
	predicate := grammar.Fixed(phrase, help, looks, grammar.Test{
		Holds: func(item grammar.Item) bool { t := taskBehind(item); return t != nil && holds(item, t) },
		Explain: func(_ grammar.Item, want bool) []grammar.Flaw {
			return []grammar.Flaw{{Key: key, Expected: grammar.Expecting(wants, want), Got: map[bool]string{true: got, false: wants}[want]}}
		},
	})
	predicate.Traits = ofStarted
	return predicate
}

func startedPredicates() []grammar.Predicate {
	return []grammar.Predicate{
		ofTask("is about a task that has ended by itself", `A poll now shows it as "completed" or "failed".`, grammar.Message,
			flaw.WrongValue, "a task that has ended", "one that has not", func(item grammar.Item, t *task) bool {
				_ = t.look(item.Case.Ctx) // without a status, it has not
				return t.Status() == protocol.TaskCompleted || t.Status() == protocol.TaskFailed
			}),
		ofTask("still asks for all that its task waits for", "Its inputRequests have each key that the task had when it was started.", grammar.Message,
			flaw.Missing.At("$.result.inputRequests"), "each request that has had no answer", "a task without one of them", func(item grammar.Item, t *task) bool {
				return !slices.ContainsFunc(slices.Collect(maps.Keys(t.answers)), func(key string) bool { return !item.Reply.Result().Has("inputRequests", key) })
			}),
		ofTask("stops asking for those answers within half of the timeout", "A started task is polled until it has none of those keys.", grammar.JSON,
			flaw.Unending.At("$.result.inputRequests"), "a task that goes on once it has its input", "one that still asks under the same key", hasMovedOn),
		ofTask("has been promised notifications", "The server has acknowledged a subscription to it while it was under way.", grammar.JSON,
			flaw.Missing, "a task in the acknowledgment", "none", func(_ grammar.Item, t *task) bool { return t.promised }),
		ofTask("has its end announced within a second", `By "notifications/tasks".`, grammar.JSON,
			flaw.Missing, "a notification that the task has ended", "none", isAnnounced),
	}
}

func hasMovedOn(item grammar.Item, t *task) bool {
	err := t.Poll(item.Case.Ctx, time.Now().Add(item.Case.Server.Timeout/2), func() bool {
		return !slices.ContainsFunc(slices.Collect(maps.Keys(t.answers)), func(key string) bool { return t.Latest.Result().Has("inputRequests", key) })
	})
	return !errors.Is(err, probe.ErrTimeout) || t.Latest.Result() == nil // a poll that was put off shows nothing
}
