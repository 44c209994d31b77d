package steps

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// maxCited is how many findings of one rule come with evidence.
const maxCited = 3

// tally collects the findings of a step that looks at many things. A flaw that shows again
// and again is one finding, and the order does not depend on the traffic's.
type tally struct {
	places
	looked   int
	findings map[flaw.Key]cited
}

type cited struct {
	reports.Finding
	evidence traffic.Evidence
}

// see counts one more thing looked at.
func (t *tally) see() { t.looked++ }

// seeAt is see for a thing whose flaws have a subject or a probe.
func (t *tally) seeAt(place flaw.Place) {
	t.see()
	t.judge(place)
}

func (t *tally) seeSubject(subject string) { t.seeAt(flaw.Place{Subject: subject}) }

func (t *tally) seeMessage(m *traffic.Message) { t.seeAt(placeOf(m)) }

// add notes a flaw. evidence may be nil.
func (t *tally) add(evidence traffic.Evidence, key flaw.Key, expected, got string) {
	if t.findings == nil {
		t.findings = map[flaw.Key]cited{}
	}
	if known, ok := t.findings[key]; !ok || cmp.Or(cmp.Compare(expected, known.Expected), cmp.Compare(got, known.Got)) < 0 {
		t.findings[key] = cited{scenario.Finding(key, expected, got), evidence}
	}
}

// flag notes a flaw at the place of a message. The text continues a sentence that names the message.
func (t *tally) flag(message *traffic.Message, key flaw.Key, expected, format string, args ...any) {
	place := placeOf(message)
	t.add(message, key.In(place.Subject).On(place.Probe), expected, message.Name()+" "+fmt.Sprintf(format, args...))
}

// conclude returns the step's error. With nothing to look at, that is a skip for the given reason.
func (w *World) conclude(t tally, nothingToSee string) error {
	w.merge(t.places)
	if t.findings == nil {
		if t.looked == 0 && nothingToSee != "" {
			return scenario.SkippedError(nothingToSee)
		}
		return nil
	}
	var broken scenario.BrokenError
	var evidence []traffic.Evidence
	for _, finding := range slices.SortedFunc(maps.Values(t.findings), func(a, b cited) int {
		return cmp.Or(cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Expected, b.Expected), cmp.Compare(a.Got, b.Got),
			cmp.Compare(a.Code, b.Code), cmp.Compare(a.Path, b.Path))
	}) {
		broken = append(broken, finding.Finding)
		if finding.evidence != nil && len(evidence) < maxCited && !slices.Contains(evidence, finding.evidence) {
			evidence = append(evidence, finding.evidence)
		}
	}
	if evidence != nil {
		w.cited = append(w.cited, evidence...)
		w.evidence = slices.Clone(w.cited)
	}
	return broken
}

// missingOr returns key, or flaw.Missing if the object has nothing at the path. root is that of the object.
func missingOr(key flaw.Key, root string, object tree.Object, path ...string) flaw.Key {
	if !object.Has(path...) {
		key = flaw.Missing
	}
	for _, name := range path {
		root = jsonmatch.Member(root, name)
	}
	return key.At(root)
}

// outcomeOf says what came back for a request, where something else was due.
func outcomeOf(reply probe.Reply) flaw.Key {
	switch {
	case reply.Status >= http.StatusInternalServerError:
		return flaw.ServerError
	case reply.IsToolError():
		return flaw.ToolError
	case reply.Result() != nil:
		return flaw.Accepted
	case reply.Response != nil && reply.Response.IsError():
		return flaw.WrongError
	case reply.Status >= http.StatusMultipleChoices:
		return flaw.WrongStatus
	case reply.Status == 0, reply.Err != nil, reply.Exchange != nil && reply.Exchange.Requests() != nil:
		return flaw.NoReply
	}
	return flaw.Accepted
}

// statusOutcomeOf is outcomeOf for a step that is about the HTTP status alone.
func statusOutcomeOf(reply probe.Reply) flaw.Key {
	if key := outcomeOf(reply); key != flaw.WrongError {
		return key
	}
	return flaw.WrongStatus
}

// errorOutcomeOf is outcomeOf for a step that is about the error alone.
func errorOutcomeOf(reply probe.Reply) flaw.Key {
	if key := outcomeOf(reply); key != flaw.WrongStatus {
		return key
	}
	return flaw.Missing.At("$.error")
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
		uri := call.Params().Text("uri")
		if strings.HasSuffix(uri, unknownSuffix) {
			uri = unknownURI // which resource it is beside depends on the order of the list
		}
		return named("resource", uri)
	}
	return ""
}

func named(kind, name string) string { return kind + " " + strconv.Quote(name) }

// expect returns nil if ok, and otherwise a finding about the latest reply.
func (w *World) expect(ok bool, expected string) error {
	if ok {
		return nil
	}
	return scenario.Found(outcomeOf(w.reply), expected, w.reply.String())
}
