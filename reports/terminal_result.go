package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const (
	wideLabel   = 10 // expected, got
	narrowLabel = 7  // fix, spec, rerun
	// shortFlaws is how many different flaws a finding shows, and shortValue how much
	// of each, unless verbose.
	shortFlaws = 5
	shortValue = 240
	shortTests = 20
)

// acrossRevisions is equal for the results of one rule that say the same.
func acrossRevisions(r Result) string {
	return fmt.Sprintf("%q %q %q %#v", r.Rule, r.Level, r.Message, r.Findings)
}

// results writes one block for each rule, with the findings of all its revisions. Verbose tells apart those that differ.
func (t *terminal) results(results []Result) {
	for _, group := range groupBy(results, func(r Result) string {
		if t.Verbose || r.Findings == nil {
			return acrossRevisions(r)
		}
		return ruleAndVerdict(r)
	}) {
		revisions := distinct(group, func(r Result) string { return string(r.Revision) })
		slices.Sort(revisions)
		t.result(merged(group), revisions)
		t.endParagraph()
	}
}

func (t *terminal) result(result Result, revisions []string) {
	label, title := badge(result.status()), "  "+result.Title
	t.line(label, span{bold, result.Rule},
		span{plain, title + gap(label.text+result.Rule+title, rightColumn)},
		span{faint, strings.ToUpper(string(result.Level)) + " · " + join(revisions)})

	if len(result.Findings) > 0 {
		t.findings(slices.DeleteFunc(slices.Clone(result.Findings), func(f Finding) bool { return f.Known && !result.Known }), result.comparesContract())
		t.known(result)
	} else {
		t.field("note", narrowLabel, result.Message)
	}
	if result.Known && !t.Verbose {
		return
	}
	if t.Verbose {
		t.steps(result.Steps)
		t.wholeEvidence(result.Evidence)
		t.field("why", narrowLabel, sentence(result.Why))
	} else {
		t.shortEvidence(result)
	}
	if result.Cause == CauseSDK {
		t.field("cause", narrowLabel, "the SDK, whose quick start does the same")
	}
	t.hosts(result)
	t.field("fix", narrowLabel, sentence(result.Fix))
	t.field("spec", narrowLabel, result.Spec)
	t.field("at", narrowLabel, result.place())
	t.field("rerun", narrowLabel, result.Rerun)
}

func (t *terminal) hosts(result Result) {
	sources := sourcesOf(result)
	if !t.Verbose || sources == nil {
		t.field("hosts", narrowLabel, join(result.Hosts))
		return
	}
	for _, b := range sources {
		t.field("host", narrowLabel, fmt.Sprintf("%s: %s (%s)", b.Host, b.Source, b.Date))
	}
}

// findings writes each flaw once, with all the subjects that have it.
func (t *terminal) findings(findings []Finding, areChanges bool) {
	flaws := groupBy(findings, func(f Finding) [5]string { return [5]string{f.Expected, f.Got, f.Scenario, f.Witness, f.Diff} })
	shown := flaws
	if !t.Verbose {
		// Each bug that has a test of its own is something else to fix.
		tested := len(distinct(findings, func(f Finding) string { return f.Scenario }))
		if areChanges {
			tested = len(flaws)
		}
		shown = flaws[:min(len(flaws), shortFlaws+min(tested, shortTests))]
	}
	expected := ""
	for _, flaw := range shown {
		if flaw[0].Expected != expected {
			expected = flaw[0].Expected
			t.field("expected", wideLabel, t.value(expected))
		}
		t.field("got", wideLabel, t.value(flaw[0].Got))
		t.field("in", wideLabel, t.list(t.subjects(flaw)))
		t.reproduction(flaw[0])
		if t.Verbose {
			t.field("flaw", wideLabel, t.list(distinct(flaw, Finding.flaw)))
		}
	}
	if rest := slices.Concat(flaws[len(shown):]...); len(rest) > 0 {
		more := fmt.Sprintf("%d more", len(distinct(rest, Finding.text)))
		if subjects := t.subjects(rest); len(subjects) > 0 {
			more += ", in " + t.list(subjects)
		}
		t.field("and", wideLabel, more)
	}
}

// reproduction does not cut the scenario, which is to be pasted.
func (t *terminal) reproduction(f Finding) {
	t.field("on", wideLabel, t.value(f.Input))
	t.field("witness", wideLabel, t.value(f.Witness))
	if f.Known && !t.Verbose {
		return
	}
	t.diff(f.Diff)
	label := "test"
	for line := range strings.Lines(f.Scenario) {
		t.field(label, wideLabel, strings.TrimSuffix(line, "\n"))
		label = ""
	}
}

// known gives the baseline's reasons, and beside new findings names the subjects that it lists.
// A subject that has new flaws too is named with the known ones.
func (t *terminal) known(result Result) {
	known := slices.DeleteFunc(slices.Clone(result.Findings), func(f Finding) bool { return !f.Known })
	if len(known) > 0 && !result.Known {
		worse := map[string]bool{}
		for _, f := range result.Findings {
			worse[f.Subject] = worse[f.Subject] || !f.Known
		}
		t.field("known", wideLabel, t.list(distinct(known, func(f Finding) string {
			if worse[f.Subject] {
				return t.value(BaselineEntry{Subject: f.Subject, Code: f.Code, Path: f.Path}.title())
			}
			return cmp.Or(t.value(f.Subject), "the target as a whole")
		})))
	}
	t.field("reason", wideLabel, t.list(distinct(known, func(f Finding) string { return t.value(f.Reason) })))
}

func (t *terminal) stale(entries []BaselineEntry) {
	for _, entry := range entries {
		t.line(badge(statusStale), span{bold, entry.Rule}, span{plain, strings.TrimRight("  "+entry.Subject, " ")}, span{faint, "  " + string(entry.Revision)})
		t.field("flaw", narrowLabel, entry.flaw())
	}
	if len(entries) > 0 {
		t.field("fix", narrowLabel, staleAdvice)
		t.endParagraph()
	}
}

func (t *terminal) subjects(findings []Finding) []string {
	return distinct(findings, func(f Finding) string { return t.value(f.Subject) })
}

func (t *terminal) value(text string) string {
	if t.Verbose {
		return text
	}
	return clip(text, shortValue)
}

func (t *terminal) steps(steps []Step) {
	for _, step := range steps {
		mark := "✗"
		switch step.Verdict {
		case Pass:
			mark = "✓"
		case Skip:
			mark = "-"
		}
		t.line(span{verdictStyles[step.Verdict], "  " + mark}, span{plain, " " + step.Keyword + " " + step.Text})
	}
}
