package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mcpconform/mcp-conform/internal/redact"
	"github.com/mcpconform/mcp-conform/reports"
)

// rerunFlags change what a run sends, or to whom.
var rerunFlags = slices.Concat(
	[]string{"config", "servers", "demo", "fault"}, serverFlags,
	[]string{"ca-cert", "features", "contract", "call-tools", "inputs", "timeout", "start-timeout", "max-time", "jobs", "max-traffic"})

// rerunCommand returns the command line that judges the same server in the same way. It has nothing
// that may be a secret, and nothing from the config file.
// suites.Run adds the rule and the revision.
func (f *runFlags) rerunCommand(cmd *cobra.Command, args []string) []string {
	words, isCommand := []string{program, cmd.Name()}, cmd.ArgsLenAtDash() == 0 && len(args) > 0
	if !isCommand {
		for _, address := range args {
			words = append(words, redact.URL(address).String())
		}
	}
	words = append(words, changedFlags(cmd, rerunFlags...)...)
	// Reports that come from the config would be cut down to the one rule.
	if f.configHasReports {
		words = append(words, "--report", string(reports.Terminal))
	}
	if isCommand {
		words = append(append(words, "--"), redact.Masked(args)...)
	}
	return words
}

// changedFlags returns those of the named flags that the command line has.
func changedFlags(cmd *cobra.Command, names ...string) (words []string) {
	for _, name := range names {
		if flag := cmd.Flag(name); flag != nil && flag.Changed {
			words = append(words, flagWords(flag)...)
		}
	}
	return words
}

func flagWords(flag *pflag.Flag) (words []string) {
	values := []string{flag.Value.String()}
	if repeated, ok := flag.Value.(pflag.SliceValue); ok {
		values = repeated.GetSlice()
	}
	for _, value := range values {
		switch {
		case flag.Name == "header":
			name, text, _ := strings.Cut(value, ":")
			words = append(words, "--header", name+": "+redact.HeaderValue(name, strings.TrimSpace(text)).String())
		case flag.Name == "env":
			words = append(words, "--env", redact.Variable(value).String())
		case flag.Name == "start":
			words = append(words, "--start", redact.Shell(value).String())
		case flag.Name == "oauth-issuer":
			words = append(words, "--oauth-issuer", redact.URL(value).String())
		case flag.NoOptDefVal == "":
			words = append(words, "--"+flag.Name, value)
		case value == flag.NoOptDefVal:
			words = append(words, "--"+flag.Name)
		}
	}
	return words
}
