package main

import (
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/redact"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
)

// clientFlags is the command line of client.
type clientFlags struct {
	stdio, sse bool
	output     outputFlags
	options    suites.Options
}

func clientCommand() *cobra.Command {
	f := clientFlags{options: suites.Options{Timeout: suites.DefaultTimeout, StartTimeout: suites.DefaultStartTimeout, Jobs: suites.DefaultJobs}}
	cmd := &cobra.Command{
		Use:   "client [flags] [-- COMMAND [ARG...]]",
		Short: "Judge a client",
		Long: `Judge a client by what it sends. For each scenario, COMMAND is run with one more argument: the URL
of a scripted server on loopback. It has to do the same each time: connect, list the tools,
call each with {}, close, and exit with status 0.

Without a command, judge the Go client, mcpclient. Reports and exit codes are those of run.`,
		Example: `  mcp-conform client -- node driver.mjs
  mcp-conform client --stdio -- python driver.py
  mcp-conform client --rule 'client-sse-*' --verbose -- ./driver
  mcp-conform client --revision all --fail-on advice --report json=client.json
  mcp-conform rules --client`,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.BoolVar(&f.stdio, "stdio", false, "give COMMAND the path of a server to start, in the place of the URL")
	flags.BoolVar(&f.sse, "sse", false, "give COMMAND a URL of HTTP+SSE, the transport of 2024-11-05")
	cmd.MarkFlagsMutuallyExclusive("stdio", "sse")
	registerSelection(cmd, &f.options, "the legacy one that the client asks for, and 2026-07-28")
	flags.Var(aboveZero(&f.options.Timeout, parseDuration), "timeout", "stop the client `DURATION` after it has connected")
	flags.Var(aboveZero(&f.options.StartTimeout, parseDuration), "start-timeout", "wait `DURATION` for the client to connect")
	flags.Var(aboveZero(&f.options.Jobs, parseCount), "jobs", "run `N` scenarios at once")
	f.output.register(cmd)
	return cmd
}

func (f *clientFlags) run(cmd *cobra.Command, args []string) error {
	if len(args) > 0 && cmd.ArgsLenAtDash() != 0 {
		return errors.New("put -- ahead of the client's command")
	}
	if len(args) == 0 && (f.stdio || f.sse || cmd.ArgsLenAtDash() == 0) {
		return errors.New("name the client's command, after --")
	}
	outputs, err := f.output.parse(filesOfCommand(suites.Target{Command: args}))
	if err != nil {
		return err
	}
	report, err := f.judge(cmd, args)
	if err != nil {
		return err
	}
	return f.output.conclude(report, outputs, cmd.OutOrStdout())
}

func (f *clientFlags) judge(cmd *cobra.Command, command []string) (*reports.Report, error) {
	progress := newProgress(cmd.ErrOrStderr())
	defer progress.clear()
	if f.options.Progress = progress.show; len(command) == 0 {
		return suites.RunClient(cmd.Context(), f.options)
	}
	flags := changedFlags(cmd, "stdio", "sse", "timeout", "start-timeout", "jobs")
	client := suites.Client{Command: command, Rerun: slices.Concat([]string{program, cmd.Name()}, flags, []string{"--"}, redact.Masked(command))}
	if f.sse {
		client.Transport = features.SSE
	}
	if f.stdio {
		var err error
		client.Transport = features.Stdio
		if client.Binary, err = os.Executable(); err != nil {
			return nil, err
		}
	}
	return suites.JudgeClient(cmd.Context(), client, f.options)
}
