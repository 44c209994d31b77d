package explore

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
)

// Bug is a symptom, with the smallest input that shows it.
type Bug struct {
	Symptom
	// Subject is the operation. Read is the resource that a template has been expanded to, as the passive rules name it.
	Subject, Read string
	// Input is the arguments as JSON, or the URI of a template.
	Input string
	// Scenario is Gherkin that fails for as long as the bug is there.
	Scenario string
	Evidence []traffic.Evidence
	// Ordinary is set if the input is that of a listed resource or a prompt that needs nothing, which have rules of their own.
	Ordinary bool
	// Fuzzed is set if it took random inputs to find it.
	Fuzzed bool
}

// The steps of a regression test, beside those for calls.
const (
	StillRunningLater = "the server is still running a second later"
	KeepsStdoutClean  = "the process writes nothing but messages to stdout, up to its end"
	ShowsInternal     = "shows an internal error"
	BreaksOutput      = "breaks the outputSchema of its tool"
	AsksForUndeclared = "asks for an argument that its tool does not declare"
	SaveShown         = "what the result shows at {string} is saved as {string}"
	Watch             = "the client watches what that shows"
	Unchanged         = "what the client watches has not changed"
)

// endings has the title and the last step of each kind's scenario.
var endings = map[Kind][2]string{
	Ends:          {"leaves the server running", StillRunningLater},
	Drops:         {"is answered", `the reply has "$.id"`},
	Prints:        {"writes nothing but JSON-RPC", KeepsStdoutClean},
	BrokenOutput:  {"keeps to its outputSchema", "no reply " + BreaksOutput},
	Malformed:     {"gives a well-formed result", "the reply has the shape that the revision defines"},
	Internal:      {"handles its input", "no reply " + ShowsInternal},
	Undeclared:    {"needs only what it declares", "no reply " + AsksForUndeclared},
	AlwaysFails:   {"succeeds", "the call succeeds"},
	NotReadOnly:   {"changes nothing", Unchanged},
	NotIdempotent: {"changes nothing the second time", Unchanged},
}

// report adds the bug that the last call of a link has shown.
func (e *explorer) report(s Symptom, l *link) {
	c := l.sent[len(l.sent)-1]
	if c.op.input == nil && s.Kind == Internal {
		e.record(s, c, &script{link: l, steps: []string{"When " + stepFor(c.op, c.arguments)}}, "the call succeeds", []traffic.Evidence{l.latest})
		return
	}
	w := &script{link: l}
	for i, sent := range l.sent {
		w.call(sent, i == len(l.sent)-1)
	}
	e.record(s, c, w, endings[s.Kind][1], []traffic.Evidence{l.latest})
}

// reportUnconfirmed adds a bug as it was seen, where the server is to get no further request.
func (e *explorer) reportUnconfirmed(s suspect) {
	e.pool.Server.Note(s.reply.Exchange, traffic.Confirmed)
	e.report(s.symptom, &link{e: e, sent: []*call{s.call}, latest: s.reply.Exchange})
}

// reportChange adds the bug that a link has shown by an observer.
func (e *explorer) reportChange(s Symptom, l *link, c, observer *call, evidence []traffic.Evidence) {
	w := &script{link: l, stateful: true}
	for _, sent := range l.sent[:slices.Index(l.sent, observer)] {
		w.call(sent, sent == c)
	}
	w.call(observer, true)
	w.steps = append(w.steps, "When "+Watch)
	w.call(c, true)
	e.record(s, c, w, Unchanged, evidence)
}

func (e *explorer) record(s Symptom, c *call, w *script, then string, evidence []traffic.Evidence) {
	op := c.op
	bug := Bug{Symptom: s, Subject: op.Subject, Input: tree.Show(c.arguments), Evidence: evidence, Fuzzed: e.Fuzzed > 0}
	bug.Ordinary = op.input == nil || op.method == protocol.MethodGetPrompt && len(c.arguments) == 0 && op.given == nil && op.first.symptom.Kind == Internal
	if op.method == protocol.MethodReadResource {
		bug.Input, bug.Read = op.uri(c.arguments), inventory.Named("resource", op.uri(c.arguments))
	}
	title := fmt.Sprintf("The %s %s", op.Subject, endings[s.Kind][0])
	if earlier := slices.DeleteFunc(slices.Clone(e.Bugs), func(b Bug) bool { return b.Subject != op.Subject || b.Kind != s.Kind }); len(earlier) > 0 {
		title += fmt.Sprintf(" (%d)", len(earlier)+1)
	}
	var text strings.Builder
	if s.Kind == Prints {
		text.WriteString("@" + string(features.Stdio) + "\n")
	}
	if w.latest != nil && slices.ContainsFunc(w.latest.Calls, func(sent *traffic.Call) bool { return sent.Task != nil }) {
		text.WriteString("@extension:" + protocol.ExtensionTasks + " @since:" + string(protocol.Rev20260728) + "\n") // or the tool might not run as a task
	}
	text.WriteString("Scenario: " + title + "\n")
	if (w.stateful || len(w.steps) > 1 || s.Kind == Prints) && e.pool.CanRestart() {
		text.WriteString("  Given a fresh server\n")
	}
	for i, step := range w.steps {
		if i > 0 {
			step = "And" + strings.TrimPrefix(step, "When")
		}
		text.WriteString("  " + step + "\n")
	}
	bug.Scenario = text.String() + "  Then " + then + "\n"
	e.Bugs = append(e.Bugs, bug)
}

// script is the steps of a scenario that repeats what a link has sent.
type script struct {
	*link
	steps []string
	// saved has the name of each real value that the scenario looks up, since it is another each time.
	saved    map[string]string
	stateful bool
}

// call leaves out a read that was only sent for values which have turned out to be the same.
func (w *script) call(c *call, needed bool) {
	var saves []string
	for _, later := range w.sent {
		w.e.mapReal(later, func(from origin, leaf any) any {
			_, differs := w.shown[from.Text()]
			if from.call == c && (differs || c.op.writes) && w.saved[from.Text()] == "" {
				if w.saved == nil {
					w.saved = map[string]string{}
				}
				w.saved[from.Text()] = fmt.Sprint("id", len(w.saved)+1)
				step := strings.Replace(SaveShown, "{string}", `"`+strings.ReplaceAll(from.At, `"`, "'")+`"`, 1)
				saves = append(saves, "When "+strings.Replace(step, "{string}", `"`+w.saved[from.Text()]+`"`, 1))
			}
			return leaf
		})
	}
	if !needed && saves == nil && w.helpers[c] && !c.op.writes {
		return
	}
	var names []string
	given := w.e.mapReal(c, func(from origin, leaf any) any {
		name := w.saved[from.Text()]
		if name == "" {
			return leaf
		}
		_, isText := leaf.(string)
		if _, wasText := from.Value.Value.(string); isText && !wasText {
			name += ":text"
		}
		// This stand-in is one that neither JSON nor a URI escapes.
		standIn := fmt.Sprintf("mcpconformvalue%dx", len(names))
		names = append(names, standIn, "${"+name+"}")
		return standIn
	})
	w.steps = append(append(w.steps, "When "+strings.NewReplacer(names...).Replace(stepFor(c.op, given))), saves...)
}

func stepFor(op *operation, given arguments) string {
	step := `the client calls the tool "` + op.ID + `"`
	switch op.method {
	case protocol.MethodReadResource:
		return `the client reads the resource "` + op.uri(given) + `"`
	case protocol.MethodGetPrompt:
		step = `the client gets the prompt "` + op.ID + `"`
	}
	if len(given) == 0 {
		return step
	}
	return step + " with " + tree.Show(given)
}
