package steps

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/suites/internal/schemas"
)

// tool is a tool that the run may call, with arguments that fit its inputSchema.
type tool struct {
	entry
	input *schemas.Schema
	// least has only what is required, and full every property.
	least, full tree.Object
}

const noToolCalls = "the run may call no tools (--call-tools none)"

func (w *World) callableTools() ([]tool, error) {
	if w.MayCall == nil {
		return nil, scenario.SkippedError(noToolCalls)
	}
	listed, err := w.entriesOf(protocol.MethodListTools)
	if err != nil {
		return nil, err
	}
	allowed := w.allowedTools(listed.entries)
	allowed = slices.DeleteFunc(allowed, func(e entry) bool { return e.taskSupport() == "required" })
	if allowed != nil && len(allowed) == 0 {
		return nil, scenario.Skip("every tool that the run may call requires a task")
	}
	sample := w.sampleWith(allowed, "tools that may be called", w.Hints.invites)
	tools, err := once(w.Exam, "callable tools", func() (tools []tool, _ error) {
		for _, e := range sample {
			if t, ok := w.withArguments(e); ok {
				tools = append(tools, t)
			}
		}
		if sample == nil {
			return nil, scenario.Skip("no tool declares readOnlyHint; name some in the config, under arguments.tools, or use --call-tools all")
		}
		return tools, given(tools != nil, "no arguments could be made for any tool that the run may call; give some in the config, under arguments.tools")
	})
	if err == nil && len(tools) < len(sample) {
		w.addRemark(fmt.Sprintf("no arguments could be made for %d of %d tools", len(sample)-len(tools), len(sample)))
	}
	return tools, err
}

// allowedTools returns each name once, and none that any entry with that name rules out.
func (w *World) allowedTools(entries []entry) (allowed []entry) {
	done := map[string]bool{}
	for _, e := range entries {
		done[e.id] = done[e.id] || w.Hints.reserves(e.id) || !w.MayCall(e.Object) && !w.Hints.invites(e.id)
	}
	for _, e := range entries {
		if e.hasID && !done[e.id] {
			allowed, done[e.id] = append(allowed, e), true
		}
	}
	return allowed
}

func (w *World) withArguments(e entry) (t tool, ok bool) {
	t = tool{entry: e, input: schemas.Compile(e.Object.Object("inputSchema"), w.Revision)}
	if given, ok := w.Hints.ToolArguments[e.id]; ok {
		t.least, t.full = given, given
		return t, true
	}
	if t.least, ok = t.input.Arguments(false); !ok {
		return t, false
	}
	if t.full, ok = t.input.Arguments(true); !ok {
		t.full = t.least
	}
	return t, true
}

func (w *World) callRequest(t tool, arguments tree.Object) probe.Request {
	request := probe.Request{Method: protocol.MethodCallTool, Params: tree.Object{"name": t.id, "arguments": arguments}, MayBeSlow: true}
	if w.Revision.Modern() && w.Server.Transport == features.HTTP {
		mirrorArguments(&request, t.entry)
	}
	return request
}

// toolCall is one call of the workout.
type toolCall struct {
	namedReply
	tool    tool
	request probe.Request
	// plain calls come from a client that declares nothing and asks for nothing.
	plain bool
}

// workout calls each tool from two clients: one that invites all that a server can send, and one
// that invites nothing. The passive rules then see both what is sent and what is held back.
func (w *World) workout() ([]toolCall, error) {
	tools, err := w.callableTools()
	if err != nil {
		return nil, err
	}
	return once(w.Exam, "workout", func() (_ []toolCall, err error) {
		defer func() {
			if err != nil {
				w.memos.Delete(capableKey) // its session may have ended, and a second try needs a new one
			}
		}()
		inviting, err := w.NewWorld(w.ctx).callInviting(tools)
		if err != nil {
			return nil, err
		}
		plain, err := w.NewWorld(w.ctx).callPlainly(inviting)
		return append(inviting, plain...), err
	})
}

const capableKey = "capable client"

// capableClient returns the client that declares every capability. It stays open to the end of
// the exam, so that whatever the server sends late is recorded.
func (w *World) capableClient() (*probe.Client, error) {
	return once(w.Exam, capableKey, func() (*probe.Client, error) {
		client, err := w.connect(w.ctx, everyCapability())
		if err != nil {
			return nil, err
		}
		switch {
		case w.Revision.Modern() && w.announcesChanges():
			client.Send(w.ctx, probe.Request{Method: protocol.MethodListen, Params: tree.Object{"notifications": w.everyChange()}})
		case !w.Revision.Modern() && w.Server.Transport == features.HTTP:
			// With two streams open, a broadcast shows. What greets the first comes during the ping.
			if w.openStream(client) {
				client.Do(w.ctx, probe.Request{Method: protocol.MethodPing})
				w.openStream(client)
			}
		}
		return client, nil
	})
}

// openStream opens a GET stream and leaves it open.
func (w *World) openStream(client *probe.Client) bool {
	return client.Send(w.ctx, probe.Request{Verb: http.MethodGet}).WaitAtMost(w.ctx, streamOpeningLimit).Status == http.StatusOK
}

