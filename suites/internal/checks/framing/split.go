package framing

import (
	"bytes"
	"cmp"
	"errors"
	"strconv"
	"unicode/utf8"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

var cutInTwo = grammar.Request{
	Term: grammar.Term{
		Phrase: "a harmless request in two writes", Help: "Cut inside its first character of several bytes, or else in the middle.",
		Traits: scenario.Traits{Phase: scenario.Isolated, Needs: []scenario.Fact{judge.OnStdio}},
	},
	Send: sendInTwo,
}

// sendInTwo sends the first piece behind a whole request. The answer to that one shows
// that the server has read the piece alone, with no need to sleep.
func sendInTwo(c *judge.Case, s grammar.Sending) error {
	if c.Conn.IsShared() {
		return errors.New(`half a line would spoil the requests of other scenarios: put "a new connection" before the step`)
	}
	request, err := c.Inventory().Harmless(c.Ctx)
	if err != nil {
		return err
	}
	client := c.Conn.Current()
	if err := isServedWhole(c, s, request); err != nil {
		return err
	}
	request.ID = client.NewID()
	whole := append(client.Encode(request), '\n')
	request.ID = client.NewID()
	s.Vary(&request)
	text := client.Encode(request)
	cut := cmp.Or(bytes.IndexFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })+1, len(text)/2)
	// A server may be waiting for the answer to a request of its own, which cannot go out in mid-line.
	if err := c.Send(probe.Request{Raw: append(whole, text[:cut]...), Unterminated: true, Negative: true}); err != nil || client.Lost() {
		return err
	}
	return c.Send(probe.Request{Raw: text[cut:], Negative: true})
}

// isServedWhole skips the scenario if the request is refused for something other than its cut, such as its id.
func isServedWhole(c *judge.Case, s grammar.Sending, request probe.Request) error {
	s.Vary(&request)
	if text, err := strconv.Unquote(request.ID.String()); err == nil {
		request.ID = protocol.StringID(text + "2") // no id may be used twice
	} else {
		request.ID = protocol.ID{}
	}
	request.MayBeDropped = true
	reply, err := c.Conn.Ask(request)
	if c.Cite(reply); err != nil || reply.Result() != nil {
		return err
	}
	return scenario.Skip("even in one piece, the request gets no result")
}
