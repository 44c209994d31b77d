package main

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcp-conform/cmd/mcp-conform/internal/config"
	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/suites"
)

func registerFeatures(cmd *cobra.Command, options *suites.Options) {
	cmd.Flags().StringArrayVar(&options.FeatureDirs, "features", nil, "also run your own .feature files in `DIR` (repeatable; see 'mcp-conform steps')")
}

// ownRules are the flags that add a user's scenarios to the rules that a command knows.
type ownRules struct {
	config string
	dirs   []string
}

func (o *ownRules) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&o.dirs, "features", nil, "also know your own .feature files in `DIR` (repeatable)")
	cmd.Flags().StringVar(&o.config, "config", config.DefaultName, "without --features, take the folders from `FILE`; '' reads none")
}

// serverRules returns the built-in rules, and then the user's.
func (o *ownRules) serverRules(cmd *cobra.Command) ([]features.Rule, error) {
	dirs := o.dirs
	if dirs == nil && o.config != "" {
		switch file, err := config.Read(o.config); {
		case err == nil:
			dirs = file.FeatureDirs()
		case cmd.Flag("config").Changed || !errors.Is(err, fs.ErrNotExist):
			return nil, err
		}
	}
	return suites.Rules(suites.Options{FeatureDirs: dirs})
}

const placeholderHelp = `{string} and {regexp} stand in double quotes, {int} is a whole number, {json} is JSON and {text} is anything.
{path} is a JSONPath in double quotes. A plural, such as {statuses}, is one or several: 400, 404 or 5xx.
{request}, {subject} and {predicate} are from the sections of those names. Variations follow a request.
Any other placeholder is explained in its line of help.
`

func stepsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "steps",
		Short: "List the steps that your own feature files can use",
		Args:  cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			out, section := cmd.OutOrStdout(), ""
			fmt.Fprint(out, placeholderHelp)
			for _, phrase := range suites.Phrases() {
				if phrase.Section != section {
					section = phrase.Section
					fmt.Fprintf(out, "\n%s\n\n", section)
				}
				fmt.Fprintf(out, "  %s\n      %s\n", phrase.Text, phrase.Help)
			}
		},
	}
}
