// Command mcp-conform judges an MCP server against the specification.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

const (
	program   = "mcp-conform"
	exitUsage = 2
)

// exitError ends the program with a code. What there was to say has been said.
type exitError int

func (e exitError) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

func main() { os.Exit(execute()) }

func execute() int {
	// Signals stay caught to the end: dying at a second Ctrl-C would leave servers running.
	ctx, stop := signal.NotifyContext(context.Background(), stopSignals()...)
	defer stop()

	cmd, err := rootCommand().ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[exitError](err); ok {
		return int(code)
	}
	fmt.Fprintf(os.Stderr, "%s: %v\nSee '%s --help'.\n", program, err, cmd.CommandPath())
	return exitUsage
}

// stopSignals has SIGHUP, since servers run in process groups that a closing terminal does not reach.
// To catch it under nohup would undo that command.
func stopSignals() []os.Signal {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	return signals
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   program,
		Short: "Learn what is wrong with an MCP server, where the specification says so, and how to fix it",
		Example: `  mcp-conform run http://127.0.0.1:3000/mcp
  mcp-conform run -- node server.js
  mcp-conform run --demo
  mcp-conform explain session-ended-404`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("{{.Name}} {{.Version}}\n")
	root.AddCommand(runCommand(), initCommand(), clientCommand(), relayCommand(), rulesCommand(), explainCommand(), specCommand(), stepsCommand(), fakeCommand(), recordCommand(), auditCommand(), diffCommand(), versionCommand())
	return root
}
