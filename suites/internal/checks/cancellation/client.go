package cancellation

import (
	"slices"
	"time"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/exercise"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

const longestWait = 3 * time.Second

// cancelled is the call that a scenario has cancelled, and not waited out.
type cancelled struct {
	*probe.Pending
	// earlier is a call of the same tool that ran to its end.
	earlier conns.Reply
}

// repeatableCalls leaves out those with a large result. A call is cancelled as often as its timing asks for,
// a server may answer it all the same, and so the machine's load would decide whether the run's memory lasts.
func repeatableCalls(c *judge.Case) ([]exercise.Call, error) {
	const share = 64
	calls, err := c.Exercise().PlainCalls(c.Ctx)
	return slices.DeleteFunc(calls, func(call exercise.Call) bool {
		return call.Response != nil && len(call.Response.Raw) > c.Server.MaxTrafficBytes/share
	}), err
}

func slowestCall(c *judge.Case) (slowest conns.Reply, _ error) {
	if offered := c.Inventory(); offered.Hints.Roles[inventory.Slow] != "" {
		tool, err := offered.ToolFor(c.Ctx, inventory.Slow)
		if err != nil {
			return slowest, err
		}
		return conns.Reply{Sent: conns.Request{Subject: tool.Subject, Request: offered.CallRequest(tool.Entry, tool.Least)}, Took: c.Server.Timeout / 2}, nil
	}
	calls, err := repeatableCalls(c)
	if err != nil {
		return slowest, err
	}
	for _, call := range calls {
		if call.Took > slowest.Took {
			slowest = call.Reply
		}
	}
	// Among slow tools that take about as long, chance must not decide which is the subject.
	enough := max(slowest.Took*3/4, exercise.LongEnoughToCancel)
	for _, call := range calls {
		if call.Took >= enough && call.Sent.Subject < slowest.Sent.Subject {
			slowest = call.Reply
		}
	}
	return slowest, scenario.Given(slowest.Took > 0, "no tool answered in time, with a result that is small enough to ask for again")
}

func someToolIsSlow(c *judge.Case) error {
	slowest, err := slowestCall(c)
	if err != nil && !scenario.IsSkip(err) {
		return err
	}
	return scenario.Given(slowest.Took >= exercise.LongEnoughToCancel, c.Inventory().Hints.Lacking(inventory.Slow, "no tool that the run may call is slow enough to cancel"))
}

func callAndCancel(c *judge.Case) error {
	slowest, err := slowestCall(c)
	if err != nil {
		return err
	}
	sentinel, err := c.Inventory().Harmless(c.Ctx)
	if err != nil {
		return err
	}
	client, err := c.Conn.Client()
	if err != nil {
		return err
	}
	client.Taint()
	call := client.Send(c.Ctx, slowest.Sent.Request)
	if c.Server.Transport != features.Stdio {
		// Separate POSTs have no order. After this round trip the call has most likely arrived.
		client.Do(c.Ctx, sentinel)
	}
	call.Cancel(c.Ctx)
	*judge.PerCase[cancelled](c) = cancelled{call, slowest}
	c.KeepAll([]conns.Reply{{Reply: call.Peek(), Sent: conns.Request{Request: call.Request}}})
	return nil
}

// cancelsByClosing reports whether a request is cancelled by closing its stream, and not by a notification.
func cancelsByClosing(c *judge.Case) bool {
	return c.Revision.Modern() && c.Server.Transport == features.HTTP
}

func cancelOnArrival(c *judge.Case) error {
	call := judge.PerCase[cancelled](c)
	if call.Pending == nil || len(c.Replies) == 0 || c.Replies[0].Sent.ID != call.Request.ID {
		return cancelAnswered(c)
	}
	if c.Server.Transport != features.Stdio && !cancelsByClosing(c) {
		call.AwaitStatus(c.Ctx, conns.StreamOpeningLimit)
		call.Cancel(c.Ctx)
	}
	return nil
}

func cancelAnswered(c *judge.Case) error {
	switch reply := c.Reply(); {
	case cancelsByClosing(c):
		return scenario.ExcusedError("a request is cancelled by closing its stream, which ends with the response")
	case c.Custom && reply.Response == nil:
		return c.Expect(false, "a response")
	case !c.Custom && reply.Result() == nil:
		return conns.DisturbedError{Err: probe.ErrLost} // an earlier scenario has spoilt the disposable connection
	default:
		return c.Send(probe.Request{Method: protocol.NotifyCancelled, Notification: true, Params: tree.Object{"requestId": reply.Response.ID}})
	}
}

func noLateResult(c *judge.Case) error {
	if cancelsByClosing(c) {
		return scenario.ExcusedError("cancelling closes the stream on which a result would be seen")
	}
	sentinel, err := c.Inventory().Harmless(c.Ctx)
	if err == nil {
		err = c.Send(sentinel)
	}
	if err != nil {
		return err
	}
	call := judge.PerCase[cancelled](c)
	subject, took := call.earlier.Sent.Subject, call.earlier.Took
	if c.Server.Transport != features.Stdio {
		// On a busy server the first cancellation may still have overtaken the call.
		call.WaitAtMost(c.Ctx, min(took, longestWait)/4)
		call.Cancel(c.Ctx)
	}
	if c.JudgeSubject(subject); call.Peek().Response != nil {
		return nil // the two crossed, or the server works through its requests in order
	}
	if c.Keep(call.WaitAtMost(c.Ctx, min(took+exercise.LongEnoughToCancel, longestWait))); c.Reply().IsSuccess() {
		return scenario.Found(flaw.Accepted.In(subject), "no result after the cancellation", c.Reply().String())
	}
	return nil
}
