package conns

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/transport"
)

// Request is a request with what its findings are about.
type Request struct {
	// Subject is as in a finding. Detail tells several requests about one subject apart.
	Subject, Detail string
	// Label, if set, tells people which reply a finding is about.
	Label string
	probe.Request
}

// Reply is what came back for a Request.
type Reply struct {
	probe.Reply
	Sent Request
	Took time.Duration
}

// Why a request that runs the server's own code has no reply to judge.
var (
	ErrTooSlow    = scenario.SkippedError("the request took longer than --timeout, and was cancelled")
	ErrOutOfReach = scenario.SkippedError("the reply was too large, needs other credentials, or was a task that gave no result")
)

// Ask sends request and waits. The error is for a reply that says nothing about the rule at hand.
// One that MayBeSlow is cancelled at the timeout, which is no finding. So is a task, whose outcome is otherwise the reply.
func (c *Conn) Ask(request probe.Request) (probe.Reply, error) {
	client, err := c.Client()
	if err != nil {
		return probe.Reply{}, err
	}
	if request.Capabilities == nil {
		request.Capabilities = c.declared
	}
	reply, err := c.ask(client, request)
	task := client.TaskOf(request, reply)
	if err != nil || task == nil || request.KeepsTask {
		return reply, err
	}
	reply = task.Follow(c.ctx, time.Now().Add(c.pool.Server.Timeout))
	return reply, TaskObstacle(reply.Err)
}

// TaskObstacle returns what it means for a rule that a task could not be followed, and nil for nil.
func TaskObstacle(err error) error {
	switch {
	case errors.Is(err, probe.ErrTimeout):
		return ErrTooSlow
	case errors.Is(err, probe.ErrNoOutcome), errors.Is(err, transport.ErrTooLarge):
		return ErrOutOfReach
	case errors.Is(err, probe.ErrLost):
		return scenario.BlockedError{By: "request-answered", Reason: fmt.Sprintf("%q got %v", protocol.MethodGetTask, err)}
	}
	return err
}

func (c *Conn) ask(client *probe.Client, request probe.Request) (probe.Reply, error) {
	if request.MayBeSlow {
		return c.askPatiently(client, request)
	}
	if request.Negative && c.client != nil {
		client.Taint()
	}
	if request.MayBeDropped && c.pool.Server.Transport != features.HTTP {
		return c.askAhead(client, request), nil
	}
	reply := client.Do(c.ctx, request)
	c.spoilt.Store(IsSilence(reply))
	return reply, c.Obstacle(client, request, reply)
}

func (c *Conn) askPatiently(client *probe.Client, request probe.Request) (probe.Reply, error) {
	wasLost := client.Lost()
	pending := client.Send(c.ctx, request)
	switch reply := pending.Wait(c.ctx); {
	case errors.Is(reply.Err, probe.ErrTimeout):
		pending.Abandon(c.ctx)
		return reply, ErrTooSlow
	case errors.Is(reply.Err, transport.ErrTooLarge), refusesCredentials(request, reply):
		return reply, ErrOutOfReach
	case errors.Is(reply.Err, probe.ErrLost) && !wasLost:
		// Nothing else runs meanwhile, so a second run would end the same way.
		return reply, unanswered(request, reply)
	default:
		return reply, c.Obstacle(client, request, reply)
	}
}

// Unhurried is how many requests AskEach sends in any case. It starts the rest only within the timeout.
const Unhurried = 64

// AskEach sends requests side by side, and returns the replies in their order. It leaves out those
// that run the server's own code and could not be had.
func (c *Conn) AskEach(requests []Request) ([]Reply, error) {
	server := c.pool.Server
	replies, errs := make([]Reply, len(requests)), make([]error, len(requests))
	var group errgroup.Group
	group.SetLimit(c.pool.Jobs)
	var slow atomic.Int32
	deadline := time.Now().Add(server.Timeout)
	for i, request := range requests {
		group.Go(func() error {
			if request.MayBeSlow && i >= Unhurried && time.Now().After(deadline) {
				return nil
			}
			// Behind this many slow ones, the server is more likely stuck than busy. Large replies use up the run's memory.
			if int(slow.Load()) >= max(c.pool.Jobs, 3) || request.MayBeSlow && server.Log.Crowded() {
				return nil
			}
			began := time.Now()
			reply, err := c.Ask(request.Request)
			if errors.Is(err, ErrTooSlow) {
				slow.Add(1)
			} else if !errors.Is(err, ErrOutOfReach) {
				replies[i], errs[i] = Reply{reply, request, time.Since(began)}, err
			}
			return nil
		})
	}
	_ = group.Wait() // the errors are in errs, in order
	// A process that is stuck in slow work holds up no other, but an HTTP server is all there is.
	if client, err := c.Client(); err == nil && slow.Load() > 0 && server.Transport != features.Stdio {
		client.RequireLife(c.ctx, c.pool.SentinelMethod())
	}
	return slices.DeleteFunc(replies, func(reply Reply) bool { return reply.Exchange == nil }), cmp.Or(errs...)
}

// askAhead is Ask for a request that many servers drop. Once one that is sent behind it has been
// answered, it gets a short while more instead of a whole timeout, and longer in a second try.
func (c *Conn) askAhead(client *probe.Client, request probe.Request) probe.Reply {
	began, pending := time.Now(), client.Send(c.ctx, request)
	c.spoilt.Store(IsSilence(client.Do(c.ctx, probe.Request{Method: c.pool.SentinelMethod()})))
	grace := 250 * time.Millisecond
	if c.pool.Alone() {
		grace = time.Second
	}
	reply := pending.WaitAtMost(c.ctx, min(c.pool.Server.Timeout, grace+3*time.Since(began)))
	if errors.Is(reply.Err, probe.ErrTimeout) && !c.spoilt.Load() {
		reply.Err = fmt.Errorf("%w, though a later request got one", probe.ErrTimeout)
	}
	return reply
}

// AskAsNew sends an initialize from a client of its own, which also ends the session that it may get.
func (c *Conn) AskAsNew(request probe.Request) (probe.Reply, error) {
	client, err := c.pool.Dial(c.ctx, c.pool.Revision)
	if err != nil {
		return probe.Reply{}, err
	}
	defer client.Close()
	reply := client.Do(c.ctx, request)
	return reply, c.Obstacle(client, request, reply)
}
