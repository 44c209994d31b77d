package suites

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites/internal/conduct"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// AuditClient is [Audit] for the client's side of a recording, by the passive rules of the client features.
// With an empty name, the report is on traffic that no file holds, and has no command to judge it again.
func AuditClient(ctx context.Context, name string, recording []transcript.Entry, options Options) (*reports.Report, error) {
	selection, options, err := selectClientRules(options)
	if err != nil {
		return nil, err
	}
	if selection = selection.only(func(rule features.Rule) bool { return rule.Passive }); selection == nil {
		return nil, errors.New("the selected rules need to run the client; only the passive ones can judge its traffic")
	}
	export := newExporter(Target{Name: cmp.Or(name, "the fake's client"), Rerun: []string{"mcp-conform", "audit", "--client", name}})
	export.once = name == ""
	talks, refusal := conduct.Read(recording, protocol.LatestLegacy, options.MaxTrafficMiB<<20*len(protocol.Revisions()))
	report := &reports.Report{FormatVersion: reports.FormatVersion}
	for _, transport := range transportsOf(talks) {
		target := reports.Target{Name: export.text(export.target.name()), Transport: transport}
		for _, talk := range talks {
			if talk.Transport != transport || len(options.Revisions) > 0 && !slices.Contains(options.Revisions, talk.Revision) {
				continue
			}
			p := newPlan(talk.Revision, selection.rulesFor(talk.Revision, transport), options, func(t *testCase) { prepareConduct(t, talk.Revision, &[]conduct.Talk{talk}) })
			p.runPassive(ctx)
			target.Revisions, target.Client = append(target.Revisions, talk.Revision), cmp.Or(target.Client, export.text(talk.Identity()))
			target.Results = append(target.Results, export.results(p, nil, false)...)
		}
		switch {
		case ctx.Err() != nil:
			target.Problem = diagnoseStop(context.Cause(ctx), options)
		case refusal != nil:
			target.Problem = &reports.Problem{Cause: fmt.Sprintf("%v, so only the start of the traffic was judged", refusal)}
		case talks == nil:
			target.Problem = &reports.Problem{Cause: "no client sent an MCP message", Try: "Check that the client connects to the address that it was given. The traffic of `run` does not count."}
		case target.Revisions == nil:
			target.Problem = &reports.Problem{Cause: "the client did not speak " + joinRevisions(options.Revisions), Try: "Choose no revision, to judge what it spoke."}
		}
		report.Targets = append(report.Targets, target)
	}
	requireJudgement(report.Targets)
	return report, nil
}

// transportsOf returns at least one. A first try, on a transport that the server turned out not to have, is no traffic of its own.
func transportsOf(talks []conduct.Talk) []features.Transport {
	var all, served []features.Transport
	for _, talk := range talks {
		if all = append(all, talk.Transport); talk.IsServed() {
			served = append(served, talk.Transport)
		}
	}
	if served == nil {
		return append(all, features.HTTP)[:1]
	}
	return slices.Compact(served)
}
