package lists

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/suites/internal/schemas"
)

const reread scenario.Fact = `readings to compare: put "two clients in turn read each list again" before it`

// rereading is one list as the shared client first read it, as another client then did, and as the first did again.
type rereading struct {
	first, other, again *inventory.Listing
	// restless is set if even readings at the same moment all differ.
	restless bool
}

// maxRereadPages keeps a long list from being read three times.
const maxRereadPages = 20

func rereadings(c *judge.Case) ([]rereading, error) {
	return judge.PerRun[conns.Memo[[]rereading]](c).Get(func() (all []rereading, _ error) {
		firsts, err := rereadable(c)
		if err != nil {
			return nil, err
		}
		if all = unchangedOnSpare(c, firsts); all != nil {
			return all, nil
		}
		other := c.Pool.Conn(c.Ctx)
		defer other.Close()
		if err := other.UseNew(tree.Object{}); err != nil {
			return nil, err
		}
		all = make([]rereading, len(firsts))
		var reading errgroup.Group
		reading.SetLimit(c.Jobs)
		for i, first := range firsts {
			reading.Go(func() (err error) {
				all[i], err = readAgain(c, first, other)
				return err
			})
		}
		if err := reading.Wait(); err != nil {
			return nil, err
		}
		all = slices.DeleteFunc(all, func(r rereading) bool { return r.other.Cut || !r.again.IsWhole() })
		return all, scenario.Given(len(all) > 0, "no list could be read to its end again")
	})
}

func readAgain(c *judge.Case, first *inventory.Listing, other *conns.Conn) (r rereading, err error) {
	r.first = first
	if r.other, err = c.Inventory().Read(other, first.Method); err != nil {
		return r, err
	}
	if r.again, err = c.Inventory().Read(c.Conn, first.Method); err != nil {
		return r, err
	}
	err = ruleOutTime(c, &r, other)
	return r, err
}

// rereadable returns the first readings of the lists that are worth reading again.
func rereadable(c *judge.Case) (firsts []*inventory.Listing, failure error) {
	for _, method := range inventory.OfferLists {
		first, err := c.Inventory().Offered(c.Ctx, method)
		if err == nil && len(first.Pages) <= maxRereadPages && first.IsWhole() && !first.IsHeavy() {
			firsts = append(firsts, first)
		} else if !scenario.IsSkip(err) {
			failure = cmp.Or(failure, err)
		}
	}
	if firsts == nil {
		return nil, cmp.Or(failure, scenario.Skip("the server has no list of up to %d small pages", maxRereadPages))
	}
	return firsts, nil
}

// unchangedOnSpare saves a launch, by reading on the process that negative probes share. Those may have harmed it,
// so it returns nil on any difference, for a new process to decide. 2026-07-28 demands more, and always gets one.
func unchangedOnSpare(c *judge.Case, firsts []*inventory.Listing) (all []rereading) {
	spare := c.Pool.Conn(c.Ctx)
	defer spare.Close()
	if c.Server.Transport != features.Stdio || c.Revision.Modern() || spare.UseDisposable() != nil {
		return nil
	}
	samePage := func(a, b probe.Reply) bool {
		return reflect.DeepEqual(withoutCursor(a.Result()), withoutCursor(b.Result()))
	}
	for _, first := range firsts {
		other, err := c.Inventory().Read(spare, first.Method)
		if err != nil || !other.IsWhole() || !slices.EqualFunc(first.Pages, other.Pages, samePage) {
			return nil
		}
		all = append(all, rereading{first: first, other: other, again: first})
	}
	return all
}

// withoutCursor leaves out what each process may word in its own way.
func withoutCursor(page tree.Object) tree.Object {
	if _, more := page.LookupText("nextCursor"); more {
		return page.With("nextCursor", "")
	}
	return page
}

// ruleOutTime looks closer at readings that differ, since a list may change over time.
func ruleOutTime(c *judge.Case, r *rereading, other *conns.Conn) (err error) {
	if inventory.SameEntries(r.first, r.other) {
		return nil
	}
	if !inventory.SameEntries(r.first, r.again) {
		if c.Revision.Modern() {
			r.restless, err = differsEveryTime(c, r.first.Method)
		}
		return err
	}
	if c.Server.Transport != features.Stdio || !c.Revision.Modern() && (!r.dependsOnClient(c) || len(r.other.Entries) >= len(r.first.Entries)) {
		return nil
	}
	// The other process is the younger one, and may still be loading.
	const pause = 100 * time.Millisecond
	for deadline := time.Now().Add(c.Server.Timeout); err == nil && !inventory.SameEntries(r.first, r.other) && time.Now().Before(deadline); {
		if !probe.Pause(c.Ctx, pause) {
			return c.Ctx.Err()
		}
		r.other, err = c.Inventory().Read(other, r.first.Method)
	}
	return err
}

