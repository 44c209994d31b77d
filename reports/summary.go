package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/plaintext"
)

// summary answers an author's questions about one server: what to fix first, what is the SDK's, and which hosts it breaks.
type summary struct {
	FixFirst []todo
	// More counts the todos that are left out.
	More int
	// FromSDK counts the results that are folded away, as in "2 warn · 1 advice".
	FromSDK string
	Hosts   outlooks
	// Skipped names the switches that would let more rules run.
	Skipped string
}

// todo is a line of "Fix first".
type todo struct {
	Status        Verdict
	Subject, Text string
	// Result is what the line is about, if that is one rule.
	Result Result
}

const (
	maxTodos = 12
	// todoText and todoInput bound the parts of a line.
	todoText  = 90
	todoInput = 60
)

func summaryOf(target Target, failOn features.Level) summary {
	s := summary{Hosts: outlooksOf(target), Skipped: switchesFor(withVerdict(target.Results, Skip))}
	open, folded := openFindings(target.Results, failOn)
	for _, group := range groupBy(open, ruleAndVerdict) {
		s.FixFirst = append(s.FixFirst, todosOf(merged(group))...)
	}
	if len(target.Stale) > 0 {
		s.FixFirst = append(s.FixFirst, todo{Status: statusStale, Subject: "baseline", Text: "lists " + plaintext.Count(len(target.Stale), "finding") + " that this run does not have"})
	}
	if errors := ruleIDs(withVerdict(target.Results, Error)); errors != nil && target.Problem == nil {
		s.FixFirst = append(s.FixFirst, todo{Status: Error, Subject: plaintext.Count(len(errors), "rule"), Text: "could not be judged"})
	}
	// What the details do not show has to stay.
	for i := len(s.FixFirst) - 1; i >= 0 && len(s.FixFirst) > maxTodos; i-- {
		if line := s.FixFirst[i]; line.Status.Broken() && line.Result.Cause != CauseSDK {
			s.FixFirst, s.More = slices.Delete(s.FixFirst, i, i+1), s.More+1
		}
	}
	if folded != nil {
		s.FromSDK = totalsLine(Target{Results: folded})
	}
	return s
}

// isFolded holds for what comes with the SDK, unless it is a failure or fails the gate.
func (r Result) isFolded(failOn features.Level) bool {
	return r.Cause == CauseSDK && r.Verdict != Fail && !r.Fails(failOn)
}

// openFindings returns the broken results that the baseline does not list, the most pressing first.
func openFindings(results []Result, failOn features.Level) (open, folded []Result) {
	for _, r := range results {
		switch {
		case !r.status().Broken():
		case r.isFolded(failOn):
			folded = append(folded, r)
		default:
			open = append(open, r)
		}
	}
	slices.SortStableFunc(open, func(a, b Result) int { return slices.Compare(a.urgency(failOn), b.urgency(failOn)) })
	return open, folded
}

// urgency sorts first what fails the gate, then crashes, and within a verdict the author's bugs and what breaks a host.
func (r Result) urgency(failOn features.Level) []int {
	first := map[bool]int{true: -1}
	return []int{
		first[r.Fails(failOn)], first[slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Fatal })], slices.Index(statuses, r.Verdict),
		first[r.Cause != CauseSDK], first[slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Input != "" })], first[r.Hosts != nil],
	}
}

func ruleAndVerdict(r Result) string { return fmt.Sprint(r.Rule, r.status(), r.Cause) }

// merged is the newest of a rule's results, with what only the older ones have found.
func merged(results []Result) Result {
	results = slices.SortedStableFunc(slices.Values(results), func(a, b Result) int { return cmp.Compare(a.Revision, b.Revision) })
	newest := results[len(results)-1]
	newest.Findings = slices.Clone(newest.Findings)
	key := func(f Finding) [3]string { return [3]string{f.Subject, f.Code, f.Path} }
	seen := map[[3]string]bool{}
	for i, result := range slices.Backward(results) {
		for _, f := range result.Findings {
			if i < len(results)-1 && !seen[key(f)] {
				newest.Findings = append(newest.Findings, f)
			}
			seen[key(f)] = true
		}
	}
	return newest
}

// todosOf gives a line to each bug that has an input of its own, and one to the rest of a rule's findings.
func todosOf(result Result) (todos []todo) {
	findings := slices.DeleteFunc(slices.Clone(result.Findings), func(f Finding) bool { return f.Known })
	if len(findings) == 0 {
		return []todo{{result.Verdict, result.Rule, clip(result.Message, todoText), result}}
	}
	if result.comparesContract() {
		for _, f := range findings {
			todos = append(todos, todo{result.Verdict, cmp.Or(nameOf(f.Subject), result.Rule), clip(f.Got, todoText), result})
		}
		return todos
	}
	for _, alike := range groupBy(findings, func(f Finding) string {
		if f.Input == "" && !f.Fatal {
			return ""
		}
		return f.Subject + f.Input
	}) {
		line := todo{result.Verdict, result.Rule, phraseOf(result, alike[0]), result}
		if names := distinct(alike, func(f Finding) string { return nameOf(f.Subject) }); len(names) > 1 && result.Cause != CauseSDK {
			line.Subject = fmt.Sprintf("%s and %d more", names[0], len(names)-1)
		} else if names != nil && result.Cause != CauseSDK {
			line.Subject = names[0]
		}
		todos = append(todos, line)
	}
	return todos
}

func phraseOf(result Result, f Finding) string {
	text := "expected " + f.Expected + ", got " + f.Got
	if width(text) > todoText && width(f.Expected) > todoText/3 {
		text = "got " + f.Got // which says more than the start of both
	}
	text = cmp.Or(result.Brief, clip(text, todoText))
	switch {
	case f.Fatal:
		text = "ends the process"
	case result.Brief != "" && strings.HasPrefix(f.Path, structuredPath):
		text += " at $." + strings.TrimPrefix(f.Path, structuredPath)
	}
	if f.Input != "" && f.Input != "{}" && !strings.Contains(f.Subject, strconv.Quote(f.Input)) {
		text += map[bool]string{true: " on ", false: ", on "}[f.Fatal] + clip(f.Input, todoInput)
	}
	if result.Hosts != nil {
		text += ": breaks " + join(result.Hosts)
	}
	if result.BreaksChosenHost {
		text += " (--host)"
	}
	if result.Cause == CauseSDK {
		text += " (from the SDK)"
	}
	return text
}

const structuredPath = "$.result.structuredContent."

// nameOf writes a tool by its bare name. It is empty for a subject that is nothing of the author's, such as a method.
func nameOf(subject string) string {
	noun, quoted, _ := strings.Cut(subject, " ")
	name, err := strconv.Unquote(quoted)
	switch {
	case err != nil || name == "":
		return ""
	case noun != "tool":
		name = noun + " " + name
	}
	return clip(name, todoInput)
}
