package steps

import (
	"fmt"
	"time"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/suites/internal/tree"
)

func (w *World) listSteps(v *scenario.Vocabulary) {
	v.Add(scenario.Shared, "the client reads every page of {string}", w.readList)
	v.Add(scenario.Shared, "every page is a result", w.everyPageIsAResult)
}

// listKind describes one of the paged lists.
type listKind struct {
	capability string
	member     string // of the result
	key        string // the member that identifies an entry
	noun       string
}

var listKinds = map[string]listKind{
	protocol.MethodListTools:             {"tools", "tools", "name", "tool"},
	protocol.MethodListResources:         {"resources", "resources", "uri", "resource"},
	protocol.MethodListResourceTemplates: {"resources", "resourceTemplates", "uriTemplate", "template"},
	protocol.MethodListPrompts:           {"prompts", "prompts", "name", "prompt"},
}

func (w *World) declaredLists() (methods []string) {
	for _, method := range []string{protocol.MethodListTools, protocol.MethodListPrompts, protocol.MethodListResources} {
		if w.capabilities().Declares(listKinds[method].capability) {
			methods = append(methods, method)
		}
	}
	return methods
}

// listing is one reading of a list, from its first page on.
type listing struct {
	listKind
	method  string
	pages   []probe.Reply
	entries []entry
	// endless says why the list will never end, if that became clear.
	endless string
	// cut is set when reading stopped at a limit, with new entries still coming.
	cut bool
}

type entry struct {
	tree.Object
	id      string
	subject string
	page    probe.Reply
}

const (
	maxPages = 10_000
	// maxBarrenPages is how many pages in a row may bring nothing new.
	maxBarrenPages = 50
)

func (l *listing) last() probe.Reply { return l.pages[len(l.pages)-1] }

func (w *World) readList(method string) (err error) {
	if w.listing, err = w.list(method); w.listing != nil && len(w.listing.pages) > 0 {
		w.keep(w.listing.last())
		if w.listing.cut {
			w.remark = fmt.Sprintf("read the first %d pages only", len(w.listing.pages))
		}
	}
	return err
}

// list returns the reading of a list that all scenarios share.
func (w *World) list(method string) (*listing, error) {
	return once(w.Exam, method, func() (*listing, error) { return w.listAfresh(method) })
}

func (w *World) listAfresh(method string) (*listing, error) {
	kind, ok := listKinds[method]
	if !ok {
		return nil, fmt.Errorf("%q is not a list", method)
	}
	l := &listing{listKind: kind, method: method}
	seenCursors, seenIDs := map[string]bool{}, map[string]bool{}
	request, barren := probe.Request{Method: method}, 0
	for deadline := time.Now().Add(2 * w.Server.Timeout); ; {
		page, err := w.ask(request)
		if l.pages = append(l.pages, page); err != nil {
			return l, err
		}
		barren++
		for _, object := range page.Result().Objects(kind.member) {
			id := object.Text(kind.key)
			l.entries = append(l.entries, entry{Object: object, id: id, subject: named(kind.noun, id), page: page})
			if !seenIDs[id] {
				seenIDs[id], barren = true, 0
			}
		}
		cursor, more := page.Result().Get("nextCursor").(string)
		switch {
		case !more:
			return l, nil
		case seenCursors[cursor] && barren > 0:
			l.endless = fmt.Sprintf("the cursor %q again, and no new entry", cursor)
		case barren >= maxBarrenPages:
			l.endless = fmt.Sprintf("%d pages in a row with a cursor and no new entry", barren)
		case len(l.pages) >= maxPages || time.Now().After(deadline):
			l.cut = true
		}
		if l.endless != "" || l.cut {
			return l, nil
		}
		seenCursors[cursor], request.Params = true, tree.Object{"cursor": cursor}
	}
}

func (w *World) everyPageIsAResult() error {
	return w.expect(w.succeeded(), fmt.Sprintf("a result for page %d", len(w.listing.pages)))
}
