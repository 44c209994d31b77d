// Package suites runs the conformance rules against an MCP server.
package suites

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/steps"
)

// Run judges target. The error is for a wrong target or options only: a server that cannot
// be reached, or a cancelled ctx, gives a report with a Problem.
func Run(ctx context.Context, target Target, options Options) (*reports.Report, error) {
	if err := cmp.Or(target.Validate(), options.validate()); err != nil {
		return nil, err
	}
	options = options.withDefaults()
	selection, err := selectRules(features.Server(), options)
	if err != nil {
		return nil, err
	}
	if target.RoundTripper == nil {
		pool := newConnectionPool(options.Jobs)
		defer pool.CloseIdleConnections()
		target.RoundTripper = pool
	}
	judged := whenReady(ctx, target, options, func(target Target) reports.Target {
		server, ctx := probe.NewServer(ctx, probe.Config{
			URL: target.URL, Header: target.header(), RoundTripper: target.RoundTripper,
			Command: target.Command, Env: target.Env, Dir: target.Dir,
			Timeout: options.Timeout, StartTimeout: options.StartTimeout,
		})
		r := &run{target: target, options: options, selection: selection, server: server}
		return r.judge(ctx)
	})
	return &reports.Report{FormatVersion: reports.FormatVersion, Targets: []reports.Target{judged}}, nil
}

func newConnectionPool(jobs int) *http.Transport {
	return &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 4 * jobs}
}

// run is one judgement of one server.
type run struct {
	target    Target
	options   Options
	selection selection
	server    *probe.Server
}

func (r *run) judge(ctx context.Context) reports.Target {
	sittings, exams := map[protocol.Revision]sitting{}, map[protocol.Revision]*steps.Exam{}
	// Each revision ends before the next is looked for, since some servers cannot run twice at a time.
	problem := r.eachRevision(ctx, func(opened, handshake attempt) {
		exam := steps.NewExam(r.server, opened.revision, opened.client, opened.reply)
		exam.Handshake, exam.MayCall, exam.Jobs = handshake.reply, r.options.CallTools.permits(), r.options.Jobs
		exam.Hints = r.options.hints()
		selected := r.selection
		if exam.LockedOut = opened.lockedOut; exam.LockedOut {
			selected = selected.authRules()
		}
		rules := selected.plan(exam.Revision, r.server.Transport)
		s := newSitting(exam.Revision, rules, r.options, func(ctx context.Context) world { return exam.Recycle(ctx) })
		s.runActive(ctx, exam.CloseShared)
		r.server.Close()
		sittings[exam.Revision], exams[exam.Revision] = s, exam
	})
	if ctx.Err() != nil {
		problem = diagnoseStop(context.Cause(ctx), r.options)
	}

	export := newExporter(r.target)
	report := reports.Target{Name: export.text(r.target.name()), Transport: r.server.Transport, Problem: export.problem(problem)}
	report.Revisions = slices.Sorted(maps.Keys(exams))
	for _, revision := range report.Revisions {
		exam, s := exams[revision], sittings[revision]
		exam.Traffic = r.server.Log.View(revision)
		s.runPassive(context.WithoutCancel(ctx))
		report.Results = append(report.Results, export.results(s, len(r.options.Revisions) > 0)...)
		report.Server = cmp.Or(export.text(serverName(exam.Opening)), report.Server)
	}
	return report
}

func serverName(opening probe.Reply) string {
	info := opening.Result().Object("serverInfo")
	if info == nil {
		info = opening.Result().Object("_meta", protocol.MetaServerInfo)
	}
	if info.Text("name") == "" {
		return ""
	}
	return info.Text("name") + " " + info.Text("version")
}
