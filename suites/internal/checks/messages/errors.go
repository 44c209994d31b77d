package messages

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/observed"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
)

func errorSteps() []judge.Step {
	return []judge.Step{
		everyMessage(`every error has an integer "code" and a string "message"`, "the server sent no error", checkError),
		judge.PassiveStep("no error has the code -32002, or one from -32099 to -32020 other than -32020 on HTTP, -32021, and -32022 for another version", reservedCodesApply),
		judge.PassiveStep("every unreadable input gets the error -32700 or -32600, HTTP 4xx, or no response, and never HTTP 5xx", unreadableInputIsRefused),
	}
}

var hasCodeOutside = grammar.Predicate{
	Term:  grammar.Term{Phrase: "has a code outside {int} to {int}", Help: "A protocol error whose code is not in that range, which includes its ends."},
	Looks: grammar.Message,
	Build: func(args []grammar.Arg) (grammar.Test, error) {
		low, high := min(args[0].Ints[0], args[1].Ints[0]), max(args[0].Ints[0], args[1].Ints[0])
		return codeOutside(low, high), nil
	},
}

// codeOutside names the code alone. The text of an error may be content.
func codeOutside(low, high int) grammar.Test {
	wants := fmt.Sprintf("a code outside %d to %d", low, high)
	test := grammar.ReplyTest(wants, judge.ErrorOutcomeOf, func(r probe.Reply) bool { return r.IsError() && (r.ErrorCode() < low || r.ErrorCode() > high) })
	return grammar.Test{Holds: test.Holds, Explain: func(item grammar.Item, want bool) []grammar.Flaw {
		if !item.Reply.IsError() {
			return test.Explain(item, want)
		}
		return []grammar.Flaw{{Key: flaw.WrongError, Expected: grammar.Expecting(wants, want), Got: fmt.Sprintf("the code %d", item.Reply.ErrorCode())}}
	}}
}

func checkError(t *judge.Tally, m *traffic.Message) {
	if !m.Body.Has("error") || !m.IsError() && m.Body.Has("result") {
		return
	}
	t.SeeAt(flaw.Place{Probe: observed.MethodOf(m)})
	_, hasMessage := m.Body.LookupText("error", "message")
	for member, fits := range map[string]bool{"code": m.HasErrorCode(), "message": hasMessage} {
		if !fits {
			key := judge.MissingOr(flaw.WrongType, "$", m.Body, "error", member).On(observed.MethodOf(m))
			t.Add(m, key, `an object with an integer "code" and a string "message"`, m.Name()+" has the error "+m.Describe("error"))
		}
	}
}

func reservedCodesApply(c *judge.Case) error {
	errs := c.Traffic.Errors()
	// The rule for unknown resources says so if the server has kept their old code.
	keepsOldCode := slices.ContainsFunc(errs, func(m *traffic.Message) bool {
		return hasOldNotFound(m) && m.Answers.Params().Text("uri") == inventory.UnknownURI
	})
	var t judge.Tally
	for _, m := range errs {
		code, method := m.ErrorCode(), observed.MethodOf(m)
		if t.SeeAt(flaw.Place{Probe: method}); !reservedCodeApplies(code, m) && (!keepsOldCode || !hasOldNotFound(m)) {
			t.Add(m, flaw.WrongError.Of(strconv.Itoa(code)).On(method), "a code that is free, or used as defined", fmt.Sprintf("%s has the code %d", m.Name(), code))
		}
	}
	return c.Conclude(t, "the server sent no error")
}

func hasOldNotFound(m *traffic.Message) bool {
	return m.ErrorCode() == protocol.CodeResourceNotFound && m.Answers.Method == protocol.MethodReadResource
}

func reservedCodeApplies(code int, m *traffic.Message) bool {
	switch code {
	case protocol.CodeHeaderMismatch:
		return m.Answers.Exchange.IsHTTP()
	case protocol.CodeMissingCapability:
		return true
	case protocol.CodeUnsupportedVersion:
		return m.Answers.Exchange.Negative() || m.Answers.Params().Text("_meta", protocol.MetaProtocolVersion) != string(protocol.LatestModern)
	}
	return code != protocol.CodeResourceNotFound && (code > -32020 || code < -32099)
}

func isWellFormedError(m *traffic.Message) bool {
	_, hasMessage := m.Body.LookupText("error", "message")
	return m.Body.Text("jsonrpc") == "2.0" && m.HasErrorCode() && hasMessage
}

func unreadableInputIsRefused(c *judge.Case) error {
	const expected = "error -32700 or -32600, an HTTP 4xx, or silence"
	var t judge.Tally
	for _, call := range c.Traffic.Calls {
		if !call.IsUnreadable() {
			continue
		}
		switch t.See(); {
		case call.Exchange.Status >= http.StatusInternalServerError:
			t.Add(call, flaw.ServerError, expected, fmt.Sprintf("HTTP %d", call.Exchange.Status))
		case call.Exchange.Status >= http.StatusBadRequest && observed.ClaimsJSONRPC(call.Response) && !isWellFormedError(call.Response):
			t.Add(call, flaw.WrongFormat.Of("body"), "a well-formed error, in a body that claims to be JSON-RPC", call.Response.Outline())
		case call.Response == nil || call.Exchange.Status >= http.StatusBadRequest:
		case call.Response.ErrorCode() != protocol.CodeParseError && call.Response.ErrorCode() != protocol.CodeInvalidRequest:
			reply := probe.Reply{Response: call.Response}
			t.Add(call, judge.OutcomeOf(reply), expected, reply.String())
		}
	}
	return c.Conclude(t, "the client sent no unreadable input")
}
