package suites

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/redact"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites/internal/program"
)

// Client is a program to judge. It is run once for each scenario, with one more argument that says where
// the server is. It connects, lists the tools, calls each with {}, closes, and exits with status 0.
type Client struct {
	// Command is the program and its arguments.
	Command []string
	// Transport defaults to HTTP. On that and on SSE the argument is a URL, and on Stdio the path of a server to start.
	Transport features.Transport
	// Binary is mcp-conform itself, which that server needs. The default is the one on the PATH.
	Binary string
	// Rerun is as in [Target].
	Rerun []string
}

// JudgeClient judges a program by those client features that need only the wire. Without Options.Revisions, they run in the
// legacy revision that it asks for and in 2026-07-28. Options.StartTimeout bounds the wait for its first request,
// and Timeout the rest of a routine. Of the other options, Jobs, Progress and those that choose rules apply.
// The error is for a wrong Client or wrong options only.
func JudgeClient(ctx context.Context, client Client, options Options) (*reports.Report, error) {
	transport, relay := cmp.Or(client.Transport, features.HTTP), []string{cmp.Or(client.Binary, "mcp-conform"), "relay"}
	if len(client.Command) == 0 || transportNames[transport] == "" {
		return nil, errors.New("a client needs a command, and one of the three transports")
	}
	if transport == features.Stdio {
		var err error
		if relay[0], err = exec.LookPath(relay[0]); err != nil {
			return nil, fmt.Errorf("a client on stdio needs the binary: %w", err)
		}
	}
	if client.Rerun == nil {
		flags := map[features.Transport][]string{features.SSE: {"--sse"}, features.Stdio: {"--stdio"}}[transport]
		client.Rerun = slices.Concat([]string{"mcp-conform", "client"}, flags, []string{"--"}, redact.Masked(client.Command))
	}
	return judgeProgram(ctx, program.Command(client.Command, relay), transport, Target{Command: client.Command, Rerun: client.Rerun}, options)
}

// judgeProgram takes a target for the name and the secrets of the program.
func judgeProgram(ctx context.Context, run program.Program, transport features.Transport, target Target, options Options) (*reports.Report, error) {
	selection, options, err := selectClientRules(options)
	if err != nil {
		return nil, err
	}
	if selection = selection.only(func(rule features.Rule) bool { return rule.Passive || rule.Driven }); selection == nil {
		return nil, errors.New("the selected rules look inside the caller, so they judge only the built-in client")
	}
	j := newClientJudge(run, transport, target, options)
	j.report.Name = j.export.text(target.name())
	if j.report.Problem = j.diagnoseSilence(ctx); j.report.Problem == nil {
		for _, revision := range j.revisionsOfProgram(ctx) {
			j.judgeIfSpoken(ctx, revision, selection.rulesFor(revision, transport))
		}
	}
	report := &reports.Report{FormatVersion: reports.FormatVersion, Targets: []reports.Target{j.conclude(ctx)}}
	requireJudgement(report.Targets)
	return report, nil
}

// RunClient judges mcpclient by all the client features: as [JudgeClient] would, and by those that look inside the caller.
// The report has a target for each transport. Without Options.Revisions, a rule runs in the newest revision of
// each era that has it. The error is for wrong options only.
func RunClient(ctx context.Context, options Options) (*reports.Report, error) {
	selection, options, err := selectClientRules(options)
	if err != nil {
		return nil, err
	}
	report := &reports.Report{FormatVersion: reports.FormatVersion}
	for _, transport := range []features.Transport{features.HTTP, features.SSE, features.Stdio} {
		j := newClientJudge(program.BuiltIn, transport, Target{Rerun: []string{"mcp-conform", "client"}}, options)
		j.report.Name = "mcpclient over " + transportNames[transport]
		for _, revision := range protocol.Revisions() {
			if rules := planBuiltIn(selection, revision, transport, options.Revisions); slices.ContainsFunc(rules, func(r *plannedRule) bool { return !r.unreported }) {
				j.report.Revisions = append(j.report.Revisions, revision)
				j.judge(ctx, revision, rules)
			}
		}
		if j.report.Results != nil {
			report.Targets = append(report.Targets, j.conclude(ctx))
		}
	}
	if report.Targets == nil {
		return nil, fmt.Errorf("no selected rule exists in %v", options.Revisions)
	}
	requireJudgement(report.Targets)
	return report, nil
}

// selectClientRules also returns options with their defaults. Only a program makes traffic for the passive rules.
func selectClientRules(options Options) (selection, Options, error) {
	if err := options.validate(); err != nil {
		return nil, options, err
	}
	all, err := selectRules(features.Client(), options)
	return slices.DeleteFunc(all, func(c choice) bool { return c.unreported && !c.Driven }), options.withDefaults(), err
}

// carries reports whether a revision has the transport.
func carries(transport features.Transport, revision protocol.Revision) bool {
	return (transport != features.SSE || !revision.Modern()) && (transport != features.HTTP || revision != protocol.Rev20241105)
}

// planBuiltIn leaves out the rules of other transports, which are not skipped but run there.
func planBuiltIn(selection selection, revision protocol.Revision, transport features.Transport, wanted []protocol.Revision) []*plannedRule {
	if !carries(transport, revision) {
		return nil
	}
	return slices.DeleteFunc(selection.rulesFor(revision, transport), func(rule *plannedRule) bool {
		if !slices.ContainsFunc(rule.Cases, func(c features.Case) bool { return c.Covers(revision, transport) }) {
			return true
		}
		if len(wanted) > 0 {
			return !slices.Contains(wanted, revision)
		}
		return slices.ContainsFunc(rule.Revisions, func(r protocol.Revision) bool { return r > revision && r.Modern() == revision.Modern() })
	})
}
