package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/protocol"
)

// marks tell the statuses apart without colour.
var marks = map[Verdict]string{Fail: "✕", Warn: "!", Advice: "i", statusStale: "✕", statusKnown: "~", Error: "?", Pass: "✓", Skip: "–"}

// tally counts results by status, worst first.
type tally []share

// share is Count results of Total, after Start worse ones.
type share struct {
	Status              Verdict
	Start, Count, Total int
}

func tallyOf(results []Result) (t tally) {
	counts, start := map[Verdict]int{}, 0
	for _, result := range results {
		counts[result.status()]++
	}
	for _, s := range statuses {
		if counts[s] > 0 {
			t = append(t, share{Status: s, Start: start, Count: counts[s], Total: len(results)})
			start += counts[s]
		}
	}
	return t
}

func (t tally) String() string {
	return strings.Join(distinct(t, func(s share) string { return fmt.Sprintf("%d %s", s.Count, s.Status) }), " · ")
}

// Judged leaves the skips out, unless there is nothing else.
func (t tally) Judged() tally {
	if len(t) > 1 && t[len(t)-1].Status == Skip {
		return t[:len(t)-1]
	}
	return t
}

// htmlGrid has a row for each topic and a column for each revision.
type htmlGrid struct {
	Revisions []protocol.Revision
	Rows      []htmlRow
}

type htmlRow struct {
	Topic string
	Cells []htmlCell
}

// htmlCell has no Tally where the revision has no rule on the topic.
type htmlCell struct {
	Revision protocol.Revision
	Tally    tally
	// First is the id of the cell's first entry on the page.
	First string
}

// gridOf keeps the order of the entries, so the topics with findings come first.
func gridOf(entries []htmlEntry) (grid htmlGrid) {
	for _, entry := range entries {
		for _, run := range entry.Runs {
			grid.Revisions = append(grid.Revisions, run.Revision)
		}
	}
	grid.Revisions = slices.Compact(slices.Sorted(slices.Values(grid.Revisions)))
	for _, topic := range groupBy(entries, func(e htmlEntry) string { return e.Topic }) {
		row := htmlRow{Topic: topic[0].Topic}
		for _, revision := range grid.Revisions {
			row.Cells = append(row.Cells, cellOf(topic, revision))
		}
		grid.Rows = append(grid.Rows, row)
	}
	return grid
}

func cellOf(topic []htmlEntry, revision protocol.Revision) htmlCell {
	cell := htmlCell{Revision: revision}
	var results []Result
	for _, entry := range slices.Backward(topic) {
		for _, run := range entry.Runs {
			if run.Revision == revision {
				results, cell.First = append(results, run), entry.ID
			}
		}
	}
	cell.Tally = tallyOf(results)
	return cell
}
