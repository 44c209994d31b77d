package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcp-conform/internal/baselinefile"
	"github.com/mcpconform/mcp-conform/reports"
)

// baselineFlags say which findings are known.
type baselineFlags struct {
	path   string
	update bool
	file   baselinefile.File
}

func (f *baselineFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.path, "baseline", "", "do not fail on the findings that `FILE` lists, but on its entries that are fixed")
	cmd.Flags().BoolVar(&f.update, "update-baseline", false, "write this run's findings to the --baseline file")
}

func (f *baselineFlags) load() (err error) {
	f.file, err = baselinefile.Open(baselinefile.Options{Path: f.path, Update: f.update, PathName: "--baseline FILE", UpdateName: "--update-baseline"})
	return err
}

func (f *baselineFlags) apply(report *reports.Report) error {
	notes, err := f.file.Apply(report)
	for _, note := range notes {
		fmt.Fprintln(os.Stderr, note)
	}
	return err
}
