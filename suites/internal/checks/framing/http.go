package framing

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

func httpSteps() []judge.Step {
	return []judge.Step{
		judge.PassiveStep("every POST without a request gets 202 with no body, or an error status", everyNotificationStatus),
		judge.PassiveStep("no ordinary request to the endpoint gets HTTP 3xx", noRedirect),
		slashStep,
	}
}

var httpReply = grammar.Subject{
	Term: grammar.Term{Phrase: "HTTP reply to a request", Help: "Each with a 2xx status in the whole run, apart from those to negative probes.", Traits: passive},
	Has:  grammar.HTTP | grammar.Exchange,
	Select: func(c *judge.Case, _ []grammar.Arg) (grammar.Selection, error) {
		items := grammar.ItemsOf(c.Traffic.Served(), func(e *traffic.Exchange) grammar.Item { return grammar.ExchangeItem(e, "the reply to") })
		return grammar.Selection{Items: items, None: "no request was served"}, nil
	},
}

func httpPredicates() []grammar.Predicate {
	return []grammar.Predicate{
		grammar.Fixed("has one JSON-RPC response as its body", "Or a batch of them. A body that the client did not read to its end passes.",
			grammar.Exchange, grammar.EvidenceTest(oneResponse, findOtherBody)),
		grammar.Fixed("is an event stream", `It has the status 200 and the media type "text/event-stream".`, grammar.HTTP, isEventStream()),
	}
}

func isEventStream() grammar.Test {
	const wants = "an event stream"
	test := grammar.ReplyTest(wants, judge.StatusOutcomeOf, func(r probe.Reply) bool { return r.Status == http.StatusOK && r.IsEventStream() })
	return grammar.Test{Holds: test.Holds, Explain: func(item grammar.Item, want bool) []grammar.Flaw {
		reply := item.Reply
		if !want || reply.Status/100 != 2 {
			return test.Explain(item, want)
		}
		got := fmt.Sprintf("HTTP %d with no Content-Type", reply.Status)
		if contentType := reply.Header.Get("Content-Type"); contentType != "" {
			got = fmt.Sprintf("HTTP %d with Content-Type %s", reply.Status, contentType)
		}
		return []grammar.Flaw{{Key: judge.HeaderFlaw(reply.Header, "Content-Type"), Expected: wants, Got: got}}
	}}
}

const oneResponse = "one JSON-RPC response as the body"

func findOtherBody(e *traffic.Exchange) *grammar.Flaw {
	found := func(key flaw.Key, got string) *grammar.Flaw {
		return &grammar.Flaw{Key: key, Expected: oneResponse, Got: got}
	}
	if e.Ended != transcript.EndedByServer {
		return nil
	}
	if len(e.Frames) == 0 {
		return found(flaw.Missing.Of("body"), "an empty body")
	}
	switch body := e.Frames[0]; {
	case body.Event != nil:
		return found(flaw.WrongType.Of("body"), "an event stream")
	case len(body.Junk) > 0:
		return found(flaw.WrongFormat.Of("body"), body.JunkExcerpt())
	case !body.Batch && (len(body.Messages) != 1 || !body.Messages[0].IsResponse()):
		return found(flaw.Unexpected.Of("message"), "other messages")
	}
	return nil
}

func everyNotificationStatus(c *judge.Case) error {
	var t judge.Tally
	// Another rule judges the answer to the handshake's notification, and so all that are like it.
	handshake := slices.IndexFunc(c.Traffic.Exchanges, func(e *traffic.Exchange) bool { return e.Name() == protocol.NotifyInitialized && e.Succeeded() })
	likeHandshake := func(e *traffic.Exchange) bool {
		if handshake < 0 || c.Revision.Modern() {
			return false
		}
		other := c.Traffic.Exchanges[handshake]
		return e.Status == other.Status && (len(e.Frames) == 0) == (len(other.Frames) == 0)
	}
	for _, e := range c.Traffic.Exchanges {
		if e.Request.Method != http.MethodPost || e.Status == 0 || len(e.Calls) == 0 || len(e.Requests()) > 0 || e.Calls[0].IsUnreadable() {
			continue
		}
		switch t.See(); {
		case !e.Succeeded(), likeHandshake(e):
		case e.Status != http.StatusAccepted && e.Negative() && e.Calls[0].IsResponse(): // that is the probe of response-202
		case e.Status != http.StatusAccepted:
			t.Add(e, flaw.WrongStatus, "HTTP 202 or an error status", fmt.Sprintf("%s got HTTP %d", e.Name(), e.Status))
		case len(e.Frames) > 0:
			t.Add(e, flaw.Unexpected.Of("body"), "no body", e.Name()+" got the body "+e.Body())
		}
	}
	return c.Conclude(t, "the client sent no notification")
}

func noRedirect(c *judge.Case) error {
	var t judge.Tally
	for _, e := range c.Traffic.Redirects {
		if !e.Negative() {
			t.Add(e, flaw.WrongStatus, "no redirect", fmt.Sprintf("HTTP %d to %s", e.Status, e.Header.Get("Location")))
		}
	}
	if len(c.Traffic.Exchanges) > 0 {
		t.See()
	}
	return c.Conclude(t, "the client sent no request")
}
