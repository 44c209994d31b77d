package steps

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// outcomes look at how the latest call went, and at its text.
func outcomes() []step {
	outcome := func(phrase, help string, check func(*judge.Case, *written) error) step {
		return step{Phrase: phrase, Help: help, Kind: scenario.Check, Traits: looksAtReply, Bind: scenario.With(check)}
	}
	text := func(phrase, help string, bind func(*written) (action, error)) step {
		return step{Phrase: phrase, Help: help, Kind: scenario.Check, Traits: looksAtReply, Bind: bind}
	}
	equal := func(text, wanted string) bool { return text == wanted }
	lacks := func(text, unwanted string) bool { return !strings.Contains(text, unwanted) }
	return []step{
		outcome("the call succeeds", "The latest request got a result without isError.", func(c *judge.Case, _ *written) error {
			return eachReply(c, "success", probe.Reply.IsSuccess)
		}),
		outcome("the call does not succeed", "It got any other answer.", func(c *judge.Case, _ *written) error {
			success := grammar.ReplyTest("success", judge.OutcomeOf, probe.Reply.IsSuccess)
			return eachItem(c, func(item grammar.Item) error { return grammar.Check(item, grammar.Not(success, grammar.Message)) })
		}),
		outcome("the call fails", "It got a protocol error, or a result with isError.", func(c *judge.Case, _ *written) error {
			return eachReply(c, "an error", failed)
		}),
		outcome("the call fails with isError", "It got a result with isError.", func(c *judge.Case, _ *written) error {
			return eachReply(c, `a result with "isError": true`, probe.Reply.IsToolError)
		}),
		outcome("the call fails with the error {int}", "It got a protocol error with that code.", func(c *judge.Case, w *written) error {
			return eachReply(c, "error "+w.Args[0], func(r probe.Reply) bool { return r.Response.IsErrorWith(w.Int(0)) })
		}),
		outcome(`the error contains "{text}"`, "The call failed in either way, and its message or text contains this.", func(c *judge.Case, w *written) error {
			return eachReply(c, fmt.Sprintf("an error that contains %q", w.Arg(0)), func(r probe.Reply) bool {
				return failed(r) && strings.Contains(r.Response.Body.Text("error", "message")+textOf(r.Result()), w.Arg(0))
			})
		}),
		text(`the text is "{text}"`, "The call succeeded with this text. Several blocks are joined by line breaks.", textCheck("the text", equal)),
		text("the text is:", "The same, with a doc string.", textCheck("the text", equal)),
		text(`the text contains "{text}"`, "Case matters. Quotes inside need no escape.", textCheck("a text that contains", strings.Contains)),
		text(`the text does not contain "{text}"`, "The opposite.", textCheck("a text without", lacks)),
		text(`the text matches "{text}"`, "A regular expression (RE2) matches some part of it.", textMatches),
	}
}

// errNothingSent is for a step behind one in Go, of which nobody can tell ahead whether it sends anything.
var errNothingSent = errors.New("the scenario has sent nothing that this step could look at")

func failed(reply probe.Reply) bool { return reply.IsError() || reply.IsToolError() }

// eachReply holds all the replies of the latest step to ok. Most steps give one.
func eachReply(c *judge.Case, expected string, ok func(probe.Reply) bool) error {
	return eachItem(c, func(item grammar.Item) error {
		return grammar.Check(item, grammar.ReplyTest(expected, judge.OutcomeOf, ok))
	})
}

func eachItem(c *judge.Case, check func(grammar.Item) error) error {
	if c.Replies == nil {
		return errNothingSent
	}
	var errs []error
	for _, item := range replyItems(c) {
		errs = append(errs, check(item))
	}
	return allFindings(errs...)
}

// onSuccess gives check the result as "$". It keeps an error message that happens to hold the wanted words from passing.
func onSuccess(check func(result grammar.Item) error) action {
	return func(c *judge.Case) error {
		if err := eachReply(c, "success", probe.Reply.IsSuccess); err != nil {
			return err
		}
		return eachItem(c, func(item grammar.Item) error {
			item.Value = tree.AsObject(item.Value)["result"]
			return check(item)
		})
	}
}

func textCheck(expected string, holds func(text, wanted string) bool) func(*written) (action, error) {
	return func(w *written) (action, error) {
		wanted := w.Expand(w.Last())
		return onSuccess(func(result grammar.Item) error {
			if text := textOf(tree.AsObject(result.Value)); !holds(text, wanted) {
				return scenario.Found(flaw.WrongValue.In(result.Place.Subject), fmt.Sprintf("%s %q", expected, wanted), strconv.Quote(text))
			}
			return nil
		}), nil
	}
}

func textMatches(w *written) (action, error) {
	source, err := w.Variables.Text(w.Args[0], regexp.QuoteMeta)
	if err != nil {
		return nil, err
	}
	pattern, err := regexp.Compile(source)
	if err != nil {
		return nil, err
	}
	return textCheck("a text that matches", func(text, _ string) bool { return pattern.MatchString(text) })(w)
}

// textOf joins the texts of a tool's result, a resource, a prompt or a sampling request.
func textOf(holder tree.Object) string {
	blocks := slices.Concat(holder.Objects("content"), holder.Objects("contents"))
	for _, message := range holder.Objects("messages") {
		blocks = append(append(blocks, message.Object("content")), message.Objects("content")...)
	}
	var texts []string
	for _, block := range blocks {
		if embedded := block.Object("resource"); embedded != nil {
			block = embedded
		}
		if text, ok := block.Get("text").(string); ok {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n")
}
