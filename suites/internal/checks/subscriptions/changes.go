package subscriptions

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

const (
	watchesLists    scenario.Fact = "a client that has read the lists"
	watchesResource scenario.Fact = "a client that has subscribed to the resource"
)

func changeSteps() []judge.Step {
	gives := func(facts ...scenario.Fact) scenario.Traits {
		return scenario.Traits{Phase: scenario.Changing, Gives: facts}
	}
	afterCall := func(fact scenario.Fact) scenario.Traits {
		return scenario.Traits{Phase: scenario.Changing, Needs: []scenario.Fact{fact, judge.Replies}}
	}
	return []judge.Step{
		{
			Phrase: `the config names a tool as "roles.{role}"`, Kind: scenario.Precondition, Traits: gives(),
			Bind: scenario.With(func(c *judge.Case, w *written) error {
				_, err := c.Inventory().ToolFor(c.Ctx, inventory.Role(w.Arg(0)))
				return err
			}),
		},
		{Phrase: "a new client that listens for changes has read each list", Traits: gives(watchesLists), Bind: scenario.Do(watchLists)},
		{Phrase: `a new client has subscribed to the resource of "roles.changedResource"`, Traits: gives(watchesResource), Bind: scenario.Do(watchResource)},
		{
			Phrase: `the client calls the tool of "roles.{role}"`, Traits: gives(judge.Replies),
			Bind: scenario.With(func(c *judge.Case, w *written) error { return callToolOf(c, inventory.Role(w.Arg(0))) }),
		},
		{
			Phrase: "each list that has changed is announced within half of the timeout, if the server declares listChanged for it", Traits: afterCall(watchesLists),
			Bind: scenario.Do(changedListsAreAnnounced),
		},
		{
			Phrase: "an update of that resource, or of a part of it, is announced within half of the timeout", Kind: scenario.Check, Traits: afterCall(watchesResource),
			Bind: scenario.Do(updateIsAnnounced),
		},
	}
}

// watched holds the lists as they were before a change.
type watched struct{ lists []*inventory.Listing }

// watch makes a client of the scenario's own, on which notifications can arrive.
func watch(c *judge.Case, filter tree.Object) error {
	if err := c.Conn.UseNew(conns.EveryCapability()); err != nil {
		return err
	}
	switch client := c.Conn.Current(); {
	case c.Revision.Modern():
		if !c.Subscribe(c.Ctx, client, filter, protocol.ID{}).IsAcknowledged() {
			return scenario.BlockedError{By: "listen-acknowledged", Reason: "the subscription was not acknowledged"}
		}
	case c.HasGETStream():
		stream := client.Send(c.Ctx, probe.Request{Verb: http.MethodGet}).WaitAtMost(c.Ctx, c.Server.Timeout)
		return scenario.Given(stream.Status == http.StatusOK && stream.IsEventStream(), "the server offers no stream for notifications")
	}
	return nil
}

func watchLists(c *judge.Case) error {
	if err := watch(c, c.Inventory().EveryChange(c.Ctx)); err != nil {
		return err
	}
	before := judge.PerCase[watched](c)
	for _, method := range c.Inventory().DeclaredLists() {
		l, err := c.Inventory().Read(c.Conn, method)
		if err != nil {
			return err
		}
		before.lists = append(before.lists, l)
	}
	return nil
}

func watchResource(c *judge.Case) error {
	uri := c.Inventory().Hints.ChangedResource
	if uri == "" {
		return scenario.Skip("no URI is given in the config as roles.changedResource")
	}
	if err := watch(c, tree.Object{"resourceSubscriptions": []any{uri}}); err != nil || c.Revision.Modern() {
		return err
	}
	if err := c.Send(probe.Request{Method: protocol.MethodSubscribe, Params: tree.Object{"uri": uri}}); err != nil || c.Reply().Result() != nil {
		return err
	}
	return scenario.BlockedError{By: "resource-subscribe-offered", Reason: "the subscription got " + c.Reply().String()}
}

func callToolOf(c *judge.Case, role inventory.Role) error {
	tool, err := c.Inventory().ToolFor(c.Ctx, role)
	if err != nil {
		return err
	}
	if err := c.Send(c.Inventory().CallRequest(tool.Entry, tool.Least)); err != nil || c.Reply().IsSuccess() {
		return err
	}
	return fmt.Errorf("the tool of roles.%s got %s; check its arguments in the config, under arguments.tools", role, c.Reply())
}

// announcementLimit is how long a notification may take, since servers gather changes before they send one.
func announcementLimit(c *judge.Case) time.Duration { return c.Server.Timeout / 2 }

// awaitNotification reports whether one that fits comes after the latest request was sent.
func awaitNotification(c *judge.Case, method string, fits func(params tree.Object) bool) bool {
	call := c.Reply().Exchange
	return c.Conn.Current().Await(c.Ctx, announcementLimit(c), func() bool {
		return slices.ContainsFunc(c.Server.Log.Output(call.Session), func(frame *traffic.Frame) bool {
			return frame.Seq > call.Seq && slices.ContainsFunc(frame.Messages, func(m *traffic.Message) bool { return m.Method == method && fits(m.Params()) })
		})
	})
}

func changedListsAreAnnounced(c *judge.Case) error {
	var t judge.Tally
	for _, before := range judge.PerCase[watched](c).lists {
		after, err := c.Inventory().Read(c.Conn, before.Method)
		if err != nil {
			return err
		}
		if !c.Capabilities().Declares(before.Capability+".listChanged") || !before.IsWhole() || !after.IsWhole() || inventory.SameEntries(before, after) {
			continue
		}
		method := "notifications/" + before.Capability + "/list_changed"
		if t.SeeSubject(before.Method); !awaitNotification(c, method, func(tree.Object) bool { return true }) {
			t.Add(c.Reply().Exchange, flaw.Missing.In(before.Method), method, fmt.Sprintf("none within %s", announcementLimit(c)))
		}
	}
	return c.Conclude(t, "the tool of roles.changesList changed no list for which the server declares listChanged")
}

func updateIsAnnounced(c *judge.Case) error {
	uri := c.Inventory().Hints.ChangedResource
	subject := inventory.Named("resource", uri)
	c.JudgeSubject(subject)
	if awaitNotification(c, protocol.NotifyResourceUpdated, func(params tree.Object) bool { return covers([]any{uri}, params.Text("uri")) }) {
		return nil
	}
	return cmp.Or(c.Ctx.Err(), scenario.Found(flaw.Missing.In(subject), protocol.NotifyResourceUpdated, fmt.Sprintf("none within %s", announcementLimit(c))))
}
