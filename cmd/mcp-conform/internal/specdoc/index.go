// Package specdoc writes the rule catalogue as documents for people.
package specdoc

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
)

// Index returns docs/rules.md: a table for each topic, with a line for each rule.
func Index(rules []features.Rule) []byte {
	var out bytes.Buffer
	levels := map[features.Level]int{}
	for _, rule := range rules {
		levels[rule.Level]++
	}
	fmt.Fprintf(&out, `<!-- Generated from features/server by: go test ./cmd/mcp-conform/internal/specdoc -update -->
# Rules

There are %d server rules: %d must, %d should and %d advice. An id links to its scenario, and a level to the specification.
`+"`mcp-conform explain RULE`"+` says why a rule exists and how to meet it.
A passive rule sends nothing, and reads the traffic of all the others.
`, len(rules), levels[features.Must], levels[features.Should], levels[features.Advice])
	for i, rule := range rules {
		if i == 0 || rules[i-1].Topic != rule.Topic {
			fmt.Fprintf(&out, "\n## %s\n\n| Rule | What holds | Level | Revisions | Transports |\n|---|---|---|---|---|\n", rule.Topic)
		}
		title := markdownText(rule.Title)
		if rule.Passive {
			title += " (passive)"
		}
		fmt.Fprintf(&out, "| [%s](../features/%s) | %s | [%s](%s) | %s | %s |\n", rule.ID, rule.File, title,
			rule.Level, rule.SpecURL(slices.Max(rule.Revisions)), RevisionSpan(rule.Revisions), words(rule.Transports))
	}
	writeHosts(&out, rules)
	return out.Bytes()
}

func writeHosts(out *bytes.Buffer, rules []features.Rule) {
	out.WriteString("\n## By host\n\nEach date links to the report that a rule's findings break the host.\n\n| Host | Rules |\n|---|---|\n")
	for _, host := range features.Hosts() {
		var cells []string
		for _, rule := range rules {
			if i := slices.IndexFunc(rule.Breaks, func(b features.Breakage) bool { return b.Host == host }); i >= 0 {
				cells = append(cells, fmt.Sprintf("%s ([%s](%s))", rule.ID, rule.Breaks[i].Date, rule.Breaks[i].Source))
			}
		}
		fmt.Fprintf(out, "| `%s` | %s |\n", host, strings.Join(cells, ", "))
	}
}

// RevisionSpan words some revisions, oldest first: as a range if they follow each other.
func RevisionSpan(revisions []protocol.Revision) string {
	switch len(revisions) {
	case len(protocol.Revisions()):
		return "all"
	case 0, 1:
		return words(revisions)
	}
	if all := protocol.Revisions(); slices.Index(all, revisions[len(revisions)-1])-slices.Index(all, revisions[0]) >= len(revisions) {
		return words(revisions)
	}
	return fmt.Sprintf("%s..%s", revisions[0], revisions[len(revisions)-1])
}

var markdownText = strings.NewReplacer("|", `\|`, "_", `\_`, "*", `\*`, "<", `\<`, "$", `\$`).Replace
