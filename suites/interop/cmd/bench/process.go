//go:build unix

package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

// usage is what one whole process cost.
type usage struct {
	wall, cpu time.Duration
	peak      int64 // bytes resident
}

const usageFormat = "%d %d %d\n"

// meter runs a command, with its output on stderr, and prints its usage. It is a fresh process
// because on Linux a child's peak memory starts from its parent's.
func meter(command []string) error {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	start := time.Now()
	err := cmd.Run()
	wall, state := time.Since(start), cmd.ProcessState
	// Both suites exit with 1 for findings.
	if err != nil && state.ExitCode() != 1 {
		return err
	}
	peak := state.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	fmt.Printf(usageFormat, wall, state.UserTime()+state.SystemTime(), peak)
	return nil
}

// metered runs a command to its end, and returns what it cost and what it printed.
func (b *bench) metered(ctx context.Context, command ...string) (usage, []byte, error) {
	var output bytes.Buffer
	cmd := exec.CommandContext(ctx, b.self, append([]string{"as-meter"}, command...)...)
	cmd.Stderr = &output
	line, err := cmd.Output()
	if err != nil {
		return usage{}, nil, fmt.Errorf("%q: %w\n%s", command, err, &output)
	}
	var u usage
	_, err = fmt.Sscanf(string(line), usageFormat, &u.wall, &u.cpu, &u.peak)
	return u, output.Bytes(), err
}

// medians runs the contenders in turn, so that a busy moment hits them alike.
func (b *bench) medians(contenders ...func() (usage, error)) ([]usage, error) {
	samples := make([][]usage, len(contenders))
	for range b.runs {
		for i, run := range contenders {
			u, err := run()
			if err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], u)
		}
	}
	var all []usage
	for _, runs := range samples {
		all = append(all, usage{
			wall: median(runs, func(u usage) time.Duration { return u.wall }),
			cpu:  median(runs, func(u usage) time.Duration { return u.cpu }),
			peak: median(runs, func(u usage) int64 { return u.peak }),
		})
	}
	return all, nil
}
