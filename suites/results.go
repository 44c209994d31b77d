package suites

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/plaintext"
	"github.com/mcpconform/mcp-conform/internal/redact"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites/internal/evidence"
	"github.com/mcpconform/mcp-conform/suites/internal/explore"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

const (
	maxTextBytes   = 400
	maxOutputBytes = 2000
	maxExchanges   = 6
)

// exporter turns cases into results. All that leaves a run passes through it, and loses its secrets.
type exporter struct {
	target   Target
	redactor *redact.Redactor
	// ownServer is set where the server is a script of ours, whose content is no secret.
	ownServer bool
	// once is set if no command line can judge the same traffic again.
	once bool
	// goOnly is set if no command line runs the user's own scenarios.
	goOnly bool
	// hosts are those that the user has chosen.
	hosts []features.Host
	// bugs are those of the revision, and fuzzing the flags that repeat its random inputs.
	bugs    []explore.Bug
	fuzzing []string
}

func newExporter(target Target) exporter {
	return exporter{target: target, redactor: target.redactor()}
}

func (e exporter) text(text string) string { return e.redactor.Excerpt(text, maxTextBytes) }

func (e exporter) problem(problem *reports.Problem) *reports.Problem {
	if problem == nil {
		return nil
	}
	return &reports.Problem{Cause: e.text(problem.Cause), Try: e.text(problem.Try), Steps: problem.Steps, Output: e.redactor.Output(problem.Output, maxOutputBytes)}
}

// results takes no coverage for the client's rules.
func (e exporter) results(p plan, coverage *inventory.Coverage, pinned bool) (results []reports.Result) {
	scopeOf := e.scopes(coverage)
	for _, rule := range p.rules {
		if rule.unreported {
			continue
		}
		result := e.result(rule, p.revision)
		if rule.Extension != "" && result.Verdict == reports.Skip && p.isOutOfScope(rule) {
			result.Message, result.Steps = errUnused(rule.Extension).Error(), nil
		}
		if result.Scope = scopeOf(rule, result); result.Verdict.Broken() {
			flags := []string{"--rule", rule.ID, "--verbose"}
			if pinned {
				flags = append(flags, "--revision", string(p.revision))
			}
			if slices.ContainsFunc(e.bugs, func(bug explore.Bug) bool { return bug.Fuzzed && slices.Contains(reporters[bug.Kind], rule.ID) }) {
				flags = append(flags, e.fuzzing...)
			}
			result.Brief, result.Why, result.Fix, result.Rerun = rule.Brief, rule.Why, rule.Fix, e.rerun(rule, flags)
			result.Hosts = rule.Hosts()
			result.BreaksChosenHost = slices.ContainsFunc(e.hosts, func(host features.Host) bool { return slices.Contains(result.Hosts, host) })
		}
		results = append(results, result)
	}
	// A step names the rule that usually explains its obstacle. Only a finding does.
	for i, result := range results {
		if slices.ContainsFunc(results, func(other reports.Result) bool { return other.Rule == result.BlockedBy && other.Verdict.Broken() }) {
			results[i].Message = "blocked by " + result.BlockedBy + ": " + result.Message
		} else {
			results[i].BlockedBy = ""
		}
	}
	return results
}

var brokenVerdicts = map[features.Level]reports.Verdict{features.Must: reports.Fail, features.Should: reports.Warn, features.Advice: reports.Advice}

func (t *testCase) verdict() reports.Verdict { return t.verdictOf(t.outcome.Err) }

func (t *testCase) verdictOf(err error) reports.Verdict {
	switch {
	case err == nil:
		return reports.Pass
	case errors.As(err, new(scenario.BrokenError)):
		return brokenVerdicts[t.level()]
	case errors.As(err, new(scenario.SkippedError)):
		return reports.Skip
	}
	return reports.Error
}

