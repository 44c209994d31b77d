package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/atomicfile"
	"github.com/mcpconform/mcp-conform/reports"
)

// outputFlags say what becomes of a report.
type outputFlags struct {
	reports       []string
	verbose       bool
	failOn        features.Level
	baseline      baselineFlags
	sarifLocation string
	releaseNotes  bool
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

// parse returns the outputs, and reads the baseline. It checks that each output can be written, and that
// neither they nor alsoWritten would replace an input. The terminal report takes stdout if no other does.
func (f *outputFlags) parse(inputs []usedFile, alsoWritten ...usedFile) ([]output, error) {
	if err := f.baseline.load(); err != nil {
		return nil, err
	}
	if !filepath.IsLocal(f.sarifLocation) {
		return nil, errors.New("--sarif-location takes a path relative to the root of the repository")
	}
	var outputs []output
	written, stdoutTaken := alsoWritten, false
	for _, value := range f.reports {
		name, path, toFile := strings.Cut(value, "=")
		format, err := reports.ParseFormat(name)
		switch {
		case err != nil:
			return nil, err
		case !toFile && stdoutTaken:
			return nil, fmt.Errorf("--report %s goes to the same place as another report; give it its own file", value)
		case !toFile:
			stdoutTaken = true
		case path == "":
			return nil, fmt.Errorf("cannot write the %s report: no file name after =", format)
		default:
			if err := atomicfile.Check(path); err != nil {
				return nil, fmt.Errorf("cannot write the %s report: %w", format, err)
			}
			written = append(written, usedFile{path, fmt.Sprintf("the %s report", format)})
		}
		outputs = append(outputs, output{format, path})
	}
	if !stdoutTaken {
		outputs = append(outputs, output{format: reports.Terminal})
	}
	err := checkApart(written, append(inputs, usedFile{f.baseline.path, "the baseline"}))
	for _, report := range written[len(alsoWritten):] {
		err = cmp.Or(err, report.checkNoRecording())
	}
	return outputs, err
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
		options := reports.Options{Verbose: f.verbose, FailOn: f.failOn, SARIFLocation: f.sarifLocation, ToolVersion: version(), ReleaseNotes: f.releaseNotes}
		if out.path == "" {
			options.Content = true // a file is meant to be uploaded
			options.Color = isTerminal(stdout) && os.Getenv("NO_COLOR") == ""
			errs = append(errs, report.Write(stdout, out.format, options))
			continue
		}
		var data bytes.Buffer
		err := report.Write(&data, out.format, options)
		if err == nil {
			err = atomicfile.Write(out.path, data.Bytes())
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}
