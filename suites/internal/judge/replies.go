package judge

import (
	"fmt"
	"slices"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/exercise"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// The facts that steps of several topics need or give.
const (
	Replies scenario.Fact = "a reply to look at: put a step that sends something before it"
	OnHTTP  scenario.Fact = "HTTP, and this scenario would run on stdio: tag it @http"
	OnStdio scenario.Fact = "stdio, and this scenario would run on HTTP: tag it @stdio"
	// StartedByRun holds for a stdio server, and for one that has a start command.
	StartedByRun scenario.Fact = "a server that the run starts: give a command, or --start with the URL. `a new connection` needs neither"
)

// Reply returns the last of Replies.
func (c *Case) Reply() probe.Reply {
	if len(c.Replies) == 0 {
		return probe.Reply{}
	}
	return c.Replies[len(c.Replies)-1].Reply
}

// Keep gives one reply to the steps that follow.
func (c *Case) Keep(reply probe.Reply) { c.KeepAll([]conns.Reply{{Reply: reply}}) }

// KeepAll gives replies to the steps that follow.
func (c *Case) KeepAll(replies []conns.Reply) {
	c.Replies = replies
	for _, reply := range replies[:min(len(replies), maxCited)] {
		c.Cite(reply.Reply)
	}
}

// Send sends request for the steps that follow to look at.
func (c *Case) Send(request probe.Request) error {
	reply, err := c.Conn.Ask(request)
	c.KeepAll([]conns.Reply{{Reply: reply, Sent: conns.Request{Request: request}}})
	return err
}

// SendEach is Send for requests side by side.
func (c *Case) SendEach(requests []conns.Request) error {
	replies, err := c.Conn.AskEach(requests)
	return c.KeepRound(exercise.Round{Requests: requests, Replies: replies}, err)
}

// KeepRound is KeepAll for requests of which some may have had no reply. It returns err, if there is one.
func (c *Case) KeepRound(round exercise.Round, err error) error {
	c.KeepAll(round.Replies)
	c.Remark(round.Remarks...)
	for _, subject := range round.Covered {
		c.JudgeSubject(subject)
	}
	waiting := map[string]int{}
	for _, request := range round.Requests {
		waiting[request.Subject]++
	}
	for _, reply := range round.Replies {
		waiting[reply.Sent.Subject]--
	}
	var t Tally
	for subject, count := range waiting {
		if count > 0 {
			c.Miss(subject)
			t.Add(nil, flaw.NoReply.In(subject), "a reply", "none in time, or none that the run could read")
		}
	}
	switch sampled := slices.ContainsFunc(round.Remarks, func(remark string) bool { return remark != "" }); {
	case err != nil, t.findings == nil, sampled:
		return err
	case c.Custom: // the user has asked for each of them
		return c.Conclude(t, "")
	}
	c.Remark(fmt.Sprintf("%d of %d were too slow, too large or not permitted", len(round.Requests)-len(round.Replies), len(round.Requests)))
	return nil
}

// Expect returns nil if ok, and otherwise a finding about the latest reply.
func (c *Case) Expect(ok bool, expected string) error {
	if ok {
		return nil
	}
	return scenario.Found(OutcomeOf(c.Reply()), expected, c.Reply().String())
}
