package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// auditFlags is the command line of audit.
type auditFlags struct {
	client  bool
	output  outputFlags
	options suites.Options
}

func auditCommand() *cobra.Command {
	var f auditFlags
	cmd := &cobra.Command{
		Use:   "audit [flags] FILE",
		Short: "Judge a recording",
		Long: `Judge a file from record or run --record by the passive rules, without the server.
With --client, judge what the client sent.
Reports and exit codes are those of run. A broken file is 2, and one without MCP traffic 3.`,
		Example: `  mcp-conform audit session.jsonl
  mcp-conform audit --client session.jsonl
  mcp-conform audit session.jsonl --fail-on should --report json=report.json`,
		Args: cobra.ExactArgs(1),
		RunE: f.run,
	}
	cmd.Flags().BoolVar(&f.client, "client", false, "judge the client, and not the server")
	registerSelection(cmd, &f.options, "all that the recording holds")
	registerHosts(cmd, &f.options)
	cmd.MarkFlagsMutuallyExclusive("client", "host")
	f.output.register(cmd)
	return cmd
}

func (f *auditFlags) run(cmd *cobra.Command, args []string) error {
	outputs, err := f.output.parse([]usedFile{{args[0], "the recording"}})
	if err != nil {
		return err
	}
	recording, err := readRecording(cmd, args[0])
	if err != nil {
		return err
	}
	audit := suites.Audit
	if f.client {
		audit = suites.AuditClient
	}
	report, err := audit(cmd.Context(), args[0], recording, f.options)
	if err != nil {
		return err
	}
	return f.output.conclude(report, outputs, cmd.OutOrStdout())
}

// readRecording says on stderr that a line is cut off, and returns the rest.
func readRecording(cmd *cobra.Command, path string) ([]transcript.Entry, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	defer context.AfterFunc(cmd.Context(), func() { file.Close() })()
	entries, err := transcript.Read(file)
	if cmd.Context().Err() != nil {
		cmd.PrintErrf("%s: interrupted while reading %s\n", program, path)
		return nil, exitError(reports.Incomplete)
	}
	if errors.Is(err, transcript.ErrCutOff) {
		cmd.PrintErrf("%s: %s: %v; going on without it\n", program, path, err)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return entries, nil
}
