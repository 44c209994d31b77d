package inventory

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// Harmless returns a request that changes nothing and that this server answers with a result,
// so that a probe built on it does not fail for a reason of its own.
func (inv *Inventory) Harmless(ctx context.Context) (probe.Request, error) {
	return inv.harmless.Get(func() (probe.Request, error) {
		var first error
		for _, method := range append([]string{inv.pool.SentinelMethod()}, inv.DeclaredLists()...) {
			reply, err := inv.reader(ctx).Ask(probe.Request{Method: method})
			if reply.Result() != nil {
				return probe.Request{Method: method}, nil
			}
			if conns.IsDisturbed(err) {
				return probe.Request{}, err
			}
			first = cmp.Or(first, err)
		}
		return probe.Request{}, cmp.Or[error](first, scenario.BlockedError{By: "ping-answered", Reason: "no harmless request gets a result"})
	})
}

// Basic is a request that changes nothing, with the result that this server gives to it if it is a list.
type Basic struct {
	probe.Request
	Result tree.Object
}

// Basics returns the harmless request, and then the first page of each list that works
// and is light enough to ask for again and again.
func (inv *Inventory) Basics(ctx context.Context) ([]Basic, error) {
	harmless, err := inv.Harmless(ctx)
	if err != nil {
		return nil, err
	}
	var reading errgroup.Group
	reading.SetLimit(inv.pool.Jobs)
	for _, method := range inv.DeclaredLists() {
		reading.Go(func() error {
			_, err := inv.List(ctx, method)
			return err
		})
	}
	_ = reading.Wait() // each outcome is kept for below
	basics := []Basic{{Request: harmless}}
	for _, method := range inv.DeclaredLists() {
		l, err := inv.List(ctx, method)
		if conns.IsDisturbed(err) {
			return nil, err
		}
		if l.Pages[0].Result() == nil || l.IsHeavy() && method != harmless.Method {
			continue
		}
		if method == harmless.Method {
			basics = nil
		}
		basics = append(basics, Basic{l.Request, l.Pages[0].Result()})
	}
	return basics, nil
}
