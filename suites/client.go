package suites

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites/internal/clientsteps"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// RunClient judges mcpclient by the client features, each scenario against a fake server of its
// own on loopback or in memory. The report has a target for each transport. Without
// Options.Revisions, a rule runs in the newest revision of each era that has it.
// StartTimeout and CallTools have no effect. The error is for wrong options only.
func RunClient(ctx context.Context, options Options) (*reports.Report, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	options = options.withDefaults()
	selection, err := selectRules(features.Client(), options)
	if err != nil {
		return nil, err
	}
	report := &reports.Report{FormatVersion: reports.FormatVersion}
	for _, transport := range []features.Transport{features.HTTP, features.SSE, features.Stdio} {
		if target := judgeClient(ctx, selection, transport, options); target.Results != nil {
			report.Targets = append(report.Targets, target)
		}
	}
	if report.Targets == nil {
		return nil, fmt.Errorf("no selected rule exists in %v", options.Revisions)
	}
	requireJudgement(report.Targets)
	return report, nil
}

func judgeClient(ctx context.Context, selection selection, transport features.Transport, options Options) reports.Target {
	export := newExporter(Target{Rerun: []string{"mcp-conform", "client"}})
	export.ownServer = true
	target := reports.Target{Name: "mcpclient over " + transportNames[transport], Transport: transport}
	for _, revision := range protocol.Revisions() {
		rules := planClient(selection, revision, transport, options.Revisions)
		if len(rules) == 0 {
			continue
		}
		p := newPlan(revision, rules, options, func(t *testCase) {
			prepare(t, clientsteps.Registry(), func(ctx context.Context, script *scenario.Plan[*clientsteps.World]) {
				t.runOnClient(ctx, script, clientsteps.NewWorld(ctx, revision, transport, options.Timeout))
			})
		})
		for phase := range scenario.Passive { // each scenario has a server of its own
			p.runEach(ctx, phase)
		}
		target.Revisions = append(target.Revisions, revision)
		target.Results = append(target.Results, export.results(p, nil, len(options.Revisions) > 0)...)
	}
	if ctx.Err() != nil {
		target.Problem = export.problem(diagnoseStop(context.Cause(ctx), options))
	}
	return target
}

// runOnClient gives a finding the probe of its step, since the client's steps have no codes of their own.
func (t *testCase) runOnClient(ctx context.Context, script *scenario.Plan[*clientsteps.World], world *clientsteps.World) {
	t.outcome = script.Execute(ctx, world, func(i int, err error) error {
		if broken, ok := errors.AsType[scenario.BrokenError](err); ok {
			return broken.On(scenario.ProbeOf(t.steps, i))
		}
		return err
	})
	t.exhaustive, t.evidence = t.outcome.Finished(len(t.steps)), world.Finish()
}

// planClient leaves out the rules of other transports, which are not skipped but run there.
func planClient(selection selection, revision protocol.Revision, transport features.Transport, wanted []protocol.Revision) []*plannedRule {
	if transport == features.SSE && revision.Modern() || transport == features.HTTP && revision == protocol.Rev20241105 {
		return nil
	}
	rules := slices.DeleteFunc(selection.rulesFor(revision, transport), func(rule *plannedRule) bool {
		if !slices.ContainsFunc(rule.Cases, func(c features.Case) bool { return c.Covers(revision, transport) }) {
			return true
		}
		if len(wanted) > 0 {
			return !slices.Contains(wanted, revision)
		}
		return slices.ContainsFunc(rule.Revisions, func(r protocol.Revision) bool { return r > revision && r.Modern() == revision.Modern() })
	})
	for _, rule := range rules {
		for _, t := range rule.cases {
			t.steps = clientsteps.WithClosing(t.steps)
		}
	}
	return rules
}
