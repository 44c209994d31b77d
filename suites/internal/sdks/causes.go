package sdks

import (
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/reports"
)

// quickStarts has the Line of each finding on an SDK's quick start. suites/interop checks it, and writes it with -update.
//
//go:embed quickstarts.txt
var quickStarts string

// Line identifies a finding across servers. It leaves the subject out, since that is a name which the author has chosen.
func Line(sdk features.SDK, transport features.Transport, result reports.Result, f reports.Finding) string {
	return strings.TrimSpace(fmt.Sprintf("%s %s %s %s %s %s", sdk, transport, result.Verdict, result.Rule, f.Code, f.Path)) + "\n"
}

// handled matches the rules about what the author of a low-level server writes handlers for.
var handled = regexp.MustCompile(`^(tool|prompt|resource|completion)-`)

// Answers reports whether it is the SDK that answers what a rule asks, and not a handler of the author's.
func (b Build) Answers(result reports.Result) bool {
	logs := result.Rule == "logging-declared" && result.Verdict == reports.Fail // as advice, it is the SDK's own log of bad input
	return b.SDK != "" && (!b.OwnHandlers || !handled.MatchString(result.Rule) && !logs)
}

// Causes reports whether the SDK's quick start has each of a result's findings too.
func (b Build) Causes(transport features.Transport, result reports.Result) bool {
	if !b.Answers(result) || result.Findings == nil {
		return false
	}
	return !slices.ContainsFunc(result.Findings, func(f reports.Finding) bool {
		return f.Input != "" || !strings.Contains(quickStarts, "\n"+Line(b.SDK, transport, result, f))
	})
}
