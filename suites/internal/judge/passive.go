package judge

import "github.com/mcpconform/mcp-conform/suites/internal/scenario"

// PassiveStep returns a named check of the whole run's traffic.
func PassiveStep(phrase string, check func(*Case) error) Step {
	return Step{Phrase: phrase, Kind: scenario.Check, Traits: scenario.Traits{Phase: scenario.Passive}, Bind: scenario.Do(check)}
}
