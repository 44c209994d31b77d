package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/reports"
)

// outputFlags say what becomes of a report.
type outputFlags struct {
	reports       []string
	verbose       bool
	failOn        features.Level
	baseline      baselineFlags
	sarifLocation string
}

// output is one report to write. Without a path it goes to stdout.
type output struct {
	format reports.Format
	path   string
}

func (f *outputFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	f.failOn = features.Must
	flags.Var(oneOf(&f.failOn, features.Must, features.Should, features.Advice), "fail-on",
		"exit 1 on a finding of `LEVEL` or stronger: must, should or advice")
	f.baseline.register(cmd)
	flags.StringArrayVar(&f.reports, "report", nil,
		"write a report as `FORMAT[=FILE]`: "+join(reports.Formats(), ", ")+" (repeatable)")
	flags.StringVar(&f.sarifLocation, "sarif-location", reports.DefaultSARIFLocation, "point SARIF results at `FILE`, relative to the root of the repository")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "show every result, with its steps, headers and whole messages")
}

// parse returns the outputs, having checked that each can be written, and reads the baseline.
// The terminal report takes stdout if no other does.
func (f *outputFlags) parse() ([]output, error) {
	if err := f.baseline.load(); err != nil {
		return nil, err
	}
	if !filepath.IsLocal(f.sarifLocation) {
		return nil, errors.New("--sarif-location takes a path relative to the root of the repository")
	}
	var outputs []output
	taken := map[string]bool{}
	for _, value := range f.reports {
		name, path, toFile := strings.Cut(value, "=")
		format, err := reports.ParseFormat(name)
		if err != nil {
			return nil, err
		}
		if toFile {
			if err := checkWritable(path); err != nil {
				return nil, fmt.Errorf("cannot write the %s report: %w", format, err)
			}
			if path, err = filepath.Abs(path); err != nil {
				return nil, err
			}
			if baseline, _ := filepath.Abs(f.baseline.path); path == baseline {
				return nil, fmt.Errorf("--report %s would overwrite the baseline", value)
			}
		}
		if taken[path] {
			return nil, fmt.Errorf("--report %s goes to the same place as another report; give it its own file", value)
		}
		taken[path] = true
		outputs = append(outputs, output{format, path})
	}
	if !taken[""] {
		outputs = append(outputs, output{format: reports.Terminal})
	}
	return outputs, nil
}

// checkWritable leaves path as it found it, so that a refused run destroys no earlier report.
func checkWritable(path string) error {
	if path == "" {
		return errors.New("no file name after =")
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err == nil {
		return errors.Join(file.Close(), os.Remove(path))
	}
	if !errors.Is(err, fs.ErrExist) {
		return err
	}
	if info, err := os.Stat(path); err == nil && info.Mode()&fs.ModeNamedPipe != 0 {
		return nil // its reader would take a trial for the whole report
	}
	if file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666); err != nil {
		return err
	}
	return file.Close()
}

// conclude writes the outputs, and returns the report's exit code as an error.
func (f *outputFlags) conclude(report *reports.Report, outputs []output, stdout io.Writer) error {
	if err := f.write(report, outputs, stdout); err != nil {
		return err
	}
	if outcome := report.Outcome(f.failOn); outcome != reports.Clean {
		return exitError(outcome)
	}
	return nil
}

// write applies the baseline to report, whose Outcome then follows it, and writes every output that it can.
func (f *outputFlags) write(report *reports.Report, outputs []output, stdout io.Writer) error {
	errs := []error{f.baseline.apply(report)}
	for _, out := range outputs {
		options := reports.Options{Verbose: f.verbose, FailOn: f.failOn, SARIFLocation: f.sarifLocation, ToolVersion: version()}
		if out.path == "" {
			options.Color = isTerminal(stdout) && os.Getenv("NO_COLOR") == ""
			errs = append(errs, report.Write(stdout, out.format, options))
			continue
		}
		var data bytes.Buffer
		err := report.Write(&data, out.format, options)
		if err == nil {
			err = os.WriteFile(out.path, data.Bytes(), 0o666)
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}
