package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/plaintext"
	"github.com/mcpconform/mcp-conform/internal/ruleglob"
)

// Change is a difference from the contract that breaks nobody, such as a new tool.
type Change struct {
	// Subject and Path are as in a [Finding].
	Subject string `json:"subject,omitzero"`
	Path    string `json:"path,omitzero"`
	// Text is for people, and its wording may change.
	Text string `json:"text"`
}

// comparesContract holds for the built-in rules whose findings are changes. Each of those is something else to decide on.
func (r Result) comparesContract() bool {
	return r.File == "" && ruleglob.Matches(r.Rule, ruleglob.Contracts)
}

const (
	shortChanges = 12
	shortDiff    = 20
)

func (t *terminal) changes(changes []Change) {
	shown := changes
	if !t.Verbose {
		shown = changes[:min(len(changes), shortChanges)]
	}
	if len(changes) > 0 {
		t.labelled("Changes", fmt.Sprintf("%d compatible", len(changes)))
	}
	for _, c := range shown {
		t.labelled("", strings.TrimPrefix(nameOf(c.Subject)+": ", ": ")+t.value(c.Text))
	}
	if more := len(changes) - len(shown); more > 0 {
		t.labelled("", fmt.Sprintf("and %d more (--verbose)", more))
	}
}

// diff cuts no line, since what has changed may be at its end.
func (t *terminal) diff(text string) {
	lines := slices.Collect(strings.Lines(text))
	shown := lines
	if !t.Verbose {
		shown = lines[:min(len(lines), shortDiff)]
	}
	for i, line := range shown {
		label := map[bool]string{true: "diff"}[i == 0]
		t.line(span{faint, "  " + label + gap(label, wideLabel)}, span{map[byte]style{'-': red, '+': green}[line[0]], strings.TrimSuffix(line, "\n")})
	}
	if more := len(lines) - len(shown); more > 0 {
		t.field("", wideLabel, fmt.Sprintf("and %s (--verbose)", plaintext.Count(more, "more line")))
	}
}
