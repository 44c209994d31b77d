package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// strayGrace is how long a request still waits for its own id once a response with
// an unknown id has come, or once its POST has been accepted without a response.
const strayGrace = 300 * time.Millisecond

// misroutedGrace bounds the whole wait once another request has had a second response, which may be this one's.
const misroutedGrace = 2 * time.Second

// Pending is a request that has been started.
type Pending struct {
	Request Request

	client    *Client
	mark      transcript.Mark
	sentAt    time.Time
	limit     time.Duration // replaces the configured timeout
	notBefore atomic.Int64  // the end of a pause that the server asked for, in Unix nanoseconds
	ctx       context.Context
	hangUp    context.CancelFunc

	finishOnce sync.Once
	finished   chan struct{}
	err        error
}

func (p *Pending) finish(err error) {
	p.finishOnce.Do(func() {
		p.err = err
		close(p.finished)
	})
}

// Wait returns when the request has its answer: the response to a request, the status
// and body for a notification or a DELETE, and the headers for a GET.
func (p *Pending) Wait(ctx context.Context) Reply {
	return p.WaitFor(ctx, func(exchange *traffic.Exchange) bool {
		if p.Request.Verb == http.MethodGet {
			return exchange.Succeeded()
		}
		requests := exchange.Requests()
		for _, call := range requests {
			if call.Response == nil || mayBeOvertaken(call) {
				return false
			}
		}
		// On HTTP+SSE the response may overtake the status of its POST.
		return len(requests) > 0 && (!exchange.IsHTTP() || exchange.Succeeded())
	})
}

// mayBeOvertaken holds while a response with another id is all that an open reply stream has brought.
func mayBeOvertaken(call *traffic.Call) bool {
	response := call.Response
	return response != nil && response.ID != call.ID && response.Frame.Exchange == call.Exchange && call.Exchange.Ended == "" && response.Frame.Event != nil
}

// WaitFor returns when done holds, when nothing more can come, or at the timeout.
// done is called inside Log.Inspect.
func (p *Pending) WaitFor(ctx context.Context, done func(*traffic.Exchange) bool) Reply {
	timer := time.NewTimer(0)
	defer timer.Stop()
	var strayDeadline time.Time
	finished := p.finished
	for {
		changed := p.client.nextChange()
		over, overErr := p.isOver()
		reply, satisfied, stray := p.look(done)
		deadline := p.deadline()
		if stray != nil {
			strayDeadline = cmp.Or(strayDeadline, time.Now().Add(strayGrace))
			deadline = strayDeadline
		}
		misrouted := stray == nil && p.timeout() > misroutedGrace && p.mayBeMisrouted(reply)
		if misrouted {
			deadline = p.sentAt.Add(misroutedGrace)
		}
		accepted := over && overErr == nil && p.mayBeAnsweredElsewhere(reply)
		if accepted {
			strayDeadline = cmp.Or(strayDeadline, time.Now().Add(strayGrace))
			deadline, finished = strayDeadline, nil
		}
		expired := !time.Now().Before(deadline)
		switch {
		case satisfied:
			p.client.heard.Store(true)
			p.client.server.pace.firstStart.CompareAndSwap(0, int64(time.Since(p.sentAt)))
			return reply
		case ctx.Err() != nil:
			reply.Err = context.Cause(ctx)
			return reply
		case stray != nil && (expired || over):
			reply.Response, reply.Err = stray, ErrWrongID
			return reply
		case accepted && !expired:
		case over && overErr == nil:
			return reply
		case over:
			return p.giveUp(reply, overErr)
		case expired && misrouted:
			return p.giveUp(reply, errMisrouted)
		case expired:
			return p.giveUp(reply, fmt.Errorf("%w within %s%s", ErrTimeout, p.timeout().Round(time.Millisecond), cmp.Or(p.deadlock(reply), p.strayInstead(reply))))
		}
		timer.Reset(time.Until(deadline))
		select {
		case <-changed:
		case <-timer.C:
		case <-finished:
		case <-p.client.ctx.Done():
		case <-ctx.Done():
		}
	}
}

// mayBeAnsweredElsewhere holds for a request whose response may be on its way over the GET stream. That has a rule of its own, and is no silence.
func (p *Pending) mayBeAnsweredElsewhere(reply Reply) bool {
	return reply.Status == http.StatusAccepted && reply.Response == nil && p.Request.Method != "" && !p.Request.Notification
}

var errMisrouted = fmt.Errorf("%w, while another request got two", ErrTimeout)

func (p *Pending) mayBeMisrouted(reply Reply) (may bool) {
	if reply.Exchange != nil && !p.Request.MayBeSlow {
		p.client.server.Log.Inspect(func() { may = slices.ContainsFunc(reply.Exchange.Calls, (*traffic.Call).MayBeMisrouted) })
	}
	return may
}

