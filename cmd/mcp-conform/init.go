package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcp-conform/cmd/mcp-conform/internal/config"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
)

func initCommand() *cobra.Command {
	var (
		flags   targetFlags
		path    string
		timeout = suites.DefaultStartTimeout
	)
	cmd := &cobra.Command{
		Use:   "init [flags] (URL | -- COMMAND [ARG...])",
		Short: "Write " + config.DefaultName + " from what a server declares",
		Long: `Write a config file from what a server declares. It calls no tool and overwrites no file.
Secrets are written as references to environment variables.`,
		Example: `  mcp-conform init http://127.0.0.1:3000/mcp --start 'npm start'
  mcp-conform init -- node server.js`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name a server: a URL, or -- and a command")
			}
			target, err := flags.parse(cmd, args)
			if err != nil {
				return err
			}
			unset, err := config.Init(cmd.Context(), path, target, timeout, loginOpener(cmd.ErrOrStderr()))
			if errors.As(err, new(config.UnreachableError)) {
				fmt.Fprintf(cmd.ErrOrStderr(), "%s: %v\nNothing was written. '%[1]s run' with the same arguments may say more.\n", program, err)
				return exitError(reports.Incomplete)
			} else if err != nil {
				return err
			}
			next := program + " run"
			if path != config.DefaultName {
				next += " --config " + path
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s.\n", path)
			if len(unset) > 0 {
				fmt.Fprintf(cmd.OutOrStdout(), "It holds no secret, so set these variables: %s\n", strings.Join(unset, " "))
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Next: %s\n", next)
			fmt.Fprintf(cmd.OutOrStdout(), "To catch a release that breaks its users, remove the # before \"contract:\", and once: %s --update-contract\n", next)
			return nil
		},
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().StringVar(&path, "config", config.DefaultName, "write `FILE`")
	flags.register(cmd)
	cmd.Flags().Var(aboveZero(&timeout, parseDuration), "start-timeout", "wait `DURATION` for the server")
	return cmd
}
