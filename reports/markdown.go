package reports

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/plaintext"
)

// maxMarkdownBytes leaves room under the 1 MiB beyond which GitHub drops a step's summary.
const maxMarkdownBytes = 1_000_000

// markdown puts all text that is not fixed in code, where no renderer finds markup, a link or a mention.
type markdown struct {
	Options
	out     bytes.Buffer
	leftOut int
}

func renderMarkdown(report *Report, options Options) ([]byte, error) {
	if options.ReleaseNotes {
		return renderReleaseNotes(report), nil
	}
	m := &markdown{Options: options}
	m.block("## %s: %s\n\n%s", toolName, outcomeHeadlines[report.Outcome(options.FailOn)], totalsLine(report.Targets...))
	// The summaries and what decides the gate come first, for every server, so that they are the last to be left out.
	for _, target := range report.Targets {
		m.overview(target, len(report.Targets) > 1)
	}
	for _, target := range report.Targets {
		m.rest(target, len(report.Targets) > 1)
	}
	if m.leftOut > 0 {
		fmt.Fprintf(&m.out, "**Left out to fit a job summary: %s.** The other formats have everything.\n", plaintext.Count(m.leftOut, "section"))
	}
	return m.out.Bytes(), nil
}

// block writes a whole section or none of it, so that no fence is left open.
func (m *markdown) block(format string, args ...any) {
	text := fmt.Sprintf(format, args...) + "\n\n"
	if m.out.Len()+len(text) > maxMarkdownBytes {
		m.leftOut++
		return
	}
	m.out.WriteString(text)
}

func (m *markdown) overview(target Target, several bool) {
	facts := distinct(about(target), codeSpan)
	if several {
		facts = append(facts, totalsLine(target))
	}
	m.block("### %s\n\n%s", codeSpan(target.Name), strings.Join(facts, " · "))
	if summary := func(t *terminal) { t.summary(target) }; plainText(m.Options, summary) != "" {
		m.block("%s", m.fenced(summary))
	}
	if len(target.Stale) > 0 {
		m.block("#### Stale baseline entries\n\n%s", m.fenced(func(t *terminal) { t.stale(target.Stale) }))
	}
	open, _ := openFindings(target.Results, m.FailOn)
	failing := slices.DeleteFunc(open, func(r Result) bool { return !r.Fails(m.FailOn) })
	for _, rule := range groupBy(failing, func(r Result) string { return r.Rule }) {
		m.block("#### %s%s\n\n%s", codeSpan(rule[0].Rule), specLink(rule[len(rule)-1].Spec), m.fenced(func(t *terminal) { t.results(rule) }))
	}
	if errors := withVerdict(target.Results, Error); len(errors) > 0 {
		m.block("#### Rules that could not be judged\n\n%s", m.fenced(func(t *terminal) { t.errors(errors) }))
	}
}

// rest folds away what does not decide the gate.
func (m *markdown) rest(target Target, several bool) {
	results := slices.DeleteFunc(slices.Clone(target.Results), func(r Result) bool { return r.Fails(m.FailOn) })
	if several && len(results) > 0 {
		m.block("### More on %s", codeSpan(target.Name))
	}
	if len(target.Tools) > 0 {
		m.folded(plaintext.Count(len(target.Tools), "tool"), toolTable(target.Tools))
	}
	open, fromSDK := openFindings(results, m.FailOn)
	for _, group := range append(groupBy(open, Result.status), withVerdict(results, statusKnown)) {
		if len(group) > 0 {
			m.folded(totalsLine(Target{Results: group}), m.fenced(func(t *terminal) { t.results(group) }))
		}
	}
	if fromSDK != nil {
		m.folded("From the SDK: "+totalsLine(Target{Results: fromSDK}), m.fenced(func(t *terminal) { t.results(fromSDK) }))
	}
	if passes := withVerdict(results, Pass); len(passes) > 0 {
		m.folded(totalsLine(Target{Results: passes}), m.fenced(func(t *terminal) { t.byMessage(passes) }))
	}
	if skips := withVerdict(results, Skip); len(skips) > 0 {
		m.folded(totalsLine(Target{Results: skips}), m.fenced(func(t *terminal) { t.byMessage(skips) }))
	}
}

func (m *markdown) folded(title, body string) {
	m.block("<details><summary>%s</summary>\n\n%s\n\n</details>", title, body)
}

func toolTable(tools []Tool) string {
	// A bar ends a cell even in code, unless an odd number of backslashes stands before it.
	cell := func(text string) string { return codeSpan(barInCell.Replace(text)) }
	rows := []string{"| Tool | Outcome | Tried | Why no more |", "|---|---|---|---|"}
	for _, tool := range tools {
		rows = append(rows, fmt.Sprintf("| %s | %s | %s | %s |", cell(tool.Name), tool.outcome(), cell(join(tool.Tried)), cell(tool.Reason)))
	}
	return strings.Join(rows, "\n")
}

var barInCell = strings.NewReplacer(`\`, `\\`, "|", `\|`)

func (m *markdown) fenced(write func(*terminal)) string {
	text := plainText(m.Options, write)
	fence := fenceFor(text, 3)
	return fence + "text\n" + text + "\n" + fence
}

func codeSpan(text string) string {
	if text = strings.TrimSpace(inert(text)); text == "" {
		return ""
	}
	fence := fenceFor(text, 1)
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

var (
	backticks = regexp.MustCompile("`+")
	plainURL  = regexp.MustCompile(`^https://[\w./#-]+$`)
)

// fenceFor returns more backticks than text has in a row.
func fenceFor(text string, length int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		length = max(length, len(run)+1)
	}
	return strings.Repeat("`", length)
}

func specLink(url string) string {
	if !plainURL.MatchString(url) {
		return ""
	}
	return " · [specification](" + url + ")"
}
