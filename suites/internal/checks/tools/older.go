package tools

import (
	"cmp"
	"slices"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/suites/internal/shapes"
)

func olderSessionStep() judge.Step {
	return judge.Step{
		Phrase: "each tool or prompt with content that an older revision lacks gives that revision's shape in a session of it",
		Traits: scenario.Traits{Phase: scenario.Working}, Bind: scenario.Do(contentFitsOlderSessions),
	}
}

// contentFitsOlderSessions repeats each request once, in the newest revision that lacks its content and that the server accepts.
func contentFitsOlderSessions(c *judge.Case) error {
	pending, err := wellFormedContent(c)
	if err != nil {
		return err
	}
	var t judge.Tally
	skip := "no tool or prompt gave content that an older revision lacks"
	for _, revision := range slices.Backward(protocol.Revisions()) {
		isTooNew := func(reply conns.Reply) bool { return structureFlaws(revision, reply) != nil }
		if revision >= c.Revision || !slices.ContainsFunc(pending, isTooNew) {
			continue
		}
		if slices.Contains(c.Inventory().Hints.Revisions, revision) {
			pending, skip = slices.DeleteFunc(pending, isTooNew), "the older revisions are judged themselves"
			continue
		}
		var requests []conns.Request
		for _, reply := range pending {
			if isTooNew(reply) {
				requests = append(requests, reply.Sent)
			}
		}
		replies, accepted, err := askIn(c, revision, requests)
		if err != nil {
			return err
		}
		if skip = "the server opens no session of a revision that lacks its content"; accepted {
			pending = slices.DeleteFunc(pending, isTooNew)
		}
		for _, reply := range replies {
			t.SeeSubject(reply.Sent.Subject)
			for _, f := range structureFlaws(revision, reply) {
				t.Add(reply.Exchange, f.Key.In(reply.Sent.Subject), f.Expected+" in "+string(revision), f.Got)
			}
		}
	}
	return c.Conclude(t, skip)
}

// wellFormedContent returns the results of tools and prompts that fit the revision of the run.
func wellFormedContent(c *judge.Case) (replies []conns.Reply, _ error) {
	calls, ofTools := c.Exercise().Calls(c.Ctx)
	prompts, ofPrompts := c.Exercise().Prompts(c.Conn)
	for _, call := range calls {
		replies = append(replies, call.Reply)
	}
	replies = slices.DeleteFunc(append(replies, prompts.Replies...), func(reply conns.Reply) bool {
		return reply.Result() == nil || structureFlaws(c.Revision, reply) != nil
	})
	for _, err := range []error{ofTools, ofPrompts} {
		if conns.IsDisturbed(err) {
			return nil, err
		}
	}
	if len(replies) == 0 {
		return nil, cmp.Or(ofTools, ofPrompts)
	}
	return replies, nil
}

func structureFlaws(revision protocol.Revision, reply conns.Reply) (flaws []shapes.Flaw) {
	if reply.Result() == nil {
		return nil
	}
	for _, f := range shapes.Result(revision, reply.Sent.Method, reply.Result()) {
		if f.Kind == shapes.Structure {
			flaws = append(flaws, f)
		}
	}
	return flaws
}

// askIn sends the requests in a new session of a revision, if the server accepts that.
func askIn(c *judge.Case, revision protocol.Revision, requests []conns.Request) (replies []conns.Reply, accepted bool, err error) {
	if c.OneSessionForAll() {
		return nil, false, scenario.Skip("the server gives every client the same session")
	}
	conn := c.Pool.Conn(c.Ctx)
	defer conn.Close()
	if err := conn.Adopt(c.Dial(c.Ctx, revision)); err != nil {
		return nil, false, err
	}
	client := conn.Current()
	client.Taint() // the session is no part of any revision's ordinary traffic
	if client.Open(c.Ctx).Result() == nil || client.Revision() != revision {
		return nil, false, nil
	}
	replies, err = conn.AskEach(requests)
	return replies, true, err
}