// deadlock explains the silence of a server that has asked for something in the middle of initialize.
func (p *Pending) deadlock(reply Reply) (explanation string) {
	if p.Request.Method != protocol.MethodInitialize || reply.Exchange == nil {
		return ""
	}
	log := &p.client.server.Log
	log.Inspect(func() {
		for _, frame := range log.Output(reply.Exchange.Session) {
			if i := slices.IndexFunc(frame.Messages, (*traffic.Message).IsRequest); i >= 0 {
				explanation = fmt.Sprintf(": the server has sent %.40q, and waits for the answer before it answers initialize", frame.Messages[i].Method)
			}
		}
	})
	return explanation
}

// strayInstead keeps a timeout from hiding a response that may have been meant for the request.
func (p *Pending) strayInstead(reply Reply) (explanation string) {
	if reply.Exchange == nil || p.client.server.Transport == features.HTTP {
		return ""
	}
	p.client.server.Log.Inspect(func() {
		for _, call := range reply.Exchange.Requests() {
			if stray := call.FirstStray(); stray != nil {
				explanation = fmt.Sprintf(", only a response with the id %.40s", stray.ID)
			}
		}
	})
	return explanation
}

func (p *Pending) isOver() (bool, error) {
	select {
	case <-p.finished:
		return true, p.err
	default:
		return p.client.Lost(), context.Cause(p.client.ctx)
	}
}

func (p *Pending) look(done func(*traffic.Exchange) bool) (reply Reply, satisfied bool, stray *traffic.Message) {
	log := &p.client.server.Log
	reply.Negative = p.mark.Negative
	log.Inspect(func() {
		exchange := log.Marked(p.mark.Call)
		if exchange == nil {
			return
		}
		p.client.session.Store(exchange.Session)
		reply.Exchange, reply.Status, reply.Header = exchange, exchange.Status, exchange.Header
		for _, call := range exchange.Calls {
			reply.Response = cmp.Or(reply.Response, call.Response)
			if call.Response == nil && call.IsRequest() && p.client.server.Transport != features.HTTP {
				stray = call.Stray()
			} else if mayBeOvertaken(call) {
				stray = call.Response
			}
		}
		if satisfied = done(exchange); exchange.Ended != "" && (reply.Response == nil || p.Request.Notification) {
			reply.Body = exchange.Body()
		}
	})
	return reply, satisfied, stray
}

func (p *Pending) timeout() time.Duration {
	server := p.client.server
	if server.Transport == features.Stdio && !p.client.heard.Load() {
		return cmp.Or(p.limit, p.client.startTimeout)
	}
	return cmp.Or(p.limit, server.Timeout)
}

// deadline moves on while the server answers others, so that a server which works through
// concurrent requests one at a time is not faulted for the queue that the run caused.
func (p *Pending) deadline() time.Time {
	timeout := p.timeout()
	start := max(p.sentAt.UnixNano(), p.notBefore.Load())
	if !p.Request.MayBeSlow && p.limit == 0 {
		const longestQueue = 3 // timeouts
		start = min(max(start, p.client.server.lastAnswer.Load()), start+longestQueue*int64(timeout))
	}
	return time.Unix(0, start).Add(timeout)
}

func (p *Pending) giveUp(reply Reply, err error) Reply {
	reply.Err = err
	timedOut := errors.Is(err, ErrTimeout)
	if timedOut && (p.Request.MayBeSlow || p.limit != 0) {
		return reply
	}
	if timedOut || errors.Is(err, ErrLost) {
		p.client.tap.Load().Record(transcript.Entry{Kind: transcript.GaveUp, Mark: p.mark, Note: err.Error()})
	}
	if timedOut {
		if !p.Request.Negative && !errors.Is(err, errMisrouted) { // a request goes behind a negative probe, to see whether the server has stopped
			p.client.server.noteStall(p.sentAt)
		}
		p.hangUp()
	}
	return reply
}

// Cancel cancels the request in the way of its revision and transport.
func (p *Pending) Cancel(ctx context.Context) {
	if p.client.Revision().Modern() && p.client.server.Transport == features.HTTP {
		p.hangUp()
		return
	}
	p.client.Do(ctx, Request{Method: protocol.NotifyCancelled, Notification: true, Params: tree.Object{"requestId": p.Request.ID}})
}

// Abandon cancels the request, and stops reading its reply.
func (p *Pending) Abandon(ctx context.Context) {
	p.Cancel(ctx)
	p.hangUp()
}

// Peek returns what has come so far.
func (p *Pending) Peek() Reply {
	reply, _, _ := p.look(func(*traffic.Exchange) bool { return true })
	return reply
}

// AwaitStatus returns when the HTTP reply has begun, or after limit.
func (p *Pending) AwaitStatus(ctx context.Context, limit time.Duration) {
	p.limit, p.sentAt = limit, time.Now()
	p.WaitFor(ctx, func(exchange *traffic.Exchange) bool { return exchange.Status != 0 })
}

// WaitAtMost is Wait with a timeout, counted from now, that is no finding.
func (p *Pending) WaitAtMost(ctx context.Context, limit time.Duration) Reply {
	p.limit, p.sentAt = limit, time.Now()
	return p.Wait(ctx)
}
