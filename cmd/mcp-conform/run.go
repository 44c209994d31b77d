package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcp-conform/cmd/mcp-conform/internal/config"
	"github.com/mcpconform/mcp-conform/cmd/mcp-conform/internal/hostconfig"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
)

// runFlags is the command line of run.
type runFlags struct {
	config  string
	target  targetFlags
	servers string
	picked  []string
	demo    bool
	faults  []string
	output  outputFlags
	options suites.Options
	seed    int

	configHasReports bool
	// inputs are the files that have been read, but which no flag names.
	inputs []usedFile
}

func runCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run [flags] [URL | --servers FILE | --demo | -- COMMAND [ARG...]]",
		Short: "Judge a server",
		Long: `Judge an HTTP server at a URL, a stdio server that a command starts, the servers in a host's
config, or the built-in fake. With none of these, judge the target of mcp-conform.yaml.

Exit codes:
  0  judged, with nothing at or above --fail-on, and nothing that breaks a --host
  1  judged, with findings
  2  wrong usage or config, or a selection that matches no rule
  3  no such finding, but not fully judged: unreachable, refused, interrupted, an error verdict,
     nothing but skips, or a name in the config that the server does not list`,
		Example: `  mcp-conform run http://127.0.0.1:3000/mcp
  mcp-conform run https://example.com/mcp --token-env MCP_TOKEN --report json=report.json
  mcp-conform run --env LOG_LEVEL=debug -- node server.js
  mcp-conform run http://127.0.0.1:3000/mcp --rule 'session-*' --verbose
  mcp-conform run http://127.0.0.1:3000/mcp --start 'npm start'
  mcp-conform run --contract mcp-contract.json --update-contract -- node server.js
  mcp-conform run --servers .vscode/mcp.json
  mcp-conform run --demo`,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.config, "config", config.DefaultName, "read the target and options from `FILE`; '' reads none")
	f.target.register(cmd)
	flags.StringVar(&f.servers, "servers", "", "judge every server in `FILE`, the config of a host such as Claude, Cursor, VS Code or Codex")
	flags.StringArrayVar(&f.picked, "server", nil, "with --servers, judge only the server `NAME` (repeatable)")
	flags.BoolVar(&f.demo, "demo", false, "judge the built-in fake server")
	flags.StringArrayVar(&f.faults, "fault", nil, "with --demo, give the fake the fault `NAME` (repeatable)")
	f.options = suites.Options{
		CallTools: suites.CallReadOnly, Inputs: suites.InputsAuto, Timeout: suites.DefaultTimeout, StartTimeout: suites.DefaultStartTimeout, Jobs: suites.DefaultJobs,
		MaxTime: suites.DefaultMaxTime, MaxTrafficMiB: suites.DefaultMaxTrafficMiB,
	}
	registerSelection(cmd, &f.options, "the newest of each era that the server speaks")
	registerFeatures(cmd, &f.options)
	flags.Var(oneOf(&f.options.CallTools, suites.CallReadOnly, suites.CallOpenWorld, suites.CallNone, suites.CallAll), "call-tools",
		"which `TOOLS` may be called: read-only, open-world (read-only ones that reach other systems too), none or all")
	flags.Var(oneOf(&f.options.Inputs, suites.InputsAuto, suites.InputsFew, suites.InputsMany), "inputs",
		"how many `INPUTS` tools, prompts and resources get: few, many, or auto for many only on this machine")
	flags.Var(aboveZero(&f.options.Fuzz, parseDuration), "fuzz", "go on with random inputs and sequences of calls for `DURATION`")
	flags.Var(aboveZero(&f.seed, parseCount), "seed", "with --fuzz, send the random inputs of seed `N` again")
	flags.Var(aboveZero(&f.options.Timeout, parseDuration), "timeout", "wait `DURATION` for one reply")
	flags.Var(aboveZero(&f.options.StartTimeout, parseDuration), "start-timeout", "wait `DURATION` for a launched server's first reply")
	flags.Var(aboveZero(&f.options.MaxTime, parseDuration), "max-time", "stop judging a server after `DURATION` in all")
	flags.Var(aboveZero(&f.options.Jobs, parseCount), "jobs", "run `N` scenarios at once")
	flags.Var(aboveZero(&f.options.MaxTrafficMiB, parseCount), "max-traffic", "stop when one revision's traffic takes over `MIB` of memory")
	flags.StringVar(&f.options.Record, "record", "", "save the run's traffic in `FILE`, for audit or fake --replay")
	flags.StringVar(&f.options.Contract, "contract", "", "fail on changes from `FILE` that break the server's users")
	flags.BoolVar(&f.options.UpdateContract, "update-contract", false, "write what the server offers to the --contract file")
	flags.BoolVar(&f.options.ContractResources, "contract-resources", false, "with --update-contract, put the list of resources in it too")
	registerHosts(cmd, &f.options)
	f.output.register(cmd)
	return cmd
}

func (f *runFlags) run(cmd *cobra.Command, args []string) error {
	file, err := f.readConfig(cmd, args)
	if err != nil {
		return err
	}
	servers, err := f.chooseServers(cmd, args, file)
	if err != nil {
		return err
	}
	outputs, err := f.output.parse(f.allInputs(servers), usedFile{f.options.Record, "the recording"}, usedFile{f.options.Contract, "the contract"})
	if err != nil {
		return err
	}
	if f.options.Record != "" && len(servers) > 1 {
		return errors.New("--record keeps the traffic of one server; choose one")
	}
	if f.demo {
		stop, err := startDemo(cmd.Context(), f.faults, &servers[0].Target, &f.options)
		if err != nil {
			return err
		}
		defer stop()
	}
	report, err := f.judge(cmd, servers)
	if err != nil {
		return err
	}
	return f.output.conclude(report, outputs, cmd.OutOrStdout())
}

// allInputs has a config that is merely found too, even where it does not apply.
func (f *runFlags) allInputs(servers []hostconfig.Server) []usedFile {
	inputs := slices.Concat(f.inputs, filesOfFeatures(f.options.FeatureDirs), []usedFile{
		{f.config, "the config"}, {config.DefaultName, "the config"}, {f.target.target.CACert, "the file of certificates"},
	})
	for _, server := range servers {
		inputs = append(inputs, filesOfCommand(server.Target)...)
	}
	return inputs
}

func (f *runFlags) judge(cmd *cobra.Command, servers []hostconfig.Server) (*reports.Report, error) {
	progress := newProgress(cmd.ErrOrStderr())
	defer progress.clear()
	f.options.Progress, f.options.Seed = progress.show, uint64(f.seed)
	tuneCollector(f.options.MaxTrafficMiB)
	var targets []suites.Target
	for _, server := range servers {
		if server.Failed == nil {
			targets = append(targets, server.Target)
		}
	}
	report, err := suites.RunEach(cmd.Context(), targets, f.options)
	if err != nil {
		return nil, err
	}
	for i, server := range servers {
		if server.Failed != nil {
			report.Targets = slices.Insert(report.Targets, i, *server.Failed)
		}
	}
	return report, nil
}
