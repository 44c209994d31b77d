package steps

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/internal/spelling"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/observed"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func notifications() []step {
	gets := func(phrase, help string) step {
		return step{Phrase: phrase, Help: help, Kind: scenario.Check, Bind: func(w *written) (action, error) {
			n, err := notificationOf(w)
			return n.arrives, err
		}}
	}
	subscribes := scenario.With(func(c *judge.Case, w *written) error { return subscribe(c, w.Arg(0)) })
	return []step{
		{Phrase: "the client has subscribed to the resource {string}", Help: "Subscribes on the current connection, in the way of the revision, until the scenario ends.", Traits: works, Bind: subscribes},
		gets("the client gets {string}", "Waits up to --timeout for that notification. One that came earlier in the scenario counts, once."),
		gets("the client gets {string} with {json}", `The same, with params that match, such as {"uri": "notes://today"}.`),
		{
			Phrase: "the client does not get {string}", Help: "None has come that no step has expected, and none comes during one more round trip.", Kind: scenario.Check,
			Bind: func(w *written) (action, error) {
				n, err := notificationOf(w)
				return n.staysAway, err
			},
		},
	}
}

// listeners holds the clients that have asked for changes of lists, as 2026-07-28 wants.
type listeners struct {
	conns.Memos[*probe.Client, bool]
}

// attend makes the scenario's client hear all that a host would, from now on.
func attend(c *judge.Case) {
	client := c.Conn.Current()
	client.AnswerWith(workflowOf(c).inputs.answer)
	if c.Conn.Listen(); c.Revision.Modern() && c.Inventory().AnnouncesChanges() {
		_, _ = judge.PerRun[listeners](c).Get(client, func() (bool, error) {
			ctx, cancel := context.WithTimeout(c.Ctx, conns.StreamOpeningLimit) // a built-in rule reports a server that is silent
			defer cancel()
			filter := tree.Object{"toolsListChanged": true, "promptsListChanged": true, "resourcesListChanged": true}
			return c.Subscribe(ctx, client, filter, protocol.ID{}).IsAcknowledged(), nil
		})
	}
	for _, m := range c.MessagesBeside(client.Opened()) {
		if !m.IsResponse() {
			workflowOf(c).heard[m] = true
		}
	}
}

func subscribe(c *judge.Case, uri string) error {
	client, err := c.Conn.Client()
	if err != nil {
		return err
	}
	if !c.Revision.Modern() {
		request := probe.Request{Method: protocol.MethodSubscribe, Params: tree.Object{"uri": uri}}
		if err := cmp.Or(c.Send(request), c.Expect(c.Reply().IsSuccess(), "the subscription to be accepted")); err != nil {
			return err
		}
		request.Method = protocol.MethodUnsubscribe
		c.OnFinish(func() { client.Send(c.Ctx, request).WaitAtMost(c.Ctx, c.Server.Timeout) })
		return nil
	}
	subscription := c.Subscribe(c.Ctx, client, tree.Object{"resourceSubscriptions": []any{uri}}, protocol.ID{})
	c.OnFinish(func() { subscription.Abandon(c.Ctx) })
	if c.Keep(subscription.Reply); !subscription.IsAcknowledged() {
		return c.Expect(false, protocol.NotifyAcknowledged)
	}
	if accepted := subscription.First.Params(); len(accepted.Array("notifications", "resourceSubscriptions")) == 0 {
		return scenario.Found(flaw.Missing.At("$.params.notifications.resourceSubscriptions"), "the subscription to be accepted", "an acknowledgment of "+accepted.Describe("notifications"))
	}
	return nil
}

// notification is one that a step expects.
type notification struct {
	method string
	params any // a pattern
	words  string
}

func notificationOf(w *written) (n notification, err error) {
	n = notification{method: w.Arg(0), params: map[string]any{}, words: w.Arg(0)}
	if len(w.Args) > 1 {
		text := w.JSON(w.Args[1])
		n.params, _ = jsonmatch.Parse(text) // a mistake in it has been noted
		n.words += " with " + string(text)
	}
	// A misspelt one would never come, which "does not get" would take for a pass.
	meant := "notifications/" + strings.TrimPrefix(n.method, "notifications/")
	if !slices.Contains(definedNotifications, meant) {
		meant = n.method
	}
	if nearest := spelling.Nearest(meant, definedNotifications); nearest != "" && nearest != n.method && spelling.Distance(nearest, meant) <= 3 {
		return n, fmt.Errorf("no revision has the notification %q; the nearest is %q", n.method, nearest)
	}
	return n, nil
}

var definedNotifications = []string{
	protocol.NotifyToolsChanged, protocol.NotifyPromptsChanged, protocol.NotifyResourcesChanged, protocol.NotifyResourceUpdated,
	protocol.NotifyProgress, protocol.NotifyLog, protocol.NotifyCancelled,
}

// await returns the first one that no step has had yet, or nil. others are those with other params.
func (n notification) await(c *judge.Case, limit time.Duration) (found *traffic.Message, others int, err error) {
	client, err := c.Conn.Client()
	if err != nil {
		return nil, 0, err
	}
	heard := workflowOf(c).heard
	client.Await(c.Ctx, limit, func() bool {
		others = 0
		for _, frame := range client.Output() {
			for _, m := range frame.Messages {
				if m.Method != n.method || heard[m] {
					continue
				}
				if jsonmatch.Matches(map[string]any(m.Params()), n.params) {
					found, heard[m] = m, true
					return true
				}
				others++
			}
		}
		return client.Lost()
	})
	if found != nil {
		c.CiteTraffic(found)
	}
	return found, others, nil
}

func (n notification) arrives(c *judge.Case) error {
	found, others, err := n.await(c, c.Server.Timeout)
	switch {
	case found != nil, err != nil:
		return err
	case others > 0:
		return scenario.Found(flaw.WrongValue.At("$.params"), n.words, fmt.Sprintf("%d with other params", others))
	}
	return scenario.Found(flaw.Missing, n.words, fmt.Sprintf("none within %s", c.Server.Timeout))
}

func (n notification) staysAway(c *judge.Case) error {
	if _, err := c.Conn.Ask(probe.Request{Method: c.SentinelMethod()}); err != nil {
		return err
	}
	found, _, err := n.await(c, observed.CrossStreamSkew)
	if found != nil {
		return scenario.Found(flaw.Unexpected, "no "+n.words, "one")
	}
	return err
}
