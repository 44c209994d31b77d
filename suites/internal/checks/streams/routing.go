package streams

import (
	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/observed"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

var comesInOwnReply = grammar.Predicate{
	Term: grammar.Term{
		Phrase: "comes in the reply to its request, resumed or not", Help: "A response, or progress, travels on the stream of the POST that it belongs to. What belongs to no request passes.",
		Traits: scenario.Traits{Phase: scenario.Passive, Needs: []scenario.Fact{judge.OnHTTP}},
	},
	Looks: grammar.Message,
	Build: func([]grammar.Arg) (grammar.Test, error) {
		return grammar.Test{Holds: func(item grammar.Item) bool { return !isAstray(item) }, Explain: explainAstray, Tally: tallyAstray}, nil
	},
}

const inOwnReply = "each message in the reply to its own POST"

func isAstray(item grammar.Item) bool {
	m := item.Reply.Response
	if m == nil || m.Frame.Exchange == nil || observed.IsRefusal(m) {
		return false
	}
	call := item.Case.Traffic.RequestOf(m)
	return call != nil && m.Frame.Exchange.Origin() != call.Exchange
}

func explainAstray(item grammar.Item, want bool) []grammar.Flaw {
	got := "that reply"
	if want {
		got = "the stream of " + item.Reply.Exchange.Name()
	}
	return []grammar.Flaw{{Key: flaw.Misplaced, Expected: grammar.Expecting(inOwnReply, want), Got: got}}
}

// tallyAstray blames a tool for its progress. Where a response goes is up to the transport.
func tallyAstray(t *judge.Tally, item grammar.Item) {
	m, subject := item.Reply.Response, ""
	if t.See(); m != nil && !m.IsResponse() {
		subject = inventory.SubjectOf(item.Case.Traffic.RequestOf(m))
		t.JudgeSubject(subject)
	}
	if isAstray(item) {
		t.Add(m, flaw.Misplaced.In(subject), inOwnReply, m.Name()+" on the stream of "+m.Frame.Exchange.Name())
	}
}
