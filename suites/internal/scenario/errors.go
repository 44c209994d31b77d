package scenario

import (
	"fmt"

	"github.com/mcpconform/mcp-conform/reports"
)

// BrokenError is the error of a step that found the rule broken.
type BrokenError []reports.Finding

func (b BrokenError) Error() string { return "expected " + b[0].Expected + ", got " + b[0].Got }

// Expected returns a BrokenError with one finding.
func Expected(expected, got string) error { return BrokenError{{Expected: expected, Got: got}} }

// SkippedError is the error of a step that found that the rule does not apply. It is the reason.
type SkippedError string

func (s SkippedError) Error() string { return string(s) }

// Skip returns a SkippedError.
func Skip(format string, args ...any) error { return SkippedError(fmt.Sprintf(format, args...)) }

// BlockedError is the error of a step that another rule's finding keeps from going on.
// Like any error but BrokenError and SkippedError, it gives the verdict "error".
type BlockedError struct {
	By     string
	Reason string
}

func (b BlockedError) Error() string { return b.Reason }
