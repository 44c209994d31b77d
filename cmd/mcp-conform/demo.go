package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/mcpconform/mcp-conform/cmd/mcp-conform/internal/specdoc"
	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/faultneeds"
	"github.com/mcpconform/mcp-conform/internal/ruleglob"
	"github.com/mcpconform/mcp-conform/internal/spelling"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites"
)

// demoPlan is where a set of faults shows.
type demoPlan struct {
	faults     []string
	transports []features.Transport
	revisions  []protocol.Revision
	rules      []string
}

// startDemo points target and options at a fake server, on a transport and in a revision
// where all the faults apply.
func startDemo(ctx context.Context, faults []string, target *suites.Target, options *suites.Options) (stop func(), err error) {
	d, err := planDemo(faults, options.Revisions)
	if err != nil {
		return nil, err
	}
	if len(faults) > 0 && len(options.Revisions) == 0 {
		options.Revisions = []protocol.Revision{d.revision()}
	}
	target.Name = "demo"
	needs, removeContract := faultneeds.Of(d.rules...), func() {}
	if needs.Contract && options.Contract == "" {
		dir, err := os.MkdirTemp("", program)
		if err != nil {
			return nil, err
		}
		removeContract, options.Contract = func() { os.RemoveAll(dir) }, filepath.Join(dir, "contract.json")
		if err := d.writeContract(ctx, options.Contract); err != nil {
			removeContract()
			return nil, err
		}
	}
	stopServer, err := d.serve(faults, target)
	provide(needs, target, options)
	return func() { stopServer(); removeContract() }, err
}

func (d demoPlan) serve(faults []string, target *suites.Target) (stop func(), err error) {
	if d.transports[0] == features.Stdio {
		return func() {}, launchFake(faults, target)
	}
	server := fakeserver.Start(fakeserver.Options{Faults: faults, Tasks: len(d.faults) == 0, Apps: len(d.faults) == 0})
	if target.URL = server.URL; d.transports[0] == features.SSE {
		target.URL = server.SSEURL
	}
	return server.Close, nil
}

// writeContract writes that of the fake without its faults.
func (d demoPlan) writeContract(ctx context.Context, path string) error {
	var plain suites.Target
	stop, err := d.serve(nil, &plain)
	defer stop()
	if err == nil {
		_, err = suites.Run(ctx, plain, suites.Options{Rules: []string{ruleglob.Contracts}, Contract: path, UpdateContract: true, ContractResources: true})
	}
	return err
}

// provide leaves alone the roles that a config has set, unless a fault needs them.
func provide(needs faultneeds.Needs, target *suites.Target, options *suites.Options) {
	if needs.Token {
		target.Token = fakeserver.Token
	}
	if needs.Remote && target.RoundTripper == nil {
		target.URL, target.RoundTripper = faultneeds.SeemRemote(target.URL)
	}
	if needs.Slash {
		target.URL += "/"
	}
	if needs.Writers && options.CallTools == suites.CallReadOnly {
		options.CallTools = suites.CallAll
	}
	roles := &options.Roles
	roles.ChangesList = cmp.Or(needs.ChangesList, roles.ChangesList)
	roles.ChangesResource = cmp.Or(needs.ChangesResource, roles.ChangesResource)
	roles.ChangedResource = cmp.Or(needs.ChangedResource, roles.ChangedResource)
}

func planDemo(faults []string, revisions []protocol.Revision) (demoPlan, error) {
	d := demoPlan{faults: faults, transports: []features.Transport{features.HTTP, features.Stdio, features.SSE}, revisions: revisions}
	if len(revisions) == 0 {
		d.revisions = protocol.Revisions()
	}
	known := fakeserver.Faults()
	for _, name := range faults {
		i := slices.IndexFunc(known, func(fault fakeserver.Fault) bool { return fault.Name == name })
		if i < 0 {
			return d, unknownFault(name, known)
		}
		fault := known[i]
		d.rules = append(d.rules, fault.Rule)
		d.transports = narrow(d.transports, fault.Transports)
		d.revisions = narrow(d.revisions, fault.Revisions)
		if len(d.transports) == 0 {
			return d, fmt.Errorf("the fault %s applies only on %s, which the other faults rule out", name, join(fault.Transports, ", "))
		}
		if len(d.revisions) == 0 {
			return d, fmt.Errorf("the fault %s applies only in %s, which --revision or the other faults rule out", name, specdoc.RevisionSpan(fault.Revisions))
		}
	}
	return d, nil
}

func unknownFault(name string, known []fakeserver.Fault) error {
	var names []string
	for _, fault := range known {
		names = append(names, fault.Name)
	}
	if nearest := spelling.Nearest(name, names); nearest != "" {
		return fmt.Errorf("no fault is named %q; did you mean %q?", name, nearest)
	}
	return fmt.Errorf("no fault is named %q; 'mcp-conform fake --list-faults' lists them", name)
}

// revision picks one revision, so that a fault shows once. The handshake era comes first,
// since it is the one that most servers speak.
func (d demoPlan) revision() protocol.Revision {
	if slices.Contains(d.revisions, protocol.LatestLegacy) {
		return protocol.LatestLegacy
	}
	return slices.Max(d.revisions)
}

// narrow keeps the items that are in scope.
func narrow[T, S ~string](items []T, scope []S) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !slices.Contains(scope, S(item)) })
}

func launchFake(faults []string, target *suites.Target) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	target.Command = []string{self, "fake", "--stdio", "--quiet"}
	for _, fault := range faults {
		target.Command = append(target.Command, "--fault", fault)
	}
	return nil
}
