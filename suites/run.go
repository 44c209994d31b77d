// Package suites runs the conformance rules against an MCP server.
package suites

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mcpconform/mcp-conform/internal/httpwire"
	"github.com/mcpconform/mcp-conform/internal/record"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/contract"
	"github.com/mcpconform/mcp-conform/suites/internal/explore"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/suites/internal/sdks"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// Run judges target. The error is for a wrong target or options only: a server that cannot
// be reached, a cancelled ctx, or a run in which every rule skips, gives a report with a Problem.
func Run(ctx context.Context, target Target, options Options) (*reports.Report, error) {
	return RunEach(ctx, []Target{target}, options)
}

// RunEach is [Run] for several servers, in one report. It takes them one at a time, so that none is slowed into
// a timeout by another. A name in Options.Arguments or Options.Roles has to be listed by one of them.
func RunEach(ctx context.Context, targets []Target, options Options) (*reports.Report, error) {
	if options.Record != "" && len(targets) > 1 {
		return nil, errors.New("a recording keeps the traffic of one server")
	}
	if options.Contract != "" && len(targets) > 1 {
		return nil, errors.New("a contract is that of one server; choose one")
	}
	report, names := &reports.Report{FormatVersion: reports.FormatVersion}, newNameCheck()
	for i, target := range targets {
		names.target, target.others = i, slices.Concat(targets[:i], targets[i+1:])
		judged, err := runOne(ctx, target, options, names)
		if err != nil {
			return nil, err
		}
		report.Targets = append(report.Targets, *judged)
	}
	names.conclude(report.Targets)
	for i := range report.Targets {
		requireJudgement(report.Targets[i : i+1])
	}
	return report, nil
}

