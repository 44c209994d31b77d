package suites

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites/internal/clientsteps"
	"github.com/mcpconform/mcp-conform/suites/internal/conduct"
	"github.com/mcpconform/mcp-conform/suites/internal/program"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// clientJudge fills the report on one client and one transport.
type clientJudge struct {
	driver  *clientsteps.Driver
	options Options
	export  exporter
	report  reports.Target
}

func newClientJudge(run program.Program, transport features.Transport, target Target, options Options) *clientJudge {
	export := newExporter(target)
	export.ownServer = true
	return &clientJudge{
		driver:  &clientsteps.Driver{Program: run, Transport: transport, StartPatience: options.StartTimeout, Patience: options.Timeout},
		options: options, export: export, report: reports.Target{Transport: transport},
	}
}

func (j *clientJudge) diagnoseSilence(ctx context.Context) *reports.Problem {
	revision := protocol.LatestLegacy
	if len(j.options.Revisions) == 1 {
		revision = j.options.Revisions[0]
	}
	end := j.driver.Silence(ctx, revision)
	if end == nil {
		return nil
	}
	try := "The program gets the server's URL as its last argument. For a client of stdio give --stdio, and for one of HTTP+SSE --sse."
	if j.driver.Transport == features.Stdio {
		try = "The program gets the path of a server as its last argument. It has to start that, and write a message on each line of its stdin."
	}
	if end.Unstarted {
		return j.export.problem(&reports.Problem{Cause: "the client " + end.Failure, Try: "Check the command, and that it is on the PATH."})
	}
	return j.export.problem(&reports.Problem{Cause: "the client sent no MCP message, and " + cmp.Or(end.Failure, "ended with status 0"), Try: try, Output: end.Output})
}

func (j *clientJudge) revisionsOfProgram(ctx context.Context) []protocol.Revision {
	revisions, offered := j.options.Revisions, protocol.Revision("")
	if len(revisions) == 0 {
		offered = j.driver.Offered(ctx)
		revisions = []protocol.Revision{offered, protocol.LatestModern}
	}
	return slices.DeleteFunc(slices.Sorted(slices.Values(revisions)), func(r protocol.Revision) bool { return r != offered && !carries(j.driver.Transport, r) })
}

func (j *clientJudge) judgeIfSpoken(ctx context.Context, revision protocol.Revision, rules []*plannedRule) {
	if j.driver.Speaks(ctx, revision) {
		j.report.Revisions = append(j.report.Revisions, revision)
		j.report.Client = cmp.Or(j.report.Client, j.export.text(j.driver.Identity(ctx, revision)))
	} else {
		for _, rule := range rules {
			rule.cases, rule.skipped = nil, "the client does not speak "+string(revision)
		}
	}
	j.judge(ctx, revision, rules)
}

// judge gives each scenario a server of its own, and then the passive rules the traffic of the program.
func (j *clientJudge) judge(ctx context.Context, revision protocol.Revision, rules []*plannedRule) {
	var talks []conduct.Talk
	worlds := map[*testCase]*clientsteps.World{}
	var driven []*clientsteps.World
	for _, rule := range rules {
		for _, t := range rule.cases {
			switch {
			case rule.Driven:
				worlds[t] = j.driver.NewWorld(ctx, revision)
				driven = append(driven, worlds[t])
			case !rule.Passive:
				worlds[t], t.steps = clientsteps.NewWorld(ctx, revision, j.driver.Transport, j.options.Timeout), clientsteps.WithClosing(t.steps)
			}
		}
	}
	p := newPlan(revision, rules, j.options, func(t *testCase) {
		if t.rule.Passive {
			prepareConduct(t, revision, &talks)
			return
		}
		prepare(t, clientsteps.Registry(), func(ctx context.Context, script *scenario.Plan[*clientsteps.World]) {
			t.runOnClient(ctx, script, worlds[t])
		})
	})
	if p.runEach(ctx, scenario.Shared); p.cases[scenario.Passive] != nil {
		talks = j.driver.Talks(ctx, revision, driven)
	}
	p.runPassive(ctx)
	j.report.Results = append(j.report.Results, j.export.results(p, nil, len(j.options.Revisions) > 0)...)
}

func (j *clientJudge) conclude(ctx context.Context) reports.Target {
	if ctx.Err() != nil {
		j.report.Problem = j.export.problem(diagnoseStop(context.Cause(ctx), j.options))
	}
	return j.report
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

// prepareConduct prepares a test case of a client's passive rule. talks is read when it runs.
func prepareConduct(t *testCase, revision protocol.Revision, talks *[]conduct.Talk) {
	prepare(t, conduct.Registry(), func(ctx context.Context, script *scenario.Plan[*conduct.Case]) {
		c := &conduct.Case{Revision: revision, Talks: *talks}
		t.outcome = script.Execute(ctx, c, nil)
		t.judged, t.evidence = c.Judged, c.Evidence
	})
}
