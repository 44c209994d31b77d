package cancellation

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/exercise"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// cancelInFlight keeps the cancellation away from the moment of the response, as far as it can.
func cancelInFlight(c *judge.Case) error {
	if c.Server.Transport != features.Stdio {
		if err := callAndCancel(c); err != nil {
			return err
		}
		return cancelOnArrival(c)
	}
	slowest, err := slowestCall(c)
	if err != nil {
		return err
	}
	client, err := c.Conn.Client()
	if err != nil {
		return err
	}
	// The run has timed a first call, which on a busy machine can pass for a slow tool. A further try makes sure.
	if isRetry := judge.PerCase[cancelled](c).Pending != nil; isRetry && slowest.Took < longestWait && c.Inventory().Hints.Roles[inventory.Slow] == "" {
		client.Do(c.Ctx, slowest.Sent.Request)
		began := time.Now()
		client.Do(c.Ctx, slowest.Sent.Request)
		slowest.Took = time.Since(began)
	}
	var call *probe.Pending
	if request := slowest.Sent.Request; slowest.Took >= exercise.LongEnoughToCancel {
		call = client.Send(c.Ctx, request)
		call.WaitAtMost(c.Ctx, exercise.LongEnoughToCancel/5) // time for the tool to start
		call.Cancel(c.Ctx)
	} else {
		client.Do(c.Ctx, request) // a first call has no steady timing, because it loads code
		call = sendCancelled(c, client, request, 1)
	}
	*judge.PerCase[cancelled](c) = cancelled{call, slowest}
	c.Keep(call.Peek())
	return nil
}

// survivesSomeTry finds fault only with a server that every cancellation ends, so that chance does not decide.
func survivesSomeTry(c *judge.Case, moreTries int) error {
	finding := stillAnswers(c)
	for range moreTries {
		if !isFinding(finding) || errors.Is(c.Reply().Err, probe.ErrTimeout) || c.Conn.UseDisposable() != nil {
			break
		}
		if err := cancelInFlight(c); err != nil {
			return err
		}
		finding = stillAnswers(c)
	}
	if isFinding(finding) && endsAnyway(c) {
		return scenario.SkippedError("the server stops answering after the same requests without a cancellation too")
	}
	return finding
}

func isFinding(err error) bool { return errors.As(err, new(scenario.BrokenError)) }

func stillAnswers(c *judge.Case) error {
	call := judge.PerCase[cancelled](c)
	if err := askForLife(c, max(c.Server.Timeout/8, call.earlier.Took)); err != nil {
		return err
	}
	// A server may ignore the cancellation, and nothing says how long the configured tool takes.
	if errors.Is(c.Reply().Err, probe.ErrTimeout) && call.Peek().Response == nil && c.Inventory().Hints.Roles[inventory.Slow] != "" {
		return scenario.SkippedError("the server may still be working on the slow tool")
	}
	return c.Expect(c.Reply().Result() != nil, "a result")
}

// endsAnyway reports whether a new connection ends after the call alone, and as many harmless requests as one try has messages.
func endsAnyway(c *judge.Case) bool {
	const messagesInTry = 5
	harmless, err := c.Inventory().Harmless(c.Ctx)
	if err != nil || c.Conn.UseDisposable() != nil {
		return false
	}
	if call := judge.PerCase[cancelled](c).earlier; c.Inventory().Hints.Roles[inventory.Slow] == "" {
		_, _ = c.Conn.Ask(call.Sent.Request) // only what follows it counts
	}
	for range messagesInTry {
		if reply, _ := c.Conn.Ask(harmless); reply.Result() == nil {
			return true
		}
	}
	return false
}

// askForLife keeps the reply to a harmless request. On stdio it writes again for about as long as patience
// before the timeout starts, because a Python process whose loop has crashed exits only once
// its reader has had another line.
func askForLife(c *judge.Case, patience time.Duration) error {
	harmless, err := c.Inventory().Harmless(c.Ctx)
	if err != nil {
		return err
	}
	if c.Server.Transport != features.Stdio {
		return c.Send(harmless)
	}
	client, err := c.Conn.Client()
	if err != nil {
		return err
	}
	pending := client.Send(c.Ctx, harmless)
	for pause := 50 * time.Millisecond; pause <= patience; pause *= 2 {
		if reply := pending.WaitAtMost(c.Ctx, pause); !errors.Is(reply.Err, probe.ErrTimeout) {
			c.Keep(reply)
			return c.Ctx.Err()
		}
		client.Send(c.Ctx, harmless)
	}
	return c.Send(harmless)
}

// cancelInBursts stops at the first write that the server does not survive.
func cancelInBursts(c *judge.Case, requests, writes int) error {
	const most = 1000
	if min(requests, writes) < 1 || max(requests, writes) > most {
		return fmt.Errorf("both numbers have to be from 1 to %d", most)
	}
	basics, err := c.Inventory().Basics(c.Ctx)
	if err != nil {
		return err
	}
	client, err := c.Conn.Client()
	if err != nil {
		return err
	}
	client.Taint()
	list := basics[min(1, len(basics)-1)].Request // the first is a list only if nothing simpler works
	for range writes {
		c.Cite(sendCancelled(c, client, list, requests).Peek())
		if err := askForLife(c, c.Server.Timeout/8); err != nil || c.Reply().Result() == nil {
			return err
		}
	}
	return nil
}

// sendCancelled writes copies of a request and their cancellations to stdin at once. It cancels the last
// first, so that each has run for a different time when its cancellation comes.
func sendCancelled(c *judge.Case, client *probe.Client, request probe.Request, count int) *probe.Pending {
	var lines [][]byte
	for i := range count {
		request.ID = client.NewID()
		cancellation := probe.Request{Method: protocol.NotifyCancelled, Notification: true, Params: tree.Object{"requestId": request.ID}}
		lines = slices.Insert(lines, i, client.Encode(request), client.Encode(cancellation))
	}
	write := client.Send(c.Ctx, probe.Request{Raw: bytes.Join(lines, []byte("\n")), Notification: true, Negative: true})
	write.WaitAtMost(c.Ctx, c.Server.Timeout)
	return write
}
