package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcp-conform/cmd/mcp-conform/internal/config"
	"github.com/mcpconform/mcp-conform/cmd/mcp-conform/internal/hostconfig"
	"github.com/mcpconform/mcp-conform/suites"
)

// chooseServers returns the servers to judge. That of the demo is still empty.
func (f *runFlags) chooseServers(cmd *cobra.Command, args []string, file *config.File) ([]hostconfig.Server, error) {
	switch {
	case len(f.faults) > 0 && !f.demo:
		return nil, errors.New("--fault needs --demo")
	case len(f.picked) > 0 && f.servers == "":
		return nil, errors.New("--server needs --servers FILE")
	case f.demo:
		demo := hostconfig.Server{Target: suites.Target{Rerun: f.rerunCommand(cmd, args)}}
		return []hostconfig.Server{demo}, cmp.Or(refuseWith("--demo", cmd, args, serverFlags...), refuseWith("--demo", cmd, nil, "servers", "ca-cert"))
	case f.servers != "":
		return f.hostServers(cmd, args)
	}
	described, err := f.target.parse(cmd, args)
	switch {
	case err != nil:
	case file != nil && file.Describes(described):
		described, err = file.Target(described)
	case len(args) == 0:
		err = errors.New("name a server: a URL, -- and a command, --servers FILE, --demo, or a target in " + config.DefaultName)
	case file != nil && file.HasTarget():
		fmt.Fprintf(cmd.ErrOrStderr(), "%s has another target, whose credentials and start command are not used.\n", f.config)
	}
	if err != nil {
		return nil, err
	}
	f.inputs = append(f.inputs, usedFile{described.CACert, "the file of certificates"})
	target, err := described.Resolve(loginOpener(cmd.ErrOrStderr()))
	target.Rerun = f.rerunCommand(cmd, args)
	return []hostconfig.Server{{Target: target}}, err
}

func (f *runFlags) hostServers(cmd *cobra.Command, args []string) ([]hostconfig.Server, error) {
	if err := refuseWith("--servers", cmd, args, serverFlags...); err != nil {
		return nil, err
	}
	trusting, err := config.Trusting(f.target.target.CACert)
	if err != nil {
		return nil, fmt.Errorf("--ca-cert: %w", err)
	}
	file, err := hostconfig.Read(f.servers)
	if err != nil {
		return nil, err
	}
	for _, path := range file.Inputs() {
		f.inputs = append(f.inputs, usedFile{path, "a file of the host's config"})
	}
	servers, disabled, err := file.Servers(f.picked)
	if len(disabled) > 0 {
		fmt.Fprintf(cmd.ErrOrStderr(), "Disabled in %s, or for another project, and left out: %q\n", f.servers, disabled)
	}
	for i := range servers {
		for _, note := range servers[i].Notes {
			fmt.Fprintln(cmd.ErrOrStderr(), note)
		}
		target := &servers[i].Target
		target.RoundTripper, target.Rerun = trusting, append(f.rerunCommand(cmd, nil), "--server="+target.Name)
	}
	return servers, err
}
