package scenario

import (
	"fmt"

	"github.com/mcpconform/mcp-conform/reports"
)

// Broken is the error of a step that found the rule broken.
type Broken []reports.Finding

func (b Broken) Error() string { return "expected " + b[0].Expected + ", got " + b[0].Got }

// Expected returns a Broken with one finding.
func Expected(expected, got string) error { return Broken{{Expected: expected, Got: got}} }

// Skipped is the error of a step that found that the rule does not apply. It is the reason.
type Skipped string

func (s Skipped) Error() string { return string(s) }

// Skip returns a Skipped.
func Skip(format string, args ...any) error { return Skipped(fmt.Sprintf(format, args...)) }

// Blocked is the error of a step that another rule's finding keeps from going on.
// Like any error but Broken and Skipped, it gives the verdict "error".
type Blocked struct {
	By     string
	Reason string
}

func (b Blocked) Error() string { return b.Reason }
