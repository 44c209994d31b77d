package main

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcp-conform/cmd/mcp-conform/internal/specdoc"
	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/ruleglob"
)

func rulesCommand() *cobra.Command {
	var client bool
	var own ownRules
	cmd := &cobra.Command{
		Use:   "rules [GLOB...]",
		Short: "List the rules",
		Example: `  mcp-conform rules
  mcp-conform rules 'session-*' 'origin-*'
  mcp-conform rules --features features 'notes.*'
  mcp-conform rules --client`,
		RunE: func(cmd *cobra.Command, globs []string) error {
			catalogue := func() ([]features.Rule, error) { return own.serverRules(cmd) }
			if client {
				catalogue = func() ([]features.Rule, error) { return features.Client(), nil }
			}
			rules, err := catalogue()
			if err == nil {
				rules, err = matchingRules(rules, globs)
			}
			if err != nil {
				return err
			}
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			row := func(judges string, cells ...string) {
				if client {
					cells = slices.Insert(cells, len(cells)-1, judges)
				}
				fmt.Fprintln(table, strings.Join(cells, "\t"))
			}
			row("JUDGES", "RULE", "LEVEL", "REVISIONS", "TRANSPORTS", "TITLE")
			for _, rule := range rules {
				row(judgedBy(rule), rule.ID, string(rule.Level), specdoc.RevisionSpan(rule.Revisions), join(rule.Transports, ","), rule.Title)
			}
			return table.Flush()
		},
	}
	cmd.Flags().BoolVar(&client, "client", false, "list the rules for clients, and not those for servers")
	own.register(cmd)
	return cmd
}

// judgedBy says which clients a rule can judge.
func judgedBy(rule features.Rule) string {
	switch {
	case rule.Passive:
		return "any traffic"
	case rule.Driven:
		return "any program"
	}
	return "mcpclient"
}

// matchingRules returns the rules that any of the globs matches, or all if there are no globs.
func matchingRules(rules []features.Rule, globs []string) ([]features.Rule, error) {
	if len(globs) == 0 {
		return rules, nil
	}
	for _, glob := range globs {
		if err := ruleglob.Check(glob, rules); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(rules, func(rule features.Rule) bool { return !ruleglob.Matches(rule.ID, globs...) }), nil
}