func runOne(ctx context.Context, target Target, options Options, names *nameCheck) (*reports.Target, error) {
	if err := cmp.Or(target.Validate(), options.validate()); err != nil {
		return nil, err
	}
	options = options.withDefaults()
	selection, users, err := selectServerRules(options, &target)
	if err != nil {
		return nil, err
	}
	promised, err := options.readContract()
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
		if recording, err = record.Create(options.Record, target.redactor()); err != nil {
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
	var writeErr error
	judged := whenReady(ctx, target, options, func(target Target) reports.Target {
		inTime, cancel := context.WithTimeoutCause(ctx, options.MaxTime+options.Fuzz, errOutOfTime)
		defer cancel()
		r := &run{target: target, options: options, selection: selection, users: users, export: newExporter(target), names: names, ranOnce: map[string]protocol.Revision{}, usage: usage{}}
		if options.UpdateContract || promised != nil && selection.comparesContract() {
			var report *reports.Target
			if report, writeErr = r.compare(inTime, promised); report != nil {
				return *report
			}
		}
		live := r.connect(inTime, recording)
		defer r.server.EndDaemons()
		return r.judge(live, inTime, afterwards)
	})
	if err := recording.Close(); err != nil && judged.Problem == nil {
		judged.Problem = &reports.Problem{Cause: err.Error()}
	}
	return &judged, writeErr
}

// connect gives the run its server. The context ends when that is beyond judging. recording may be nil.
func (r *run) connect(ctx context.Context, recording *record.File) (live context.Context) {
	target, options := r.target, r.options
	r.server, live = probe.NewServer(ctx, probe.Config{
		URL: target.URL, Header: target.header(), RoundTripper: target.RoundTripper, RenewToken: target.GetToken,
		Command: target.Command, Env: target.Env, Dir: target.Dir,
		Timeout: options.Timeout, StartTimeout: options.StartTimeout, MaxTrafficBytes: options.MaxTrafficMiB << 20,
		Observe: func(entry transcript.Entry) {
			r.export.redactor.Learn(entry)
			recording.Add(entry)
		},
	})
	return live
}

// lastWords leaves time to write the report within two seconds of an interrupt.
const lastWords = 1400 * time.Millisecond

// run is one judgement of one server.
type run struct {
	target    Target
	options   Options
	selection selection
	users     *scenario.Registry[*judge.Case] // nil without features of the user's own
	server    *probe.Server
	export    exporter
	names     *nameCheck
	ranOnce   map[string]protocol.Revision
	limits    conns.Limits
	notes     []string
	usage     usage
	// unknown are the attempts that have not shown whether the server speaks a revision.
	unknown []attempt
	// comparison is nil without a contract.
	comparison *contract.Comparison
	// unwritten says why the contract was not updated.
	unwritten *reports.Problem
	// build is nil until the run has looked for the server's SDK.
	build *sdks.Build
	// fuzzed is set once a revision has had the random inputs.
	fuzzed bool
	// suspicion names the request behind a server's end or hang, if that has stopped the run.
	suspicion string
}

var errOutOfTime = errors.New("the run has used up its time")

// judge takes three contexts, of which each outlasts the one before: ctx ends with a server
// that is beyond judging, inTime with the run's time, and afterwards just after an interrupt.
func (r *run) judge(ctx, inTime, afterwards context.Context) reports.Target {
	export := r.export
	export.hosts = r.options.Hosts
	export.goOnly = r.target.Rerun == nil || r.options.Features != nil || r.options.Steps != nil
	report := reports.Target{Name: export.text(r.target.name())}
	// Each revision ends before the next is looked for, since some servers cannot run twice at a time.
	problem := r.eachRevision(ctx, func(opened, handshake attempt) {
		pool := conns.NewPool(conns.Setting{
			Server: r.server, Revision: opened.revision, Opening: opened.reply, Handshake: handshake.reply,
			LockedOut: opened.lockedOut, Jobs: r.options.Jobs, Started: r.target.started, Limits: &r.limits,
		}, opened.client)
		report.Revisions = append(report.Revisions, pool.Revision)
		report.Results = append(report.Results, r.judgeRevision(ctx, inTime, afterwards, pool, export)...)
		report.Server = cmp.Or(report.Server, export.text(serverName(pool.Opening)))
		r.server.Log.Release(pool.Revision)
	})
	if ctx.Err() != nil {
		problem = diagnoseStop(context.Cause(ctx), r.options)
		problem.Cause += r.suspicion
	}
	if r.options.Fuzz > 0 && !r.fuzzed && problem == nil {
		r.notes = append(r.notes, "no random inputs were sent: nothing that the run may call takes them, every tool fails inside the server, or half of --max-traffic was used")
	}
	for _, note := range append(r.notes, notesOn(&r.limits)...) {
		report.Notes = append(report.Notes, export.text(note))
	}
	report.Coverage, report.Tools = r.usage.coverage(export)
	report.Transport, report.Problem = r.server.Transport, export.problem(cmp.Or(problem, r.unwritten))
	report.Changes = export.changes(r.comparison)
	r.attribute(&report)
	slices.Sort(report.Revisions)
	slices.SortStableFunc(report.Results, func(a, b reports.Result) int { return cmp.Compare(a.Revision, b.Revision) })
	return report
}

func (r *run) judgeRevision(ctx, inTime, afterwards context.Context, pool *conns.Pool, export exporter) []reports.Result {
	p, state := r.runBuiltIn(ctx, pool)
	pool, state.Comparison = state.Pool, r.comparison
	p.runEach(afterwards, scenario.Comparing)
	r.names.note(p, state.Offered().LookUpHints(ctx), export)
	pool.CloseAll()
	r.suspicion = cmp.Or(r.suspicion, investigate(inTime, pool, context.Cause(ctx)))
	if errors.Is(context.Cause(ctx), probe.ErrGone) && pool.Started != nil && pool.Started.Restart(inTime) == nil {
		r.server.ExpectEnd(true)
		p.runExploring(inTime) // which starts the server again as often as it takes
		pool.CloseAll()
	}
	if p.custom != nil {
		pool.BeginWorkflows()
		r.server.ExpectEnd(pool.Started != nil) // a user's scenario answers for it, and the next gets a new server
		p.runCustom(ctx)
		r.server.ExpectEnd(false)
		pool.CloseAll()
		r.server.Deaths() // likewise
	}
	state.Observe(r.server.Log.View(pool.Revision))
	p.runPassive(afterwards)
	r.usage.add(state)
	for _, note := range state.Explored().Notes {
		r.notes = append(r.notes, fmt.Sprintf("in %s, %s", pool.Revision, note))
	}
	if export.bugs = state.Explored().Bugs; state.Explored().Fuzzed > 0 {
		r.fuzzed, export.fuzzing = true, []string{"--fuzz", r.options.Fuzz.String(), "--seed", fmt.Sprint(r.options.Seed)}
		r.notes = append(r.notes, fmt.Sprintf("%d random inputs were sent in %s, with --seed %d", state.Explored().Fuzzed, pool.Revision, r.options.Seed))
	}
	return export.results(p, state.Coverage, len(r.options.Revisions) > 0)
}

// runBuiltIn plans a revision, and runs the built-in scenarios that send something. That may take two passes.
func (r *run) runBuiltIn(ctx context.Context, pool *conns.Pool) (plan, *judge.Run) {
	defer r.server.Watch(r.options.patience())()
	selected := r.selection
	if pool.LockedOut {
		selected = selected.authRules()
	}
	for {
		rules := selected.rulesFor(pool.Revision, r.server.Transport)
		passOver(rules, pool.Revision, r.ranOnce)
		state := judge.NewRun(pool, inventory.New(pool, r.options.hints(r.server.IsLocal(), r.target.Handler != nil), r.options.CallTools.permits()))
		if !r.fuzzed {
			state.Fuzzing = explore.Fuzzing{Time: r.options.Fuzz, Seed: r.options.Seed}
		}
		if p := newPlan(pool.Revision, rules, r.options, prepareServer(state, r.users)); p.runActive(ctx, state, func() { r.recognize(ctx, pool) }) {
			return p, state
		}
		pool = pool.StartOver(ctx)
	}
}

func notesOn(limits *conns.Limits) []string {
	switch {
	case limits.OneProcess:
		return []string{"the server runs only once at a time, so each of its processes was ended before the next was launched"}
	case limits.InTurn:
		return []string{"the server fared differently beside other scenarios, so they ran one at a time"}
	}
	return nil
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
