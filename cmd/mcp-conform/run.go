package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
)

const allRevisions protocol.Revision = "all"

// runFlags is the command line of run.
type runFlags struct {
	target   targetFlags
	output   outputFlags
	revision protocol.Revision
	options  suites.Options
}

func runCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run [flags] (URL | -- COMMAND [ARG...] | --demo)",
		Short: "Judge a server",
		Long: `Judge an HTTP server at a URL, a stdio server that a command starts, or the built-in fake.

Exit codes:
  0  judged, with nothing at or above --fail-on
  1  judged, with findings
  2  wrong usage, or a selection that matches no rule
  3  no such finding, but not fully judged: unreachable, refused, interrupted, or an error verdict`,
		Example: `  mcp-conform run http://127.0.0.1:3000/mcp
  mcp-conform run https://example.com/mcp --token-env MCP_TOKEN --report json=report.json
  mcp-conform run --env LOG_LEVEL=debug -- node server.js
  mcp-conform run http://127.0.0.1:3000/mcp --rule 'session-*' --verbose
  mcp-conform run --demo`,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	f.target.register(cmd)
	f.options.CallTools = suites.CallReadOnly
	flags.Var(oneOf(&f.revision, append(protocol.Revisions(), allRevisions)...), "revision",
		"judge `REVISION`, or all (default: the newest of each era that the server speaks)")
	flags.StringArrayVar(&f.options.Rules, "rule", nil, "run only the rules that match `GLOB` (repeatable)")
	flags.StringArrayVar(&f.options.Skip, "skip", nil, "leave out the rules that match `GLOB` (repeatable)")
	flags.Var(oneOf(&f.options.CallTools, suites.CallReadOnly, suites.CallNone, suites.CallAll), "call-tools",
		"which `TOOLS` may be called: read-only, none or all")
	flags.DurationVar(&f.options.Timeout, "timeout", suites.DefaultTimeout, "how long to wait for one reply")
	flags.DurationVar(&f.options.StartTimeout, "start-timeout", suites.DefaultStartTimeout, "how long to wait for a launched server's first reply")
	flags.IntVar(&f.options.Jobs, "jobs", suites.DefaultJobs, "run `N` scenarios at once")
	f.output.register(cmd)
	return cmd
}

func (f *runFlags) run(cmd *cobra.Command, args []string) error {
	options, err := f.suiteOptions()
	if err != nil {
		return err
	}
	target, err := f.target.parse(args, cmd.ArgsLenAtDash())
	if err != nil {
		return err
	}
	target.Rerun = rerunCommand(cmd, f.target, target)
	outputs, err := f.output.parse()
	if err != nil {
		return err
	}
	if f.target.demo {
		stop, err := startDemo(f.target.faults, &target, &options)
		if err != nil {
			return err
		}
		defer stop()
	}

	progress := newProgress(cmd.ErrOrStderr())
	options.Progress = progress.show
	report, err := suites.Run(cmd.Context(), target, options)
	progress.clear()
	if err != nil {
		return err
	}
	if err := f.output.write(report, outputs, cmd.OutOrStdout()); err != nil {
		return err
	}
	if outcome := report.Outcome(f.output.failOn); outcome != reports.Clean {
		return exitError(outcome)
	}
	return nil
}

func (f *runFlags) suiteOptions() (suites.Options, error) {
	options := f.options
	// To the library zero means the default, which is not what someone who types 0 wants.
	if options.Timeout <= 0 || options.StartTimeout <= 0 || options.Jobs <= 0 {
		return options, errors.New("--timeout, --start-timeout and --jobs must be above zero")
	}
	if f.revision == allRevisions {
		options.Revisions = protocol.Revisions()
	} else if f.revision != "" {
		options.Revisions = []protocol.Revision{f.revision}
	}
	return options, nil
}
