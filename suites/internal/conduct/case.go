package conduct

import (
	"slices"
	"sync"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// Case is the state of one scenario.
type Case struct {
	Revision protocol.Revision
	Talks    []Talk
	// The steps fill these in: what shows each finding, and where they have looked for one.
	Evidence []traffic.Evidence
	Judged   []flaw.Place
}

// Registry returns the steps of the client's passive rules.
var Registry = sync.OnceValue(func() *scenario.Registry[*Case] { return scenario.NewRegistry(definitions()...) })

type definition = scenario.Definition[*Case]

func definitions() []definition {
	return slices.Concat(messageSteps(), lifecycleSteps(), headerSteps(), pagingSteps())
}

// A judge looks at one talk. It passes each thing that its step is about to saw.
type judge func(t Talk, saw *sightings)

// step defines one that skips, for the reason given, if no talk has anything for it.
func step(phrase, otherwise string, look judge) definition {
	return definition{Phrase: phrase, Kind: scenario.Check, Traits: scenario.Traits{Phase: scenario.Passive}, Bind: scenario.Do(func(c *Case) error {
		saw := &sightings{Case: c}
		for _, talk := range c.Talks {
			look(talk, saw)
		}
		if saw.broken != nil {
			return saw.broken
		}
		return scenario.Given(saw.any, otherwise)
	})}
}

// sightings keeps the first instance of each flaw: a client makes its mistakes on every request.
type sightings struct {
	*Case
	any    bool
	broken scenario.BrokenError
}

// subject notes that the step has judged something with that name, which is empty for the client as a whole.
func (s *sightings) subject(name string) {
	if s.any = true; !slices.Contains(s.Judged, flaw.Place{Subject: name}) {
		s.Judged = append(s.Judged, flaw.Place{Subject: name})
	}
}

// expect judges one thing, with a finding unless it holds.
func (s *sightings) expect(holds bool, in traffic.Evidence, key flaw.Key, expected, got string) {
	const most = 50
	s.subject(key.Subject)
	if !holds && len(s.broken) < most && !slices.ContainsFunc(s.broken, func(f reports.Finding) bool { return scenario.KeyOf(f) == key }) {
		if s.broken = append(s.broken, scenario.Finding(key, expected, got)); !slices.Contains(s.Evidence, in) {
			s.Evidence = append(s.Evidence, in)
		}
	}
}
