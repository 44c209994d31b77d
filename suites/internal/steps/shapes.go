package steps

import (
	"fmt"

	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/suites/internal/shapes"
	"github.com/mcpconform/mcp-conform/suites/internal/traffic"
)

func (w *World) shapeSteps(v *scenario.Vocabulary) {
	v.Add(scenario.Passive, "every {string} result has the shape that the revision defines", w.resultsHaveShape)
}

// shaped is a message, with the ways in which it departs from its shape.
type shaped struct {
	*traffic.Message
	flaws []shapes.Flaw
}

// shapedResults checks every result once, for all the rules that ask.
func (w *World) shapedResults() []shaped {
	results, _ := once(w.Exam, "shaped results", func() (results []shaped, _ error) {
		for _, m := range w.Traffic.Messages {
			if m.Result() != nil && m.Answers != nil && !m.Excused() {
				results = append(results, shaped{m, shapes.Result(w.Revision, m.Answers.Method, m.Result())})
			}
		}
		return results, nil
	})
	return results
}

func (w *World) resultsHaveShape(method string) error {
	var t tally
	for _, result := range w.shapedResults() {
		if result.Answers.Method == method {
			t.addFlaws(result, shapes.Structure)
		}
	}
	return w.conclude(t, fmt.Sprintf("the server sent no %q result", method))
}

func (t *tally) addFlaws(m shaped, kind shapes.Kind) {
	t.see()
	for _, flaw := range m.flaws {
		switch subject := subjectOf(m.Answers); {
		case flaw.Kind != kind:
		case subject == "" && flaw.Entry != "":
			t.add(m.Message, flaw.Entry, flaw.Expected, flaw.Got)
		default:
			t.add(m.Message, subject, flaw.Expected, m.Name()+": "+flaw.Got)
		}
	}
}
