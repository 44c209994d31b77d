package suites

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/ruleglob"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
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

// only returns the rules that fit, or nil if the user has chosen none of them.
func (s selection) only(fits func(features.Rule) bool) selection {
	s = slices.DeleteFunc(s, func(c choice) bool { return !fits(c.Rule) })
	if !slices.ContainsFunc(s, func(c choice) bool { return !c.unreported && c.skipped == "" }) {
		return nil
	}
	return s
}

// plannedRule is a rule in one revision, with a test case for each of its cases.
type plannedRule struct {
	choice
	cases []*testCase
	// unused is set if the server does not use the rule's extension.
	unused atomic.Bool
}

// testCase is one run of one case.
type testCase struct {
	rule    *plannedRule
	steps   []features.Step
	example []string
	phase   scenario.Phase
	// run sets the fields below.
	run func(context.Context)

	outcome scenario.Outcome
	// judged is where the steps have looked for flaws. exhaustive is set if there is no other place.
	judged      []flaw.Place
	exhaustive  bool
	endedServer bool
	// provoked is set if all its findings were seen only in reaction to input that no correct client sends.
	provoked bool
	replies  []conns.Reply
	evidence []traffic.Evidence
	remark   string
}

// rulesFor returns the rules that exist in a revision. Those of another transport are skipped.
func (s selection) rulesFor(revision protocol.Revision, transport features.Transport) (rules []*plannedRule) {
	for _, c := range s {
		if !slices.Contains(c.Revisions, revision) {
			continue
		}
		rule := &plannedRule{choice: c}
		for _, ruleCase := range c.Cases {
			if ruleCase.Covers(revision, transport) && c.skipped == "" {
				rule.cases = append(rule.cases, &testCase{rule: rule, steps: ruleCase.Steps, example: ruleCase.Example})
			}
		}
		if rule.cases == nil && rule.skipped == "" {
			rule.skipped = "does not apply to " + transportNames[transport]
		}
		rules = append(rules, rule)
	}
	return rules
}

var transportNames = map[features.Transport]string{features.HTTP: "Streamable HTTP", features.SSE: "HTTP+SSE", features.Stdio: "stdio"}