// level is that of the rule, but no more than advice for what the run's own garbage has provoked.
func (t *testCase) level() features.Level {
	if t.provoked {
		return features.Advice
	}
	return t.rule.Level
}

// weight orders the verdicts of a rule's cases: the heaviest is the rule's.
func (t *testCase) weight() int {
	return slices.Index([]reports.Verdict{reports.Skip, reports.Pass, reports.Error, reports.Advice, reports.Warn, reports.Fail}, t.verdict())
}

func (e exporter) result(rule *plannedRule, revision protocol.Revision) reports.Result {
	result := reports.Result{
		Rule: rule.ID, Revision: revision, Level: rule.Level, Title: rule.Title, Topic: rule.Topic, Extension: rule.Extension,
		Spec: rule.SpecURL(revision), Verdict: reports.Skip, Message: rule.skipped,
	}
	if rule.Custom {
		result.File, result.Line = rule.File, rule.Line
	}
	if len(rule.cases) == 0 {
		return result
	}
	deciding := slices.MaxFunc(rule.cases, func(a, b *testCase) int { return a.weight() - b.weight() })
	result.Verdict, result.Message, result.Steps = deciding.verdict(), e.text(deciding.remark), deciding.stepResults()
	if rule.Custom {
		result.Line = deciding.line()
	}
	if err := deciding.outcome.Err; err != nil {
		result.Message = e.text(err.Error())
	}
	if blocked, ok := errors.AsType[scenario.BlockedError](deciding.outcome.Err); ok {
		result.BlockedBy = blocked.By
	}
	if result.Findings = e.findings(rule.findings()); result.Findings != nil {
		e.addReproductions(&result, e.bugs)
		e.markFatal(result.Findings, deciding.evidence)
		result.Level, result.Message = deciding.level(), summary(result.Findings)
		if deciding.provoked {
			result.Message += ", but only after invalid input"
		}
	}
	for _, piece := range deciding.evidence[max(0, len(deciding.evidence)-maxExchanges):] {
		result.Evidence = append(result.Evidence, evidence.Export(piece, e.detail(result.Verdict), e.redactor))
	}
	return result
}

func (e exporter) detail(verdict reports.Verdict) evidence.Detail {
	switch {
	case e.ownServer:
		return evidence.Verbatim
	case verdict.Broken():
		return evidence.OfFinding
	}
	return evidence.Outlined
}

func (e exporter) findings(broken scenario.BrokenError) (findings []reports.Finding) {
	for _, f := range broken {
		findings = append(findings, reports.Finding{
			Subject: e.text(f.Subject), Code: e.text(f.Code), Path: e.text(f.Path), Expected: e.text(f.Expected), Got: e.text(f.Got),
			Witness: e.whole(f.Witness), Diff: e.whole(f.Diff),
		})
	}
	return findings
}

func summary(findings []reports.Finding) string {
	text := scenario.BrokenError(findings).Error()
	if subject := findings[0].Subject; subject != "" {
		text = subject + ": " + text
	}
	if input := findings[0].Input; input != "" {
		text += ", on " + plaintext.Clip(input, maxTextBytes/2)
	}
	said := map[[3]string]bool{} // flaws that differ only in their codes read as one
	for _, f := range findings {
		said[[3]string{f.Subject, f.Expected, f.Got}] = true
	}
	if len(said) > 1 {
		text += fmt.Sprintf(" (and %d more)", len(said)-1)
	}
	return text
}

func (t *testCase) stepResults() []reports.Step {
	results := make([]reports.Step, len(t.steps))
	for i, step := range t.steps {
		results[i] = reports.Step{Keyword: step.Keyword, Text: step.Text, Verdict: reports.Skip}
		switch {
		case i == t.outcome.Passed():
			results[i].Verdict = t.verdict() // as it stands after any second thoughts
		case i < len(t.outcome.Steps):
			results[i].Verdict = t.verdictOf(t.outcome.Steps[i])
		}
	}
	return results
}
