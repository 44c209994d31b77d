package exttasks

import (
	"cmp"
	"slices"
	"time"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func listenSteps() []judge.Step {
	return []judge.Step{
		{
			Phrase: "a task from each tool that answers with one, followed to its end while the client listens for it",
			Help:   "Each is then polled, cancelled and polled again. So is a twin that was cancelled at the start, and another while the client still listens.", Traits: starts, Bind: scenario.Do(followToEnd),
		},
		{
			Phrase: "a subscription to the started tasks gets the error {int} if it declares no capability",
			Help:   `Skips a server without "subscriptions/listen".`, Traits: ofStarted, Bind: scenario.With(isRefused),
		},
	}
}

func subscribe(c *judge.Case, manner probe.Request) conns.Subscription {
	var ids []any
	for _, t := range stateOf(c).tasks {
		ids = append(ids, t.ID)
	}
	s := c.SubscribeWith(c.Ctx, c.Conn.Current(), tree.Object{"taskIds": ids}, manner)
	if s.Reply.Response == nil {
		c.OnFinish(func() { s.Abandon(c.Ctx) })
	}
	return s
}

func isRefused(c *judge.Case, w *scenario.Written) error {
	s := subscribe(c, probe.Request{Capabilities: tree.Object{}, Negative: true})
	expected := "error " + w.Arg(0)
	switch c.Keep(s.Reply); {
	case s.Reply.IsUnknownMethod():
		return scenario.Skip("the server offers no subscriptions")
	case s.IsAcknowledged():
		return scenario.Found(flaw.Accepted, expected, "an acknowledgment")
	}
	return c.Expect(s.Reply.Response.IsErrorWith(w.Int(0)), expected)
}

// followToEnd also makes the traffic in which the passive rules see a task that changes after its end, or news of one that nobody listens for.
func followToEnd(c *judge.Case) error {
	twins, err := startAll(c)
	if err != nil {
		return err
	}
	look := func(t *task) error { return t.look(c.Ctx) }
	cancel := func(t *task) error {
		_, err := c.Conn.Ask(t.Request(protocol.MethodCancelTask))
		return cmp.Or(err, look(t))
	}
	if err := each(twins, cancel); err != nil {
		return err
	}
	s := stateOf(c)
	if s.tasks, err = startAll(c); err != nil {
		return err
	}
	subscription := subscribe(c, probe.Request{Capabilities: conns.EveryExtension()})
	deadline := time.Now().Add(c.Server.Timeout)
	err = each(s.tasks, func(t *task) error {
		if err := look(t); err != nil {
			return err
		}
		agreed := subscription.IsAcknowledged() && slices.Contains(subscription.First.Params().Array("notifications", "taskIds"), any(t.ID))
		t.promised = agreed && !t.Status().HasEnded()
		if err := t.Follow(c.Ctx, deadline).Err; err != nil {
			return err
		}
		return cmp.Or(look(t), cancel(t))
	})
	if subscription.IsAcknowledged() {
		others, _ := startAll(c) // without any, there is less to see
		err = cmp.Or(err, each(others, cancel))
	}
	s.tasks = slices.DeleteFunc(s.tasks, func(t *task) bool { return !hasOutcome(c, t) })
	return cmp.Or(err, each(twins, look), scenario.Given(len(s.tasks) > 0, "no task ended within --timeout"))
}

func hasOutcome(c *judge.Case, t *task) (has bool) {
	c.Server.Log.Inspect(func() { has = t.Traffic.Outcome != nil })
	return has
}

func isAnnounced(item grammar.Item, t *task) bool {
	return item.Case.Conn.Current().Await(item.Case.Ctx, time.Second, func() bool {
		return slices.ContainsFunc(t.Traffic.States, func(m *traffic.Message) bool { return m.Method == protocol.NotifyTask && statusOf(m).HasEnded() })
	})
}
