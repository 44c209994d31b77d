package steps

import (
	"fmt"
	"regexp"
	"time"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func (w *World) listSteps(v *scenario.Vocabulary) {
	v.Add(scenario.Shared, "the client reads every page of {string}", w.readList)
	v.Add(scenario.Shared, "every page is a result", w.everyPageIsAResult)
	v.Add(scenario.Shared, "the server answers {string}", w.answersList)
	v.Add(scenario.Shared, "{string} has more than one page", w.hasPages)
	v.Add(scenario.Shared, "the last page has no nextCursor", w.listEnds)
	v.Add(scenario.Shared, "no two entries have the same name or URI", w.entriesAreUnique)
	v.Add(scenario.Shared, "every tool name matches {text}", w.namesMatch)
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
	methodListTasks:                      {"tasks.list", "tasks", "taskId", "task"},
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
	request probe.Request // for the first page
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
	hasID   bool // an empty name or URI is one
	subject string
	page    probe.Reply
}

func (e entry) is(id string) bool { return e.hasID && e.id == id }

const (
	maxPages = 10_000
	// maxBarrenPages is how many pages in a row may bring nothing new.
	maxBarrenPages = 50
)

func (l *listing) last() probe.Reply { return l.pages[len(l.pages)-1] }

// isHeavy holds for a list whose first page is too large to fetch for each rule.
func (l *listing) isHeavy() bool { return len(l.pages[0].Response.Raw) > 1<<20 }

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
	return once(w.Exam, method, func() (*listing, error) { return w.NewWorld(w.ctx).listAfresh(method) })
}

func (w *World) listAfresh(method string) (*listing, error) {
	kind, ok := listKinds[method]
	if !ok {
		return nil, fmt.Errorf("%q is not a list", method)
	}
	l := &listing{listKind: kind, method: method}
	seenCursors, seenIDs := map[string]bool{}, map[string]bool{}
	request, barren := probe.Request{Method: method, Params: tree.Object{}}, 0
	for deadline := time.Now().Add(2 * w.Server.Timeout); ; {
		page, err := w.ask(request)
		if len(l.pages) == 0 && err == nil && page.Result() == nil && !w.Revision.Modern() {
			// A server may insist on either form. Another rule says so, and the list is still worth reading.
			request.Params = nil
			page, err = w.ask(request)
		}
		if len(l.pages) == 0 {
			l.request = request
		}
		if l.pages = append(l.pages, page); err != nil {
			return l, err
		}
		barren++
		for _, object := range page.Result().Objects(kind.member) {
			id, hasID := object.LookupText(kind.key)
			l.entries = append(l.entries, entry{Object: object, id: id, hasID: hasID, subject: named(kind.noun, id), page: page})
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
	if w.judgeSubject(w.listing.method); w.succeeded() {
		return nil
	}
	key := outcomeOf(w.reply).In(w.listing.method)
	if len(w.listing.pages) > 1 {
		key = key.Of("later-page") // its number changes with the length of the list
	}
	return scenario.Found(key, fmt.Sprintf("a result for page %d", len(w.listing.pages)), w.reply.String())
}

// entriesOf returns a list that the server declares and answers.
func (w *World) entriesOf(method string) (*listing, error) {
	kind := listKinds[method]
	if err := w.declares(kind.capability); err != nil {
		return nil, err
	}
	l, err := w.list(method)
	switch {
	case err != nil, l.pages[0].Result() != nil:
		return l, err
	case method == protocol.MethodListResourceTemplates:
		return nil, scenario.Skip("the server lists no resource templates")
	case w.declinesList(l.pages[0].Response):
		return nil, scenario.Skip("the server does not offer %q", method)
	}
	return nil, w.blockedByList(method)
}

// entriesIfAny is entriesOf for a step that does not depend on the list.
func (w *World) entriesIfAny(method string) []entry {
	if l, err := w.entriesOf(method); err == nil {
		return l.entries
	}
	return nil
}

// firstNamed returns the first entry of a list whose name or URI is not empty.
func (w *World) firstNamed(method string) (entry, bool) {
	for _, e := range w.entriesIfAny(method) {
		if e.id != "" {
			return e, true
		}
	}
	return entry{}, false
}

func (w *World) answersList(method string) (err error) {
	w.listing, err = w.entriesOf(method)
	return err
}

func (w *World) hasPages(method string) error {
	if err := w.answersList(method); err != nil {
		return err
	}
	if len(w.listing.pages) == 1 {
		w.judgeSubject(method) // what was wrong with its paging is gone
		w.judge(flaw.Place{Subject: method, Probe: onRereading})
		return scenario.Skip("no list has a second page")
	}
	return w.readList(method)
}

func (w *World) listEnds() error {
	switch l := w.listing; {
	case l.endless != "":
		return scenario.Found(flaw.Unending.In(l.method), "a page without nextCursor", l.endless)
	case l.cut:
		return fmt.Errorf("%q had not ended after %d pages", l.method, len(l.pages))
	case l.isWhole():
		w.judgeSubject(l.method)
	}
	return nil
}

func (w *World) entriesAreUnique() error {
	var t tally
	if w.listing.isWhole() { // the second entry may be on a page that was not read
		t.judgeList(w.listing)
	}
	pageOf := map[string]*traffic.Exchange{}
	for _, e := range w.listing.entries {
		if t.see(); !e.hasID {
			continue
		}
		// A list that never ends repeats its pages, which is another rule's finding.
		if pageOf[e.id] != nil && (w.listing.endless == "" || pageOf[e.id] == e.page.Exchange) {
			t.add(e.page.Exchange, flaw.Duplicate.In(e.subject), "one entry", "a second one")
		}
		pageOf[e.id] = e.page.Exchange
	}
	return w.conclude(t, "the list is empty")
}

func (w *World) namesMatch(pattern string) error {
	allowed, err := regexp.Compile(pattern)
	if err != nil {
		return err
	}
	var t tally
	t.judgeList(w.listing)
	for _, e := range w.listing.entries {
		if e.hasID {
			if t.see(); !allowed.MatchString(e.id) {
				t.add(e.page.Exchange, flaw.WrongFormat.At("$."+w.listing.key).In(e.subject), "a name that matches "+pattern, fmt.Sprintf("%q", e.id))
			}
		}
	}
	return w.conclude(t, "the list is empty")
}
