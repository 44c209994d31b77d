package reports

import (
	"fmt"
	"strings"
)

// What the formats show beside the verdicts. No Result has these as its Verdict.
const (
	statusKnown Verdict = "known"
	statusStale Verdict = "stale"
)

// statuses are ordered by how much attention they need.
var statuses = []Verdict{Fail, Warn, Advice, statusStale, statusKnown, Error, Pass, Skip}

// status is the verdict, unless the baseline has every finding.
func (r Result) status() Verdict {
	if r.Known {
		return statusKnown
	}
	return r.Verdict
}

// totalsLine counts the results by status, as in "1 fail · 2 known · 90 pass".
func totalsLine(targets ...Target) string {
	totals := map[Verdict]int{}
	for _, target := range targets {
		totals[statusStale] += len(target.Stale)
		for _, result := range target.Results {
			totals[result.status()]++
		}
	}
	var counts []string
	for _, status := range statuses {
		if totals[status] > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", totals[status], status))
		}
	}
	if len(counts) == 0 {
		return "no rule was judged"
	}
	return strings.Join(counts, " · ")
}

var outcomeHeadlines = map[Outcome]string{Clean: "PASSED", Findings: "FAILED", Incomplete: "INCOMPLETE"}
