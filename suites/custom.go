package suites

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// Rules returns the rules that a run with these options reports on, as far as the server's
// revisions have them. Its error is the one that Run would give for the options.
func Rules(options Options) ([]features.Rule, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	selection, _, err := selectServerRules(options, nil)
	var rules []features.Rule
	for _, c := range selection {
		if !c.unreported {
			rules = append(rules, c.Rule)
		}
	}
	return rules, err
}

// selectServerRules selects among the catalogue and the user's own scenarios, whose steps are in users.
// target is nil if there is none yet.
func selectServerRules(options Options, target *Target) (_ selection, users *scenario.Registry[*judge.Case], err error) {
	rules := features.Server()
	if options.Features != nil || len(options.FeatureDirs) > 0 {
		if users, err = registryWith(options.Steps); err != nil {
			return nil, nil, err
		}
		custom, err := options.loadFeatures(users.Defines)
		if err != nil {
			return nil, nil, err
		}
		if err := errors.Join(checkIDs(slices.Concat(rules, custom)), checkSteps(custom, users, target)); err != nil {
			return nil, nil, err
		}
		rules = append(rules, custom...)
	}
	selection, err := selectRules(rules, options)
	return selection, users, err
}

func (o Options) loadFeatures(isStep func(string) bool) (rules []features.Rule, err error) {
	if o.Features != nil {
		if rules, err = features.LoadFor(o.Features, "", isStep); err != nil {
			return nil, err
		}
	}
	for _, dir := range o.FeatureDirs {
		more, err := features.LoadFor(os.DirFS(dir), filepath.ToSlash(dir), isStep)
		if err != nil {
			return nil, err
		}
		rules = append(rules, more...)
	}
	return rules, nil
}

func checkIDs(rules []features.Rule) error {
	first := map[string]features.Rule{}
	for _, rule := range rules {
		if other, taken := first[rule.ID]; taken {
			owner := "a built-in rule"
			if other.Custom {
				owner = fmt.Sprintf("the scenario at %s:%d", other.File, other.Line)
			}
			return fmt.Errorf("%s:%d: %s has the id %q too; change the title, or give it a @rule:ID tag of its own", rule.File, rule.Line, owner, rule.ID)
		}
		first[rule.ID] = rule
	}
	return nil
}

// checkSteps returns the first few mistakes, one for each line. It marks the rules that only read traffic.
func checkSteps(rules []features.Rule, registry *scenario.Registry[*judge.Case], target *Target) error {
	const most = 10
	var errs []error
	seen := map[string]bool{}
	for i, rule := range rules {
		for _, c := range rule.Cases {
			script, mistakes := registry.Plan(c.Steps, target.facts(c.Scope)...)
			rules[i].Passive = mistakes == nil && script.Phase == scenario.Passive
			for _, mistake := range mistakes {
				if place := fmt.Sprintf("%s:%d", rule.File, mistake.Line); !seen[place] {
					seen[place], errs = true, append(errs, fmt.Errorf("%s: %w", place, mistake.Err))
				}
				if len(errs) == most {
					return errors.Join(append(errs, errors.New("there may be more"))...)
				}
			}
		}
	}
	return errors.Join(errs...)
}

// facts returns what the steps of a scenario may rely on. All is granted where it will not run, and with no target.
func (t *Target) facts(scope features.Scope) (facts []scenario.Fact) {
	onStdio := t != nil && len(t.Command) > 0
	runs := t != nil && slices.ContainsFunc(scope.Transports, func(transport features.Transport) bool { return onStdio == (transport == features.Stdio) })
	if !runs || !onStdio {
		facts = append(facts, judge.OnHTTP)
	}
	if !runs || onStdio {
		facts = append(facts, judge.OnStdio)
	}
	if !runs || onStdio || t.Start != "" {
		facts = append(facts, judge.StartedByRun)
	}
	return facts
}

// passOver skips the scenarios that run once and have had their run. ran holds the revision of that, by rule.
func passOver(rules []*plannedRule, revision protocol.Revision, ran map[string]protocol.Revision) {
	for _, rule := range rules {
		if earlier, done := ran[rule.ID]; done && earlier != revision {
			rule.cases, rule.skipped = nil, "it runs once, and ran in "+string(earlier)
		} else if rule.Once && rule.cases != nil {
			ran[rule.ID] = revision
		}
	}
}

// rerun returns the command that judges rule again, if a command can.
func (e exporter) rerun(rule *plannedRule, flags []string) string {
	if e.once || e.target.Handler != nil || rule.Custom && e.goOnly {
		return ""
	}
	return e.redactor.Text(e.target.rerun(flags...))
}
