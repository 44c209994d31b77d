package steps

import (
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
)

// offerLists are the lists of what a server offers, whose entries are subjects.
var offerLists = []string{protocol.MethodListTools, protocol.MethodListPrompts, protocol.MethodListResources, protocol.MethodListResourceTemplates}

// inventory is what a revision's traffic shows of the server's lists, and of the use of their entries.
type inventory struct {
	lists map[string]*shownList // by noun
	// answered holds each subject that a request was about, and whether all of them had their response.
	answered map[string]bool
	// exercised is set if every tool that may be called was, and none of the server's own work was given up on.
	exercised bool
}

type shownList struct {
	entries map[string]entry // by subject
	// whole is set if some client got from the first page to the last.
	whole bool
	asked bool
}

func (e *Exam) inventory() *inventory {
	inv, _ := once(e, "inventory", func() (*inventory, error) {
		inv := &inventory{lists: map[string]*shownList{}, answered: map[string]bool{}, exercised: true}
		for _, method := range offerLists {
			inv.lists[listKinds[method].noun] = e.shownList(method)
		}
		for _, call := range e.Traffic.Calls {
			subject := subjectOf(call)
			if !call.IsRequest() || call.Exchange.Negative() || subject == "" && call.Method != methodTaskResult {
				continue
			}
			earlier, again := inv.answered[subject]
			inv.answered[subject] = (earlier || !again) && call.Response != nil && call.CancelledAt == 0
			inv.exercised = inv.exercised && inv.answered[subject]
		}
		inv.exercised = inv.exercised && e.calledEveryTool(inv)
		return inv, nil
	})
	return inv
}

func (e *Exam) shownList(method string) *shownList {
	kind := listKinds[method]
	l := &shownList{entries: map[string]entry{}, whole: e.capabilities() != nil && !e.capabilities().Declares(kind.capability)}
	reached := map[any]bool{nil: true} // the cursors that the first page leads to
	for _, call := range e.Traffic.Calls {
		if call.Method != method || call.Exchange.Negative() {
			continue
		}
		l.asked = true
		page := call.Response.Result()
		for _, object := range page.Objects(kind.member) {
			if id, hasID := object.LookupText(kind.key); hasID {
				l.entries[named(kind.noun, id)] = entry{Object: object, id: id, hasID: true, subject: named(kind.noun, id)}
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
			l.whole = l.whole || lacking || page.Array(kind.member) != nil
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

func (e *Exam) calledEveryTool(inv *inventory) bool {
	tools := inv.lists["tool"]
	for subject, tool := range tools.entries {
		due := e.MayCall == nil || (e.MayCall(tool.Object) || e.Hints.invites(tool.id)) && !e.Hints.reserves(tool.id)
		if due && tool.taskSupport() != "required" && !inv.answered[subject] {
			return false
		}
	}
	return tools.whole
}

// settle returns what counts as judged of a place that a passive rule has met, and nil if none of it does.
func (inv *inventory) settle(place flaw.Place) []flaw.Place {
	noun := NounOf(place.Subject)
	switch answered, asked := inv.answered[place.Subject]; {
	case noun != "" && asked && !answered, mayComeFromAnyTool(place) && !inv.exercised:
		return nil
	case noun != "" && place.Subject == Every(noun) && !inv.lists[noun].whole:
		var listed []flaw.Place
		for subject := range inv.lists[noun].entries {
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
func (e *Exam) Offer(export func(subject string) string) Offer {
	inv := e.inventory()
	offer := Offer{whole: map[string]bool{}, subjects: map[string]bool{}}
	for noun, l := range inv.lists {
		offer.whole[noun] = l.whole
		for subject := range l.entries {
			offer.subjects[export(subject)] = true
		}
	}
	for subject := range inv.answered {
		offer.subjects[export(subject)] = true
	}
	for _, template := range inv.lists["template"].entries {
		if literal, _, varies := strings.Cut(template.id, "{"); varies {
			offer.templates = append(offer.templates, strings.TrimSuffix(export(named("resource", literal)), `"`))
		}
	}
	// A run reads the templates before any of their resources. Another client need not.
	templates := inv.lists["template"]
	offer.whole["resource"] = offer.whole["resource"] && (templates.whole || e.isLive() && !templates.asked)
	return offer
}

// Lacks reports whether a subject is gone from a list that was read whole.
func (o Offer) Lacks(subject string) bool {
	madeUp := strings.Contains(subject, "mcp-conform") // by a probe for what no list has
	return o.whole[NounOf(subject)] && !o.subjects[subject] && !madeUp &&
		!slices.ContainsFunc(o.templates, func(start string) bool { return strings.HasPrefix(subject, start) })
}
