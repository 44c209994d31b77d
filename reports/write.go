package reports

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/features"
)

// Format names a way to write a report.
type Format string

// The formats.
const (
	Terminal Format = "terminal"
	JSON     Format = "json"
	HTML     Format = "html"
	JUnit    Format = "junit"
	SARIF    Format = "sarif"
	Markdown Format = "markdown"
	Cucumber Format = "cucumber"
)

// DefaultSARIFLocation stands in for an empty Options.SARIFLocation.
const DefaultSARIFLocation = "mcp-conform.yaml"

// Options adjust how a report is written. A format ignores those that it has no use for.
type Options struct {
	// Verbose shows every result, with its steps, headers and whole evidence.
	Verbose bool
	// Unfolded has a terminal report show in short what it would only count, apart from plain passes.
	Unfolded bool
	// Content makes a verbose terminal report show what tools, resources, prompts and logs said.
	// That may hold secrets which the run does not know of.
	Content bool
	// ReleaseNotes makes a Markdown report list only the changes from the contract, for a server's users.
	ReleaseNotes bool
	// Color allows ANSI colours.
	Color bool
	// FailOn is the weakest level that fails the run. It defaults to features.Must.
	FailOn features.Level
	// SARIFLocation is the file, relative to the root of the repository, that SARIF results point at.
	SARIFLocation string
	// ToolVersion is the version of mcp-conform, for SARIF.
	ToolVersion string
}

var renderers = map[Format]func(*Report, Options) ([]byte, error){
	Terminal: renderTerminal,
	JSON:     renderJSON,
	HTML:     renderHTML,
	JUnit:    renderJUnit,
	SARIF:    renderSARIF,
	Markdown: renderMarkdown,
	Cucumber: renderCucumber,
}

// Formats returns the formats, sorted by name.
func Formats() []Format { return slices.Sorted(maps.Keys(renderers)) }

// ParseFormat returns the format of that name, or an error that lists the formats.
func ParseFormat(name string) (Format, error) {
	if _, known := renderers[Format(name)]; !known {
		return "", fmt.Errorf("unknown report format %q: choose from %s", name, join(Formats()))
	}
	return Format(name), nil
}

// Write writes r to w in the given format.
func (r *Report) Write(w io.Writer, format Format, options Options) error {
	if _, err := ParseFormat(string(format)); err != nil {
		return err
	}
	if options.FailOn == "" {
		options.FailOn = features.Must
	}
	data, err := renderers[format](r, options)
	if err != nil {
		return err
	}
	_, err = w.Write(data)
	return err
}

func join[S ~string](items []S) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = string(item)
	}
	return strings.Join(words, ", ")
}
