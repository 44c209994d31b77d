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
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/recorded"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// Audit judges a recording by the passive rules, and contacts nobody. The report has a target
// for each transport in it, labelled with name. Of options, those that choose rules and
// revisions apply, Hosts and MaxTrafficMiB. The error is for wrong options only: a recording with nothing to judge
// gives a report with a Problem.
func Audit(ctx context.Context, name string, recording []transcript.Entry, options Options) (*reports.Report, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	options = options.withDefaults()
	selection, err := selectRules(features.Server(), options)
	if err != nil {
		return nil, err
	}
	if selection = selection.only(func(rule features.Rule) bool { return rule.Passive }); selection == nil {
		return nil, errors.New("the selected rules need a live server; only the passive ones can judge a recording")
	}
	export := newExporter(Target{Name: name, Rerun: []string{"mcp-conform", "audit", name}, Secrets: []string{recorded.StandIn}})
	export.hosts = options.Hosts
	report := &reports.Report{FormatVersion: reports.FormatVersion}
	for _, traffic := range recorded.Read(recording, options.MaxTrafficMiB<<20*len(protocol.Revisions())) {
		report.Targets = append(report.Targets, audit(ctx, traffic, selection, options, export))
	}
	requireJudgement(report.Targets)
	return report, nil
}

func audit(ctx context.Context, traffic *recorded.Traffic, selection selection, options Options, export exporter) reports.Target {
	report := reports.Target{Name: export.text(export.target.name()), Transport: traffic.Transport}
	server := &probe.Server{Transport: traffic.Transport} // all that a passive step may know of it
	used := usage{}
	for _, revision := range traffic.Revisions {
		if len(options.Revisions) > 0 && !slices.Contains(options.Revisions, revision) {
			continue
		}
		pool := conns.NewPool(conns.Setting{Server: server, Revision: revision}, nil)
		state := judge.NewRun(pool, inventory.New(pool, inventory.Hints{}, nil))
		state.Observe(traffic.Log.View(revision))
		p := newPlan(revision, selection.rulesFor(revision, traffic.Transport), options, prepareServer(state, nil))
		p.runPassive(ctx)
		used.add(state)
		report.Revisions = append(report.Revisions, revision)
		report.Results = append(report.Results, export.results(p, state.Coverage, false)...)
		for _, message := range state.Traffic.Messages {
			report.Server = cmp.Or(report.Server, export.text(serverName(probe.Reply{Response: message})))
		}
	}
	report.Coverage, report.Tools = used.coverage(export)
	if report.Problem = diagnoseRecording(traffic, report); ctx.Err() != nil {
		report.Problem = diagnoseStop(context.Cause(ctx), options)
	}
	return report
}

func diagnoseRecording(traffic *recorded.Traffic, report reports.Target) *reports.Problem {
	switch {
	case traffic.Log.Refusal() != nil:
		return &reports.Problem{Cause: fmt.Sprintf("%v, so only the start of the recording was judged", traffic.Log.Refusal())}
	case traffic.Unjudged > 0:
		return &reports.Problem{
			Cause: fmt.Sprintf("the recording lacks the handshake of a session, so %d of the server's replies could not be judged", traffic.Unjudged),
			Try:   "Start the recorder first, and then the client.",
		}
	case !traffic.Served:
		return &reports.Problem{
			Cause: "the recording holds no MCP request that the server answered with a result",
			Try:   "Check that the client connects through the recorder, and that the server accepts its credentials.",
		}
	case len(report.Revisions) == 0:
		return &reports.Problem{Cause: "the recording holds only " + joinRevisions(traffic.Revisions), Try: "Choose no revision, to judge what it holds."}
	}
	return nil
}
