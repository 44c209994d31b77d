package lists

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/suites/internal/steps"
)

// startupSteps are about the lists as a host meets them: once, right after the handshake.
func startupSteps() []judge.Step {
	needsList := []scenario.Fact{steps.Listed}
	return []judge.Step{
		{
			Phrase: "the list has at most {int} entries", Help: "The one that the scenario has read, over all its pages.", Kind: scenario.Check,
			Traits: scenario.Traits{Needs: needsList}, Bind: scenario.With(func(c *judge.Case, w *scenario.Written) error { return isNoLonger(c, w.Int(0)) }),
		},
		{
			Phrase: "the first page has every entry, or fewer than {int}", Help: "Of the list that the scenario has read.", Kind: scenario.Check,
			Traits: scenario.Traits{Needs: needsList}, Bind: scenario.With(func(c *judge.Case, w *scenario.Written) error { return fitsOnePage(c, w.Int(0)) }),
		},
		{
			Phrase: "a later reading of the list has no further entry, unless a change was announced",
			Help:   "Late in the run. That is no sooner than 1 s after a first reading with one entry, and 3 s after one with none.",
			Traits: scenario.Traits{Phase: scenario.Changing, Needs: needsList}, Bind: scenario.Do(hasNotGrown),
		},
		{
			Phrase: "a new session gets the list at once, if it gets it half a second later", Help: `Right after its "notifications/initialized" was accepted.`,
			Traits: scenario.Traits{Phase: scenario.Isolated, Needs: needsList}, Bind: scenario.Do(isReadyAtOnce),
		},
		{
			Phrase: "reading the list {int} times does not announce a change each time", Help: "On a connection that listens for announcements.",
			Traits: scenario.Traits{Phase: scenario.Isolated, Needs: needsList}, Bind: scenario.With(func(c *judge.Case, w *scenario.Written) error { return readsQuietly(c, w.Int(0)) }),
		},
	}
}

func isNoLonger(c *judge.Case, most int) error {
	l := steps.ListingOf(c)
	if listed := len(l.Entries); listed > most {
		c.Cite(l.Last())
		return scenario.Found(flaw.WrongValue, fmt.Sprintf("at most %d entries", most), fmt.Sprint(listed))
	}
	return nil
}

func fitsOnePage(c *judge.Case, least int) error {
	l := steps.ListingOf(c)
	first, all := len(l.Pages[0].Result().Objects(l.Member)), len(slices.Compact(slices.Sorted(slices.Values(l.IDs()))))
	if first >= least && first < all {
		c.Cite(l.Pages[0])
		return scenario.Found(flaw.Missing, "every entry on the first page", fmt.Sprintf("%d of %d", first, all))
	}
	return nil
}

// announcements counts the notifications of a change to the list, in the session of a reply.
func announcements(c *judge.Case, l *inventory.Listing, beside probe.Reply) int {
	method := "notifications/" + l.Capability + "/list_changed"
	return len(slices.DeleteFunc(c.MessagesBeside(beside), func(m *traffic.Message) bool { return m.Method != method }))
}

// hasNotGrown waits only where the first list looks like a placeholder, so that few runs pay for it.
func hasNotGrown(c *judge.Case) error {
	loading := map[int]time.Duration{0: 3 * time.Second, 1: time.Second}
	first := steps.ListingOf(c)
	if len(first.Pages) > maxRereadPages || !first.IsWhole() || first.IsHeavy() {
		return scenario.Skip("the list is too long to read again")
	}
	if rest := loading[len(first.Entries)] - time.Since(first.Began); rest > 0 && !probe.Pause(c.Ctx, rest) {
		return context.Cause(c.Ctx)
	}
	later, err := c.Inventory().Read(c.Conn, first.Method)
	if err != nil {
		return err
	}
	if c.Cite(later.Last()); !later.IsWhole() || len(later.Entries) <= len(first.Entries) || announcements(c, first, later.Last()) > 0 {
		return nil
	}
	return scenario.Found(flaw.Unstable, "the whole list at the first request, or a notification", fmt.Sprintf("%d entries at first and %d later, unannounced", len(first.Entries), len(later.Entries)))
}

func isReadyAtOnce(c *judge.Case) error {
	if err := c.Conn.Adopt(c.Dial(c.Ctx, c.Revision)); err != nil {
		return err
	}
	client := c.Conn.Current()
	if opening := client.Do(c.Ctx, client.Initialize()); opening.Result() == nil {
		c.Withdraw(opening)
		return conns.FurtherConnectionFailed(opening)
	}
	client.Do(c.Ctx, probe.Request{Method: protocol.NotifyInitialized, Notification: true})
	request := steps.ListingOf(c).Request
	request.Negative = true
	early, err := c.Conn.Ask(request)
	if c.Keep(early); err != nil || early.Result() != nil || !probe.Pause(c.Ctx, probe.Settling) {
		return err
	}
	later, err := c.Conn.Ask(request)
	if c.Cite(later); err != nil || later.Result() == nil {
		return scenario.Skip("a further session does not get the list at all")
	}
	c.Server.SettlesLate()
	return scenario.Found(judge.OutcomeOf(early), "the list", early.String())
}

func readsQuietly(c *judge.Case, times int) error {
	if err := c.Conn.UseDisposable(); err != nil {
		return err
	}
	client, l := c.Conn.Current(), steps.ListingOf(c)
	if c.HasGETStream() {
		conns.OpenStream(c.Ctx, client)
	}
	for range times {
		before := announcements(c, l, client.Opened())
		reply, err := c.Conn.Ask(l.Request)
		if c.Keep(reply); err != nil {
			return err
		}
		// An announcement that the request has set off comes ahead of the answers to these, or on another stream soon after.
		for range 2 {
			client.Do(c.Ctx, probe.Request{Method: protocol.MethodPing})
		}
		if announcements(c, l, client.Opened()) == before {
			return nil
		}
	}
	return scenario.Found(flaw.Unexpected, "no announcement for a mere reading", fmt.Sprintf("one after each of %d readings", times))
}
