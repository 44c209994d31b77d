package steps

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/suites/internal/traffic"
)

// maxCited is how many findings of one rule come with evidence.
const maxCited = 3

// tally collects the findings of a step that looks at many things. A flaw that shows again
// and again in one subject is one finding, and the order does not depend on the traffic's.
type tally struct {
	looked   int
	findings map[[2]string]cited
}

type cited struct {
	reports.Finding
	evidence traffic.Evidence
}

// see counts one more thing looked at.
func (t *tally) see() { t.looked++ }

// add notes a flaw. evidence may be nil.
func (t *tally) add(evidence traffic.Evidence, subject, expected, got string) {
	if t.findings == nil {
		t.findings = map[[2]string]cited{}
	}
	key := [2]string{subject, expected}
	if known, ok := t.findings[key]; !ok || got < known.Got {
		t.findings[key] = cited{reports.Finding{Subject: subject, Expected: expected, Got: got}, evidence}
	}
}

// flag notes a flaw in a message. The text continues a sentence that names the message.
func (t *tally) flag(message *traffic.Message, expected, format string, args ...any) {
	t.add(message, subjectOf(message.Answers), expected, message.Name()+" "+fmt.Sprintf(format, args...))
}

// conclude returns the step's error. With nothing to look at, that is a skip for the given reason.
func (w *World) conclude(t tally, nothingToSee string) error {
	if t.findings == nil {
		if t.looked == 0 && nothingToSee != "" {
			return scenario.SkippedError(nothingToSee)
		}
		return nil
	}
	var broken scenario.BrokenError
	var evidence []traffic.Evidence
	for _, finding := range slices.SortedFunc(maps.Values(t.findings), func(a, b cited) int {
		return cmp.Or(cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Expected, b.Expected))
	}) {
		broken = append(broken, finding.Finding)
		if finding.evidence != nil && len(evidence) < maxCited && !slices.Contains(evidence, finding.evidence) {
			evidence = append(evidence, finding.evidence)
		}
	}
	if evidence != nil {
		w.evidence = evidence
	}
	return broken
}

// subjectOf names the tool, resource or prompt that a call is about, if any.
func subjectOf(call *traffic.Call) string {
	if call == nil {
		return ""
	}
	switch call.Method {
	case protocol.MethodCallTool:
		return named("tool", call.Params().Text("name"))
	case protocol.MethodGetPrompt:
		return named("prompt", call.Params().Text("name"))
	case protocol.MethodReadResource:
		return named("resource", call.Params().Text("uri"))
	}
	return ""
}

func named(kind, name string) string { return kind + " " + strconv.Quote(name) }

// expect returns nil if ok, and otherwise a finding about the latest reply.
func (w *World) expect(ok bool, expected string) error {
	if ok {
		return nil
	}
	return scenario.Expected(expected, w.reply.String())
}
