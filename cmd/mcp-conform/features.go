package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcp-conform/suites"
)

func registerFeatures(cmd *cobra.Command, options *suites.Options) {
	cmd.Flags().StringArrayVar(&options.FeatureDirs, "features", nil, "also run your own .feature files in `DIR` (repeatable; see 'mcp-conform steps')")
}

func stepsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "steps",
		Short: "List the steps that your own feature files can use",
		Args:  cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			out := cmd.OutOrStdout()
			fmt.Fprint(out, "{string} stands in double quotes, {int} is a whole number, {json} is JSON and {text} is anything.\n\n")
			fmt.Fprint(out, "Steps for your server's own behaviour\n\n")
			var others []string
			for _, phrase := range suites.Phrases() {
				if phrase.Help == "" {
					others = append(others, phrase.Text)
				} else {
					fmt.Fprintf(out, "  %s\n      %s\n", phrase.Text, phrase.Help)
				}
			}
			fmt.Fprint(out, "\nSteps of the built-in rules ('mcp-conform explain RULE' shows them in use)\n\n")
			slices.Sort(others)
			for _, text := range others {
				fmt.Fprintf(out, "  %s\n", text)
			}
		},
	}
}
