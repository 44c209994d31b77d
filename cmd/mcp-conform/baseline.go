package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcp-conform/reports"
)

// baselineFlags say which findings are known.
type baselineFlags struct {
	path   string
	update bool
	known  *reports.Baseline
}

func (f *baselineFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.path, "baseline", "", "do not fail on the findings that `FILE` lists, but on its entries that are fixed")
	cmd.Flags().BoolVar(&f.update, "update-baseline", false, "write this run's findings to the --baseline file")
}

// load reads the file before the run, so that a broken one costs no time.
func (f *baselineFlags) load() (err error) {
	if f.path == "" {
		if f.update {
			return errors.New("--update-baseline needs --baseline FILE")
		}
		return nil
	}
	f.known, err = reports.ReadBaseline(f.path)
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if !f.update {
		return fmt.Errorf("%s: no such baseline; --update-baseline creates it", f.path)
	}
	f.known = &reports.Baseline{}
	if err := checkWritable(f.path); err != nil {
		return fmt.Errorf("cannot write the baseline: %w", err)
	}
	return nil
}

// apply marks the known findings of report, having first updated the file if asked to.
func (f *baselineFlags) apply(report *reports.Report) error {
	if f.known == nil {
		return nil
	}
	defer f.known.Apply(report)
	if !f.update {
		return nil
	}
	added, removed, err := f.known.Update(report)
	if err != nil {
		// The report has the diagnosis, and its outcome is the exit code.
		fmt.Fprintf(os.Stderr, "%s: not updated: %v\n", f.path, err)
		return nil
	}
	if err := f.known.WriteFile(f.path); err != nil {
		return fmt.Errorf("cannot write the baseline: %w", err)
	}
	fmt.Fprintf(os.Stderr, "%s: %d added, %d removed, %d in all\n", f.path, added, removed, len(f.known.Entries))
	return nil
}
