package scenario

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/reports"
)

// BrokenError is the error of a step that found the rule broken.
type BrokenError []reports.Finding

func (b BrokenError) Error() string { return "expected " + b[0].Expected + ", got " + b[0].Got }

// Finding returns a flaw with its wording.
func Finding(key flaw.Key, expected, got string) reports.Finding {
	return reports.Finding{Subject: key.Subject, Code: key.Code, Path: key.Path, Expected: expected, Got: got}
}

// KeyOf returns what identifies a finding.
func KeyOf(f reports.Finding) flaw.Key {
	return flaw.Key{Subject: f.Subject, Code: cmp.Or(f.Code, flaw.Failed.Code), Path: f.Path}
}

// Found returns a BrokenError with one finding.
func Found(key flaw.Key, expected, got string) error { return BrokenError{Finding(key, expected, got)} }

// Expected is Found for a step that has one way to fail.
func Expected(expected, got string) error { return Found(flaw.Failed, expected, got) }

// On returns b with a probe in the code of each finding.
func (b BrokenError) On(probe string) (narrowed BrokenError) {
	for _, f := range b {
		f.Code = KeyOf(f).On(probe).Code
		narrowed = append(narrowed, f)
	}
	return narrowed
}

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
	// Otherwise, if set, is what the step has found should that rule turn out not to be broken.
	Otherwise BrokenError
}

func (b BlockedError) Error() string { return b.Reason }

// Given is a precondition: it returns a skip unless it is met.
func Given(met bool, otherwise string) error {
	if met {
		return nil
	}
	return SkippedError(otherwise)
}

// IsSkip reports whether err is a skip.
func IsSkip(err error) bool { return errors.As(err, new(SkippedError)) }

// ExcusedError is a skip that holds in a user's scenario too, where any other is a finding.
type ExcusedError string

func (e ExcusedError) Error() string { return string(e) }

// Unwrap returns the skip.
func (e ExcusedError) Unwrap() error { return SkippedError(e) }
