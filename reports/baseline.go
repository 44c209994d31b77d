package reports

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/protocol"
)

// Baseline is the findings that a project knows of and does not fail on. The zero value is empty.
type Baseline struct {
	Entries []BaselineEntry
}

// BaselineEntry is one known finding.
type BaselineEntry struct {
	// Server is the name of the target. It is empty for the only target of a report,
	// whose URL may differ from run to run.
	Server   string            `json:"server,omitzero"`
	Rule     string            `json:"rule"`
	Revision protocol.Revision `json:"revision"`
	// Subject is that of the Finding, with <origin> for the target's origin and for any on loopback.
	Subject string `json:"subject,omitzero"`
	// Reason is for people to fill in. Update keeps it.
	Reason string `json:"reason"`
}

// key is what identifies the entry within one server.
func (e BaselineEntry) key() BaselineEntry {
	return BaselineEntry{Rule: e.Rule, Revision: e.Revision, Subject: e.Subject}
}

func compareEntries(a, b BaselineEntry) int {
	return cmp.Or(cmp.Compare(a.Server, b.Server), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Revision, b.Revision), cmp.Compare(a.Subject, b.Subject))
}

// Apply marks the findings of report that b lists as Known, and sets each target's Stale.
func (b *Baseline) Apply(report *Report) {
	for i := range report.Targets {
		target := &report.Targets[i]
		entries := b.entriesOf(report, *target)
		reasons := map[BaselineEntry]string{}
		for _, entry := range entries {
			reasons[entry.key()] = entry.Reason
		}
		keyOf := keyMaker(*target)
		for j := range target.Results {
			result := &target.Results[j]
			result.Known = len(result.Findings) > 0
			for k := range result.Findings {
				finding := &result.Findings[k]
				finding.Reason, finding.Known = reasons[keyOf(*result, *finding)]
				result.Known = result.Known && finding.Known
			}
		}
		target.Stale = staleAmong(entries, *target)
	}
}

// Update adds the findings of report, at every level, and drops the entries that are stale.
// Those that report did not judge stay. It refuses a report with a Problem, and then changes nothing.
func (b *Baseline) Update(report *Report) (added, removed int, err error) {
	var fresh []BaselineEntry
	stale := map[BaselineEntry]bool{}
	// A baseline of several servers stays one when a run picks just one of them.
	named := len(report.Targets) > 1 || slices.ContainsFunc(b.Entries, func(entry BaselineEntry) bool { return entry.Server != "" })
	for _, target := range report.Targets {
		if target.Problem != nil {
			return 0, 0, fmt.Errorf("%s was not judged to the end", inert(target.Name))
		}
		entries := b.entriesOf(report, target)
		for _, entry := range staleAmong(entries, target) {
			stale[entry] = true
		}
		found := findingKeys(target)
		for _, entry := range entries {
			delete(found, entry.key())
		}
		for entry := range found {
			if named {
				entry.Server = target.Name
			}
			fresh = append(fresh, entry)
		}
	}
	slices.SortFunc(fresh, compareEntries)
	fresh = slices.Compact(fresh)
	b.Entries = append(slices.DeleteFunc(b.Entries, func(entry BaselineEntry) bool { return stale[entry] }), fresh...)
	slices.SortFunc(b.Entries, compareEntries)
	return len(fresh), len(stale), nil
}

func (b *Baseline) entriesOf(report *Report, target Target) (entries []BaselineEntry) {
	for _, entry := range b.Entries {
		if entry.Server == target.Name || entry.Server == "" && len(report.Targets) == 1 {
			entries = append(entries, entry)
		}
	}
	return entries
}

var (
	anyOrigin      = regexp.MustCompile(`https?://(\[[\w:.]+\]|[\w.-]+)(:\d+)?`)
	loopbackOrigin = regexp.MustCompile(`^https?://(localhost|127(\.\d+){3}|\[::1\])(:\d+)?$`)
)

// keyMaker returns what identifies a finding of target, wherever the server listens.
func keyMaker(target Target) func(Result, Finding) BaselineEntry {
	own := anyOrigin.FindString(target.Name)
	return func(result Result, finding Finding) BaselineEntry {
		subject := anyOrigin.ReplaceAllStringFunc(finding.Subject, func(origin string) string {
			if origin == own || loopbackOrigin.MatchString(origin) {
				return "<origin>"
			}
			return origin
		})
		// The file can hold only UTF-8.
		return BaselineEntry{Rule: result.Rule, Revision: result.Revision, Subject: strings.ToValidUTF8(subject, "\uFFFD")}
	}
}

func findingKeys(target Target) map[BaselineEntry]bool {
	keys, keyOf := map[BaselineEntry]bool{}, keyMaker(target)
	for _, result := range target.Results {
		for _, finding := range result.Findings {
			keys[keyOf(result, finding)] = true
		}
	}
	return keys
}

// staleAmong returns the entries whose rule was judged and no longer finds their subject.
func staleAmong(entries []BaselineEntry, target Target) (stale []BaselineEntry) {
	if target.Problem != nil {
		return nil // a pass on part of the traffic does not show that a flaw is gone
	}
	found, judged := findingKeys(target), map[BaselineEntry]bool{}
	for _, result := range target.Results {
		judged[BaselineEntry{Rule: result.Rule, Revision: result.Revision}] = result.Verdict == Pass || result.Verdict.Broken()
	}
	for _, entry := range entries {
		if judged[BaselineEntry{Rule: entry.Rule, Revision: entry.Revision}] && !found[entry.key()] {
			stale = append(stale, entry)
		}
	}
	return stale
}

// staleAdvice is what every format says of a stale entry.
const staleAdvice = "The baseline lists a finding that is gone. Remove the entry, or run with --update-baseline."
