package main

import (
	"context"
	"fmt"
	"io"
	"sync"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcp-conform/internal/redact"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// maxKeptMiB bounds the traffic that a fake keeps in order to judge it.
const maxKeptMiB = suites.DefaultMaxTrafficMiB

// judgeFlags are those of fake --judge, and the traffic that it has kept.
type judgeFlags struct {
	on      bool
	output  outputFlags
	options suites.Options
	outputs []output

	mu       sync.Mutex
	entries  []transcript.Entry
	weight   int
	redactor redact.Redactor
}

func (f *judgeFlags) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.on, "judge", false, "at exit, report on what the client sent")
	registerRules(cmd, &f.options)
	f.output.register(cmd)
}

// prepare finds every mistake in the flags before a client has been put to work.
func (f *judgeFlags) prepare(cmd *cobra.Command, inputs ...usedFile) (err error) {
	if !f.on {
		if given := changedFlags(cmd, "rule", "skip", "fail-on", "baseline", "update-baseline", "report", "sarif-location", "verbose"); given != nil {
			return fmt.Errorf("%s needs --judge", given[0])
		}
		return nil
	}
	if _, err = suites.AuditClient(cmd.Context(), "", nil, f.options); err == nil {
		f.outputs, err = f.output.parse(inputs)
	}
	return err
}

func (f *judgeFlags) keep(entry transcript.Entry) {
	const perEntry = 1 << 10 // for its headers
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.weight += perEntry + len(entry.Data); f.on && f.weight <= maxKeptMiB<<20 {
		f.redactor.Learn(entry)
		f.entries = append(f.entries, f.redactor.Entry(entry))
	}
}

// conclude returns the report's exit code as an error.
func (f *judgeFlags) conclude(cmd *cobra.Command, out io.Writer) error {
	if !f.on {
		return nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	report, err := suites.AuditClient(context.WithoutCancel(cmd.Context()), "", f.entries, f.options)
	if err != nil {
		return err
	}
	if f.weight > maxKeptMiB<<20 {
		report.Targets[0].Problem = &reports.Problem{Cause: fmt.Sprintf("the traffic took more than %d MiB, so only its start was judged", maxKeptMiB)}
	}
	return f.output.conclude(report, f.outputs, out)
}
