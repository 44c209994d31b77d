package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/plaintext"
)

// Coverage says how much of what a server offers the run has used. A list that was not read is left out.
type Coverage struct {
	Tools     *Count `json:"tools,omitzero"`
	Resources *Count `json:"resources,omitzero"`
	Templates *Count `json:"templates,omitzero"`
	Prompts   *Count `json:"prompts,omitzero"`
}

// Count is the entries of one list, in any revision. Those that succeeded did so at least once.
type Count struct {
	Listed    int `json:"listed"`
	Called    int `json:"called"`
	Succeeded int `json:"succeeded"`
}

// Tool is how one listed tool has fared.
type Tool struct {
	Name      string `json:"name"`
	Called    bool   `json:"called"`
	Succeeded bool   `json:"succeeded"`
	// Tried are the kinds of input that it was sent, such as "bounds" and "real values".
	Tried []string `json:"tried,omitzero"`
	// Reason says why it was not called, has not succeeded, or has not had all its inputs.
	Reason string `json:"reason,omitzero"`
}

// coverageLine is a list's counts, for people.
type coverageLine struct{ Label, Text string }

// coverageLines leaves out the empty lists, apart from that of tools.
func coverageLines(target Target) (lines []coverageLine) {
	c := target.Coverage
	if c == nil {
		return nil
	}
	add := func(label, verb string, n *Count, more ...string) {
		if n != nil && (n.Listed > 0 || n == c.Tools) {
			counts := fmt.Sprintf("%d listed · %d %s · %d succeeded", n.Listed, n.Called, verb, n.Succeeded)
			lines = append(lines, coverageLine{label, strings.Join(append([]string{counts}, more...), " · ")})
		}
	}
	var reasons []string
	for _, alike := range byReason(target.Tools) {
		if !alike[0].Called {
			reasons = append(reasons, fmt.Sprintf("%d %s", len(alike), alike[0].Reason))
		}
	}
	add("Tools", "called", c.Tools, reasons...)
	add("Resources", "read", c.Resources)
	add("Templates", "read", c.Templates)
	add("Prompts", "fetched", c.Prompts)
	return lines
}

// byReason groups the tools that have one.
func byReason(tools []Tool) [][]Tool {
	tools = slices.DeleteFunc(slices.Clone(tools), func(tool Tool) bool { return tool.Reason == "" })
	return groupBy(tools, func(tool Tool) string { return fmt.Sprint(tool.Called, tool.Reason) })
}

// outcome is a word or two for a table.
func (tool Tool) outcome() string {
	switch {
	case tool.Succeeded:
		return "succeeded"
	case tool.Called:
		return "no success"
	}
	return "not called"
}

// coverageText is all the lines in one, for a format that has only a property for it.
func coverageText(target Target) string {
	var parts []string
	for _, line := range coverageLines(target) {
		parts = append(parts, line.Label+": "+line.Text)
	}
	return inert(strings.Join(parts, "; "))
}

// coverage names the tools that were called and fell short, and gives the other lists one line.
func (t *terminal) coverage(target Target) {
	c := target.Coverage
	if c == nil {
		return
	}
	if c.Tools != nil {
		t.labelled("Tools", coverageLines(target)[0].Text)
	}
	const most = 3
	short := slices.DeleteFunc(byReason(target.Tools), func(alike []Tool) bool { return !alike[0].Called })
	for _, alike := range short[:min(len(short), most)] {
		t.labelled("", t.list(distinct(alike, func(tool Tool) string { return tool.Name }))+": "+alike[0].Reason)
	}
	var others []string
	for i, n := range []*Count{c.Resources, c.Templates, c.Prompts} {
		if n != nil && n.Listed > 0 {
			others = append(others, fmt.Sprintf("%d of %s", n.Succeeded, plaintext.Count(n.Listed, []string{"resource", "template", "prompt"}[i])))
		}
	}
	t.labelled("Fetched", strings.Join(others, " · "))
}

func (t *terminal) tools(tools []Tool) {
	column := 0
	for _, tool := range tools {
		column = max(column, min(width(tool.Name), rightColumn/2)+2)
	}
	for _, tool := range tools {
		details := distinct([]string{join(tool.Tried), tool.Reason}, strings.TrimSpace)
		t.line(span{plain, "  " + tool.Name + gap(tool.Name, column) + tool.outcome()}, span{faint, strings.TrimRight(gap(tool.outcome(), wideLabel+2)+strings.Join(details, " · "), " ")})
	}
}
