package suites

import (
	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// scope is what one rule has judged in one revision, with subjects as a baseline has them.
type scope struct {
	judged map[flaw.Place]bool
	// exhaustive is set if there is no other place, apart from the entries of lists.
	exhaustive bool
	offer      inventory.Offer
}

// Includes implements reports.Scope.
func (s *scope) Includes(subject, code string) bool {
	place := flaw.Key{Subject: subject, Code: code}.Place()
	noun := inventory.NounOf(subject)
	if noun == "" {
		return s.judged[place] || s.exhaustive
	}
	return s.judged[place] || s.judged[flaw.Place{Subject: inventory.Every(noun), Probe: place.Probe}] || s.offer.Lacks(subject)
}

// scopes returns the function that gives the results of one revision their scopes.
func (e exporter) scopes(coverage *inventory.Coverage) func(*plannedRule, reports.Result) reports.Scope {
	portable := flaw.Portable(e.text(e.target.name()))
	export := func(subject string) string { return portable(e.text(subject)) }
	var offer inventory.Offer
	if coverage != nil {
		offer = coverage.Offer(export)
	}
	return func(rule *plannedRule, result reports.Result) reports.Scope {
		s := &scope{judged: map[flaw.Place]bool{}}
		if len(rule.cases) == 0 || result.Verdict == reports.Error {
			return s
		}
		if s.offer = offer; result.Verdict == reports.Skip {
			return s
		}
		s.exhaustive = true
		for _, t := range rule.cases {
			s.add(t, export)
		}
		for _, f := range result.Findings {
			if place := scenario.KeyOf(f).In(portable(f.Subject)).Place(); place.Subject == "" && !rule.Passive {
				s.judged[place] = true // the probe was answered, so whatever else it once showed is gone
			}
		}
		return s
	}
}

func (s *scope) add(t *testCase, export func(string) string) {
	prefix, probe := t.row()
	s.exhaustive = s.exhaustive && t.exhaustive
	for _, place := range t.judged {
		place.Subject = export(withPrefix(prefix, place.Subject))
		if s.judged[place.On(probe)] = true; t.outcome.Finished(len(t.steps)) {
			s.judged[place] = true // for an entry without a code
		}
	}
}
