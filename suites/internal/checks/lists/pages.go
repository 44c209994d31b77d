package lists

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/suites/internal/steps"
)

func listEnds(c *judge.Case) error {
	switch l := steps.ListingOf(c); {
	case l.Endless != "":
		return scenario.Found(flaw.Unending.In(l.Method), "a page without nextCursor", l.Endless)
	case l.Cut:
		return fmt.Errorf("%q had not ended after %d pages", l.Method, len(l.Pages))
	case l.IsWhole():
		c.JudgeSubject(l.Method)
	}
	return nil
}

func entriesAreUnique(c *judge.Case) error {
	l := steps.ListingOf(c)
	var t judge.Tally
	if l.IsWhole() { // the second entry may be on a page that was not read
		t.JudgeList(l)
	}
	pageOf := map[string]*traffic.Exchange{}
	for _, e := range l.Entries {
		if t.See(); !e.HasID {
			continue
		}
		// A list that never ends repeats its pages, which is another rule's finding.
		if pageOf[e.ID] != nil && (l.Endless == "" || pageOf[e.ID] == e.Page.Exchange) {
			t.AddRepeat(pageOf[e.ID], e.Page.Exchange, flaw.Duplicate.In(e.Subject), "one entry", "a second one")
		}
		pageOf[e.ID] = e.Page.Exchange
	}
	return c.Conclude(t, "the list is empty")
}

func secondPageIsTheSame(c *judge.Case) error {
	l := steps.ListingOf(c)
	if err := c.Send(probe.Request{Method: l.Method, Params: tree.Object{"cursor": l.Pages[0].Result().Get("nextCursor")}}); err != nil {
		return err
	}
	idsOn := func(page probe.Reply) (ids []string) {
		for _, object := range page.Result().Objects(l.Member) {
			ids = append(ids, object.Text(l.Key))
		}
		slices.Sort(ids) // another rule judges the order
		return ids
	}
	if c.Reply().Result() == nil {
		return scenario.Found(judge.OutcomeOf(c.Reply()).In(l.Method).On(steps.OnRereading), "the second page again", c.Reply().String())
	}
	if before, now := idsOn(l.Pages[1]), idsOn(c.Reply()); !slices.Equal(before, now) {
		// The list itself may have changed meanwhile, which its first page would most likely show.
		if first, err := c.Conn.Ask(l.Request); err != nil || !slices.Equal(idsOn(first), idsOn(l.Pages[0])) {
			return cmp.Or(err, scenario.Skip("the list changes while it is read"))
		}
		return scenario.Found(flaw.Unstable.In(l.Method).On(steps.OnRereading), fmt.Sprintf("%q", before), fmt.Sprintf("%q", now))
	}
	c.Judge(flaw.Place{Subject: l.Method, Probe: steps.OnRereading})
	return nil
}

func scopeIsTheSame(c *judge.Case) error {
	l := steps.ListingOf(c)
	first := l.Pages[0].Result().Text("cacheScope")
	for i, page := range l.Pages {
		if scope := page.Result().Text("cacheScope"); scope != first && scope != "" && first != "" {
			c.ForgetEvidence()
			c.Cite(l.Pages[0], page)
			return scenario.Found(flaw.Unstable.At("$.result.cacheScope").In(l.Method), fmt.Sprintf("%q on every page", first), fmt.Sprintf("%q on page %d", scope, i+1))
		}
	}
	if l.IsWhole() {
		c.JudgeSubject(l.Method)
	}
	return nil
}
