package reports

import "github.com/mcpconform/mcp-conform/features"

// Outcome sums up a report. Its value is the exit code of mcp-conform.
type Outcome int

// The outcomes.
const (
	// Clean means fully judged, with no finding at or above the level.
	Clean Outcome = 0
	// Findings means a finding at or above the level that is not known, or a stale baseline entry.
	Findings Outcome = 1
	// Incomplete means no such finding, but not fully judged.
	Incomplete Outcome = 3
)

// Fails reports whether r has a finding that the baseline does not list, of level failOn or stronger or in a chosen host.
func (r Result) Fails(failOn features.Level) bool {
	return r.Verdict.Broken() && !r.Known && (r.Level.AtLeast(failOn) || r.BreaksChosenHost)
}

// Outcome sums up r for a gate that fails on findings of level failOn or stronger.
func (r *Report) Outcome(failOn features.Level) Outcome {
	outcome := Clean
	for _, target := range r.Targets {
		if len(target.Stale) > 0 {
			return Findings
		}
		if target.Problem != nil {
			outcome = Incomplete
		}
		for _, result := range target.Results {
			if result.Fails(failOn) {
				return Findings
			}
			if result.Verdict == Error {
				outcome = Incomplete
			}
		}
	}
	return outcome
}
