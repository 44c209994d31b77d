// Package inventory reads what a server offers, once for all the scenarios of a revision:
// its lists, the tools that may be called, and requests that are known to work.
package inventory

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// Inventory is what one server offers in one revision.
type Inventory struct {
	Hints Hints
	// MayCall reports whether the run may call a tool. It is nil if the run may call none.
	MayCall func(tool tree.Object) bool

	pool *conns.Pool
	// conn is set on an inventory that is read on one scenario's connection, and not on the shared one.
	conn     *conns.Conn
	lists    conns.Memos[string, *Listing]
	harmless conns.Memo[probe.Request]
	callable conns.Memo[Callable]
}

// New returns an inventory that has read nothing yet.
func New(pool *conns.Pool, hints Hints, mayCall func(tool tree.Object) bool) *Inventory {
	return &Inventory{Hints: hints, MayCall: mayCall, pool: pool}
}

// Afresh returns an inventory that reads everything again, on conn.
func (inv *Inventory) Afresh(conn *conns.Conn) *Inventory {
	return &Inventory{Hints: inv.Hints, MayCall: inv.MayCall, pool: inv.pool, conn: conn}
}

// Conn returns the connection that [Inventory.Afresh] was given, and nil for the inventory that scenarios share.
func (inv *Inventory) Conn() *conns.Conn { return inv.conn }

// reader is the shared connection, whatever has happened to that of the scenario that asks.
func (inv *Inventory) reader(ctx context.Context) *conns.Conn {
	return cmp.Or(inv.conn, inv.pool.Conn(ctx))
}

// Declares returns a skip unless the server declares a capability, such as "resources.subscribe".
func (inv *Inventory) Declares(capability string) error {
	return cmp.Or(inv.pool.Unusable(), scenario.Given(inv.pool.Capabilities().Declares(capability), fmt.Sprintf("the server does not declare %q", capability)))
}

// DeclaredLists returns the methods of the lists of tools, prompts and resources that the server declares.
func (inv *Inventory) DeclaredLists() (methods []string) {
	for _, method := range []string{protocol.MethodListTools, protocol.MethodListPrompts, protocol.MethodListResources} {
		if inv.pool.Capabilities().Declares(Kinds[method].Capability) {
			methods = append(methods, method)
		}
	}
	return methods
}

// List returns the reading of a list that all scenarios share.
func (inv *Inventory) List(ctx context.Context, method string) (*Listing, error) {
	return inv.lists.Get(method, func() (*Listing, error) { return inv.Read(inv.reader(ctx), method) })
}

// Offered returns a list that the server declares and answers.
func (inv *Inventory) Offered(ctx context.Context, method string) (*Listing, error) {
	if err := inv.Declares(Kinds[method].Capability); err != nil {
		return nil, err
	}
	l, err := inv.List(ctx, method)
	switch {
	case err != nil, l.Pages[0].Result() != nil:
		return l, err
	case method == protocol.MethodListResourceTemplates:
		return nil, scenario.Skip("the server lists no resource templates")
	case inv.DeclinesList(l.Pages[0].Response):
		return nil, scenario.Skip("the server does not offer %q", method)
	}
	return nil, inv.BlockedByList(method)
}

// EntriesIfAny is Offered for a step that does not depend on the list.
func (inv *Inventory) EntriesIfAny(ctx context.Context, method string) []Entry {
	if l, err := inv.Offered(ctx, method); err == nil {
		return l.Entries
	}
	return nil
}

// FirstNamed returns the first entry of a list whose name or URI is not empty.
func (inv *Inventory) FirstNamed(ctx context.Context, method string) (Entry, bool) {
	for _, e := range inv.EntriesIfAny(ctx, method) {
		if e.ID != "" {
			return e, true
		}
	}
	return Entry{}, false
}

// ListFailure returns why a list that the server owes could not be read, and nil if it could or is not owed.
// A step that has found nothing to judge asks this before it skips.
func (inv *Inventory) ListFailure(ctx context.Context, method string) error {
	if _, err := inv.Offered(ctx, method); !scenario.IsSkip(err) {
		return err
	}
	return nil
}

// DeclinesList holds for "method not found", which the handshake era allows even for a declared list.
func (inv *Inventory) DeclinesList(response *traffic.Message) bool {
	return !inv.pool.Revision.Modern() && response.IsErrorWith(protocol.CodeMethodNotFound)
}

// BlockedByList is the error of a step that cannot go on because a list has failed.
func (inv *Inventory) BlockedByList(method string) error {
	rule := "-list-offered"
	if inv.pool.Revision.Modern() {
		rule = "-list-answered"
	}
	return scenario.BlockedError{By: Kinds[method].Capability + rule, Reason: fmt.Sprintf("%q failed", method)}
}

// announcedBy maps each change notification to the server capability that announces it.
var announcedBy = map[string]string{
	protocol.NotifyToolsChanged:     "tools.listChanged",
	protocol.NotifyPromptsChanged:   "prompts.listChanged",
	protocol.NotifyResourcesChanged: "resources.listChanged",
	protocol.NotifyResourceUpdated:  "resources.subscribe",
}

// AnnouncesChanges reports whether the server declares some kind of change notification.
func (inv *Inventory) AnnouncesChanges() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(announcedBy)), inv.pool.Capabilities().Declares)
}

// EveryChange returns the filter of a subscription to all lists, and to one resource.
func (inv *Inventory) EveryChange(ctx context.Context) tree.Object {
	filter := tree.Object{"toolsListChanged": true, "promptsListChanged": true, "resourcesListChanged": true}
	if resources := inv.EntriesIfAny(ctx, protocol.MethodListResources); len(resources) > 0 && inv.pool.Capabilities().Declares("resources.subscribe") {
		filter["resourceSubscriptions"] = []any{resources[0].ID}
	}
	return filter
}
