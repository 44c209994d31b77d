package messages

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/observed"
	"github.com/mcpconform/mcp-conform/suites/internal/shapes"
)

func envelopeSteps() []judge.Step {
	return []judge.Step{
		judge.PassiveStep("every message is valid UTF-8, with no byte-order mark", everyMessageIsUTF8),
		everyMessage(`every message has exactly one of a string "method", a "result" and an "error", and only in 2025-03-26 comes in a batch`, noMessages, checkKind),
		everyMessage("every request has a string or integer id, and no notification has an id", noMessages, checkRequestID),
		judge.PassiveStep("every notification and request has a method that the revision defines for servers", methodsAreDefined),
	}
}

func everyMessageIsUTF8(c *judge.Case) error {
	var t judge.Tally
	for _, frame := range c.Traffic.Frames {
		if frame.Messages != nil && (!frame.Excused() || observed.IsRefusal(frame.Messages[0])) {
			checkUTF8(&t, frame)
		}
	}
	return c.Conclude(t, noMessages)
}

func checkUTF8(t *judge.Tally, f *traffic.Frame) {
	t.SeeMessage(f.Messages[0])
	// An event stream may start with a byte-order mark. JSON may not.
	text := f.Raw
	if f.Event != nil {
		text = f.Event.Data
	}
	if bytes.HasPrefix(text, []byte(traffic.ByteOrderMark)) {
		t.Add(f, flaw.Unexpected.Of("byte-order-mark"), "no byte-order mark", f.Messages[0].Name()+" starts with one")
	}
	if utf8.Valid(f.Raw) {
		return
	}
	for rest := f.Raw; ; {
		r, size := utf8.DecodeRune(rest)
		if r == utf8.RuneError && size == 1 {
			t.Flag(f.Messages[0], flaw.WrongFormat, "UTF-8", "has the byte 0x%02X", rest[0])
			return
		}
		rest = rest[size:]
	}
}

func checkKind(t *judge.Tally, m *traffic.Message) {
	const expected = `exactly one of "method", "result" and "error"`
	t.SeeMessage(m)
	var present []string
	for _, name := range []string{"method", "result", "error"} {
		if m.Body.Has(name) {
			present = append(present, `"`+name+`"`)
		}
	}
	_, named := m.Body.Get("method").(string)
	switch {
	case len(present) == 0:
		t.Flag(m, flaw.Missing.At("$.result"), expected, "has none of them")
	case len(present) > 1:
		t.Flag(m, flaw.Unexpected.At("$"), expected, "has %s", strings.Join(present, " and "))
	case m.Body.Has("method") && !named:
		t.Flag(m, flaw.WrongType.At("$.method"), "a string as the method", "has the method %s", m.Body.Describe("method"))
	case m.Frame.Batch && m.Frame.Session.Revision != protocol.Rev20250326:
		t.Flag(m, flaw.WrongType.At("$"), "one message, as only 2025-03-26 has batches", "came in an array")
	}
}

func checkRequestID(t *judge.Tally, m *traffic.Message) {
	t.SeeMessage(m)
	id, hasID := m.Body.Lookup("id")
	_, isString := id.(string)
	switch {
	case m.IsResponse():
	case strings.HasPrefix(m.Method, "notifications/") && hasID:
		t.Flag(m, flaw.Unexpected.At("$.id"), "a notification without an id", "has the id %s", tree.Show(id))
	case hasID && !isString && !tree.IsInteger(id):
		t.Flag(m, flaw.WrongType.At("$.id"), "a string or an integer as the id", "has the id %s", tree.Show(id))
	case !hasID && isServerRequest(m.Method):
		t.Flag(m, flaw.Missing.At("$.id"), "a request with an id", "has none")
	}
}

func isServerRequest(method string) bool {
	return method == protocol.MethodPing || method == protocol.MethodCreateMessage || method == protocol.MethodElicit || method == protocol.MethodListRoots
}

func methodsAreDefined(c *judge.Case) error {
	var t judge.Tally
	for _, m := range c.Traffic.Initiated() {
		_, defined := shapes.Params(c.Revision, m.Method, m.Params())
		defined = defined || slices.ContainsFunc(features.Extensions(), func(e features.Extension) bool { return slices.Contains(e.Methods, m.Method) && c.Revision.Modern() })
		// From 2026-07-28 any request is wrong, and another rule says so.
		if t.SeeSubject(m.Method); !defined && (!c.Revision.Modern() || !m.IsRequest()) {
			t.Add(m, flaw.Unexpected.In(m.Method), "a method that "+string(c.Revision)+" defines for servers", "another")
		}
	}
	return c.Conclude(t, "the server sent only responses")
}

var (
	// escape takes a surrogate pair as one, so that a match of its group is half of one.
	escape = regexp.MustCompile(`(?i)\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)|\\.`)

	hasLoneSurrogate = grammar.Fixed("has half of a surrogate pair", `A string in the message has an escape from \uD800 to \uDFFF without its partner.`, grammar.Message, grammar.Test{
		Holds: func(item grammar.Item) bool { return loneSurrogateIn(item.Reply.Response) != "" },
		Explain: func(item grammar.Item, want bool) []grammar.Flaw {
			return []grammar.Flaw{{Key: flaw.WrongFormat, Expected: grammar.Expecting("whole characters", !want), Got: cmp.Or(loneSurrogateIn(item.Reply.Response), "only those")}}
		},
	})
)

func loneSurrogateIn(m *traffic.Message) string {
	if m == nil || !bytes.Contains(m.Raw, []byte(`\ud`)) && !bytes.Contains(m.Raw, []byte(`\uD`)) {
		return ""
	}
	for _, match := range escape.FindAllSubmatch(m.Raw, -1) {
		if match[1] != nil {
			return string(match[1])
		}
	}
	return ""
}
