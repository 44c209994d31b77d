package specdoc

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/htmlpage"
	"github.com/mcpconform/mcp-conform/protocol"
)

// Diff returns the rules that differ between two revisions. One that both changes and moves is listed twice.
func (c Catalogue) Diff(from, to protocol.Revision) Document {
	doc := Document{
		Title: fmt.Sprintf("What changes from %s to %s", from, to),
		Intro: "This compares the rules of mcp-conform, not the text of the specification. " +
			"A step that reads the same may still depend on the revision, as a check of a message's shape does.",
	}
	for _, side := range c.sides() {
		come := part{Title: side.name + " rules that come", Intro: fmt.Sprintf("They apply in %s, and not in %s.", to, from)}
		gone := part{Title: side.name + " rules that go", Intro: fmt.Sprintf("They apply in %s, and not in %s.", from, to)}
		changed := part{Title: side.name + " rules whose cases change", Intro: "They apply in both, but send or expect something else."}
		moved := part{Title: side.name + " rules that move", Intro: "They apply in both, and rest on another page or section."}
		for _, rule := range side.rules {
			links := slices.Concat(linksOf(rule, []protocol.Revision{from}), linksOf(rule, []protocol.Revision{to}))
			add := func(p *part, listings ...listing) {
				p.add(entry{Rule: rule, Anchor: htmlpage.Slug(p.Title + " " + rule.ID), Links: links, Listings: listings})
			}
			switch before, after := slices.Contains(rule.Revisions, from), slices.Contains(rule.Revisions, to); {
			case before && after:
				if cases := slices.Concat(casesOnlyIn(rule, from, to), casesOnlyIn(rule, to, from)); len(cases) > 0 {
					add(&changed, cases...)
				}
				if rule.SpecLocation(from) != rule.SpecLocation(to) {
					add(&moved)
				}
			case before:
				add(&gone, listing{Text: Source(rule)})
			case after:
				add(&come, listing{Text: Source(rule)})
			}
		}
		doc.Parts = append(doc.Parts, come, gone, changed, moved)
	}
	return doc
}

// casesOnlyIn returns one listing, or none if other has every case of revision.
func casesOnlyIn(rule features.Rule, revision, other protocol.Revision) []listing {
	others := casesIn(rule, other)
	only := slices.DeleteFunc(casesIn(rule, revision), func(text string) bool { return slices.Contains(others, text) })
	if len(only) == 0 {
		return nil
	}
	return []listing{{Caption: "Only in " + string(revision), Text: strings.Join(only, "\n\n")}}
}

func casesIn(rule features.Rule, revision protocol.Revision) (texts []string) {
	for _, c := range rule.Cases {
		if !slices.Contains(c.Revisions, revision) {
			continue
		}
		text := stepsText(c.Steps, "")
		if !slices.Equal(c.Transports, rule.Transports) {
			text = "# on " + words(c.Transports) + "\n" + text
		}
		texts = append(texts, text)
	}
	return texts
}
