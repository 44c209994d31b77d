package cancellation

import (
	"cmp"
	"fmt"
	"time"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// slowCalls returns those that have taken limit or longer. On a server that blocks, a quick call has too, behind a slow one.
func slowCalls(c *judge.Case, limit time.Duration) (slow []conns.Request, _ error) {
	const most = 16
	if c.Inventory().Hints.Roles[inventory.Slow] != "" {
		named, err := slowestCall(c)
		return []conns.Request{named.Sent}, err
	}
	calls, err := repeatableCalls(c)
	for _, call := range calls {
		if call.Took >= limit && len(slow) < most {
			slow = append(slow, call.Sent)
		}
	}
	return slow, cmp.Or(err, scenario.Given(slow != nil, c.Inventory().Hints.Lacking(inventory.Slow, fmt.Sprintf("no tool that the run may call takes %s", limit))))
}

func answersPingsBeside(c *judge.Case, limit time.Duration) error {
	slow, err := slowCalls(c, limit)
	if err == nil {
		err = c.Conn.UseDisposable()
	}
	for i := 0; i < len(slow) && err == nil; i++ {
		err = answersPingBeside(c, slow[i], limit)
	}
	return err
}

// answersPingBeside finds fault only with a ping that is both late and behind the call's response: a busy machine makes it merely late.
func answersPingBeside(c *judge.Case, slow conns.Request, limit time.Duration) error {
	client := c.Conn.Current()
	call := client.Send(c.Ctx, slow.Request)
	c.JudgeSubject(slow.Subject)
	if call.WaitAtMost(c.Ctx, limit/10).Response != nil { // which also lets its work begin
		return nil
	}
	began := time.Now()
	reply := client.Send(c.Ctx, probe.Request{Method: protocol.MethodPing}).WaitAtMost(c.Ctx, c.Server.Timeout)
	heldUp := time.Since(began) >= limit && (reply.Response == nil || call.WaitAtMost(c.Ctx, limit/10).Response != nil)
	if c.Cite(call.Peek(), reply); call.Peek().Response == nil {
		call.Abandon(c.Ctx)
	}
	if heldUp {
		return scenario.Found(flaw.NoReply.In(slow.Subject), fmt.Sprintf("an answer to a ping within %s", limit), "none while the tool was at work")
	}
	return nil
}
