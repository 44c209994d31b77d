package reports

import (
	"cmp"
	"slices"
	"strings"
)

// The names under which a stale entry and a Problem stand among the rules.
const (
	staleRule   = "baseline-stale"
	problemRule = "server-not-judged"
)

// testCase is a result as test tools see it. They know nothing else, so a stale entry and
// a Problem are test cases too.
type testCase struct {
	Result
	// fails is set if the case fails the gate.
	fails bool
	// detail is what the terminal shows of it, in inert lines.
	detail string
}

func casesOf(target Target, options Options) (cases []testCase) {
	if problem := target.Problem; problem != nil {
		cases = append(cases, testCase{
			Result: Result{Rule: problemRule, Title: "The server is judged to the end", Topic: "Run", Verdict: Error, Message: problem.Cause},
			detail: plainText(options, func(t *terminal) { t.problem(*problem) }),
		})
	}
	for _, entry := range target.Stale {
		cases = append(cases, testCase{
			Result: Result{
				Rule: staleRule, Title: strings.TrimSpace(entry.Rule + " " + entry.title()), Topic: "Baseline",
				Revision: entry.Revision, Verdict: statusStale, Message: staleAdvice,
			},
			fails:  true,
			detail: plainText(options, func(t *terminal) { t.stale([]BaselineEntry{entry}) }),
		})
	}
	for _, result := range target.Results {
		cases = append(cases, testCase{
			Result: result, fails: result.Fails(options.FailOn),
			detail: plainText(options, func(t *terminal) { t.results([]Result{result}) }),
		})
	}
	return cases
}

func plainText(options Options, write func(*terminal)) string {
	t := &terminal{Options: Options{Verbose: options.Verbose, FailOn: options.FailOn}}
	write(t)
	return strings.TrimRight(t.out.String(), "\n")
}

// name is unique within a target, and the same on every run.
func (c testCase) name() string {
	name := c.Rule + ": " + c.Title
	if c.Revision != "" {
		name += " (" + string(c.Revision) + ")"
	}
	return inert(name)
}

// summary is one line that starts with the status. It prefers a new finding to a known one.
func (c testCase) summary() string {
	message := c.Message
	if i := slices.IndexFunc(c.Findings, func(f Finding) bool { return !f.Known }); i > 0 {
		message = c.Findings[i].text()
	}
	return inert(strings.TrimSuffix(string(c.status())+": "+message, ": "))
}

func (f Finding) text() string {
	text := strings.TrimPrefix(f.Subject+": ", ": ") + "expected " + f.Expected + ", got " + f.Got
	if f.Input != "" {
		text += ", on " + clip(f.Input, shortValue)
	}
	return text
}

// flaw is the code and the path, for people.
func (f Finding) flaw() string {
	if f.Path == "" {
		return f.Code
	}
	return f.Code + " at " + f.Path
}

// suiteName keeps the URL of a sole target out of the names by which tools follow a test from run to run.
func (r *Report) suiteName(target Target) string {
	if len(r.Targets) == 1 {
		return toolName
	}
	return inert(cmp.Or(target.Name, toolName))
}

const toolName = "mcp-conform"
