package clientsteps

import (
	"cmp"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// The rules that explain why a program fails with a plain server.
const (
	routineRule = "client-routine"
	streamsRule = "client-sse-reply"
)

// routineSteps are those of the rules that any program can be held to.
func routineSteps() []definition {
	ran := func(d definition) definition { return needs(hasRun, d) }
	return []definition{
		acts("the client reads event streams", do((*World).needsStreams)),
		acts("the client speaks both eras", do(func(w *World) error {
			return scenario.Given(w.driver.first(w.ctx, protocol.LatestLegacy).works(), "the client does not speak both eras")
		})),
		acts("the client follows cursors", do(func(w *World) error {
			return cmp.Or(w.needsRoutine(), scenario.Given(len(w.plain().requestsNamed(protocol.MethodListTools)) > 1, "the client asks for no second page"))
		})),
		acts("the client declares {string}", do1(asText, func(w *World, name string) error {
			return cmp.Or(w.needsRoutine(), scenario.Given(w.plain().declared().Declares(name), "the client does not declare "+name))
		})),
		acts("the client does not declare {string}", do1(asText, func(w *World, name string) error {
			return scenario.Given(!w.plain().declared().Declares(name), "the client declares "+name)
		})),

		gives(hasRun, gives(hasClient, acts("the client first meets a plain server", set(func(w *World) { w.observations = w.plain().observations })))),
		gives(hasRun, gives(hasClient, acts("the client goes through its routine", do((*World).goThroughRoutine)))),
		ran(acts("the client calls {string} again", do1(asText, func(w *World, tool string) error {
			return scenario.Given(len(w.callsOf(tool)) > 1, "the client does not retry a call that needs input")
		}))),
		ran(acts("the server has asked", do(func(w *World) error {
			return scenario.Given(slices.ContainsFunc(w.wire.Frames(), func(f *traffic.Frame) bool {
				return slices.ContainsFunc(f.Messages, func(m *traffic.Message) bool { return m.IsRequest() || m.Result().Has("inputRequests") })
			}), "the server had no valid call in which to ask")
		}))),
		ran(acts("the client resumes the stream", do(func(w *World) error {
			return scenario.Given(w.resumption() != nil, "the client does not resume streams")
		}))),
		ran(acts("the client goes on with that revision", do(func(w *World) error {
			return scenario.Given(w.requestsNamed(protocol.NotifyInitialized) != nil || w.requestsNamed(protocol.MethodListTools) != nil, "the client does not speak that older revision")
		}))),

		ran(checks("the client has called each tool that it was sent", do((*World).expectEachCalled))),
		ran(checks("the client has called {string}", do1(asText, (*World).expectCalled))),
		ran(checks("the client has not called {string}", do1(asText, func(w *World, tool string) error {
			if w.callsOf(tool) != nil {
				return scenario.Expected("no call of "+strconv.Quote(tool), "one")
			}
			return nil
		}))),
		ran(checks("the client has ended by itself, with status 0", do((*World).expectCleanEnd))),
		ran(checks("the client has gone on after a 202", do((*World).expectGoneOn))),
		ran(checks("the client has started a new session", do(func(w *World) error {
			if len(slices.DeleteFunc(w.calls(protocol.MethodInitialize), func(c *traffic.Call) bool { return !isServed(c) })) < 2 {
				return scenario.Expected("a new initialize, without the old session id", "none"+w.aftermath())
			}
			return nil
		}))),
		ran(checks("the client has answered the server", do((*World).expectAnyAnswer))),
		ran(checks("no request names another revision in its header than {text}", do1(asText, (*World).expectOnlyRevision))),
		ran(checks("the retry of {string} has a new id, and is the only call with the requestState {string}", do2(asText, asText, (*World).expectRetry))),
	}
}

func (w *World) plain() *World { return w.driver.first(w.ctx, w.revision) }

// works reports whether the program has come to the last call of its routine.
func (w *World) works() bool { return !w.end.flooded && w.expectEachCalled() == nil }

func isServed(c *traffic.Call) bool { return c.Response.Result() != nil }

func (w *World) needsRoutine() error {
	if !w.plain().works() {
		return scenario.BlockedError{By: routineRule, Reason: "the client fails with a plain server"}
	}
	return nil
}

func (w *World) needsStreams() error {
	if err := w.needsRoutine(); err != nil || w.transport != features.HTTP {
		return err
	}
	if w.replyWith(fakeserver.SSE); !w.driver.meet(w.ctx, plainServer{revision: w.revision, replies: fakeserver.SSE}).works() {
		return scenario.BlockedError{By: streamsRule, Reason: "the client fails on any event stream"}
	}
	return nil
}

// goThroughRoutine skips where the script waits for something that the program is free not to send.
func (w *World) goThroughRoutine() error {
	if err := w.needsRoutine(); err != nil {
		return err
	}
	options := &w.serverOptions
	if !w.choseReplies {
		options.Replies = w.plain().serverOptions.Replies
	}
	script := options.Script.Reactions
	if script == nil && !options.NoSessions && slices.Equal(options.Revisions, []protocol.Revision{w.revision}) &&
		(w.authority == nil || reflect.DeepEqual(w.authority.issuerSettings, plainIssuer())) {
		w.observations = w.driver.meet(w.ctx, plainServer{w.revision, options.Replies, w.authority != nil}).observations
		return nil
	}
	options.PageSize = len(options.Script.Tools) // so that a failure leaves no page unread
	if w.runProgram(); script == nil || w.requestsNamed(script[0].When.Method) != nil {
		return nil
	}
	switch method := script[0].When.Method; {
	case !strings.HasPrefix(method, "tools/") && method != protocol.MethodInitialize:
		return scenario.Skip("the client sends no %s", method)
	case options.Replies != w.plain().serverOptions.Replies && !w.driver.meet(w.ctx, plainServer{revision: w.revision, replies: options.Replies}).works():
		return nil // the style of reply is the scenario's own trick
	default:
		return fmt.Errorf("the client did not come as far as %s%s", method, w.aftermath())
	}
}

// calls is for a program that has ended.
func (w *World) calls(method string) (calls []*traffic.Call) {
	for _, exchange := range w.wire.Exchanges() {
		for _, call := range exchange.Calls {
			if call.Method == method {
				calls = append(calls, call)
			}
		}
	}
	return calls
}

func (w *World) callsOf(tool string) (calls []*traffic.Call) {
	for _, call := range w.calls(protocol.MethodCallTool) {
		if call.Params().Text("name") == tool {
			calls = append(calls, call)
		}
	}
	return calls
}

func (w *World) declared() tree.Object {
	for _, call := range w.talk().Calls() {
		if call.Method == protocol.MethodInitialize {
			return call.Params().Object("capabilities")
		}
		if call.Method == protocol.MethodCallTool {
			return call.Params().Object("_meta", protocol.MetaClientCapabilities)
		}
	}
	return nil
}

// aftermath says what else may explain that something is missing: the server's last refusal, and the program's end.
func (w *World) aftermath() (text string) {
	if w.end == nil {
		return ""
	}
	for _, e := range slices.Backward(w.wire.Exchanges()) {
		if e.Calls == nil || e.Name() == protocol.NotifyCancelled {
			continue
		}
		if answer := e.Calls[0].Response; answer != nil && answer.IsError() {
			text = fmt.Sprintf("; the server refused %s: %s", cmp.Or(e.Name(), "a message"), answer.Body.Text("error", "message"))
		} else if e.Status >= http.StatusBadRequest {
			text = fmt.Sprintf("; the server refused %s with HTTP %d", e.Name(), e.Status)
		}
		break
	}
	if w.end.Failure != "" {
		text += "; the client " + w.end.describe()
	} else if w.end.Reason != "" {
		text += "; the client printed: " + w.end.Reason
	}
	return text
}

func (e *ending) describe() string { return strings.TrimSuffix(e.Failure+": "+e.Reason, ": ") }

func (w *World) expectServed(what string, calls []*traffic.Call) error {
	switch {
	case calls == nil:
		return scenario.Expected(what, "none"+w.aftermath())
	case !slices.ContainsFunc(calls, isServed):
		return scenario.Expected(what, "none that the server could serve"+w.aftermath())
	}
	return nil
}

func (w *World) expectCalled(tool string) error {
	return w.expectServed("a call of "+strconv.Quote(tool), w.callsOf(tool))
}

func (w *World) expectEachCalled() error {
	lists := w.calls(protocol.MethodListTools)
	if err := w.expectServed("a request for the tools", lists); err != nil {
		return err
	}
	for _, list := range lists {
		for _, tool := range list.Response.Result().Objects("tools") {
			if err := w.expectCalled(tool.Text("name")); err != nil {
				return err
			}
		}
	}
	return nil
}

// expectCleanEnd leaves an end that a missing call has shown to that finding.
func (w *World) expectCleanEnd() error {
	switch plain := w.plain(); {
	case w.end.Failure == "", w.expectEachCalled() != nil:
		return nil
	case plain.observations != w.observations && plain.end.Failure != "":
		return scenario.BlockedError{By: routineRule, Reason: "the client does not end well with a plain server"}
	}
	return scenario.Expected("an end with status 0", "a client that "+w.end.describe())
}

// expectGoneOn tells a client that needs a body from one that stops there anyway, by giving it one.
func (w *World) expectGoneOn() error {
	all := w.requests()
	at := slices.IndexFunc(all, func(r request) bool { return r.status == http.StatusAccepted })
	if at < 0 {
		return scenario.Skip("the client sent no notification")
	}
	if w.requestsNamed(protocol.MethodListTools) != nil {
		return nil
	}
	control := w.driver.NewWorld(w.ctx, w.revision)
	control.serverOptions.Replies = w.plain().serverOptions.Replies
	control.serverOptions.Script.Reactions = []fakeserver.Reaction{{When: fakeserver.Match{Method: all[at].name()}, Steps: []step{
		{Status: http.StatusOK}, {Header: map[string]string{"Content-Type": "application/json"}}, {Raw: &fakeserver.Raw{Chunks: []string{`{"jsonrpc":"2.0","id":0,"result":{}}`}}},
	}}}
	if control.runProgram(); control.requestsNamed(protocol.MethodListTools) == nil {
		return w.needsRoutine()
	}
	return scenario.Expected("a request after the 202 for "+all[at].name(), "one only if that reply has a body"+w.aftermath())
}

// expectAnyAnswer takes a refusal too: an error response, or in 2026-07-28 no retry.
func (w *World) expectAnyAnswer() error {
	if !w.revision.Modern() {
		if w.requestsNamed("response") == nil {
			return scenario.Expected("a response to the server's request", "none"+w.aftermath())
		}
		return nil
	}
	calls := w.callsOf("alpha")
	if len(calls) < 2 {
		return scenario.Skip("the client does not retry a call that needs input")
	}
	if calls[1].Params().Object("inputResponses", askKey) == nil {
		return scenario.Expected(fmt.Sprintf("an answer under inputResponses.%s", askKey), "a retry without it")
	}
	return nil
}

func (w *World) expectOnlyRevision(want string) error {
	for _, r := range w.requests() {
		if named := r.Header.Get(protocol.HeaderProtocolVersion); r.Header.Get(protocol.HeaderSessionID) != "" && named != "" && named != want {
			return scenario.Expected(protocol.HeaderProtocolVersion+": "+want, named+" on "+r.name())
		}
	}
	return nil
}

func (w *World) expectRetry(tool, state string) error {
	first, retry := w.callsOf(tool)[0], w.callsOf(tool)[1]
	if retry.ID == first.ID {
		return scenario.Expected("a new id for the retry", retry.ID.String()+" again")
	}
	if retry.Params().Get("requestState") != any(state) {
		return scenario.Expected("the requestState "+strconv.Quote(state), retry.Params().Describe("requestState"))
	}
	for _, call := range w.calls(protocol.MethodCallTool) {
		if call != retry && call.Params().Has("requestState") {
			return scenario.Expected("no requestState in other calls", "one in that of "+call.Params().Describe("name"))
		}
	}
	return nil
}
