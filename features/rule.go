// Package features holds the Gherkin feature files, and reads them as the rule catalogue.
// A rule's level, revisions, spec link and fix are written in its feature file and nowhere else.
package features

import (
	"slices"

	"github.com/mcpconform/mcp-conform/protocol"
)

// Level says how strongly the specification asks for a rule.
type Level string

// The levels, strongest first.
const (
	Must   Level = "must"
	Should Level = "should"
	Advice Level = "advice"
)

// AtLeast reports whether l is as strong as other, or stronger.
func (l Level) AtLeast(other Level) bool {
	order := []Level{Advice, Should, Must}
	return slices.Index(order, l) >= slices.Index(order, other)
}

// Transport names a way to reach a server. Each is also a tag.
type Transport string

// The transports.
const (
	HTTP  Transport = "http" // Streamable HTTP
	SSE   Transport = "sse"  // HTTP+SSE, from 2024-11-05
	Stdio Transport = "stdio"
)

// Scope is where something applies.
type Scope struct {
	Revisions  []protocol.Revision
	Transports []Transport
}

// Covers reports whether the scope includes the revision on the transport.
func (s Scope) Covers(revision protocol.Revision, transport Transport) bool {
	return slices.Contains(s.Revisions, revision) && slices.Contains(s.Transports, transport)
}

// Rule is one scenario, or one scenario outline, of a feature file.
type Rule struct {
	Scope
	ID    string
	Title string
	// Topic is the name of the feature.
	Topic string
	// Extension is the id of the one that the rule is about, if any. It skips on a server that does not use that.
	Extension string
	Level     Level
	Why       string
	// Fix names no SDK: see [Rule.FixIn].
	Fix string
	// Brief, if set, says in a few words what a subject does that breaks the rule, such as "breaks its outputSchema".
	Brief string
	// Breaks are the hosts that its findings are known to break.
	Breaks []Breakage
	// Passive rules send nothing: they read the traffic of the others.
	Passive bool
	// Driven rules run any client program against a script. A client's rule that is neither that nor passive judges only mcpclient.
	Driven bool
	// Once is set on a scenario that runs in the first revision that it applies to, and in no other.
	Once bool
	// Custom rules come from [Load], and not from the catalogue.
	Custom bool
	// File and Line locate the scenario.
	File string
	Line int
	// Gherkin is the scenario as written.
	Gherkin string
	// Cases are the runs of the scenario: one, or one for each row of its examples.
	Cases []Case

	specs []specTag
	// sdkFixes says how to meet the rule with an SDK, or is empty for one that has no way.
	sdkFixes map[SDK]string
	group    string // the name of the Rule: that the scenario is under
}

// Case is a scenario with its background and examples filled in.
type Case struct {
	Scope
	Steps []Step
	// Example is the row of the examples, if the scenario has any.
	Example []string
}

// Step is one line of a Case, with its table or doc string.
type Step struct {
	// Keyword is Given, When or Then. And and But take the keyword before them.
	Keyword   string
	Text      string
	Line      int
	DocString string
	Table     [][]string
}

// specTag is a @spec:PAGE#ANCHOR or @spec:REVISION/PAGE#ANCHOR tag. The second form holds
// from that revision on, for a section that moved.
type specTag struct {
	from     protocol.Revision
	location string
}

// SpecLocation returns the page and anchor that the rule rests on in a revision,
// such as "basic/transports#session-management". It is empty for a rule without @spec.
func (r Rule) SpecLocation(revision protocol.Revision) string {
	var best specTag
	for _, tag := range r.specs {
		if tag.from <= revision && tag.from >= best.from {
			best = tag
		}
	}
	return best.location
}

// SpecURL returns the address of SpecLocation.
func (r Rule) SpecURL(revision protocol.Revision) string {
	location := r.SpecLocation(revision)
	if location == "" {
		return ""
	}
	return sectionURL(r.Extension, revision, location)
}
