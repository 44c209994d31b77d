package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcp-conform/cmd/mcp-conform/internal/specdoc"
	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/spelling"
)

func explainCommand() *cobra.Command {
	var own ownRules
	cmd := &cobra.Command{
		Use:     "explain RULE",
		Short:   "Show why a rule exists, what it sends and expects, and how to meet it",
		Example: "  mcp-conform explain session-ended-404",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("name one rule; 'mcp-conform rules' lists them")
			}
			rules, err := own.serverRules(cmd)
			if err != nil {
				return err
			}
			var ids, similar []string
			for _, rule := range slices.Concat(rules, features.Client()) {
				if rule.ID == args[0] {
					explain(cmd.OutOrStdout(), rule)
					return nil
				}
				ids = append(ids, rule.ID)
				if strings.Contains(rule.ID, args[0]) {
					similar = append(similar, rule.ID)
				}
			}
			if nearest := spelling.Nearest(args[0], ids); similar == nil && nearest != "" {
				similar = []string{nearest}
			}
			if len(similar) > 0 {
				return fmt.Errorf("no rule is named %q; did you mean %s?", args[0], join(similar, ", "))
			}
			return fmt.Errorf("no rule is named %q; 'mcp-conform rules' lists them", args[0])
		},
	}
	own.register(cmd)
	return cmd
}

func explain(out io.Writer, rule features.Rule) {
	field := func(label, value string) { fmt.Fprintf(out, "  %-12s%s\n", label, value) }
	fmt.Fprintf(out, "%s  %s\n", rule.ID, rule.Title)
	field("level", string(rule.Level))
	field("revisions", specdoc.RevisionSpan(rule.Revisions))
	field("transports", join(rule.Transports, ", "))
	if rule.Extension != "" {
		field("extension", rule.Extension)
	}
	if rule.Breaks != nil {
		field("hosts", join(rule.Hosts(), ", "))
	}
	// One link for each place where the section has been, in its newest revision.
	location := ""
	for _, revision := range slices.Backward(rule.Revisions) {
		if rule.SpecLocation(revision) != location {
			location = rule.SpecLocation(revision)
			field("spec", rule.SpecURL(revision))
		}
	}
	for _, fault := range fakeserver.Faults() {
		if fault.Rule == rule.ID {
			field("see it", "mcp-conform run --demo --fault "+fault.Name)
		}
	}
	file := rule.File
	if !rule.Custom {
		file = "features/" + file
	}
	field("source", fmt.Sprintf("%s:%d", file, rule.Line))
	fmt.Fprintf(out, "\n%s\n", specdoc.Source(rule))
}
