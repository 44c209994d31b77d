package specdoc

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
)

const coverageIntro = "Every MUST of the revision is in an entry below: a whole section, or some of its statements. " +
	"The section links to the specification's site, and each statement to its very line in the source. " +
	"The counts are of entries. A statement that is checked only in part has two."

// coverage is what becomes of one revision's MUST statements.
type coverage struct {
	Revision protocol.Revision
	Outcomes []outcome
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
	{Title: "Checked by server rules"},
	{Reason: features.Gap, Title: "Left out: could be checked, and is not"},
	{Reason: features.Intrusive, Title: "Left out: would take an attack or a flood"},
	{Reason: features.Unobservable, Title: "Left out: cannot be judged from what a server sends"},
	{Reason: features.BindsClients, Title: "Left out: binds only clients"},
	{Reason: features.BindsAuthorizationServers, Title: "Left out: binds only authorization servers"},
	{Reason: features.BindsOthers, Title: "Left out: binds someone else, or asks nothing"},
}

func coverageOf(mappings []features.Mapping, revisions []protocol.Revision) (all []coverage) {
	for _, revision := range slices.Backward(revisions) {
		c := coverage{Revision: revision}
		for _, o := range outcomes {
			for _, m := range mappings {
				if m.Revision == revision && m.Reason == o.Reason {
					o.Statements = append(o.Statements, statement{m, sectionOf(m), sourcesOf(m)})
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
	return all
}

// sectionOf names a folder's index page as the site does: by the folder.
func sectionOf(m features.Mapping) link {
	location := strings.TrimSuffix(m.Page, "/index")
	if m.Anchor != "" {
		location += "#" + m.Anchor
	}
	return link{location, "https://modelcontextprotocol.io/specification/" + string(m.Revision) + "/" + location}
}

func sourcesOf(m features.Mapping) (links []link) {
	for _, line := range m.Lines {
		links = append(links, link{"L" + strconv.Itoa(line), m.SourceURL(line)})
	}
	return links
}
