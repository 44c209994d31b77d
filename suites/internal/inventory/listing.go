package inventory

import (
	"fmt"
	"slices"
	"time"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
)

// Kind describes one of the paged lists.
type Kind struct {
	Capability string
	// Member is that of the result, and Key the member that identifies an entry.
	Member, Key string
	Noun        string
}

// Kinds holds the paged lists by their methods.
var Kinds = map[string]Kind{
	protocol.MethodListTools:             {"tools", "tools", "name", "tool"},
	protocol.MethodListResources:         {"resources", "resources", "uri", "resource"},
	protocol.MethodListResourceTemplates: {"resources", "resourceTemplates", "uriTemplate", "template"},
	protocol.MethodListPrompts:           {"prompts", "prompts", "name", "prompt"},
	"tasks/list":                         {"tasks.list", "tasks", "taskId", "task"},
}

// OfferLists are the lists of what a server offers, whose entries are subjects.
var OfferLists = []string{protocol.MethodListTools, protocol.MethodListPrompts, protocol.MethodListResources, protocol.MethodListResourceTemplates}

// IsList reports whether method is that of a paged list.
func IsList(method string) bool { return Kinds[method].Member != "" }

// Listing is one reading of a list, from its first page on.
type Listing struct {
	Kind
	Method string
	// Request is that for the first page.
	Request probe.Request
	Began   time.Time
	Pages   []probe.Reply
	Entries []Entry
	// Endless says why the list will never end, if that became clear.
	Endless string
	// Cut is set when reading stopped at a limit, with new entries still coming.
	Cut bool
}

// Entry is a tool, a prompt, a resource, a template or a task.
type Entry struct {
	tree.Object
	// ID is its name or URI, and HasID tells an empty one from none.
	ID      string
	HasID   bool
	Subject string
	Page    probe.Reply
}

// Is reports whether the entry has that name or URI.
func (e Entry) Is(id string) bool { return e.HasID && e.ID == id }

// TaskSupport returns what a tool says about being called as a task.
func (e Entry) TaskSupport() string { return e.Text("execution", "taskSupport") }

func (k Kind) entryOf(object tree.Object, page probe.Reply) Entry {
	id, hasID := object.LookupText(k.Key)
	return Entry{Object: object, ID: id, HasID: hasID, Subject: Named(k.Noun, id), Page: page}
}

// Last returns the page at which reading stopped.
func (l *Listing) Last() probe.Reply { return l.Pages[len(l.Pages)-1] }

// IsWhole reports whether the list was read to its end.
func (l *Listing) IsWhole() bool { return l.Last().Result() != nil && l.Endless == "" && !l.Cut }

// IsHeavy holds for a list whose first page is too large to fetch for each rule.
func (l *Listing) IsHeavy() bool { return len(l.Pages[0].Response.Raw) > 1<<20 }

// Find returns the first entry with that name or URI.
func (l *Listing) Find(id string) (Entry, bool) {
	if i := slices.IndexFunc(l.Entries, func(e Entry) bool { return e.Is(id) }); i >= 0 {
		return l.Entries[i], true
	}
	return Entry{}, false
}

// IDs returns the names or URIs of the entries, in order.
func (l *Listing) IDs() []string {
	ids := make([]string, len(l.Entries))
	for i, e := range l.Entries {
		ids[i] = e.ID
	}
	return ids
}

// SameEntries reports whether two readings hold the same names or URIs, in any order.
func SameEntries(a, b *Listing) bool {
	return slices.Equal(slices.Sorted(slices.Values(a.IDs())), slices.Sorted(slices.Values(b.IDs())))
}

const (
	maxPages = 10_000
	// maxBarrenPages is how many pages in a row may bring nothing new.
	maxBarrenPages = 50
)

// Read reads a list on conn, whether or not it has been read before.
func (inv *Inventory) Read(conn *conns.Conn, method string) (*Listing, error) {
	l := &Listing{Kind: Kinds[method], Method: method, Began: time.Now()}
	seenCursors, seenIDs := map[string]bool{}, map[string]bool{}
	request, barren := probe.Request{Method: method, Params: tree.Object{}}, 0
	for deadline := time.Now().Add(2 * inv.pool.Server.Timeout); ; {
		page, err := conn.Ask(request)
		if len(l.Pages) == 0 && err == nil && page.Result() == nil && !inv.pool.Revision.Modern() {
			// A server may insist on either form. Another rule says so, and the list is still worth reading.
			request.Params = nil
			page, err = conn.Ask(request)
			// Or it may have accepted notifications/initialized ahead of acting on it, which a rule says too.
			if err == nil && page.IsError() && !page.IsUnknownMethod() && inv.pool.Server.Transport != features.Stdio && probe.Pause(conn.Context(), probe.Settling) {
				if page, err = conn.Ask(request); page.Result() != nil {
					inv.pool.Server.SettlesLate()
				}
			}
		}
		if len(l.Pages) == 0 {
			l.Request = request
		}
		if l.Pages = append(l.Pages, page); err != nil {
			return l, err
		}
		barren++
		for _, object := range page.Result().Objects(l.Member) {
			e := l.entryOf(object, page)
			if l.Entries = append(l.Entries, e); !seenIDs[e.ID] {
				seenIDs[e.ID], barren = true, 0
			}
		}
		cursor, more := page.Result().Get("nextCursor").(string)
		switch {
		case !more:
			return l, nil
		case seenCursors[cursor] && barren > 0:
			l.Endless = fmt.Sprintf("the cursor %q again, and no new entry", cursor)
		case barren >= maxBarrenPages:
			l.Endless = fmt.Sprintf("%d pages in a row with a cursor and no new entry", barren)
		case len(l.Pages) >= maxPages || time.Now().After(deadline):
			l.Cut = true
		}
		if l.Endless != "" || l.Cut {
			return l, nil
		}
		seenCursors[cursor], request.Params = true, tree.Object{"cursor": cursor}
	}
}
