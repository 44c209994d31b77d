package reports

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

const (
	// rightColumn is where a finding's level and the server's replies start.
	rightColumn = 77
	// shortList is how many names a list shows, unless verbose.
	shortList = 6
)

// style is the parameter of an ANSI colour sequence.
type style string

const (
	plain   style = ""
	bold    style = "1"
	faint   style = "2"
	red     style = "1;31"
	green   style = "1;32"
	yellow  style = "1;33"
	magenta style = "1;35"
	cyan    style = "1;36"
)

var verdictStyles = map[Verdict]style{Pass: green, Fail: red, Warn: yellow, Advice: cyan, Skip: faint, Error: magenta, statusKnown: yellow, statusStale: red}

// span is a part of a line.
type span struct {
	style style
	text  string
}

func badge(verdict Verdict) span {
	return span{verdictStyles[verdict], strings.ToUpper(string(verdict)) + " "}
}

type terminal struct {
	Options
	out bytes.Buffer
}

func renderTerminal(report *Report, options Options) ([]byte, error) {
	t := &terminal{Options: options}
	for _, target := range report.Targets {
		t.details(target, len(report.Targets) > 1)
	}
	for _, target := range report.Targets {
		t.heading(target)
		t.summary(target)
	}
	t.verdict(report)
	return t.out.Bytes(), nil
}

// line is the only way that text gets out, so none escapes inert.
func (t *terminal) line(spans ...span) {
	for _, s := range spans {
		if t.Color && s.style != plain {
			fmt.Fprintf(&t.out, "\x1b[%sm%s\x1b[0m", s.style, inert(s.text))
		} else {
			t.out.WriteString(inert(s.text))
		}
	}
	t.out.WriteByte('\n')
}

// endParagraph leaves one blank line, however often it is called.
func (t *terminal) endParagraph() {
	if t.out.Len() > 0 && !bytes.HasSuffix(t.out.Bytes(), []byte("\n\n")) {
		t.line()
	}
}

// field writes an indented label and its value, if there is one.
func (t *terminal) field(label string, labelWidth int, value string) {
	if value != "" {
		t.line(span{faint, "  " + label + gap(label, labelWidth)}, span{plain, value})
	}
}

func (t *terminal) list(names []string) string {
	if t.Verbose || len(names) <= shortList+1 {
		return join(names)
	}
	return fmt.Sprintf("%s and %d more", join(names[:shortList]), len(names)-shortList)
}

func (t *terminal) heading(target Target) {
	t.line(span{bold, target.Name}, span{faint, "  " + strings.Join(about(target), " · ")})
	t.endParagraph()
}

func about(target Target) []string {
	return distinct([]string{clip(target.Server+target.Client, rightColumn), string(target.Transport), join(target.Revisions), target.SDK.Title()}, strings.TrimSpace)
}

// details come before the summaries, since the last screen is the one that people see.
// Unless verbose, they are only what is the author's to fix, and what could not be judged.
func (t *terminal) details(target Target, named bool) {
	open, folded := openFindings(target.Results, t.FailOn)
	errors := withVerdict(target.Results, Error)
	if t.folds() {
		open = slices.DeleteFunc(open, func(r Result) bool { return r.Cause == CauseSDK })
	}
	if named && (t.Verbose || len(open)+len(target.Stale)+len(errors) > 0) {
		t.heading(target)
	}
	t.results(open)
	t.stale(target.Stale)
	t.errors(errors)
	if t.Verbose {
		t.results(slices.Concat(folded, withVerdict(target.Results, statusKnown), withVerdict(target.Results, Pass), slices.DeleteFunc(withVerdict(target.Results, Skip), Result.isOutOfScope)))
		t.outOfScope(target.Results)
		t.tools(target.Tools)
		t.endParagraph()
	} else if t.Unfolded {
		remarked := slices.DeleteFunc(withVerdict(target.Results, Pass), func(r Result) bool { return r.Message == "" })
		t.results(slices.Concat(folded, withVerdict(target.Results, statusKnown), remarked))
		t.byMessage(withVerdict(target.Results, Skip))
		t.endParagraph()
	}
}

func (t *terminal) folds() bool { return !t.Verbose && !t.Unfolded }

func (t *terminal) problem(problem Problem) {
	t.line(badge(Error), span{bold, problem.Cause})
	for line := range strings.Lines(problem.Output) {
		t.line(span{faint, "  │ "}, span{plain, strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    ")})
	}
	t.field("try", narrowLabel, problem.Try)
	for _, step := range problem.Steps {
		t.line(span{faint, "  - "}, span{plain, step})
	}
	t.endParagraph()
}

func withVerdict(results []Result, verdict Verdict) []Result {
	return slices.DeleteFunc(slices.Clone(results), func(r Result) bool { return r.status() != verdict })
}

func ruleIDs(results []Result) []string {
	return distinct(results, func(r Result) string { return r.Rule })
}
