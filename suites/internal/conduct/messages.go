package conduct

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/shapes"
)

const sentNothing = "the client sent no message"

func messageSteps() []definition {
	return []definition{
		step("all that the client has sent is JSON-RPC 2.0", sentNothing, judgeEnvelopes),
		step("the client has sent no batch", sentNothing, func(t Talk, saw *sightings) {
			for _, e := range withBodies(t) {
				saw.expect(jsontext.Value(e.Request.Data).Kind() != '[', e, flaw.Unexpected.Of("batch"), "one message at a time", "an array")
			}
		}),
		step("no request has an id that is taken", "the client sent no request", judgeIDs),
		step("the params of each message have the shape of their method", sentNothing, judgeParams),
		step("the client has sent no method of another revision", sentNothing, judgeMethods),
		step("each request has the revision and the capabilities in its _meta", "the client sent no request", judgeMeta),
		step("each response answers a request of the server, once", "the client sent no response", func(t Talk, saw *sightings) {
			for _, c := range t.Calls() {
				if c.IsResponse() && !c.ID.IsZero() && !wasTurnedAway(c.Exchange) {
					saw.expect(c.Answers != nil, c, flaw.WrongValue.At("$.id"), "the id of a request of the server", "the id "+c.ID.String())
					saw.expect(c.Answers == nil || c.Answers.Reply == c, c, flaw.Duplicate, "one response to a request", "a second one with the id "+c.ID.String())
				}
			}
		}),
		step("the client has sent no response", sentNothing, func(t Talk, saw *sightings) {
			for _, c := range t.Calls() {
				saw.expect(!c.IsResponse(), c, flaw.Unexpected.Of("response"), "only requests and notifications", "a response")
			}
		}),
		step("each answer has the shape that the server's question calls for", "the client answered no request for input", judgeAnswers),
		step("each cancellation names an earlier request, other than initialize", "the client cancelled nothing", func(t Talk, saw *sightings) {
			for _, c := range t.Calls() {
				if request := cancelledBy(c); c.Method == protocol.NotifyCancelled {
					saw.expect(request != nil, c, flaw.WrongValue.At("$.params.requestId"), "the id of an earlier request", c.Params().Describe("requestId"))
					saw.expect(request == nil || request.Method != protocol.MethodInitialize, c, flaw.Unexpected.Of("initialize"), "no cancellation of initialize", "one")
				}
			}
		}),
		step("no two requests in flight have the same progress token", "the client asked for no progress", judgeProgressTokens),
	}
}

func withBodies(t Talk) []*traffic.Exchange {
	return slices.DeleteFunc(slices.Clone(t.Exchanges), func(e *traffic.Exchange) bool { return e.IsHTTP() && e.Request.Method != http.MethodPost })
}

func judgeEnvelopes(t Talk, saw *sightings) {
	for _, e := range withBodies(t) {
		text := jsontext.Value(e.Request.Data)
		isJSON := text.IsValid(jsontext.AllowDuplicateNames(true))
		saw.expect(isJSON, e, flaw.WrongFormat, "one whole JSON value in UTF-8, and nothing else", "other text")
		saw.expect(e.IsHTTP() || bytes.HasSuffix(text, []byte("\n")), e, flaw.Missing.Of("newline"), "a newline after each message", "none after "+e.Name())
		if !isJSON {
			continue
		}
		value, _ := tree.Parse(text) // it is valid
		messages, isBatch := value.([]any)
		if !isBatch {
			messages = []any{value}
		}
		for _, message := range messages {
			key, expected, got := envelopeFlaw(saw.Revision, tree.AsObject(message))
			saw.expect(expected == "", e, key, expected, got)
		}
	}
}

// envelopeFlaw returns the first thing that is wrong with a message, or no expectation.
func envelopeFlaw(revision protocol.Revision, message tree.Object) (key flaw.Key, expected, got string) {
	method, hasMethod := message.LookupText("method")
	_, isKnown := shapes.ClientParams(revision, method, nil)
	_, idIsText := message.LookupText("id")
	isNotice, in := strings.HasPrefix(method, "notifications/"), " in "+cmp.Or(method, "a response")
	switch failure := message.Object("error"); {
	case message == nil:
		return flaw.WrongType, "an object", "another value"
	case message.Get("jsonrpc") != any("2.0"):
		return flaw.WrongValue.At("$.jsonrpc"), `"jsonrpc": "2.0"`, message.Describe("jsonrpc") + in
	case isNotice && message.Has("id"):
		return flaw.Unexpected.At("$.id"), "no id in a notification", message.Describe("id") + in
	case hasMethod && !isNotice && (isKnown || message.Has("id")) && !idIsText && !tree.IsInteger(message.Get("id")):
		return flaw.WrongType.At("$.id"), "a string or an integer as the id of a request", message.Describe("id") + in
	case hasMethod && message.Has("params") && message.Object("params") == nil:
		return flaw.WrongType.At("$.params"), "an object as params, or no params", kindOf(message.Get("params")) + in
	case !hasMethod && message.Has("result") == message.Has("error"):
		return flaw.WrongFormat.Of("kind"), "a method, a result or an error, and only one of them", "the members " + strings.Join(slices.Sorted(maps.Keys(message)), ", ")
	case !hasMethod && message.Has("result") && message.Object("result") == nil:
		return flaw.WrongType.At("$.result"), "an object as the result, be it empty", kindOf(message.Get("result"))
	case !hasMethod && message.Has("result") && message.Get("id") == nil:
		return flaw.Missing.At("$.id"), "the id of the request in a response", "none"
	case !hasMethod && message.Has("error") && (!tree.IsInteger(failure.Get("code")) || !failure.Has("message")):
		return flaw.WrongFormat.At("$.error"), "an error with an integer code and a message", "one that lacks either"
	}
	return flaw.Key{}, "", ""
}

