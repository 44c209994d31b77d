package reports

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/htmlpage"
	"github.com/mcpconform/mcp-conform/internal/plaintext"
)

var (
	//go:embed html.tmpl
	htmlTemplate string
	//go:embed html.css
	htmlStyle string
)

// htmlReport is what the template shows.
type htmlReport struct {
	htmlSummary
	Topics    []string
	Revisions []string
	Targets   []htmlTarget
}

// htmlSummary is the verdict on a report, or on one of its targets.
type htmlSummary struct {
	Word   string
	Reason string
	Tone   Verdict
	Tally  tally
}

type htmlTarget struct {
	Target
	htmlSummary
	ID      string
	Summary summary
	// Links holds the id of each rule's first entry.
	Links    map[string]string
	Grid     htmlGrid
	Sections []htmlSection
}

type htmlSection struct {
	Title   string
	Tally   tally
	Entries []htmlEntry
}

// htmlEntry is a rule with the same result in one or more revisions. Result is the newest.
type htmlEntry struct {
	Result
	ID     string
	Status Verdict
	// Open is set on what fails the run.
	Open bool
	Runs []Result
}

// htmlSections follow those of the findings, in the order of the page.
var htmlSections = []struct {
	title  string
	status Verdict
}{
	{"Stale entries of the baseline", statusStale},
	{"Known findings", statusKnown},
	{"Could not be judged", Error},
	{"Passed", Pass},
	{"Skipped, so not checked", Skip},
}

// renderHTML leaves markup to html/template, which lets control and bidi characters through.
// So the template passes every value through inert.
func renderHTML(report *Report, options Options) ([]byte, error) {
	all := shownResults(report.Targets...)
	view := htmlReport{
		htmlSummary: summarize(options, report.Targets...),
		Topics:      slices.Sorted(slices.Values(distinct(all, func(r Result) string { return r.Topic }))),
		Revisions:   slices.Sorted(slices.Values(distinct(all, func(r Result) string { return string(r.Revision) }))),
	}
	for i, target := range report.Targets {
		view.Targets = append(view.Targets, viewTarget(fmt.Sprintf("t%d", i+1), target, options))
	}
	return htmlpage.Page{Template: htmlTemplate, Style: htmlStyle, Funcs: template.FuncMap{
		"inert":    func(text any) string { return inert(fmt.Sprint(text)) },
		"lines":    inertLines,
		"sentence": sentence,
		"mark":     func(status Verdict) string { return marks[status] },
		"backward": slices.Backward[[]Result],
		"gist":     gist,
		"flaws":    flawsOf,
		"coverage": coverageLines,
		"outcome":  Tool.outcome,
		"join":     join[string],
		"sources":  sourcesOf,
	}}.Render(view)
}

// shownResults gives each stale entry the form of a result, to be counted and filtered as one.
func shownResults(targets ...Target) (results []Result) {
	for _, target := range targets {
		results = append(results, target.Results...)
		for _, entry := range target.Stale {
			results = append(results, Result{
				Rule: entry.Rule, Revision: entry.Revision, Verdict: statusStale, Topic: "Baseline",
				Title: "No longer found", Message: entry.title(), Fix: staleAdvice,
			})
		}
	}
	return results
}

func summarize(options Options, targets ...Target) htmlSummary {
	results := shownResults(targets...)
	level := "at level " + string(options.FailOn)
	if options.FailOn != features.Must {
		level += " or stronger"
	}
	if slices.ContainsFunc(results, func(r Result) bool { return r.BreaksChosenHost }) {
		level += ", or in a chosen host"
	}
	switch (&Report{Targets: targets}).Outcome(options.FailOn) {
	case Findings:
		var reasons []string
		if failing := slices.DeleteFunc(slices.Clone(results), func(r Result) bool { return !r.Fails(options.FailOn) }); len(failing) > 0 {
			reasons = append(reasons, fmt.Sprintf("%s broken %s.", plaintext.Count(len(ruleIDs(failing)), "rule"), level))
		}
		if len(withVerdict(results, statusStale)) > 0 {
			reasons = append(reasons, "The baseline is out of date.")
		}
		return htmlSummary{"Failed", strings.Join(reasons, " "), Fail, tallyOf(results)}
	case Incomplete:
		return htmlSummary{"Incomplete", "Not everything could be judged.", Error, tallyOf(results)}
	}
	finding := "finding"
	if len(withVerdict(results, statusKnown)) > 0 {
		finding = "new finding"
	}
	return htmlSummary{"Passed", fmt.Sprintf("No %s %s.", finding, level), Pass, tallyOf(results)}
}

func viewTarget(id string, target Target, options Options) htmlTarget {
	view := htmlTarget{Target: target, ID: id, htmlSummary: summarize(options, target), Summary: summaryOf(target, options.FailOn), Links: map[string]string{}}
	var entries []htmlEntry
	section := func(title string, results []Result) {
		first := len(entries)
		for _, runs := range groupBy(results, func(r Result) string {
			if r.Findings == nil {
				return acrossRevisions(r)
			}
			return ruleAndVerdict(r)
		}) {
			entry := htmlEntry{Result: merged(runs), Status: runs[0].status(), Runs: runs, ID: fmt.Sprintf("%s-%d", id, len(entries)+1)}
			slices.SortStableFunc(runs, func(a, b Result) int { return cmp.Compare(a.Revision, b.Revision) })
			entry.Open = options.Verbose || entry.Status == statusStale || entry.Fails(options.FailOn)
			entries, view.Links[entry.Rule] = append(entries, entry), cmp.Or(view.Links[entry.Rule], entry.ID)
		}
		if len(results) > 0 {
			view.Sections = append(view.Sections, htmlSection{title, tallyOf(results), entries[first:]})
		}
	}
	open, folded := openFindings(target.Results, options.FailOn)
	section("Findings", open)
	section("From the SDK, not your code", folded)
	all := shownResults(target)
	for _, kind := range htmlSections {
		section(kind.title, slices.Concat(groupBy(withVerdict(all, kind.status), func(r Result) string { return r.Topic })...))
	}
	view.Grid = gridOf(entries)
	return view
}

// htmlFlaw is the findings that read the same, with all their subjects and keys.
type htmlFlaw struct {
	Finding
	Keys string
}

func flawsOf(findings []Finding) (flaws []htmlFlaw) {
	for _, alike := range groupBy(findings, func(f Finding) Finding { f.Subject, f.Code, f.Path = "", "", ""; return f }) {
		flaw := htmlFlaw{alike[0], join(distinct(alike, Finding.flaw))}
		flaw.Subject = join(distinct(alike, func(f Finding) string { return f.Subject }))
		flaws = append(flaws, flaw)
	}
	return flaws
}

// inertLines is inert for text whose line breaks are shown as such.
func inertLines(text string) string {
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	for i, line := range lines {
		lines[i] = inert(line)
	}
	return strings.Join(lines, "\n")
}
