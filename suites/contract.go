package suites

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/atomicfile"
	"github.com/mcpconform/mcp-conform/internal/ruleglob"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/contract"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// Diff judges the contract file at newPath by that at oldPath, and contacts nobody. Of options, those
// that choose rules apply. The error is for wrong options, or a file that cannot be read.
func Diff(ctx context.Context, oldPath, newPath string, options Options) (*reports.Report, error) {
	selection, err := selectRules(features.Server(), options)
	if err != nil {
		return nil, err
	}
	if selection = slices.DeleteFunc(selection, func(c choice) bool { return !c.comparesContract() }); !selection.comparesContract() {
		return nil, errors.New("the selected rules need a live server; only contract-* can compare two files")
	}
	before, err := contract.ReadFile(oldPath)
	if err != nil {
		return nil, err
	}
	after, err := contract.ReadFile(newPath)
	if err != nil {
		return nil, err
	}
	export := newExporter(Target{Name: oldPath + " → " + newPath, Rerun: []string{"mcp-conform", "diff", oldPath, newPath}})
	report := &reports.Report{FormatVersion: reports.FormatVersion, Targets: []reports.Target{{Name: export.text(export.target.name())}}}
	comparison := contract.Compare(before, after)
	judgeComparison(ctx, &report.Targets[0], comparison, after, selection, export)
	report.Targets[0].Changes = export.changes(comparison)
	requireJudgement(report.Targets)
	return report, nil
}

func (c choice) comparesContract() bool {
	return !c.Custom && ruleglob.Matches(c.ID, ruleglob.Contracts)
}

// comparesContract reports whether a rule on contracts is to be judged.
func (s selection) comparesContract() bool {
	return slices.ContainsFunc(s, func(c choice) bool { return c.comparesContract() && !c.unreported && c.skipped == "" })
}

// judgeComparison runs rules on contracts, in the revision that a whole run would judge first.
func judgeComparison(ctx context.Context, report *reports.Target, comparison *contract.Comparison, current *contract.Contract, selection selection, export exporter) {
	revision := cmp.Or(newestLegacy(current.Revisions), slices.Max(current.Revisions))
	pool := conns.NewPool(conns.Setting{Server: &probe.Server{}, Revision: revision}, nil)
	state := judge.NewRun(pool, inventory.New(pool, inventory.Hints{}, nil))
	state.Comparison = comparison
	p := newPlan(revision, selection.rulesFor(revision, features.Stdio), Options{}.withDefaults(), prepareServer(state, nil)) // they apply on any transport
	p.runEach(ctx, scenario.Comparing)
	report.Revisions, report.Results = []protocol.Revision{revision}, export.results(p, nil, false)
}

// changes returns those that give no finding.
func (e exporter) changes(comparison *contract.Comparison) (changes []reports.Change) {
	if comparison == nil {
		return nil
	}
	for _, c := range comparison.Changes {
		if c.Kind == contract.Compatible {
			changes = append(changes, reports.Change{Subject: e.text(c.Key.Subject), Path: e.text(c.Key.Path), Text: e.text(c.Text)})
		}
	}
	return changes
}

// readContract comes before the run, so that a broken file costs no time. It returns nil if there is none to compare with.
func (o Options) readContract() (*contract.Contract, error) {
	switch {
	case o.Contract == "" && o.UpdateContract:
		return nil, errors.New("--update-contract needs --contract FILE")
	case o.ContractResources && !o.UpdateContract:
		return nil, errors.New("--contract-resources needs --update-contract; a contract that holds resources is always compared by them")
	case o.Contract == "":
		return nil, nil
	case o.UpdateContract:
		if err := atomicfile.Check(o.Contract); err != nil {
			return nil, fmt.Errorf("cannot write the contract: %w", err)
		}
		if info, err := os.Stat(o.Contract); err != nil || info.Size() == 0 {
			return nil, nil //nolint:nilerr // it is about to be created
		}
	}
	promised, err := contract.ReadFile(o.Contract)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: no such contract; --update-contract creates it", o.Contract)
	}
	return promised, err
}

// compare holds what the server offers against the contract, or writes that anew. It returns a
// report if the run has nothing else to do. The error is that of writing.
func (r *run) compare(ctx context.Context, promised *contract.Contract) (*reports.Target, error) {
	// The survey has connections of its own, which the other rules do not see.
	surveyor := &run{target: r.target, options: r.options, export: r.export}
	s := surveyor.survey(surveyor.connect(ctx, nil), promised)
	surveyor.server.EndDaemons()
	switch {
	case s.err != nil:
		if r.comparison = (&contract.Comparison{Err: s.err}); r.options.UpdateContract {
			r.unwritten = &reports.Problem{Cause: fmt.Sprintf("%s was not written: %v", r.options.Contract, s.err), Try: "Fix that, and run again. A contract has to be whole."}
		}
	case r.options.UpdateContract:
		if err := s.current.WriteFile(r.options.Contract); err != nil {
			return &s.report, fmt.Errorf("cannot write the contract: %w", err)
		}
		r.comparison = &contract.Comparison{WithResources: s.current.HasResources()}
		r.notes = append(r.notes, r.options.Contract+" was written"+countChanges(promised, s.current))
	default:
		r.comparison = contract.Compare(promised, s.current)
	}
	if s.err != nil || r.options.Revisions != nil || r.options.Record != "" || slices.ContainsFunc(r.selection, func(c choice) bool { return !c.comparesContract() }) {
		return nil, nil
	}
	judgeComparison(ctx, &s.report, r.comparison, s.current, r.selection, r.export)
	s.report.Changes = r.export.changes(r.comparison)
	for _, note := range r.notes {
		s.report.Notes = append(s.report.Notes, r.export.text(note))
	}
	return &s.report, nil
}

func countChanges(before, after *contract.Contract) string {
	if before == nil {
		return ""
	}
	changes := contract.Compare(before, after).Changes
	breaking := slices.DeleteFunc(slices.Clone(changes), func(c contract.Change) bool { return !c.Kind.Breaks() })
	return fmt.Sprintf(" (changes: %d, breaking: %d)", len(changes), len(breaking))
}