// kindOf words what should be an object, without its content.
func kindOf(value any) string {
	if value == nil {
		return "null"
	}
	return "another kind of value"
}

// judgeIDs takes an id for free again in 2026-07-28, once its request has been answered.
func judgeIDs(t Talk, saw *sightings) {
	shared := false
	for _, s := range t.sessions() {
		if handshake, _ := s.handshake(); handshake != nil && t.Transport == features.HTTP && handshake.Exchange.Header.Get(protocol.HeaderSessionID) == "" {
			if shared { // without session ids, the requests of an earlier client may be among these
				continue
			}
			shared = true
		}
		taken := map[protocol.ID]*traffic.Call{}
		for _, c := range s.calls() {
			if !c.IsRequest() || wasTurnedAway(c.Exchange) {
				continue
			}
			earlier := taken[c.ID]
			if taken[c.ID] = c; earlier == nil || t.Revision.Modern() && !inFlight(earlier, c) {
				saw.subject("")
				continue
			}
			saw.expect(false, c, flaw.Duplicate.At("$.id"), "an id of its own for each request", fmt.Sprintf("the id %s for %s, and again for %s", c.ID, earlier.Method, c.Method))
		}
	}
}

// inFlight reports whether a request was neither answered nor cancelled when a later one came.
func inFlight(request, later *traffic.Call) bool {
	cancelled := request.CancelledAt != 0 && request.CancelledAt < later.Exchange.Seq
	hungUp := request.Exchange.Ended != "" && request.Exchange.EndedAt < later.Exchange.Request.At && request.Response == nil
	return !cancelled && !hungUp && !request.AnsweredBefore(later.Exchange.Seq)
}

func judgeProgressTokens(t Talk, saw *sightings) {
	for _, s := range t.sessions() {
		latest := map[protocol.ID]*traffic.Call{}
		for _, c := range s.calls() {
			token := traffic.IDOf(c.Params().Get("_meta", protocol.MetaProgressToken))
			if !c.IsRequest() || token.IsZero() || wasTurnedAway(c.Exchange) {
				continue
			}
			saw.expect(latest[token] == nil || !inFlight(latest[token], c), c, flaw.Duplicate, "a progress token of its own for each request in flight", "the token "+token.String()+" twice")
			latest[token] = c
		}
	}
}

func judgeParams(t Talk, saw *sightings) {
	for _, c := range t.Calls() {
		revision := t.Revision
		if offered := protocol.Revision(c.Params().Text("protocolVersion")); c.Method == protocol.MethodInitialize && offered.Known() && !offered.Modern() {
			revision = offered
		}
		if flaws, defined := shapes.ClientParams(revision, c.Method, c.Params()); defined && (c.Params() != nil || !c.Body.Has("params")) {
			saw.shapeFlaws(c, c.Method, flaws)
		}
	}
}

func (s *sightings) shapeFlaws(in traffic.Evidence, subject string, flaws []shapes.Flaw) {
	s.subject(subject)
	for _, f := range flaws {
		s.expect(false, in, f.Key.In(subject), f.Expected, f.Got)
	}
}

func judgeMethods(t Talk, saw *sightings) {
	for _, c := range t.Calls() {
		existsIn := func(revision protocol.Revision) bool {
			_, defined := shapes.ClientParams(revision, c.Method, nil)
			return defined
		}
		if slices.ContainsFunc(protocol.Revisions(), existsIn) {
			saw.expect(existsIn(t.Revision), c, flaw.Unexpected.In(c.Method), "a method of "+string(t.Revision), "one that it does not have")
		}
	}
}

func judgeMeta(t Talk, saw *sightings) {
	for _, c := range t.Calls() {
		if meta := c.Params().Object("_meta"); c.IsRequest() {
			saw.expect(meta.Text(protocol.MetaProtocolVersion) != "", c, flaw.Missing.Of("protocolVersion"), protocol.MetaProtocolVersion+" in _meta", "none in "+c.Method)
			saw.expect(meta.Has(protocol.MetaClientCapabilities), c, flaw.Missing.Of("clientCapabilities"), protocol.MetaClientCapabilities+" in _meta", "none in "+c.Method)
		}
	}
}

// judgeAnswers reads responses, and in 2026-07-28 the input of each retry.
func judgeAnswers(t Talk, saw *sightings) {
	asked := map[string]tree.Object{} // by requestState
	for _, c := range t.Calls() {
		if result := c.Body.Object("result"); c.Answers != nil && result != nil {
			saw.shapeFlaws(c, c.Answers.Method, shapes.ClientResult(t.Revision, c.Answers.Method, result))
		}
		given := c.Params().Object("inputResponses")
		for _, key := range slices.Sorted(maps.Keys(given)) {
			if method := asked[c.Params().Text("requestState")].Text(key, "method"); method != "" && given.Object(key) != nil {
				saw.shapeFlaws(c, method, shapes.ClientResult(t.Revision, method, given.Object(key)))
			}
		}
		if requests := c.Response.Result().Object("inputRequests"); requests != nil {
			asked[c.Response.Result().Text("requestState")] = requests
		}
	}
}
