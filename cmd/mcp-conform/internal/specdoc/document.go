package specdoc

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites"
)

// Catalogue is what a document is made from.
type Catalogue struct {
	Server, Client           []features.Rule
	Coverage, ClientCoverage []features.Mapping
	Phrases                  []suites.Phrase
}

// Document is a catalogue, or a difference, ready to be written in either format.
type Document struct {
	Title, Intro string
	Revisions    []protocol.Revision
	Parts        []part
	Glossary     []glossarySection
	Shapes       []shape
	Coverage     []coverage
}

type part struct {
	Title, Intro string
	Count        int
	Topics       []topic
}

type topic struct {
	Name    string
	Entries []entry
}

type entry struct {
	features.Rule
	// Anchor is unique in the document.
	Anchor   string
	Links    []link
	Listings []listing
	// Shapes names those that the steps check.
	Shapes []string
}

type link struct{ Text, URL string }

// listing is a block of Gherkin.
type listing struct{ Caption, Text string }

// Review returns the whole catalogue, or with a revision the part that applies to it.
func (c Catalogue) Review(revision protocol.Revision) Document {
	doc := Document{
		Title: "MCP conformance rules", Revisions: protocol.Revisions(),
		Intro: "Each rule is a scenario that mcp-conform runs as written. Its level is must for a MUST or the schema, " +
			"should for a SHOULD, and advice for what is legal but known to cause trouble. A passive rule sends nothing, and reads the traffic of the others.",
	}
	if revision != "" {
		doc.Title, doc.Revisions = doc.Title+" for "+string(revision), []protocol.Revision{revision}
	}
	shapes := shapeSet{}
	for _, side := range c.sides() {
		rules := part{Title: side.name + " rules", Intro: side.intro}
		for _, rule := range side.rules {
			if revision == "" || slices.Contains(rule.Revisions, revision) {
				rules.add(entry{
					Rule: rule, Anchor: rule.ID, Links: linksOf(rule, doc.Revisions), Listings: []listing{{Text: Source(rule)}},
					Shapes: shapes.addRule(rule, doc.Revisions),
				})
			}
		}
		doc.Parts = append(doc.Parts, rules)
	}
	doc.Glossary, doc.Shapes, doc.Coverage = glossaryOf(c.Phrases), shapes.tables(), coverageOf(c, doc.Revisions)
	if len(doc.Coverage) == 0 {
		doc.Intro += " Statement coverage is kept only for the newest revision of each era."
	}
	return doc
}

type side struct {
	name, intro string
	rules       []features.Rule
}

func (c Catalogue) sides() []side {
	return []side{
		{"Server", "What the run command checks on a server.", c.Server},
		{"Client", "What is checked of a client. A passive rule reads any client's traffic, and a driven one runs any program. The others judge only the built-in Go client.", c.Client},
	}
}

// add relies on a topic's rules being next to each other, as they are in one file.
func (p *part) add(e entry) {
	if len(p.Topics) == 0 || p.Topics[len(p.Topics)-1].Name != e.Topic {
		p.Topics = append(p.Topics, topic{Name: e.Topic})
	}
	last := &p.Topics[len(p.Topics)-1]
	last.Entries = append(last.Entries, e)
	p.Count++
}

// linksOf gives one link for each place where the rule's section has been, in its newest revision.
func linksOf(rule features.Rule, revisions []protocol.Revision) (links []link) {
	previous := ""
	for _, revision := range slices.Backward(revisions) {
		if location := rule.SpecLocation(revision); location != previous && location != "" && slices.Contains(rule.Revisions, revision) {
			links, previous = append(links, link{cmp.Or(rule.Extension, string(revision)) + "/" + location, rule.SpecURL(revision)}), location
		}
	}
	return links
}

// Source returns the rule's scenario as written, after the background that it runs with.
func Source(rule features.Rule) string {
	background := slices.DeleteFunc(slices.Clone(rule.Cases[0].Steps), func(step features.Step) bool { return step.Line > rule.Line })
	if len(background) == 0 {
		return rule.Gherkin
	}
	return "Background:\n" + stepsText(background, "  ") + "\n\n" + rule.Gherkin
}

func stepsText(steps []features.Step, indent string) string {
	var lines []string
	for _, step := range steps {
		lines = append(lines, step.Keyword+" "+step.Text)
		if step.DocString != "" {
			for line := range strings.SplitSeq(fmt.Sprintf("\"\"\"\n%s\n\"\"\"", step.DocString), "\n") {
				lines = append(lines, "  "+line)
			}
		}
		for _, row := range step.Table {
			lines = append(lines, "  | "+strings.Join(row, " | ")+" |")
		}
	}
	return indent + strings.Join(lines, "\n"+indent)
}
