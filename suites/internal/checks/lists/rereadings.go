package lists

import (
	"cmp"
	"fmt"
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
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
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
		other := c.Pool.Conn(c.Ctx)
		defer other.Close()
		if err := other.UseNew(tree.Object{}); err != nil {
			return nil, err
		}
		var failure error
		for _, method := range c.Inventory().DeclaredLists() {
			failure = cmp.Or(failure, c.Inventory().ListFailure(c.Ctx, method))
			first, err := c.Inventory().Offered(c.Ctx, method)
			if err != nil || len(first.Pages) > maxRereadPages || !first.IsWhole() || first.IsHeavy() {
				continue
			}
			r := rereading{first: first}
			if r.other, err = c.Inventory().Read(other, method); err != nil {
				return nil, err
			}
			if r.again, err = c.Inventory().Read(c.Conn, method); err != nil {
				return nil, err
			}
			if err := ruleOutTime(c, &r, other); err != nil {
				return nil, err
			}
			if r.other.IsWhole() && r.again.IsWhole() {
				all = append(all, r)
			}
		}
		if all == nil {
			return nil, cmp.Or(failure, scenario.Skip("the server has no list of up to %d small pages", maxRereadPages))
		}
		return all, nil
	})
}

// ruleOutTime looks closer at readings that differ, since a list may change over time.
func ruleOutTime(c *judge.Case, r *rereading, other *conns.Conn) (err error) {
	if inventory.SameEntries(r.first, r.other) {
		return nil
	}
	if !inventory.SameEntries(r.first, r.again) {
		r.restless, err = differsEveryTime(c, r.first.Method)
		return err
	}
	if c.Server.Transport != features.Stdio {
		return nil
	}
	// The other process is the younger one, and may still be loading.
	const pause = 100 * time.Millisecond
	for deadline := time.Now().Add(c.Server.Timeout); err == nil && !inventory.SameEntries(r.first, r.other) && time.Now().Before(deadline); {
		select {
		case <-time.After(pause):
			r.other, err = c.Inventory().Read(other, r.first.Method)
		case <-c.Ctx.Done():
			err = c.Ctx.Err()
		}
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
		// A list may change over time. It does not change and change back, or change unannounced with every request.
		changedBack := inventory.SameEntries(r.first, r.again)
		changesWhenRead := r.restless && !c.Capabilities().Declares(r.first.Capability+".listChanged")
		if t.SeeSubject(r.first.Method); !inventory.SameEntries(r.first, r.other) && (changedBack || changesWhenRead) {
			t.Add(r.other.Last().Exchange, flaw.Unstable.In(r.first.Method), fmt.Sprintf("%q", r.first.IDs()), fmt.Sprintf("%q", r.other.IDs()))
		}
	}
	return cmp.Or(err, c.Conclude(t, ""))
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
