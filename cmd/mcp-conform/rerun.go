package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcp-conform/suites"
)

const secretPlaceholder = "<value>"

// rerunCommand returns the command line that judges the same server in the same way.
// It has no header or environment value. suites.Run adds the rule and the revision.
func rerunCommand(cmd *cobra.Command, f targetFlags, target suites.Target) []string {
	words := []string{program, cmd.Name()}
	if target.URL != "" {
		words = append(words, target.URL)
	}
	if f.demo {
		words = append(words, "--demo")
	}
	for _, fault := range f.faults {
		words = append(words, "--fault", fault)
	}
	for _, header := range f.headers {
		name, _, _ := strings.Cut(header, ":")
		words = append(words, "--header", name+": "+secretPlaceholder)
	}
	for _, pair := range f.env {
		name, _, _ := strings.Cut(pair, "=")
		words = append(words, "--env", name+"="+secretPlaceholder)
	}
	for _, name := range []string{"token-env", "call-tools", "timeout", "start-timeout", "jobs"} {
		if flag := cmd.Flag(name); flag.Changed {
			words = append(words, "--"+name, flag.Value.String())
		}
	}
	if len(target.Command) > 0 {
		words = append(append(words, "--"), target.Command...)
	}
	return words
}
