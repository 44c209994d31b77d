package inventory

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/yosida95/uritemplate/v3"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
)

// Coverage is what a revision's traffic shows of the server's lists, and of the use of their entries.
type Coverage struct {
	live  bool
	lists map[string]*shownList // by noun
	// answered holds each subject that a request was about, and whether all of them had their response.
	answered map[string]bool
	// succeeded holds those that have had a success, and reads the URIs that were asked for.
	succeeded map[string]bool
	reads     []string
	// exercised is set if every tool that may be called was, and none of the server's own work was given up on.
	exercised bool
}

type shownList struct {
	entries map[string]Entry // by subject
	// whole is set if some client got from the first page to the last.
	whole bool
	asked bool
}

// CoverageOf reads a revision's finished traffic.
func (inv *Inventory) CoverageOf(view *traffic.View) *Coverage {
	c := &Coverage{live: inv.pool.IsLive(), lists: map[string]*shownList{}, answered: map[string]bool{}, succeeded: map[string]bool{}, exercised: true}
	for _, method := range OfferLists {
		c.lists[Kinds[method].Noun] = inv.shownList(view, method)
	}
	var unfinished []string
	tools := map[string]string{} // by the ids of their tasks
	for _, call := range view.Calls {
		subject := SubjectOf(call)
		if !call.IsRequest() || call.Exchange.Negative() || subject == "" && call.Method != "tasks/result" {
			continue
		}
		response := call.Response.Final()
		if response == nil && call.Response != nil {
			unfinished = append(unfinished, subject) // the rules on tasks cancel some on purpose
			continue
		}
		earlier, again := c.answered[subject]
		c.answered[subject] = (earlier || !again) && call.Response != nil && call.CancelledAt == 0
		c.exercised = c.exercised && c.answered[subject]
		if id, created := response.Result().LookupText("task", "taskId"); created {
			tools[id] = subject // in 2025-11-25, where it is tasks/result that says how the call went
		} else if (probe.Reply{Response: response, Status: call.Exchange.Status}).IsSuccess() {
			c.succeeded[cmp.Or(subject, tools[call.Params().Text("taskId")])] = true
		}
		if uri := call.Params().Text("uri"); call.Method == protocol.MethodReadResource && !again && !strings.Contains(uri, "mcp-conform") {
			c.reads = append(c.reads, uri)
		}
	}
	for _, subject := range unfinished {
		c.answered[subject] = c.answered[subject] && c.succeeded[subject]
	}
	c.exercised = c.exercised && inv.calledEveryTool(c)
	return c
}

// Listed returns the entries that the traffic shows of a list, and whether it shows that list at all.
func (c *Coverage) Listed(method string) (entries []Entry, read bool) {
	l := c.lists[Kinds[method].Noun]
	return slices.Collect(maps.Values(l.entries)), l.whole || len(l.entries) > 0
}

// Fared says how the ordinary requests about an entry have gone.
func (c *Coverage) Fared(e Entry) (called, succeeded bool) {
	if NounOf(e.Subject) != "template" {
		_, called = c.answered[e.Subject]
		return called, c.succeeded[e.Subject]
	}
	if template, err := uritemplate.New(e.ID); err == nil {
		for _, uri := range c.reads {
			if MayExpandTo(e.ID, uri) && template.Match(uri) != nil {
				called, succeeded = true, succeeded || c.succeeded[Named("resource", uri)]
			}
		}
	}
	return called, succeeded
}

// Exhaustive reports whether a flaw that the traffic does not show is gone, and was not merely left out.
func (c *Coverage) Exhaustive() bool { return c.live && c.exercised }