func differsEveryTime(c *judge.Case, method string) (bool, error) {
	var readings [8]*inventory.Listing
	var group errgroup.Group
	for i := range readings {
		group.Go(func() (err error) {
			readings[i], err = c.Inventory().Read(c.Conn, method)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return false, err
	}
	for i, reading := range readings {
		if slices.ContainsFunc(readings[:i], func(earlier *inventory.Listing) bool { return inventory.SameEntries(earlier, reading) }) {
			return false, nil
		}
	}
	return true, nil
}

func listsAreTheSame(c *judge.Case) error {
	all, err := rereadings(c)
	var t judge.Tally
	for _, r := range all {
		if c.Revision.Modern() && r.first.Method == protocol.MethodListResourceTemplates {
			continue // the sentence is about the other three
		}
		t.SeeSubject(r.first.Method)
		switch last := r.other.Last(); {
		case last.Result() == nil:
			t.Add(last.Exchange, judge.OutcomeOf(last).In(r.first.Method), "the list that the first client got", last.String())
		case r.other.Endless != "":
			t.Add(last.Exchange, flaw.Unending.In(r.first.Method), "the list that the first client got", r.other.Endless)
		case r.dependsOnClient(c):
			t.Add(last.Exchange, flaw.Unstable.In(r.first.Method), fmt.Sprintf("%q", r.first.IDs()), fmt.Sprintf("%q", r.other.IDs()))
		default:
			r.compareSchemas(c, &t)
		}
	}
	return cmp.Or(err, c.Conclude(t, ""))
}

func (r rereading) dependsOnClient(c *judge.Case) bool {
	if inventory.SameEntries(r.first, r.other) {
		return false
	}
	// A list may change over time. It does not change and change back, or change unannounced with every request.
	changedBack := inventory.SameEntries(r.first, r.again)
	if c.Revision.Modern() {
		return changedBack || r.restless && !c.Capabilities().Declares(r.first.Capability+".listChanged")
	}
	if hasRepeats(r.other) && !hasRepeats(r.first) {
		return true
	}
	// A session may well have resources of its own.
	return changedBack && (r.first.Capability != "resources" || len(r.other.Entries) == 0)
}

func hasRepeats(l *inventory.Listing) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(l.IDs())))) < len(l.Entries)
}

// compareSchemas is needed because the rules about schemas look at the first reading alone.
func (r rereading) compareSchemas(c *judge.Case, t *judge.Tally) {
	if r.first.Method != protocol.MethodListTools {
		return
	}
	problemsOf := func(schema tree.Object) []schemas.Problem {
		problems, _ := schemas.Compile(schema, c.Revision).Problems()
		return problems
	}
	for _, later := range r.other.Entries {
		first, listed := r.first.Find(later.ID)
		for _, member := range []string{"inputSchema", "outputSchema"} {
			before, now := first.Object.Object(member), later.Object.Object(member)
			if !listed || now == nil || reflect.DeepEqual(before, now) {
				continue
			}
			if problems := problemsOf(now); problems != nil && problemsOf(before) == nil {
				t.Add(later.Page.Exchange, flaw.Unstable.Of(member).In(r.first.Method), "a valid "+member+", as the first client got", later.Subject+": "+problems[0].Text)
			}
		}
	}
}

func orderIsTheSame(c *judge.Case) error {
	all, err := rereadings(c)
	var t judge.Tally
	for _, r := range all {
		for _, later := range []*inventory.Listing{r.other, r.again} {
			if r.first.Method != protocol.MethodListTools || !inventory.SameEntries(r.first, later) {
				continue
			}
			if t.See(); !slices.Equal(r.first.IDs(), later.IDs()) {
				t.Add(later.Last().Exchange, flaw.Unstable, "the order of the first reading", "another order")
			}
		}
	}
	return cmp.Or(err, c.Inventory().ListFailure(c.Ctx, protocol.MethodListTools), c.Conclude(t, "the tools could not be read twice"))
}
