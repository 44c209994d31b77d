package subscriptions

import (
	"cmp"
	"errors"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

const listened scenario.Fact = "a subscription to look at"

func listenSteps() []judge.Step {
	return []judge.Step{
		{
			Phrase: `the server declares some "listChanged", or "resources.subscribe"`, Kind: scenario.Precondition,
			Bind: scenario.Do(func(c *judge.Case) error {
				return cmp.Or(c.Unusable(), scenario.Given(c.Inventory().AnnouncesChanges(), "the server declares neither listChanged nor subscribe"))
			}),
		},
		{
			Phrase: "the client listens to each list and to a resource, with the id {json}", Traits: scenario.Traits{Gives: []scenario.Fact{listened}},
			Bind: func(w *written) (action, error) {
				var id protocol.ID
				err := id.UnmarshalJSON(w.JSON(w.Args[0]))
				return func(c *judge.Case) error { return listen(c, id) }, err
			},
		},
		{
			Phrase: "the first message of the subscription is its acknowledgment, with the subscription id {json}", Kind: scenario.Check,
			Traits: scenario.Traits{Needs: []scenario.Fact{listened}},
			Bind:   scenario.With(func(c *judge.Case, w *written) error { return acknowledgedFirst(c, w.Arg(0)) }),
		},
	}
}

// listen keeps the subscription's first message in the place of a response, and then ends it.
func listen(c *judge.Case, id protocol.ID) error {
	filter := c.Inventory().EveryChange(c.Ctx)
	client, err := c.Conn.Client()
	if err != nil {
		return err
	}
	subscription := c.Subscribe(c.Ctx, client, filter, id)
	defer subscription.Abandon(c.Ctx)
	reply := subscription.Reply
	reply.Response = subscription.First
	if c.Keep(reply); subscription.First != nil && !reply.Exchange.IsHTTP() {
		c.CiteTraffic(subscription.First)
	}
	if errors.Is(reply.Err, probe.ErrTimeout) {
		return nil
	}
	return c.Conn.Obstacle(client, subscription.Request, subscription.Reply)
}

func acknowledgedFirst(c *judge.Case, id string) error {
	switch first := c.Reply().Response; {
	case first == nil || first.IsResponse():
		return c.Expect(false, protocol.NotifyAcknowledged)
	case first.Method != protocol.NotifyAcknowledged:
		return scenario.Found(flaw.Unexpected, protocol.NotifyAcknowledged+" first", first.Method)
	case conns.SubscriptionOf(first).String() != id:
		return scenario.Found(subscriptionIDFlaw(first), "the subscription id "+id, first.Params().Describe("_meta", protocol.MetaSubscriptionID))
	}
	return nil
}
