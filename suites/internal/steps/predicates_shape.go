package steps

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/observed"
	"github.com/mcpconform/mcp-conform/suites/internal/shapes"
)

// formats names the kinds of flaw that are about one format.
var formats = map[string]shapes.Kind{
	"base64": shapes.Base64, "RFC 3986 URI": shapes.URI, "RFC 6570 URI template": shapes.URITemplate, "media type": shapes.MIMEType,
	"ISO 8601 timestamp": shapes.Timestamp, "_meta key": shapes.MetaKey, "ttlMs and cacheScope": shapes.CacheHint,
	"W3C trace context": shapes.TraceContext,
}

func shapePredicates() []grammar.Predicate {
	names := `"` + strings.Join(slices.Sorted(maps.Keys(formats)), `", "`) + `"`
	return []grammar.Predicate{
		predicate("has the shape that the revision defines", "Its members, their types and their values are. `mcp-conform spec` shows each shape.", grammar.Message,
			func([]grammar.Arg) grammar.Test { return shapeTest(shapes.Structure) }),
		{
			Term:  grammar.Term{Phrase: "has a valid {string} wherever its shape has one", Help: "One of " + names + "."},
			Looks: grammar.Message,
			Build: func(args []grammar.Arg) (grammar.Test, error) {
				kind, known := formats[args[0].Text]
				if !known {
					return grammar.Test{}, fmt.Errorf("%q is no format; the formats are %s", args[0].Text, names)
				}
				return shapeTest(kind), nil
			},
		},
	}
}

func shapeTest(kind shapes.Kind) grammar.Test {
	return grammar.Test{
		Holds: func(item grammar.Item) bool { return item.Reply.Response != nil && flawsOf(item, kind) == nil },
		Explain: func(item grammar.Item, want bool) (flaws []grammar.Flaw) {
			if item.Reply.Response == nil || !want {
				return []grammar.Flaw{{Key: judge.OutcomeOf(item.Reply), Expected: grammar.Expecting("a well-formed message", want), Got: item.Reply.String()}}
			}
			for _, f := range flawsOf(item, kind) {
				flaws = append(flaws, grammar.Flaw{Key: f.Key.In(f.Entry), Expected: f.Expected, Got: f.Got})
			}
			return flaws
		},
		Tally: func(t *judge.Tally, item grammar.Item) { tallyShape(t, item, kind) },
	}
}

func shapeOf(item grammar.Item) observed.Shaped {
	if item.Flaws != nil {
		return *item.Flaws
	}
	return observed.Shape(item.Case.Revision, item.Reply.Response)
}

func flawsOf(item grammar.Item, kind shapes.Kind) (flaws []shapes.Flaw) {
	m := shapeOf(item)
	// Only a task's timestamps are a MUST, and so a part of its shape.
	method := observed.MethodOf(m.Message)
	ofTask := m.Answers != nil && (strings.HasPrefix(method, "tasks/") && method != "tasks/result" || observed.IsTaskHandle(m.Message))
	for _, f := range m.Flaws {
		fits := f.Kind == kind || kind == shapes.Structure && f.Kind == shapes.Timestamp && ofTask
		if fits && (f.Kind == shapes.Structure || !echoesArgument(m.Answers, f)) {
			flaws = append(flaws, f)
		}
	}
	return flaws
}

// tallyShape notes the flaws of one kind. Those in an entry of a list have that entry as their subject.
func tallyShape(t *judge.Tally, item grammar.Item, kind shapes.Kind) {
	m, place := item.Reply.Response, item.Place
	if m == nil {
		t.Add(item.Evidence, judge.OutcomeOf(item.Reply).In(place.Subject), "a response", item.Reply.String())
		return
	}
	if m.IsToolError() {
		place = place.On(inventory.InToolError) // it says nothing of what the tool gives when it works
	}
	t.SeeAt(place)
	if method := observed.MethodOf(m); slices.Contains(inventory.OfferLists, method) && m.Result().Array(inventory.Kinds[method].Member) != nil {
		every := inventory.Every(inventory.Kinds[method].Noun)
		if t.Judge(flaw.Place{Subject: every, Probe: place.Probe}); len(shapeOf(item).Flaws) >= shapes.MaxFlaws {
			t.Miss(every)
		}
	}
	for _, f := range flawsOf(item, kind) {
		if key := f.Key.On(place.Probe); place.Subject == "" && f.Entry != "" {
			t.Add(m, key.In(f.Entry), f.Expected, f.Got)
		} else {
			t.Add(m, key.In(place.Subject), f.Expected, m.Name()+": "+f.Got)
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
