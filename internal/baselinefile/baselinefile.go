// Package baselinefile reads, applies and updates a baseline around a run,
// in the same way for the command line and for tests.
package baselinefile

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/mcpconform/mcp-conform/internal/atomicfile"
	"github.com/mcpconform/mcp-conform/reports"
)

// Options say what to do with which file.
type Options struct {
	// Path is empty for a run without a baseline.
	Path string
	// Update writes the run's findings to the file, which need not exist yet.
	Update bool
	// PathName and UpdateName are what the user knows those two by, for messages.
	PathName, UpdateName string
}

// File is the baseline of one run. The zero value is none.
type File struct {
	options Options
	known   *reports.Baseline
}

// Open reads the file. Call it before the run, so that a broken one costs no time.
func Open(o Options) (File, error) {
	if o.Path == "" {
		if o.Update {
			return File{}, fmt.Errorf("%s needs %s", o.UpdateName, o.PathName)
		}
		return File{}, nil
	}
	known, err := reports.ReadBaseline(o.Path)
	if !errors.Is(err, fs.ErrNotExist) {
		return File{o, known}, err
	}
	if !o.Update {
		return File{}, fmt.Errorf("%s: no such baseline; %s creates it", o.Path, o.UpdateName)
	}
	if err := atomicfile.Check(o.Path); err != nil {
		return File{}, fmt.Errorf("cannot write the baseline: %w", err)
	}
	return File{o, &reports.Baseline{}}, nil
}

// Apply marks the known findings of report, having first updated the file if asked to.
// It returns lines for the user, even with an error.
func (f File) Apply(report *reports.Report) (notes []string, err error) {
	if f.known == nil {
		return nil, nil
	}
	if f.options.Update {
		notes, err = f.update(report)
	}
	f.known.Apply(report)
	if uncoded := f.countUncoded(); uncoded > 0 {
		notes = append(notes, f.note("entries without a code (%d), as in version 1, excuse every flaw that their rule finds in their subject, "+
			"until a run with %s judges them.", uncoded, f.options.UpdateName))
	}
	return notes, err
}

func (f File) update(report *reports.Report) (notes []string, _ error) {
	before := slices.Clone(f.known.Entries)
	added, removed, err := f.known.Update(report)
	if err != nil {
		// The report has the diagnosis, and fails the run by itself.
		return []string{f.note("not updated: %v", err)}, nil
	}
	if err := f.known.WriteFile(f.options.Path); err != nil {
		return nil, fmt.Errorf("cannot write the baseline: %w", err)
	}
	notes = append(notes, f.note("%d added, %d removed, %d in all", added, removed, len(f.known.Entries)))
	if f.known.FromVersion1 {
		notes = append(notes, f.note("rewritten from version 1."))
	}
	// What has changed beyond the counts above is the entries that got codes.
	if split := countAbsent(before, f.known.Entries) - removed; split > 0 {
		noun := "entries"
		if split == 1 {
			noun = "entry"
		}
		notes = append(notes, f.note("%d %s without a code became %d, one for each flaw. Review them: some flaws may be newer than the old entries.",
			split, noun, countAbsent(f.known.Entries, before)-added))
	}
	return notes, nil
}

func (f File) note(format string, args ...any) string {
	return f.options.Path + ": " + fmt.Sprintf(format, args...)
}

// countUncoded counts the entries that would hide a new flaw.
func (f File) countUncoded() (count int) {
	for _, entry := range f.known.Entries {
		if entry.Code == "" {
			count++
		}
	}
	return count
}

// countAbsent returns how many of entries are not among others.
func countAbsent(entries, others []reports.BaselineEntry) (count int) {
	present := map[reports.BaselineEntry]bool{}
	for _, entry := range others {
		present[entry] = true
	}
	for _, entry := range entries {
		if !present[entry] {
			count++
		}
	}
	return count
}
