package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/plaintext"
	"github.com/mcpconform/mcp-conform/protocol"
)

// errors gives one line to all that one finding blocks, and to many with one reason,
// as an interrupt leaves them. Each other error gets a block.
func (t *terminal) errors(errors []Result) {
	if t.Verbose {
		t.results(errors)
		return
	}
	for _, group := range groupBy(errors, func(r Result) string { return cmp.Or(r.BlockedBy, r.Message) }) {
		rules := ruleIDs(group)
		switch first := group[0]; {
		case first.BlockedBy != "":
			t.line(badge(Error), span{plain, fmt.Sprintf("%s blocked by %s: %s", plaintext.Count(len(rules), "rule"), first.BlockedBy, t.list(rules))})
		case len(rules) > 2:
			t.line(badge(Error), span{plain, fmt.Sprintf("%s not judged: %s", plaintext.Count(len(rules), "rule"), first.Message)})
			t.line(span{faint, "      " + t.list(rules)})
		default:
			t.results(group)
		}
		t.endParagraph()
	}
}

// summaryLabel is the column in which the lines of a summary go on.
const summaryLabel = 9

func (t *terminal) summary(target Target) {
	s := summaryOf(target, t.FailOn)
	t.fixFirst(s)
	if s.FromSDK != "" {
		line := []span{{bold, "From the SDK, not your code"}, {plain, "   " + s.FromSDK}}
		if t.folds() {
			line = append(line, span{faint, " (--verbose shows them)"})
		}
		t.line(line...)
	}
	t.outlooks(s.Hosts)
	t.coverage(target)
	t.changes(target.Changes)
	t.labelled("Rules", s.Skipped)
	for _, note := range target.Notes {
		t.labelled("Note", note)
	}
	t.endParagraph()
	if target.Problem != nil {
		t.problem(*target.Problem)
	}
}

// labelled writes a line of the summary, if there is any text. Without a label it belongs to the line before.
func (t *terminal) labelled(label, text string) {
	if text != "" {
		t.line(span{bold, label + gap(label, summaryLabel)}, span{plain, text})
	}
}

// fixFirst gives the fix and the rerun line of what has no details.
func (t *terminal) fixFirst(s summary) {
	if s.FixFirst == nil {
		return
	}
	const statusColumn, widest = 8, 32
	column := 0
	for _, line := range s.FixFirst {
		if width(line.Subject) <= widest {
			column = max(column, width(line.Subject)+2)
		}
	}
	t.line(span{bold, "Fix first"})
	for _, line := range s.FixFirst {
		status := strings.ToUpper(string(line.Status))
		t.line(span{verdictStyles[line.Status], "  " + status + gap(status, statusColumn)}, span{bold, line.Subject}, span{plain, gap(line.Subject, column) + line.Text})
		if line.Result.Cause == CauseSDK && t.folds() {
			t.field(gap("", statusColumn)+"fix", statusColumn+narrowLabel, sentence(line.Result.Fix))
			t.field(gap("", statusColumn)+"rerun", statusColumn+narrowLabel, line.Result.Rerun)
		}
	}
	if s.More > 0 {
		t.line(span{faint, fmt.Sprintf("  and %d more", s.More)})
	}
	t.endParagraph()
}

// outlooks names every host, and then the rules of each that has a problem.
func (t *terminal) outlooks(o outlooks) {
	var parts []string
	if broken := o.names(true); broken != nil {
		parts = append(parts, "known problems in "+join(broken))
	}
	if others := o.names(false); others != nil {
		parts = append(parts, "no known problem in "+join(others)+o.Caveat)
	}
	t.labelled("Hosts", strings.Join(parts, " · "))
	for _, h := range o.Hosts {
		if h.Rules != nil {
			t.labelled("", string(h.Host)+": "+t.list(h.Rules)+map[bool]string{true: " (from the SDK)"}[h.FromSDK])
		}
	}
}

// verdict writes the closing line, which agrees with the exit code.
func (t *terminal) verdict(report *Report) {
	outcome := report.Outcome(t.FailOn)
	colour := map[Outcome]style{Clean: green, Findings: red, Incomplete: magenta}[outcome]
	t.line(span{colour, outcomeHeadlines[outcome]}, span{plain, "  " + totalsLine(report.Targets...)})
}

// byMessage lists passes or skips under their remarks or reasons.
func (t *terminal) byMessage(results []Result) {
	for _, group := range groupBy(results, func(r Result) string { return r.Message }) {
		if group[0].Message != "" {
			t.line(span{plain, group[0].Message})
		}
		t.line(span{plain, "  " + join(ruleIDs(group))})
	}
}

// isOutOfScope holds for the skip of an extension's rule that has not begun.
func (r Result) isOutOfScope() bool { return r.Extension != "" && r.Steps == nil && r.Verdict == Skip }

// outOfScope has one line for all such rules of an extension.
func (t *terminal) outOfScope(results []Result) {
	skips := slices.DeleteFunc(slices.Clone(results), func(r Result) bool { return !r.isOutOfScope() })
	for _, group := range groupBy(skips, func(r Result) string { return r.Message }) {
		var revisions []protocol.Revision
		for _, r := range group {
			revisions = append(revisions, r.Revision)
		}
		rules := ruleIDs(group)
		if len(rules) > 1 {
			rules = []string{plaintext.Count(len(rules), "rule")}
		}
		t.line(span{faint, "SKIP"}, span{plain, fmt.Sprintf(" %s  in %s, %s", rules[0], join(slices.Compact(revisions)), group[0].Message)})
	}
}
