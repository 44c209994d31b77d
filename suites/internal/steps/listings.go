package steps

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// Listed is given by the steps that read a list, for the subjects "page" and "entry".
const Listed scenario.Fact = `a list to look at: put "the client reads every page of …" before it`

// ListingOf returns the list that the scenario has read last.
func ListingOf(c *judge.Case) *inventory.Listing { return judge.PerCase[latestList](c).Listing }

type latestList struct{ *inventory.Listing }

func listings() (steps []step) {
	for _, method := range inventory.OfferLists {
		noun := inventory.Kinds[method].Noun
		for _, form := range []struct {
			verb, help string
			wanted     bool
		}{{"is listed", "Reads every page of " + method + " anew.", true}, {"is not listed", "The opposite.", false}} {
			steps = append(steps, step{
				Phrase: "the " + noun + " {string} " + form.verb, Help: form.help, Kind: scenario.Check,
				Bind: scenario.With(func(c *judge.Case, w *written) error { return isListed(c, method, w.Arg(0), form.wanted) }),
			})
		}
	}
	list := func(phrase, help string, kind scenario.Kind, read func(*judge.Case, string) (*inventory.Listing, error)) step {
		return step{Phrase: phrase, Help: help, Kind: kind, Traits: scenario.Traits{Gives: []scenario.Fact{Listed}}, Bind: func(w *written) (action, error) {
			return func(c *judge.Case) (err error) {
				judge.PerCase[latestList](c).Listing, err = read(c, w.Args[0])
				return err
			}, checkList(w.Args[0])
		}}
	}
	return append(steps,
		list("the client reads every page of {string}", `Reads a list, such as "tools/list", for the subjects "page" and "entry".`, scenario.Action, readList),
		list("the server answers {string}", `Reads a list, such as "tools/list", which the server has to declare and to answer.`, scenario.Check,
			func(c *judge.Case, method string) (*inventory.Listing, error) {
				return c.Inventory().Offered(c.Ctx, method)
			}),
		list("{string} has more than one page", "The same, and there has to be a second page.", scenario.Check, hasPages),
	)
}

func checkList(method string) error {
	if !inventory.IsList(method) {
		return fmt.Errorf("%q is not a list; the lists are %s", method, strings.Join(slices.Sorted(maps.Keys(inventory.Kinds)), ", "))
	}
	return nil
}

func readList(c *judge.Case, method string) (*inventory.Listing, error) {
	l, err := c.Inventory().List(c.Ctx, method)
	return citeList(c, l), err
}

func citeList(c *judge.Case, l *inventory.Listing) *inventory.Listing {
	if c.Cite(l.Last()); l.Cut {
		c.Remark(fmt.Sprintf("read the first %d pages only", len(l.Pages)))
	}
	return l
}

// OnRereading is the probe for a page that is asked for a second time.
const OnRereading = "again"

func hasPages(c *judge.Case, method string) (*inventory.Listing, error) {
	l, err := c.Inventory().Offered(c.Ctx, method)
	if err != nil {
		return nil, err
	}
	if len(l.Pages) == 1 {
		c.JudgeSubject(method) // what was wrong with its paging is gone
		c.Judge(flaw.Place{Subject: method, Probe: OnRereading})
		return nil, scenario.Skip("no list has a second page")
	}
	return citeList(c, l), nil
}

// find looks for an entry in a list that it reads anew. A list that fails is a finding.
func find(c *judge.Case, method, id string) (l *inventory.Listing, entry inventory.Entry, err error) {
	if l, err = c.Inventory().Read(c.Conn, method); err != nil {
		return l, entry, err
	}
	if method == protocol.MethodListTools {
		judge.PerRun[knownTools](c).Listing = l
	}
	entry, found := l.Find(id)
	if !found && l.Last().Result() == nil {
		c.Cite(l.Last())
		err = scenario.Found(judge.OutcomeOf(l.Last()), "a list of "+l.Noun+"s", l.Last().String())
	}
	return l, entry, err
}

func notListed(l *inventory.Listing, id string) error {
	return scenario.Found(flaw.Missing, "a "+inventory.Named(l.Noun, id), fmt.Sprintf("the %ss %s", l.Noun, tree.Show(l.IDs())))
}

func isListed(c *judge.Case, method, id string, wanted bool) error {
	switch l, entry, err := find(c, method, id); {
	case err != nil, entry.HasID && wanted:
		return err
	case entry.HasID:
		c.Cite(entry.Page)
		return scenario.Found(flaw.Unexpected, "no "+entry.Subject, "it in the list")
	case wanted:
		return notListed(l, id)
	case l.Cut:
		return fmt.Errorf("the list had not ended after %d pages", len(l.Pages))
	}
	return nil
}
