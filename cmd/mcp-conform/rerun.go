package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const secretPlaceholder = "<value>"

// rerunFlags change what a run sends, or to whom.
var rerunFlags = slices.Concat(
	[]string{"config", "servers", "demo", "fault"}, serverFlags,
	[]string{"ca-cert", "features", "call-tools", "timeout", "start-timeout", "jobs", "max-traffic"})

// rerunCommand returns the command line that judges the same server in the same way. It has no header
// or environment value, and nothing from the config file. suites.Run adds the rule and the revision.
func rerunCommand(cmd *cobra.Command, args []string) []string {
	words, isCommand := []string{program, cmd.Name()}, cmd.ArgsLenAtDash() == 0 && len(args) > 0
	if !isCommand {
		words = append(words, args...)
	}
	for _, name := range rerunFlags {
		if flag := cmd.Flag(name); flag != nil && flag.Changed {
			words = append(words, flagWords(flag)...)
		}
	}
	if isCommand {
		words = append(append(words, "--"), args...)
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
			name, _, _ := strings.Cut(value, ":")
			words = append(words, "--header", name+": "+secretPlaceholder)
		case flag.Name == "env":
			name, _, _ := strings.Cut(value, "=")
			words = append(words, "--env", name+"="+secretPlaceholder)
		case flag.NoOptDefVal == "":
			words = append(words, "--"+flag.Name, value)
		case value == flag.NoOptDefVal:
			words = append(words, "--"+flag.Name)
		}
	}
	return words
}
