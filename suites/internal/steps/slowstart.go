package steps

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// everyCapability is what a client declares when it invites every request that the probe can answer.
func everyCapability() tree.Object {
	none := tree.Object{}
	return tree.Object{"roots": none, "sampling": tree.Object{"tools": none}, "elicitation": tree.Object{"form": none, "url": none}}
}

// slowStart is a handshake that stops halfway, from a client that the server has never seen the like of.
type slowStart struct {
	initialize, ping probe.Reply
	requests         []*traffic.Message
}

func (w *World) slowStart() (slowStart, error) {
	return once(w.Exam, "slow start", func() (start slowStart, err error) {
		client, err := w.dial(w.ctx, w.Revision)
		if err != nil {
			return start, err
		}
		defer client.Close()
		client.Capabilities = everyCapability().
			With("experimental", tree.Object{"com.example/feature": tree.Object{"enabled": true}}).With("laterAddition", tree.Object{})
		request := client.Initialize()
		request.Params = request.Params.With("_meta", tree.Object{"com.example/trace": "1"}).With("laterAddition", true).
			With("clientInfo", request.Params.Object("clientInfo").With("title", "MCP conformance").With("laterAddition", true))
		request.Negative = true
		if start.initialize = client.Do(w.ctx, request); start.initialize.Result() == nil {
			// Only a second try, alone, shows that the request is to blame.
			if !w.retried("slow start") || start.initialize.Response == nil && start.initialize.Status == 0 {
				return start, furtherConnectionFailed(start.initialize)
			}
			return start, w.blameForRefusal(start.initialize)
		}
		if w.Server.Transport == features.HTTP {
			client.Send(w.ctx, probe.Request{Verb: http.MethodGet, Negative: true}).WaitAtMost(w.ctx, streamOpeningLimit)
		}
		start.ping = client.Do(w.ctx, probe.Request{Method: protocol.MethodPing, Negative: true})
		start.requests = slices.DeleteFunc(w.messagesOf(start.initialize), func(m *traffic.Message) bool { return !m.IsRequest() })
		return start, nil
	})
}

// streamOpeningLimit bounds the wait for a GET stream that a scenario can do without.
const streamOpeningLimit = time.Second

// messagesOf returns what the server has sent so far in the session of reply.
func (w *World) messagesOf(reply probe.Reply) (messages []*traffic.Message) {
	w.Server.Log.Inspect(func() {
		for _, frame := range w.Server.Log.Output(reply.Exchange.Session) {
			messages = append(messages, frame.Messages...)
		}
	})
	return messages
}

func (w *World) pingEarly() error {
	start, err := w.slowStart()
	if err == nil && start.initialize.Result() == nil {
		return scenario.BlockedError{By: "initialize-extensible", Reason: "the handshake failed"}
	}
	if harmless, _ := w.harmless(); err == nil && harmless.Method != protocol.MethodPing && start.requests == nil {
		return scenario.BlockedError{By: "ping-answered", Reason: "the server answers no ping"}
	}
	w.keep(start.ping)
	return err
}

func (w *World) noEarlyRequests() error {
	start, err := w.slowStart()
	var t tally
	for _, request := range start.requests {
		if request.Method != protocol.MethodPing {
			t.flag(request, flaw.Unexpected, "no request before notifications/initialized", "came before it")
		}
	}
	return cmp.Or(err, w.conclude(t, ""))
}
