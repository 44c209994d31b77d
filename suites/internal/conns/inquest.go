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

// BlameDeaths finds what has ended each stdio process that died. The passive rules then
// see that request as fatal, and none of the others that were waiting. ctx has to outlast a run that was stopped.
func (p *Pool) BlameDeaths(ctx context.Context) {
	const most = 3 // each takes launches
	var known []Culprit
	for i, session := range p.Server.Deaths() {
		suspects := p.suspects(func(e *traffic.Exchange) bool { return e.Session == session })
		culprit := repeatedIn(suspects, known)
		if culprit.Ending == "" && i < most {
			culprit = p.convict(ctx, suspects)
		}
		if culprit.Ending == "" {
			continue
		}
		known = append(known, culprit)
		p.Server.Note(culprit.Call.Exchange, traffic.Fatal+culprit.Ending)
		for _, call := range suspects {
			if call != culprit.Call && call.IsRequest() && call.Response == nil {
				p.Server.Note(call.Exchange, traffic.Withdrawn)
			}
		}
	}
}

// BlameOutage is BlameDeaths for an HTTP server that no longer accepts connections. Only one that the run has started can be tried again.
func (p *Pool) BlameOutage(ctx context.Context) Culprit {
	suspects := p.suspects(func(e *traffic.Exchange) bool { return e.Session.Revision == p.Revision && !e.WasNotDelivered() })
	if p.Started != nil {
		if culprit := p.convict(ctx, suspects); culprit.Ending != "" {
			return culprit
		}
	}
	if len(suspects) == 0 {
		return Culprit{}
	}
	return Culprit{Call: suspects[0]}
}

// suspects returns the requests that had no response, oldest first, and then the last few other messages, newest first.
func (p *Pool) suspects(among func(*traffic.Exchange) bool) (suspects []*traffic.Call) {
	const mostOthers = 12
	var others []*traffic.Call
	p.Server.Log.Inspect(func() {
		for _, e := range p.Server.Log.Exchanges() {
			if !among(e) || len(e.Calls) != 1 || e.Calls[0].Method == "" || isHandshake(e.Calls[0].Method) {
				continue
			}
			if call := e.Calls[0]; call.IsRequest() && call.Response == nil && call.CancelledAt == 0 && call.Method != protocol.MethodListen && e.Status < http.StatusMultipleChoices {
				suspects = append(suspects, call)
			} else {
				others = append(others, call)
			}
		}
	})
	slices.Reverse(others)
	return append(suspects, others[:min(len(others), mostOthers)]...)
}

func isHandshake(method string) bool {
	return method == protocol.MethodInitialize || method == protocol.NotifyInitialized
}

// repeatedIn returns the suspect that asks for the same as a culprit which is known already.
func repeatedIn(suspects []*traffic.Call, known []Culprit) Culprit {
	for _, call := range suspects {
		for _, culprit := range known {
			if call.Method == culprit.Call.Method && reflect.DeepEqual(call.Params(), culprit.Call.Params()) && call.Exchange.Negative() == culprit.Call.Exchange.Negative() {
				return Culprit{call, culprit.Ending}
			}
		}
	}
	return Culprit{}
}

// convict sends the suspects to a new process one by one. The one at which it ends is tried again on another, alone.
func (p *Pool) convict(ctx context.Context, suspects []*traffic.Call) Culprit {
	for len(suspects) > 0 && ctx.Err() == nil {
		i, ending := p.replay(ctx, suspects)
		if ending == "" {
			break
		}
		if i > 0 {
			_, ending = p.replay(ctx, suspects[i:i+1])
		}
		if ending != "" {
			return Culprit{suspects[i], ending}
		}
		suspects = suspects[i+1:]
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
