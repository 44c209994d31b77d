package suites

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/spelling"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
)

// nameCheck finds the names in Arguments and Roles that are mistakes. Lists differ between
// revisions and between servers, so a name is right if any of them has it.
type nameCheck struct {
	sightings map[inventory.Mention]inventory.Sighting
	// exporters know the secrets of each server that the names in a message may come from.
	exporters []exporter
	// target is the index of the one that is being judged.
	target int
	// lacking holds the results that are errors because a tool was not listed there.
	lacking map[resultID]inventory.Mention
}

type resultID struct {
	target   int
	revision protocol.Revision
	rule     string
}

func newNameCheck() *nameCheck {
	return &nameCheck{sightings: map[inventory.Mention]inventory.Sighting{}, lacking: map[resultID]inventory.Mention{}}
}

// note takes what one revision of the target has shown.
func (n *nameCheck) note(p plan, sightings map[inventory.Mention]inventory.Sighting, export exporter) {
	n.exporters = append(n.exporters, export)
	for mention, now := range sightings {
		before := n.sightings[mention]
		n.sightings[mention] = inventory.Sighting{
			Listed: before.Listed || now.Listed, Others: slices.Concat(before.Others, now.Others), Unread: cmp.Or(before.Unread, now.Unread),
		}
	}
	for _, rule := range p.rules {
		for _, t := range rule.cases {
			if unlisted, ok := errors.AsType[inventory.UnlistedError](t.outcome.Err); ok {
				n.lacking[resultID{n.target, p.revision, rule.ID}] = unlisted.Mention
			}
		}
	}
}

// conclude gives the targets a Problem if there are mistakes. A rule that lacked a tool which is listed elsewhere becomes a skip.
func (n *nameCheck) conclude(targets []reports.Target) {
	for i, target := range targets {
		for j, result := range target.Results {
			if mention, lacked := n.lacking[resultID{i, result.Revision, result.Rule}]; lacked && result.Verdict == reports.Error && n.sightings[mention].Listed {
				target.Results[j].Verdict, target.Results[j].Steps = reports.Skip, nil
			}
		}
	}
	// The server that was not judged to the end may be the one that has the name.
	if slices.ContainsFunc(targets, func(target reports.Target) bool { return target.Problem != nil }) {
		return
	}
	if mistakes := n.mistakes(); mistakes != nil {
		for i := range targets {
			targets[i].Problem = &reports.Problem{
				Cause: strings.Join(mistakes, "; "), Try: "Correct the name in the config, or remove it: as it stands, it has no effect.",
			}
		}
	}
}

func (n *nameCheck) mistakes() (mistakes []string) {
	const most = 10
	for _, mention := range slices.SortedFunc(maps.Keys(n.sightings), func(a, b inventory.Mention) int {
		return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Name, b.Name))
	}) {
		if n.sightings[mention].Listed {
			continue
		}
		if len(mistakes) == most {
			return append(mistakes, "and more")
		}
		text := describeMistake(mention, n.sightings[mention])
		for _, export := range n.exporters {
			text = export.text(text)
		}
		mistakes = append(mistakes, text)
	}
	return mistakes
}

func describeMistake(mention inventory.Mention, sighting inventory.Sighting) string {
	const shown = 5
	text := fmt.Sprintf("%s names %q, ", mention.Key, mention.Name)
	if sighting.Unread != "" {
		return text + "which was not found, since " + sighting.Unread + " could not be read to its end"
	}
	text += "which the server does not list"
	others := slices.Compact(slices.Sorted(slices.Values(sighting.Others)))
	if nearest := spelling.Nearest(mention.Name, others); nearest != "" {
		return fmt.Sprintf("%s (did you mean %q?)", text, nearest)
	}
	var quoted []string
	for _, name := range others[:min(len(others), shown)] {
		quoted = append(quoted, fmt.Sprintf("%q", name))
	}
	if len(others) > shown {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(others)-shown))
	}
	return fmt.Sprintf("%s (it lists %s)", text, cmp.Or(strings.Join(quoted, ", "), "none"))
}
