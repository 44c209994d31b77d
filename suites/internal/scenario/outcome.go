package scenario

import (
	"errors"
	"slices"

	"github.com/mcpconform/mcp-conform/reports"
)

// Outcome is how a scenario went.
type Outcome struct {
	// Steps holds the error of each step that ran.
	Steps []error
	// Err is the first of those, with the findings of all the others. It is nil if every step passed.
	Err error
}

// errSameCause stands for a finding that an earlier step has made.
var errSameCause = SkippedError("an earlier step found the same")

// Add takes the error of the next step.
func (o *Outcome) Add(err error) {
	known, _ := errors.AsType[BrokenError](o.Err)
	if more, broken := errors.AsType[BrokenError](err); broken && known != nil {
		if more = slices.DeleteFunc(slices.Clone(more), known.says); len(more) == 0 {
			err = errSameCause
		}
		o.Err = slices.Concat(known, more)
	}
	if o.Steps = append(o.Steps, err); o.Err == nil {
		o.Err = err
	}
}

// SaidBy reports whether err has the first finding of b.
func (b BrokenError) SaidBy(err error) bool {
	known, _ := errors.AsType[BrokenError](err)
	return known.says(b[0])
}

func (b BrokenError) says(finding reports.Finding) bool {
	return slices.ContainsFunc(b, func(f reports.Finding) bool {
		return f.Subject == finding.Subject && f.Expected == finding.Expected && f.Got == finding.Got
	})
}

// Passed counts the steps before the first that did not pass.
func (o Outcome) Passed() int {
	if i := slices.IndexFunc(o.Steps, func(err error) bool { return err != nil }); i >= 0 {
		return i
	}
	return len(o.Steps)
}

// Decided reports whether a step with this error has judged: it has passed, or found the rule broken.
func Decided(err error) bool { return err == nil || errors.As(err, new(BrokenError)) }

// Finished reports whether each of so many steps has judged.
func (o Outcome) Finished(steps int) bool {
	return len(o.Steps) == steps && !slices.ContainsFunc(o.Steps, func(err error) bool { return !Decided(err) })
}
