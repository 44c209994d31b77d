// Package suites runs the conformance rules against an MCP server.
package suites

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/mcpconform/mcp-conform/internal/httpwire"
	"github.com/mcpconform/mcp-conform/internal/record"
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
	selection, book, err := selectServerRules(options)
	if err != nil {
		return nil, err
	}
	stopHandler, err := target.serveHandler()
	if err != nil {
		return nil, err
	}
	defer stopHandler()
	var recording *record.File
	if options.Record != "" {
		if recording, err = record.Create(options.Record, target.secrets()); err != nil {
			return nil, err
		}
	}
	if target.RoundTripper == nil {
		pool := httpwire.NewProbePool(4 * options.Jobs)
		defer pool.CloseIdleConnections()
		target.RoundTripper = pool
	}
	// The passive rules still judge what a run saw before it was stopped, but not for long.
	afterwards, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(lastWords, stop) })()
	judged := whenReady(ctx, target, options, func(target Target) reports.Target {
		server, ctx := probe.NewServer(ctx, probe.Config{
			URL: target.URL, Header: target.header(), RoundTripper: target.RoundTripper,
			Command: target.Command, Env: target.Env, Dir: target.Dir,
			Timeout: options.Timeout, StartTimeout: options.StartTimeout, MaxTrafficBytes: options.MaxTrafficMiB << 20,
			Recording: recording,
		})
		r := &run{target: target, options: options, selection: selection, book: book, server: server}
		return r.judge(ctx, afterwards)
	})
	if err := recording.Close(); err != nil && judged.Problem == nil {
		judged.Problem = &reports.Problem{Cause: err.Error()}
	}
	return &reports.Report{FormatVersion: reports.FormatVersion, Targets: []reports.Target{judged}}, nil
}

// lastWords leaves time to write the report within two seconds of an interrupt.
const lastWords = 1400 * time.Millisecond

// run is one judgement of one server.
type run struct {
	target    Target
	options   Options
	selection selection
	book      *steps.Phrasebook // nil without features of the user's own
	server    *probe.Server
}

func (r *run) judge(ctx, afterwards context.Context) reports.Target {
	export := newExporter(r.target)
	export.goOnly = r.target.Rerun == nil || r.options.Features != nil || r.options.Steps != nil
	report := reports.Target{Name: export.text(r.target.name())}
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
		s.runActive(ctx, exam)
		exam.CloseShared()
		s.runCustom(ctx, exam.NewStage(), r.book)
		r.server.Close()
		exam.Traffic = r.server.Log.View(exam.Revision)
		s.runPassive(afterwards)
		report.Revisions = append(report.Revisions, exam.Revision)
		report.Results = append(report.Results, export.results(s, len(r.options.Revisions) > 0)...)
		report.Server = cmp.Or(report.Server, export.text(serverName(exam.Opening)))
		r.server.Log.Release(exam.Revision)
	})
	if ctx.Err() != nil {
		problem = diagnoseStop(context.Cause(ctx), r.options)
	}
	report.Transport, report.Problem = r.server.Transport, export.problem(problem)
	slices.Sort(report.Revisions)
	slices.SortStableFunc(report.Results, func(a, b reports.Result) int { return cmp.Compare(a.Revision, b.Revision) })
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
