package exercise

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/observed"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
)

// Call is one call of a tool.
type Call struct {
	conns.Reply
	Tool inventory.Tool
	// Plain calls come from a client that declares nothing and asks for nothing.
	Plain bool
}

// LongEnoughToCancel is how long a call has to take to count as slow.
const LongEnoughToCancel = 250 * time.Millisecond

// Quickest returns a call that is not slow, if there is one. Chance does not decide which.
func Quickest(calls []Call) Call {
	return slices.MinFunc(calls, func(a, b Call) int {
		return cmp.Or(cmp.Compare(a.Took/LongEnoughToCancel, b.Took/LongEnoughToCancel), cmp.Compare(a.Tool.Subject, b.Tool.Subject))
	})
}

// Calls calls each tool from two clients: one that invites all that a server can send, and one
// that invites nothing. The passive rules then see both what is sent and what is held back.
// A tool that asks for input is also called from clients that can give only a part of it.
// For a user's scenario it calls each once, with every argument, on that scenario's connection.
func (e *Exercise) Calls(ctx context.Context) ([]Call, error) {
	if conn := e.inventory.Conn(); conn != nil {
		return e.callOnce(conn, func(t inventory.Tool) tree.Object { return t.Full })
	}
	callable, err := e.inventory.Callable(ctx)
	if err != nil {
		return nil, err
	}
	return e.calls.Get(func() (_ []Call, err error) {
		defer func() {
			if err != nil {
				e.capable.Forget() // its session may have ended, and a second try needs a new one
			}
		}()
		invited := callable
		if offered, err := e.Invited(ctx); conns.IsDisturbed(err) {
			return nil, err
		} else if err == nil {
			invited, _ = offered.Callable(ctx) // there may be none
		}
		inviting, asking, err := e.callInviting(e.pool.Conn(ctx), invited.Tools)
		if err != nil {
			return nil, err
		}
		// Those that were too slow just now are left out.
		prompt := slices.DeleteFunc(slices.Clone(callable.Tools), func(t inventory.Tool) bool {
			return slices.ContainsFunc(invited.Tools, t.Equal) && !slices.ContainsFunc(inviting, func(call Call) bool { return t.Equal(call.Tool) })
		})
		plain, err := e.callPlainly(e.pool.Conn(ctx), prompt, inviting)
		if err == nil {
			e.callNarrowly(ctx, asking)
		}
		return append(inviting, plain...), err
	})
}

// PlainCalls returns those of Calls that are Plain. For a user's scenario it calls each tool once,
// with the least arguments, on that scenario's connection.
func (e *Exercise) PlainCalls(ctx context.Context) ([]Call, error) {
	if conn := e.inventory.Conn(); conn != nil {
		return e.callOnce(conn, func(t inventory.Tool) tree.Object { return t.Least })
	}
	calls, err := e.Calls(ctx)
	return slices.DeleteFunc(slices.Clone(calls), func(call Call) bool { return !call.Plain }), err
}

func (e *Exercise) callOnce(conn *conns.Conn, arguments func(inventory.Tool) tree.Object) ([]Call, error) {
	callable, err := e.inventory.Callable(conn.Context())
	if err != nil {
		return nil, err
	}
	return CallEach(conn, callable.Tools, func(_ int, t inventory.Tool) probe.Request { return e.inventory.CallRequest(t.Entry, arguments(t)) })
}

// CapableClient returns the client that declares every capability and extension. It stays open to the end of
// the revision, so that whatever the server sends late is recorded.
func (e *Exercise) CapableClient(ctx context.Context) (*probe.Client, error) {
	connect := func() (*probe.Client, error) {
		client, err := e.pool.Connect(ctx, conns.EveryExtension())
		switch {
		case err != nil:
		case e.pool.Revision.Modern() && e.inventory.AnnouncesChanges():
			client.Send(ctx, listenTo(e.inventory.EveryChange(ctx)))
		case e.pool.HasGETStream() && conns.OpenStream(ctx, client):
			// With two streams open, a broadcast shows. What greets the first comes during the ping.
			client.Do(ctx, probe.Request{Method: protocol.MethodPing})
			conns.OpenStream(ctx, client)
		}
		return client, err
	}
	if client, err := e.capable.Get(connect); err != nil || !client.Lost() {
		return client, err
	}
	e.capable.Forget() // it was closed to make room, or its process has ended
	return e.capable.Get(connect)
}

func listenTo(filter tree.Object) probe.Request {
	return probe.Request{Method: protocol.MethodListen, Params: tree.Object{"notifications": filter}}
}

// setLevel sets the log level of a session, or returns the _meta that sets it for a request.
func (e *Exercise) setLevel(conn *conns.Conn, level string) tree.Object {
	if e.pool.Revision.Modern() {
		return tree.Object{protocol.MetaLogLevel: level}
	}
	if e.pool.Capabilities().Declares("logging") {
		_, _ = conn.Ask(probe.Request{Method: protocol.MethodSetLogLevel, Params: tree.Object{"level": level}}) // another rule judges it
	}
	return tree.Object{}
}

