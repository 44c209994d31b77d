package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcp-conform/cmd/mcp-conform/internal/config"
	"github.com/mcpconform/mcp-conform/cmd/mcp-conform/internal/specdoc"
	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/atomicfile"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites"
)

// specFlags is the command line of spec.
type specFlags struct {
	format, path, diff string
	revision           protocol.Revision
}

func specCommand() *cobra.Command {
	var f specFlags
	cmd := &cobra.Command{
		Use:   "spec",
		Short: "Write the rules as a document to review",
		Long: `Write every server and client rule with its Gherkin, level, revisions, transports and link;
a glossary of the steps; the fields behind each check of a shape;
and what becomes of each MUST of the specification: the rules that check it, or why none does.`,
		Example: `  mcp-conform spec -o rules.html
  mcp-conform spec --revision 2026-07-28 -o rules.md
  mcp-conform spec --diff 2025-11-25..2026-07-28`,
		Args: cobra.NoArgs,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVarP(&f.path, "output", "o", "", "write to `FILE`, and not to stdout")
	flags.Var(oneOf(&f.format, "html", "markdown"), "format", "write `FORMAT`: html or markdown (default: html if FILE ends in .html, else markdown)")
	flags.Var(oneOf(&f.revision, protocol.Revisions()...), "revision", "keep only what applies in `REVISION`")
	flags.StringVar(&f.diff, "diff", "", "write what changes between two revisions, given as `A..B`")
	cmd.MarkFlagsMutuallyExclusive("revision", "diff")
	return cmd
}

func (f *specFlags) run(cmd *cobra.Command, _ []string) error {
	catalogue := specdoc.Catalogue{Server: features.Server(), Client: features.Client(), Coverage: features.Coverage(), ClientCoverage: features.ClientCoverage(), Phrases: suites.Phrases()}
	doc := catalogue.Review(f.revision)
	if cmd.Flag("diff").Changed {
		from, to, err := parseRevisionRange(f.diff)
		if err != nil {
			return fmt.Errorf("--diff %q: %w", f.diff, err)
		}
		doc = catalogue.Diff(from, to)
	}
	render := doc.Markdown
	if f.format == "html" || f.format == "" && strings.EqualFold(filepath.Ext(f.path), ".html") {
		render = doc.HTML
	}
	data, err := render()
	if err != nil {
		return err
	}
	if f.path != "" {
		file := usedFile{f.path, "the document"}
		if err := cmp.Or(checkApart([]usedFile{file}, []usedFile{{config.DefaultName, "the config"}}), file.checkNoRecording()); err != nil {
			return err
		}
		return atomicfile.Write(f.path, data)
	}
	_, err = cmd.OutOrStdout().Write(data)
	return err
}

func parseRevisionRange(text string) (from, to protocol.Revision, _ error) {
	a, b, _ := strings.Cut(text, "..")
	switch from, to = protocol.Revision(a), protocol.Revision(b); {
	case !from.Known() || !to.Known():
		return "", "", fmt.Errorf("give A..B, each one of %s", join(protocol.Revisions(), ", "))
	case from == to:
		return "", "", errors.New("give two different revisions")
	}
	return from, to, nil
}
