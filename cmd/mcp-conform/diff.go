package main

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcp-conform/suites"
)

func diffCommand() *cobra.Command {
	output, options := outputFlags{releaseNotes: true}, suites.Options{}
	cmd := &cobra.Command{
		Use:   "diff [flags] OLD NEW",
		Short: "Compare two contracts",
		Long: `Compare two files from run --update-contract, without the server. Reports and exit codes are
those of run, except that the Markdown report is release notes. A broken file is 2.`,
		Example: `  mcp-conform diff released.json mcp-contract.json
  mcp-conform diff released.json mcp-contract.json --report markdown`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if !cmd.Flags().Changed("sarif-location") && filepath.IsLocal(args[1]) {
				output.sarifLocation = args[1]
			}
			outputs, err := output.parse([]usedFile{{args[0], "the old contract"}, {args[1], "the new contract"}})
			if err != nil {
				return err
			}
			report, err := suites.Diff(cmd.Context(), args[0], args[1], options)
			if err != nil {
				return err
			}
			return output.conclude(report, outputs, cmd.OutOrStdout())
		},
	}
	registerRules(cmd, &options)
	output.register(cmd)
	return cmd
}
