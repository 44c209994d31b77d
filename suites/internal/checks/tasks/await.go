package tasks

import (
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/observed"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func awaitSteps() []judge.Step {
	awaits := scenario.Traits{Phase: scenario.Working, Gives: []scenario.Fact{started}}
	return []judge.Step{
		{
			Phrase: `the client starts a task of each tool that supports them, sends "tasks/result" at once, and after the answer "tasks/get"`,
			Help:   "Leaves out a task whose result takes longer than --timeout.", Traits: awaits, Bind: scenario.Do(haveAwaited),
		},
		{
			Phrase: "a finished task of each tool that supports them", Traits: awaits, Bind: scenario.Do(haveFinished),
			Help: `Starts them, awaits "tasks/result", and keeps those that "tasks/get" then shows as ended.`,
		},
	}
}

// sharedTasks are the awaited tasks that the built-in rules share.
type sharedTasks struct{ conns.Memo[[]task] }

func haveAwaited(c *judge.Case) error {
	if _, err := supportingTools(c); err != nil {
		return err
	}
	if !c.Custom {
		client, err := c.Exercise().CapableClient(c.Ctx) // it answers any question
		if err != nil {
			return err
		}
		c.Conn.Use(client)
	}
	client, err := c.Conn.Client()
	if err != nil {
		return err
	}
	run := func() ([]task, error) {
		runner := c.NewCase(c.Ctx)
		defer runner.Finish()
		runner.Custom = c.Custom
		runner.Conn.Use(client)
		return runToEnd(runner, client)
	}
	s := stateOf(c)
	if c.Custom {
		s.tasks, err = run()
	} else {
		s.tasks, err = judge.PerRun[sharedTasks](c).Get(run)
	}
	s.tasks = slices.Clone(s.tasks)
	return err
}

// runToEnd runs a task of each tool to its end. A twin of each is cancelled first and looked at
// last, when its work would have ended too, so that the passive rules see one that comes back or goes on.
func runToEnd(c *judge.Case, client *probe.Client) ([]task, error) {
	s := stateOf(c)
	withProgress := func(r *probe.Request) {
		asTask(r)
		r.Params["_meta"] = tree.Object{protocol.MetaProgressToken: "task-" + client.NewID().String()}
	}
	var twins []task
	if c.Capabilities().Declares("tasks.cancel") && !c.Custom {
		if err := startEach(c, 1, withProgress); err != nil {
			return nil, err
		}
		twins = s.tasks
		cancelUnfinished(c)
	}
	if err := startEach(c, 1, withProgress); err != nil {
		return nil, err
	}
	var group errgroup.Group
	for i := range s.tasks {
		group.Go(func() error { return s.tasks[i].await(c.Conn) })
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	s.unfinished = slices.DeleteFunc(slices.Clone(s.tasks), func(t task) bool { return observed.IsTerminal(statusOf(t.state)) })
	answered := slices.DeleteFunc(s.tasks, func(t task) bool { return t.outcome.Response == nil })
	if len(answered) == 0 {
		return nil, scenario.Skip("no task ended within --timeout")
	}
	for _, twin := range twins {
		_, _ = c.Conn.Ask(slowly(twin.request(methodGet))) // for the passive rules
	}
	return answered, nil
}

// slowly is for requests that a server with one worker holds up behind a tasks/result.
func slowly(request probe.Request) probe.Request {
	request.MayBeSlow = true
	return request
}

// await lets the server do the waiting, so that nothing is polled. A slow task has no outcome.
func (t *task) await(conn *conns.Conn) error {
	outcome, err := conn.Ask(slowly(t.request(methodResult)))
	if err == nil {
		t.outcome = outcome
		t.state, err = conn.Ask(slowly(t.request(methodGet)))
	}
	if errors.As(err, new(scenario.SkippedError)) {
		t.outcome = probe.Reply{}
		return nil
	}
	return err
}

func haveFinished(c *judge.Case) error {
	if err := haveAwaited(c); err != nil {
		return err
	}
	s := stateOf(c)
	early := slices.ContainsFunc(s.tasks, func(t task) bool { return isUnderWay(statusOf(t.state)) })
	s.tasks = slices.DeleteFunc(s.tasks, func(t task) bool { return !observed.IsTerminal(statusOf(t.state)) })
	if len(s.tasks) == 0 && early {
		return scenario.BlockedError{By: "task-result-waits", Reason: "no task was seen to end"}
	}
	return scenario.Given(len(s.tasks) > 0, "the server kept no task after its result")
}
