package judge

import (
	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
)

// Places holds what steps have judged, so that a baseline can tell a flaw that is gone from one that
// was not looked for. A subject that was judged only in part is missed, and counts for nothing.
type Places struct {
	judged map[flaw.Place]bool
	missed map[string]bool
	// All is set if no subject exists but those judged.
	All bool
}

// Judge notes a place whose flaws have all been looked for.
func (p *Places) Judge(place flaw.Place) {
	if p.judged == nil {
		p.judged = map[flaw.Place]bool{}
	}
	p.judged[place] = true
}

// JudgeSubject is Judge for a subject.
func (p *Places) JudgeSubject(subject string) { p.Judge(flaw.Place{Subject: subject}) }

// JudgeList takes one place for a whole list, which may be very long. Call it after any Miss.
func (p *Places) JudgeList(l *inventory.Listing) {
	if l.IsWhole() && p.missed == nil {
		p.JudgeSubject(inventory.Every(l.Noun))
		return
	}
	for _, e := range l.Entries {
		p.JudgeSubject(e.Subject)
	}
}

// Miss notes a subject that was judged only in part.
func (p *Places) Miss(subject string) {
	if p.missed == nil {
		p.missed = map[string]bool{}
	}
	p.missed[subject] = true
}

func (p *Places) merge(other Places) {
	for place := range other.judged {
		p.Judge(place)
	}
	for subject := range other.missed {
		p.Miss(subject)
	}
}

// Judged returns the places that the steps have judged since the last call. finished says that they all ran.
// exhaustive is set if nothing was left out, so that a place which was not met no longer exists.
func (c *Case) Judged(finished bool) (judged []flaw.Place, exhaustive bool) {
	taken := c.Places
	c.Places = Places{}
	whole, namesSubjects := finished && taken.missed == nil, false
	for place := range taken.judged {
		namesSubjects = namesSubjects || place.Subject != ""
		switch {
		case taken.missed[place.Subject]:
		case c.Coverage == nil:
			judged = append(judged, place)
		default:
			kept := c.Coverage.Settle(place)
			judged, whole = append(judged, kept...), whole && kept != nil
		}
	}
	if whole {
		judged = append(judged, flaw.Place{})
	}
	if c.Coverage != nil {
		return judged, whole && c.Coverage.Exhaustive()
	}
	return judged, whole && (taken.All || !namesSubjects)
}
