package steps

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/suites/internal/shapes"
)

func (w *World) shapeSteps(v *scenario.Vocabulary) {
	v.Add(scenario.Passive, "every {string} result has the shape that the revision defines", w.resultsHaveShape)
	v.Add(scenario.Passive, "every notification and request has the params that the revision defines", func() error {
		var t tally
		for _, m := range w.shapedInitiatives() {
			t.addFlaws(m, shapes.Structure, placeOf(m.Message))
		}
		return w.conclude(t, onlyResponses)
	})
	v.Add(scenario.Passive, "every notification and request has a method that the revision defines for servers", w.methodsAreDefined)
	for phrase, kind := range map[string]shapes.Kind{
		"the data of every image and sound, and every blob, is base64":                               shapes.Base64,
		"every URI follows RFC 3986":                                                                 shapes.URI,
		"every URI template follows RFC 6570":                                                        shapes.URITemplate,
		"the mimeType of every image and sound is a media type":                                      shapes.MIMEType,
		"every timestamp is in ISO 8601":                                                             shapes.Timestamp,
		`every key of a "_meta" object, and every extension id, is well formed`:                      shapes.MetaKey,
		`every cacheable result has a ttlMs of 0 or more, and a cacheScope of "public" or "private"`: shapes.CacheHint,
	} {
		v.Add(scenario.Passive, phrase, func() error {
			var t tally
			for _, m := range slices.Concat(w.shapedResults(), w.shapedInitiatives()) {
				t.addFlaws(m, kind, placeOf(m.Message))
			}
			return w.conclude(t, noResults)
		})
	}
}

const (
	noResults     = "the server sent no result"
	onlyResponses = "the server sent only responses"
)

// shaped is a message, with the ways in which it departs from its shape.
type shaped struct {
	*traffic.Message
	flaws []shapes.Flaw
}

// shapedResults checks every result once, for all the rules that ask.
func (w *World) shapedResults() []shaped {
	results, _ := once(w.Exam, "shaped results", func() (results []shaped, _ error) {
		for _, m := range w.Traffic.Messages {
			switch {
			// A result with another's id may be another's result.
			case m.Result() == nil || m.Answers == nil || !m.Answers.IsRequest() || m.Excused() || m.Answers.ID != m.ID && m.Answers.Response != m:
			case m.Answers.Method == methodTaskResult: // a server's tasks are all tool calls
				results = append(results, shaped{m, shapes.Result(w.Revision, protocol.MethodCallTool, m.Result())})
			case isTaskHandle(m):
				results = append(results, shaped{m, shapes.TaskCreated(w.Revision, m.Result())})
			default:
				results = append(results, shaped{m, shapes.Result(w.Revision, m.Answers.Method, m.Result())})
			}
		}
		return results, nil
	})
	return results
}

func isTaskHandle(m *traffic.Message) bool {
	return m.Answers.Params().Has("task") && m.Result().Has("task")
}

// shapedInitiatives does the same for the requests and notifications that the revision defines.
func (w *World) shapedInitiatives() []shaped {
	messages, _ := once(w.Exam, "shaped initiatives", func() (messages []shaped, _ error) {
		for _, m := range w.initiated() {
			if flaws, defined := shapes.Params(w.Revision, m.Method, m.Params()); defined {
				messages = append(messages, shaped{m, flaws})
			}
		}
		return messages, nil
	})
	return messages
}

func (w *World) resultsHaveShape(method string) error {
	var t tally
	for _, result := range w.shapedResults() {
		if result.Answers.Method == method && result.Result().Text("resultType") != inputRequired {
			place := flaw.Place{Subject: subjectOf(result.Answers)} // the rule names the method
			t.addFlaws(result, shapes.Structure, place)
			if taskStatesIn(result.Message) != nil { // only a task's timestamps are a MUST
				t.addFlaws(result, shapes.Timestamp, place)
			}
		}
	}
	return w.concludeResults(t, method, fmt.Sprintf("the server sent no %q result", method))
}

func (w *World) methodsAreDefined() error {
	var t tally
	for _, m := range w.initiated() {
		_, defined := shapes.Params(w.Revision, m.Method, m.Params())
		// From 2026-07-28 any request is wrong, and another rule says so.
		if t.seeSubject(m.Method); !defined && (!w.Revision.Modern() || !m.IsRequest()) {
			t.add(m, flaw.Unexpected.In(m.Method), "a method that "+string(w.Revision)+" defines for servers", "another")
		}
	}
	return w.conclude(t, onlyResponses)
}

// addFlaws notes the flaws of one kind at a place. Those in an entry of a list have that entry as their subject.
func (t *tally) addFlaws(m shaped, kind shapes.Kind, place flaw.Place) {
	if m.IsToolError() {
		place = place.On(inToolError) // it says nothing of what the tool gives when it works
	}
	t.seeAt(place)
	if method := methodOf(m.Message); slices.Contains(offerLists, method) && m.Result().Array(listKinds[method].member) != nil {
		every := Every(listKinds[method].noun)
		if t.judge(flaw.Place{Subject: every, Probe: place.Probe}); len(m.flaws) >= shapes.MaxFlaws {
			t.miss(every)
		}
	}
	for _, f := range m.flaws {
		switch key := f.Key.On(place.Probe); {
		case f.Kind != kind, kind != shapes.Structure && echoesArgument(m.Answers, f):
		case place.Subject == "" && f.Entry != "":
			t.add(m.Message, key.In(f.Entry), f.Expected, f.Got)
		default:
			t.add(m.Message, key.In(place.Subject), f.Expected, m.Name()+": "+f.Got)
		}
	}
}

// echoesArgument holds where the badly formed text is one that the client sent, perhaps made up.
func echoesArgument(call *traffic.Call, f shapes.Flaw) bool {
	if call == nil {
		return false
	}
	for _, argument := range call.Params().Object("arguments") {
		if text, ok := argument.(string); ok && strings.Contains(f.Got, " is "+strconv.Quote(text)+", ") {
			return true
		}
	}
	return false
}