// listenPlainly keeps a GET stream open for the client that declares nothing, as real clients do.
// What a server sends outside any reply is otherwise lost.
func (w *World) listenPlainly() {
	if client, err := w.currentClient(); err == nil && !w.Revision.Modern() && w.Server.Transport == features.HTTP {
		_, _ = once(w.Exam, fmt.Sprintf("stream of %p", client), func() (bool, error) { return w.openStream(client), nil })
	}
}

// setLevel sets the log level of a session, or returns the _meta that sets it for a request.
func (w *World) setLevel(level string) tree.Object {
	if w.Revision.Modern() {
		return tree.Object{protocol.MetaLogLevel: level}
	}
	if w.capabilities().Declares("logging") {
		_, _ = w.ask(probe.Request{Method: protocol.MethodSetLogLevel, Params: tree.Object{"level": level}}) // another rule judges it
	}
	return tree.Object{}
}

func (w *World) callInviting(tools []tool) (calls []toolCall, err error) {
	if w.client, err = w.capableClient(); err != nil {
		return nil, err
	}
	meta := w.setLevel("debug")
	calls, err = w.callEach(tools, func(i int, t tool) probe.Request {
		request := w.callRequest(t, t.full)
		request.Params["_meta"] = meta.With(protocol.MetaProgressToken, fmt.Sprintf("call-%d", i))
		return request
	})
	if err != nil {
		return nil, err
	}
	const maxRounds = 3
	for _, call := range calls {
		for round, reply := 0, call.Reply; round < maxRounds && reply.Result().Text("resultType") == inputRequired; round++ {
			reply, _ = w.askPatiently(retryOf(call.request, reply.Result(), w.client.Capabilities)) // for the passive rules
		}
		if w.Revision.Modern() && (call.Result().Text("resultType") == inputRequired || w.hasLogged(call.Reply)) {
			// The same connection now invites nothing, which shows up a server that remembers the earlier request.
			bare := call.request
			bare.Params = bare.Params.With("_meta", tree.Object{protocol.MetaClientCapabilities: tree.Object{}})
			_, _ = w.askPatiently(bare)
		}
	}
	return calls, nil
}

// hasLogged reports whether a log message came between a request and its response.
func (w *World) hasLogged(reply probe.Reply) bool {
	return reply.Response != nil && slices.ContainsFunc(w.messagesOf(reply), func(m *traffic.Message) bool {
		own := !reply.Exchange.IsHTTP() || m.Frame.Exchange == reply.Exchange
		return m.Method == protocol.NotifyLog && own && reply.Exchange.Seq < m.Frame.Seq && m.Frame.Seq < reply.Response.Frame.Seq
	})
}

// callPlainly calls again the tools that answered in time.
func (w *World) callPlainly(inviting []toolCall) ([]toolCall, error) {
	client, err := w.currentClient()
	if err != nil || len(inviting) == 0 {
		return nil, err
	}
	if w.listenPlainly(); w.Revision.Modern() && w.announcesChanges() {
		// Each kind of change is left out of one filter at least.
		for _, kind := range []string{"promptsListChanged", "toolsListChanged"} {
			client.Send(w.ctx, probe.Request{Method: protocol.MethodListen, Params: tree.Object{"notifications": tree.Object{kind: true}}})
		}
	}
	var tools []tool
	for _, call := range inviting {
		tools = append(tools, call.tool)
	}
	meta := w.setLevel("emergency")
	calls, err := w.callEach(tools, func(_ int, t tool) probe.Request { return w.callRequest(t, t.least) })
	for i := range calls {
		calls[i].plain = true
	}
	if talkative := w.talkativeAmong(inviting); err == nil && talkative != nil {
		// Once more for what only they can show: a numeric token, and a level that holds messages back.
		_, err = w.callEach(talkative, func(i int, t tool) probe.Request {
			request := w.callRequest(t, t.full)
			request.Params["_meta"] = meta.With(protocol.MetaProgressToken, i+1)
			return request
		})
	}
	return calls, err
}

// talkativeAmong returns the tools that sent progress, or all if the server logs for each request.
func (w *World) talkativeAmong(calls []toolCall) (tools []tool) {
	tokens, logs := map[string]bool{}, false
	for _, m := range w.messagesOf(calls[0].Reply) {
		tokens[m.Params().Text("progressToken")] = true
		logs = logs || m.Method == protocol.NotifyLog && w.Revision.Modern()
	}
	for _, call := range calls {
		if logs || tokens[call.request.Params.Text("_meta", protocol.MetaProgressToken)] {
			tools = append(tools, call.tool)
		}
	}
	return tools
}

func (w *World) callEach(tools []tool, requestFor func(int, tool) probe.Request) (calls []toolCall, err error) {
	requests := make([]namedRequest, len(tools))
	for i, t := range tools {
		requests[i] = namedRequest{name: t.subject, Request: requestFor(i, t)}
	}
	replies, err := w.askEach(requests)
	for _, reply := range replies {
		i := slices.IndexFunc(tools, func(t tool) bool { return t.subject == reply.name })
		calls = append(calls, toolCall{namedReply: reply, tool: tools[i], request: requests[i].Request})
	}
	return calls, err
}
