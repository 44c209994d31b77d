package grammar

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// assertion is a Then that has been read.
type assertion struct {
	quantifier Quantifier
	selector   Selector
	test       Test
	// exception is the text of unless, and empty if there is none.
	exception string
	unless    Test
}

func (a assertion) run(c *judge.Case) error {
	selection, err := a.selector.All(c)
	if err != nil {
		return err
	}
	onePasses := false
	if a.quantifier == Some {
		if onePasses, err = a.findOne(selection); err != nil {
			return err
		}
	}
	f := findings{limit: selection.MaxFlaws, counts: map[string]int{}}
	if selection.List != nil {
		f.JudgeList(selection.List)
	}
	none := selection.None
	if !selection.IsEmpty() {
		none = "there is no " + a.selector.Written
	}
	for item := range selection.Items {
		if selection.List == nil && a.test.Tally == nil {
			f.Judge(item.Place) // one that is left out cannot have the flaw
		}
		switch {
		case !a.selector.Admits(item):
		case a.excepts(item):
			none = "each " + a.selector.Written + " " + a.exception
		case !onePasses || a.test.Holds(item):
			f.check(item, a.test)
		}
	}
	if selection.ResultsOf != "" {
		return cmp.Or(c.ConcludeResults(f.Tally, selection.ResultsOf, none), f.unjudged)
	}
	return f.conclude(c, none)
}

func (a assertion) excepts(item Item) bool { return a.exception != "" && a.unless.Holds(item) }

// findOne reports whether an item passes. If none of several does, no single one is to blame.
func (a assertion) findOne(selection Selection) (bool, error) {
	tried := 0
	for item := range selection.Items {
		if !a.selector.Admits(item) || a.excepts(item) {
			continue
		}
		if tried++; a.test.Holds(item) {
			return true, nil
		}
	}
	if tried > 1 {
		return false, scenario.Found(flaw.Missing, "one that passes", fmt.Sprintf("none among %d", tried))
	}
	return false, nil
}

// Check holds one item to a test.
func Check(item Item, test Test) error {
	var f findings
	f.check(item, test)
	return f.conclude(item.Case, "")
}

type findings struct {
	judge.Tally
	leftTo   scenario.BlockedError
	unjudged error
	// limit, if set, is on the counts of findings by subject.
	limit  int
	counts map[string]int
}

func (f *findings) check(item Item, test Test) {
	if test.Tally != nil {
		test.Tally(&f.Tally, item)
		return
	}
	if f.See(); test.Holds(item) {
		return
	}
	for _, found := range test.Explain(item, true) {
		if found.Unjudged != nil {
			f.unjudged = found.Unjudged
			continue
		}
		if f.limit > 0 {
			if f.counts[item.Place.Subject]++; f.counts[item.Place.Subject] > f.limit {
				return
			}
		}
		if item.Name != "" {
			found.Got += " in " + item.Name
		}
		if found.LeftTo.By != "" {
			f.leftTo = found.LeftTo
		}
		f.Add(item.Evidence, item.keyOf(found.Key), found.Expected, found.Got)
	}
}

// keyOf puts the item's detail and place into a key, which may have a subject and a probe of its own.
func (i Item) keyOf(key flaw.Key) flaw.Key {
	if i.Rekey != nil {
		key = i.Rekey(key)
	}
	kind, probe, _ := strings.Cut(key.Code, "@")
	key.Code = kind
	return key.Of(i.Detail).On(probe).On(i.Place.Probe).In(cmp.Or(i.Place.Subject, key.Subject))
}

func (f *findings) conclude(c *judge.Case, none string) error {
	err := c.Conclude(f.Tally, none)
	if broken, ok := errors.AsType[scenario.BrokenError](err); ok && f.leftTo.By != "" {
		f.leftTo.Otherwise = broken
		return f.leftTo
	}
	return cmp.Or(err, f.unjudged)
}
