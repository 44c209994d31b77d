package steps

import (
	"strings"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
)

// places holds what steps have judged, so that a baseline can tell a flaw that is gone from one that
// was not looked for. A subject that was judged only in part is missed, and counts for nothing.
type places struct {
	judged map[flaw.Place]bool
	missed map[string]bool
	// all is set if no subject exists but those judged.
	all bool
}

func (p *places) judge(place flaw.Place) {
	if p.judged == nil {
		p.judged = map[flaw.Place]bool{}
	}
	p.judged[place] = true
}

func (p *places) judgeSubject(subject string) { p.judge(flaw.Place{Subject: subject}) }

// judgeList takes one place for a whole list, which may be very long. Call it after any miss.
func (p *places) judgeList(l *listing) {
	if l.isWhole() && p.missed == nil {
		p.judgeSubject(Every(l.noun))
		return
	}
	for _, e := range l.entries {
		p.judgeSubject(e.subject)
	}
}

func (p *places) miss(subject string) {
	if p.missed == nil {
		p.missed = map[string]bool{}
	}
	p.missed[subject] = true
}

// missUnanswered misses the subject of each request that has no reply.
func (p *places) missUnanswered(requests []namedRequest, replies []namedReply) {
	waiting := map[string]int{}
	for _, request := range requests {
		waiting[request.name]++
	}
	for _, reply := range replies {
		waiting[reply.name]--
	}
	for name, count := range waiting {
		if count > 0 {
			p.miss(name)
		}
	}
}

func (p *places) merge(other places) {
	for place := range other.judged {
		p.judge(place)
	}
	for subject := range other.missed {
		p.miss(subject)
	}
}

// Every is the subject of a place that stands for all tools, or whatever the noun is.
func Every(noun string) string { return noun + " *" }

// NounOf returns "tool" for `tool "search"`, and nothing for a subject that is no entry of a list.
func NounOf(subject string) string {
	noun, _, _ := strings.Cut(subject, " ")
	for _, method := range offerLists {
		if listKinds[method].noun == noun {
			return noun
		}
	}
	return ""
}

// placeOf returns the tool, resource or prompt that a message is about, or else its method.
func placeOf(m *traffic.Message) flaw.Place {
	if m.Answers != nil {
		return placeOfCall(m.Answers)
	}
	return flaw.Place{Probe: m.Method}
}

func placeOfCall(call *traffic.Call) flaw.Place {
	if subject := subjectOf(call); subject != "" {
		return flaw.Place{Subject: subject}
	}
	return flaw.Place{Probe: call.Method}
}

func methodOf(m *traffic.Message) string {
	if m.Answers != nil {
		return m.Answers.Method
	}
	return m.Method
}

// The probes that are not methods.
const (
	atStartup   = "startup"
	afterwards  = "later"
	inToolError = "tool-error"
)

// mayComeFromAnyTool holds for a place, such as log messages, whose flaws cannot be traced to the call that caused them.
func mayComeFromAnyTool(place flaw.Place) bool {
	source := place.Probe
	if source == "" && NounOf(place.Subject) == "" {
		source = place.Subject
	}
	switch source {
	case "", atStartup, inToolError, protocol.MethodInitialize, protocol.MethodDiscover, protocol.MethodPing, protocol.MethodSetLogLevel:
		return false
	}
	return listKinds[source].member == ""
}

// Judged returns the places that the steps have judged since the last call. finished says that they all ran.
// exhaustive is set if nothing was left out, so that a place which was not met no longer exists.
func (w *World) Judged(finished bool) (judged []flaw.Place, exhaustive bool) {
	taken := w.places
	w.places = places{}
	whole, namesSubjects := finished && taken.missed == nil, false
	for place := range taken.judged {
		namesSubjects = namesSubjects || place.Subject != ""
		switch {
		case taken.missed[place.Subject]:
		case w.Traffic == nil:
			judged = append(judged, place)
		default:
			kept := w.inventory().settle(place)
			judged, whole = append(judged, kept...), whole && kept != nil
		}
	}
	if whole {
		judged = append(judged, flaw.Place{})
	}
	if w.Traffic != nil {
		return judged, whole && w.isLive() && w.inventory().exercised
	}
	return judged, whole && (taken.all || !namesSubjects)
}

// isLive is false for a recording, where what is absent may just not have been asked for.
func (e *Exam) isLive() bool { return e.Opening.Exchange != nil }