func (inv *Inventory) shownList(view *traffic.View, method string) *shownList {
	kind := Kinds[method]
	l := &shownList{entries: map[string]Entry{}, whole: inv.pool.Capabilities() != nil && !inv.pool.Capabilities().Declares(kind.Capability)}
	reached := map[any]bool{nil: true} // the cursors that the first page leads to
	for _, call := range view.Calls {
		if call.Method != method || call.Exchange.Negative() {
			continue
		}
		l.asked = true
		page := call.Response.Result()
		for _, object := range page.Objects(kind.Member) {
			if e := kind.entryOf(object, probe.Reply{}); e.HasID {
				l.entries[e.Subject] = e
			}
		}
		if !reached[cursorOf(call)] {
			continue
		}
		switch next := page.Get("nextCursor").(type) {
		case string:
			reached[next] = true
		case nil:
			// Having no templates is often said with an error.
			lacking := method == protocol.MethodListResourceTemplates && call.Response.IsErrorWith(protocol.CodeMethodNotFound)
			l.whole = l.whole || lacking || page.Array(kind.Member) != nil
		}
	}
	return l
}

// cursorOf is nil for the first page.
func cursorOf(call *traffic.Call) any {
	if cursor, found := call.Params().LookupText("cursor"); found {
		return cursor
	}
	return nil
}

func (inv *Inventory) calledEveryTool(c *Coverage) bool {
	tools := c.lists["tool"]
	for subject, tool := range tools.entries {
		due := inv.MayCall == nil || inv.allows(tool)
		if due && !inv.requiresTask(tool) && !c.answered[subject] {
			return false
		}
	}
	return tools.whole
}

// Settle returns what counts as judged of a place that a passive rule has met, and nil if none of it does.
func (c *Coverage) Settle(place flaw.Place) []flaw.Place {
	noun := NounOf(place.Subject)
	switch answered, asked := c.answered[place.Subject]; {
	case noun != "" && asked && !answered, mayComeFromAnyTool(place) && !c.exercised:
		return nil
	case noun != "" && place.Subject == Every(noun) && !c.lists[noun].whole:
		var listed []flaw.Place
		for subject := range c.lists[noun].entries {
			listed = append(listed, flaw.Place{Subject: subject, Probe: place.Probe})
		}
		return listed
	}
	return []flaw.Place{place}
}

// Offer is what the server is known to have.
type Offer struct {
	// whole holds the nouns whose lists were read to the end.
	whole    map[string]bool
	subjects map[string]bool
	// templates holds how the subject of each template's resources starts.
	templates []string
}

// Offer returns what the traffic shows, with each subject as export writes it.
func (c *Coverage) Offer(export func(subject string) string) Offer {
	offer := Offer{whole: map[string]bool{}, subjects: map[string]bool{}}
	for noun, l := range c.lists {
		offer.whole[noun] = l.whole
		for subject := range l.entries {
			offer.subjects[export(subject)] = true
		}
	}
	for subject := range c.answered {
		offer.subjects[export(subject)] = true
	}
	for _, template := range c.lists["template"].entries {
		if literal, _, varies := strings.Cut(template.ID, "{"); varies {
			offer.templates = append(offer.templates, strings.TrimSuffix(export(Named("resource", literal)), `"`))
		}
	}
	// A run reads the templates before any of their resources. Another client need not.
	templates := c.lists["template"]
	offer.whole["resource"] = offer.whole["resource"] && (templates.whole || c.live && !templates.asked)
	return offer
}

// Lacks reports whether a subject is gone from a list that was read whole.
func (o Offer) Lacks(subject string) bool {
	madeUp := strings.Contains(subject, "mcp-conform") // by a probe for what no list has
	return o.whole[NounOf(subject)] && !o.subjects[subject] && !madeUp &&
		!slices.ContainsFunc(o.templates, func(start string) bool { return strings.HasPrefix(subject, start) })
}

// The probes that are not methods.
const (
	AtStartup   = "startup"
	Afterwards  = "later"
	InToolError = "tool-error"
)

// mayComeFromAnyTool holds for a place, such as log messages, whose flaws cannot be traced to the call that caused them.
func mayComeFromAnyTool(place flaw.Place) bool {
	source := place.Probe
	if source == "" && NounOf(place.Subject) == "" {
		source = place.Subject
	}
	switch source {
	case "", AtStartup, InToolError, protocol.MethodInitialize, protocol.MethodDiscover, protocol.MethodPing, protocol.MethodSetLogLevel:
		return false
	}
	return !IsList(source)
}
