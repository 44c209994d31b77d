package suites

import (
	"errors"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/ruleglob"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// selection is the rules of a run, in the catalogue's order.
type selection []choice

type choice struct {
	features.Rule
	// unreported rules run only to make traffic for a passive one.
	unreported bool
	// skipped is the user's reason to leave the rule out.
	skipped string
}

func selectRules(catalogue []features.Rule, options Options) (selection, error) {
	for _, glob := range slices.Concat(options.Rules, options.Skip) {
		if err := ruleglob.Check(glob, catalogue); err != nil {
			return nil, err
		}
	}
	var all selection
	anyLeft, needsTraffic := false, false
	for _, rule := range catalogue {
		c := choice{Rule: rule, unreported: len(options.Rules) > 0 && !ruleglob.Matches(rule.ID, options.Rules...)}
		for _, glob := range options.Skip {
			if ruleglob.Matches(rule.ID, glob) {
				c.skipped = strings.TrimSuffix("skipped on request: "+options.SkipReasons[glob], ": ")
			}
		}
		if !c.unreported && c.skipped == "" {
			anyLeft, needsTraffic = true, needsTraffic || rule.Passive
		}
		all = append(all, c)
	}
	if !anyLeft {
		return nil, errors.New("every selected rule is also skipped")
	}
	return slices.DeleteFunc(all, func(c choice) bool { return c.unreported && (c.Passive || !needsTraffic) }), nil
}

// judged is a rule in one revision, with a trial for each of its cases.
type judged struct {
	choice
	trials []*trial
}

// trial is one run of one case.
type trial struct {
	rule     *judged
	steps    []features.Step
	example  []string
	outcome  scenario.Outcome
	evidence []traffic.Evidence
	remark   string
}

// plan returns the rules that exist in a revision. Those of another transport are skipped.
func (s selection) plan(revision protocol.Revision, transport features.Transport) (rules []*judged) {
	for _, c := range s {
		if !slices.Contains(c.Revisions, revision) {
			continue
		}
		rule := &judged{choice: c}
		for _, ruleCase := range c.Cases {
			if ruleCase.Covers(revision, transport) && c.skipped == "" {
				rule.trials = append(rule.trials, &trial{rule: rule, steps: ruleCase.Steps, example: ruleCase.Example})
			}
		}
		if rule.trials == nil && rule.skipped == "" {
			rule.skipped = "does not apply to " + transportNames[transport]
		}
		rules = append(rules, rule)
	}
	return rules
}

var transportNames = map[features.Transport]string{features.HTTP: "Streamable HTTP", features.SSE: "HTTP+SSE", features.Stdio: "stdio"}
