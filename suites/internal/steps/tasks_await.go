package steps

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// haveAwaitedTasks takes the tasks that all scenarios share. Their client answers any question.
func (w *World) haveAwaitedTasks() (err error) {
	if _, err = w.taskTools("optional", "required"); err != nil {
		return err
	}
	if w.client, err = w.capableClient(); err != nil {
		return err
	}
	awaited, err := once(w.Exam, "awaited tasks", func() ([]task, error) {
		runner := w.NewWorld(w.ctx)
		runner.client = w.client
		defer runner.cancelTasks()
		return runner.runTasks()
	})
	w.tasks = slices.Clone(awaited)
	return err
}

// runTasks runs a task of each tool to its end. A twin of each is cancelled first and looked at
// last, when its work would have ended too, so that the passive rules see one that comes back.
func (w *World) runTasks() ([]task, error) {
	var twins []task
	if w.capabilities().Declares("tasks.cancel") {
		if err := w.haveNewTasks(1); err != nil {
			return nil, err
		}
		twins = w.tasks
		w.cancelTasks()
	}
	tools, err := w.taskTools("optional", "required")
	if err != nil {
		return nil, err
	}
	err = w.callForTasks(tools, func(i int, t tool) probe.Request {
		request := w.taskRequest(t)
		request.Params["_meta"] = tree.Object{protocol.MetaProgressToken: fmt.Sprintf("task-%d", i)}
		return request
	})
	if err = cmp.Or(err, w.someTaskStarted()); err != nil {
		return nil, err
	}
	var group errgroup.Group
	for i := range w.tasks {
		group.Go(func() error { return w.await(&w.tasks[i]) })
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	w.unfinished = slices.DeleteFunc(slices.Clone(w.tasks), func(t task) bool { return isTerminal(statusOf(t.state)) })
	answered := slices.DeleteFunc(w.tasks, func(t task) bool { return t.outcome.Response == nil })
	if len(answered) == 0 {
		return nil, scenario.Skip("no task ended within --timeout")
	}
	for _, twin := range twins {
		_, _ = w.askPatiently(slowly(twin.request(methodGetTask))) // for the passive rules
	}
	return answered, nil
}

// slowly is for requests that a server with one worker holds up behind a tasks/result.
func slowly(request probe.Request) probe.Request {
	request.MayBeSlow = true
	return request
}

// await lets the server do the waiting, so that nothing is polled. A slow task has no outcome.
func (w *World) await(t *task) error {
	outcome, err := w.askPatiently(slowly(t.request(methodTaskResult)))
	if err == nil {
		t.outcome = outcome
		t.state, err = w.askPatiently(slowly(t.request(methodGetTask)))
	}
	if errors.As(err, new(scenario.SkippedError)) {
		t.outcome = probe.Reply{}
		return nil
	}
	return err
}

func (w *World) haveFinishedTasks() error {
	if err := w.haveAwaitedTasks(); err != nil {
		return err
	}
	early := slices.ContainsFunc(w.tasks, func(t task) bool { return isUnderWay(statusOf(t.state)) })
	w.tasks = slices.DeleteFunc(w.tasks, func(t task) bool { return !isTerminal(statusOf(t.state)) })
	if len(w.tasks) == 0 && early {
		return scenario.BlockedError{By: "task-result-waits", Reason: "no task was seen to end"}
	}
	return given(len(w.tasks) > 0, "the server kept no task after its result")
}
