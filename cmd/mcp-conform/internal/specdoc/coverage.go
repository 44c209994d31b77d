package specdoc

import (
	"slices"
	"strconv"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
)

const coverageIntro = "Every MUST of the text is in an entry below: a whole section, or some of its statements. " +
	"The section links to that text, and each statement to its very line in the source. " +
	"The counts are of entries. A statement that is checked only in part has two."

// coverage is what becomes of the MUST statements of a revision or an extension.
type coverage struct {
	Name      string
	Revisions []protocol.Revision
	Outcomes  []outcome
}

type outcome struct {
	// Reason is empty for the statements that rules check.
	Reason     features.Reason
	Title      string
	Statements []statement
}

type statement struct {
	features.Mapping
	Section link
	// Sources has a link for each line, and none for a whole section.
	Sources []link
}

var outcomes = []outcome{
	{Title: "Checked by rules"},
	{Reason: features.Gap, Title: "Left out: could be checked, and is not"},
	{Reason: features.Intrusive, Title: "Left out: would take an attack or a flood"},
	{Reason: features.Unobservable, Title: "Left out: cannot be judged from the wire"},
	{Reason: features.BindsClients, Title: "Left to the map for clients"},
	{Reason: features.BindsAuthorizationServers, Title: "Left out: binds only authorization servers"},
	{Reason: features.BindsOthers, Title: "Left out: binds someone else, or asks nothing"},
}

func coverageOf(c Catalogue, revisions []protocol.Revision) (all []coverage) {
	add := func(c coverage, mappings []features.Mapping, holds func(features.Mapping) bool) {
		for _, o := range outcomes {
			for _, m := range mappings {
				if holds(m) && m.Reason == o.Reason {
					location, address := m.Section()
					o.Statements = append(o.Statements, statement{m, link{location, address}, sourcesOf(m)})
				}
			}
			if len(o.Statements) > 0 {
				c.Outcomes = append(c.Outcomes, o)
			}
		}
		if len(c.Outcomes) > 0 {
			all = append(all, c)
		}
	}
	for _, revision := range slices.Backward(revisions) {
		holds := func(m features.Mapping) bool { return m.Revision == revision }
		add(coverage{Name: string(revision), Revisions: []protocol.Revision{revision}}, c.Coverage, holds)
		add(coverage{Name: string(revision) + "-clients", Revisions: []protocol.Revision{revision}}, c.ClientCoverage, holds)
	}
	for _, extension := range features.Extensions() {
		if len(revisions) > 1 { // it belongs to no one revision
			add(coverage{Name: extension.Name, Revisions: revisions}, c.Coverage, func(m features.Mapping) bool { return m.Extension == extension.ID })
		}
	}
	return all
}

func sourcesOf(m features.Mapping) (links []link) {
	for _, line := range m.Lines {
		links = append(links, link{"L" + strconv.Itoa(line), m.SourceURL(line)})
	}
	return links
}