func (e *Exercise) callInviting(conn *conns.Conn, tools []inventory.Tool) (_ []Call, asking []askingCall, _ error) {
	client, err := e.CapableClient(conn.Context())
	if err != nil {
		return nil, nil, err
	}
	conn.Use(client)
	meta := e.setLevel(conn, "debug")
	calls, err := CallEach(conn, tools, func(i int, t inventory.Tool) probe.Request {
		request := e.inventory.CallRequest(t.Entry, t.Full)
		request.Params["_meta"] = meta.With(protocol.MetaProgressToken, fmt.Sprintf("call-%d", i))
		return request
	})
	if err != nil {
		return nil, nil, err
	}
	for _, call := range calls {
		if needs := e.needsOf(conn, call); needs != nil {
			asking = append(asking, askingCall{call.Sent, needs})
		}
		if e.pool.Revision.Modern() && (call.AsksForInput() || call.Task != nil || e.hasLogged(call.Reply.Reply)) {
			// The same connection now invites nothing, which shows up a server that remembers the earlier request.
			bare := call.Sent.Request
			bare.Params = bare.Params.With("_meta", tree.Object{protocol.MetaClientCapabilities: tree.Object{}})
			_, _ = conn.Ask(bare)
		}
	}
	return calls, asking, nil
}

// hasLogged reports whether a log message came between a request and its response.
func (e *Exercise) hasLogged(reply probe.Reply) bool {
	return reply.Response != nil && slices.ContainsFunc(e.pool.MessagesBeside(reply), func(m *traffic.Message) bool {
		own := !reply.Exchange.IsHTTP() || m.Frame.Exchange == reply.Exchange
		return m.Method == protocol.NotifyLog && own && reply.Exchange.Seq < m.Frame.Seq && m.Frame.Seq < reply.Response.Frame.Seq
	})
}

func (e *Exercise) callPlainly(conn *conns.Conn, tools []inventory.Tool, inviting []Call) ([]Call, error) {
	client, err := conn.Client()
	if err != nil || len(tools) == 0 {
		return nil, err
	}
	if conn.Listen(); e.pool.Revision.Modern() && e.inventory.AnnouncesChanges() {
		// Each kind of change is left out of one filter at least.
		for _, kind := range []string{"promptsListChanged", "toolsListChanged"} {
			client.Send(conn.Context(), listenTo(tree.Object{kind: true}))
		}
	}
	meta := e.setLevel(conn, "emergency")
	calls, err := CallEach(conn, tools, func(_ int, t inventory.Tool) probe.Request { return e.inventory.CallRequest(t.Entry, t.Least) })
	for i := range calls {
		calls[i].Plain = true
	}
	talkative := e.talkativeAmong(tools, inviting)
	if len(calls) > 0 && e.logsOnGETStream(calls[0].Reply.Reply) {
		probe.Pause(conn.Context(), observed.CrossStreamSkew) // until then, such a message may predate the level
		talkative = tools
	}
	if err == nil && len(talkative) > 0 {
		// Once more for what only they can show: a numeric token, and a level that holds messages back.
		_, err = CallEach(conn, talkative, func(i int, t inventory.Tool) probe.Request {
			request := e.inventory.CallRequest(t.Entry, t.Full)
			request.Params["_meta"] = meta.With(protocol.MetaProgressToken, i+1)
			return request
		})
	}
	return calls, err
}

// logsOnGETStream reports whether a log message has come on a GET stream since a request was sent.
func (e *Exercise) logsOnGETStream(since probe.Reply) bool {
	return e.pool.HasGETStream() && slices.ContainsFunc(e.pool.MessagesBeside(since), func(m *traffic.Message) bool {
		return m.Method == protocol.NotifyLog && m.Frame.Carrier() == nil && since.Exchange.Seq < m.Frame.Seq
	})
}

// talkativeAmong returns the tools that sent progress, or all if the server logs for each request.
func (e *Exercise) talkativeAmong(tools []inventory.Tool, calls []Call) []inventory.Tool {
	if len(calls) == 0 {
		return nil
	}
	tokens, logs := map[string]bool{}, false
	for _, m := range e.pool.MessagesBeside(calls[0].Reply.Reply) {
		tokens[m.Params().Text("progressToken")] = true
		logs = logs || m.Method == protocol.NotifyLog && e.pool.Revision.Modern()
	}
	return slices.DeleteFunc(slices.Clone(tools), func(t inventory.Tool) bool {
		return !slices.ContainsFunc(calls, func(call Call) bool {
			// A task cannot show what its tool would send.
			return t.Equal(call.Tool) && (logs || call.Task != nil || tokens[call.Sent.Params.Text("_meta", protocol.MetaProgressToken)])
		})
	})
}

// CallEach calls tools side by side. It leaves out the calls that had no reply in time.
func CallEach(conn *conns.Conn, tools []inventory.Tool, requestFor func(int, inventory.Tool) probe.Request) (calls []Call, err error) {
	requests := make([]conns.Request, len(tools))
	for i, t := range tools {
		requests[i] = conns.Request{Subject: t.Subject, Request: requestFor(i, t)}
	}
	replies, err := conn.AskEach(requests)
	for _, reply := range replies {
		i := slices.IndexFunc(tools, func(t inventory.Tool) bool { return t.Subject == reply.Sent.Subject })
		calls = append(calls, Call{Reply: reply, Tool: tools[i]})
	}
	return calls, err
}
