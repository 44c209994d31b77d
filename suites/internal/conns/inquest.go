package conns

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"reflect"
	"slices"
	"time"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/transport"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// Culprit is the request that has most likely ended a server's process.
type Culprit struct {
	Call *traffic.Call
	// Ending says how the process ends when it gets that request alone. It is empty if that was not seen.
	Ending string
}

// BlameDeaths finds what has ended each stdio process that died. ctx has to outlast a run that was stopped.
func (p *Pool) BlameDeaths(ctx context.Context) {
	const most = 3 // each takes launches
	var known []*traffic.Call
	for i, session := range p.Server.Deaths() {
		suspects := p.suspects(func(e *traffic.Exchange) bool { return e.Session == session })
		explained := slices.ContainsFunc(known, func(culprit *traffic.Call) bool {
			return slices.ContainsFunc(suspects, func(call *traffic.Call) bool {
				return asksTheSame(call, culprit) || i >= most && call.Method == culprit.Method
			})
		})
		if explained {
			p.noteOnLost(suspects, nil, traffic.Withdrawn)
		} else if i < most {
			if culprit := p.convict(ctx, suspects); culprit.Ending != "" {
				known = append(known, culprit.Call)
			}
		}
	}
}

func (p *Pool) noteOnLost(suspects []*traffic.Call, except *traffic.Call, note string) {
	for _, call := range suspects {
		if call != except && isLost(call) {
			p.Server.Note(call.Exchange, note)
		}
	}
}

func isLost(call *traffic.Call) bool {
	return call.IsRequest() && call.Response == nil && call.CancelledAt == 0 && call.Method != protocol.MethodListen && call.Exchange.Status < http.StatusMultipleChoices
}

// BlameOutage is BlameDeaths for an HTTP server that no longer accepts connections. Only one that the run has started can be tried again.
func (p *Pool) BlameOutage(ctx context.Context) Culprit {
	suspects := p.suspects(func(e *traffic.Exchange) bool { return e.Session.Revision == p.Revision && !e.WasNotDelivered() })
	if p.Started != nil {
		if culprit := p.convict(ctx, suspects); culprit.Ending != "" {
			return culprit
		}
	}
	p.noteOnLost(suspects, nil, probe.ErrGone.Error())
	if len(suspects) == 0 {
		return Culprit{}
	}
	return Culprit{Call: suspects[0]}
}

// suspects returns the requests that had no response, oldest first, and then the latest other messages that differ, newest first.
func (p *Pool) suspects(among func(*traffic.Exchange) bool) (suspects []*traffic.Call) {
	const mostOthers = 24
	var others []*traffic.Call
	p.Server.Log.Inspect(func() {
		for _, e := range p.Server.Log.Exchanges() {
			if !among(e) || len(e.Calls) != 1 || e.Calls[0].Method == "" || isHandshake(e.Calls[0].Method) {
				continue
			}
			if call := e.Calls[0]; isLost(call) {
				suspects = append(suspects, call)
			} else if call.Method != protocol.MethodListen {
				others = append(others, call)
			}
		}
	})
	most := len(suspects) + mostOthers
	for _, call := range slices.Backward(others) {
		if len(suspects) < most && !slices.ContainsFunc(suspects, func(other *traffic.Call) bool { return asksTheSame(call, other) }) {
			suspects = append(suspects, call)
		}
	}
	return suspects
}

func asksTheSame(a, b *traffic.Call) bool {
	return a.Method == b.Method && a.Exchange.Negative() == b.Exchange.Negative() && reflect.DeepEqual(a.Params(), b.Params())
}

// LastAnswered returns the latest tool call that has had a response, if any.
func (p *Pool) LastAnswered() (last *traffic.Call) {
	p.Server.Log.Inspect(func() {
		for _, frame := range p.Server.Log.Frames() {
			for _, m := range frame.Messages {
				if m.Answers != nil && m.Answers.Method == protocol.MethodCallTool {
					last = m.Answers
				}
			}
		}
	})
	return last
}

func isHandshake(method string) bool {
	return method == protocol.MethodInitialize || method == protocol.NotifyInitialized
}

// convict sends the suspects to a new process one by one. The one at which it ends is tried again on another, alone.
// If that ends too, the passive rules see the request as fatal, and none of the others that were waiting.
func (p *Pool) convict(ctx context.Context, suspects []*traffic.Call) Culprit {
	for left := suspects; len(left) > 0 && ctx.Err() == nil; {
		i, ending := p.replay(ctx, left)
		if ending == "" {
			break
		}
		if i > 0 {
			_, ending = p.replay(ctx, left[i:i+1])
		}
		if ending != "" {
			p.Server.Note(left[i].Exchange, traffic.Fatal+ending)
			p.noteOnLost(suspects, left[i], traffic.Withdrawn)
			return Culprit{left[i], ending}
		}
		left = left[i+1:]
	}
	return Culprit{}
}

// replay returns the index of the call that ends a new process, and how. It goes unrecorded, on a probe of its own.
func (p *Pool) replay(ctx context.Context, calls []*traffic.Call) (index int, ending string) {
	if p.Started != nil && p.Started.Restart(ctx) != nil {
		return 0, ""
	}
	config := p.Server.Config
	config.Observe = func(transcript.Entry) {}
	server, live := probe.NewServer(ctx, config)
	server.Transport = p.Server.Transport
	server.ExpectEnd(true)
	defer server.EndDaemons()
	defer server.Close()
	client, err := server.Dial(live, p.Revision)
	if err != nil {
		return 0, ""
	}
	if declared := calls[0].Exchange.Session.ClientCapabilities; declared != nil {
		client.Capabilities = declared
	}
	if client.Open(live).Result() == nil {
		return 0, ""
	}
	for i, call := range calls {
		sent := call.Exchange.Request
		header := sent.Header.Clone()
		header.Del(protocol.HeaderSessionID)
		client.Send(live, probe.Request{Raw: bytes.TrimSpace(sent.Data), Header: header, Notification: !call.IsRequest()}).WaitAtMost(live, server.Timeout)
		if ending := p.endingOf(live, client); ending != "" {
			return i, ending
		}
	}
	return 0, ""
}

// endingOf watches the process behind client for a moment.
func (p *Pool) endingOf(ctx context.Context, client *probe.Client) string {
	select {
	case <-time.After(dyingTime):
	case <-ctx.Done():
		return ""
	}
	if p.Server.Transport != features.Stdio {
		if p.Started.Listens(ctx) {
			return ""
		}
		return probe.Ending(p.Started.Ending(ctx))
	}
	reply := client.Send(ctx, probe.Request{Method: p.SentinelMethod()}).WaitAtMost(ctx, p.Server.Timeout)
	if exit, ok := errors.AsType[*transport.ExitError](reply.Err); ok {
		return probe.Ending(exit.Status, exit.Reason)
	}
	return ""
}
