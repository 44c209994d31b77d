package main

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"github.com/mcpconform/mcp-conform/suites"
)

const (
	eraseLine = "\r\x1b[K"
	// progressWidth keeps the line from wrapping, after which it could not be erased.
	progressWidth = 60
)

// progress is one line that rewrites itself on a terminal, and is silent anywhere else.
type progress struct{ out io.Writer }

func newProgress(out io.Writer) progress {
	if !isTerminal(out) {
		out = io.Discard
	}
	fmt.Fprint(out, "Waiting for the server…")
	return progress{out}
}

func (p progress) show(at suites.Progress) {
	line := fmt.Sprintf("%s  %d/%d  %s", at.Revision, at.Done, at.Total, at.Rule)
	fmt.Fprintf(p.out, "%s%.*s", eraseLine, progressWidth, line)
}

func (p progress) clear() { fmt.Fprint(p.out, eraseLine) }

// isTerminal reports whether out is a terminal that understands escape sequences.
func isTerminal(out io.Writer) bool {
	file, ok := out.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}
