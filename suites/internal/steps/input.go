package steps

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/suites/internal/shapes"
)

func (w *World) inputSteps(v *scenario.Vocabulary) {
	v.Add(scenario.Passive, `every "input_required" result answers "tools/call", "resources/read" or "prompts/get"`, func() error {
		return w.everyInputRequired(func(t *tally, m shaped) {
			if subjectOf(m.Answers) == "" {
				t.add(m.Message, flaw.WrongValue.At("$.result.resultType").In(m.Answers.Method), "a complete result", `the resultType "input_required"`)
			}
		})
	})
	v.Add(scenario.Passive, `every "input_required" result has well-formed inputRequests, a requestState, or both`, func() error {
		return w.everyInputRequired(func(t *tally, m shaped) {
			if t.addFlaws(m, shapes.Structure, placeOf(m.Message)); !m.Result().Has("inputRequests") && !m.Result().Has("requestState") {
				t.flag(m.Message, flaw.Missing.At("$.result.inputRequests"), "inputRequests or requestState", "has neither")
			}
		})
	})
	v.Add(scenario.Passive, "every input request is covered by the capabilities in the request's _meta", func() error {
		return w.everyInputRequired(func(t *tally, m shaped) {
			for _, request := range m.Result().Object("inputRequests") {
				request := tree.AsObject(request)
				needed := neededFor(request.Text("method"), request.Object("params"))
				if missing := missingFrom(m.Answers.Params().Object("_meta", protocol.MetaClientCapabilities), needed); missing != "" {
					t.flag(m.Message, flaw.Undeclared.Of(missing), "only input that the client offered to give", "asks for %s", missing)
				}
			}
		})
	})
	v.Add(scenario.Passive, "every error {int} comes with HTTP status {int}", func(code, status int) error {
		var t tally
		for _, m := range w.Traffic.Messages {
			// Once a stream has carried a notification, its status can no longer be changed.
			if m.ErrorCode() == code && !streamedBefore(m) {
				if t.seeMessage(m); m.Frame.Exchange.Status != status {
					t.flag(m, flaw.WrongStatus, fmt.Sprintf("HTTP %d", status), "came with HTTP %d", m.Frame.Exchange.Status)
				}
			}
		}
		return w.conclude(t, fmt.Sprintf("the server sent no error %d", code))
	})
	v.Add(scenario.Working, "a tool that the client may call asks for input", w.findAsking)
	v.Add(scenario.Working, "the client retries with no input", func() error {
		if len(w.asking.result.Object("inputRequests")) == 0 {
			return scenario.Skip("the tool asks for a retry only")
		}
		request := retryOf(w.asking.request, w.asking.result, nil)
		request.Params["inputResponses"] = tree.Object{}
		return w.sendWork(request)
	})
	v.Add(scenario.Working, "the client retries with the input, and the requestState {string}", func(state string) error {
		if !w.asking.result.Has("requestState") {
			return scenario.Skip("the tool sends no requestState")
		}
		return w.sendWork(retryOf(w.asking.request, w.asking.result.With("requestState", state), w.client.Capabilities))
	})
	v.Add(scenario.Working, "a retry with that input gets a result", func() error {
		if err := w.sendWork(retryOf(w.asking.request, w.asking.result, w.client.Capabilities)); err != nil {
			return err
		}
		if !w.succeeded() {
			return scenario.Skip("the tool refuses the input that the run can give")
		}
		w.evidence = nil
		return w.findAsking()
	})
	v.Add(scenario.Working, "the client retries with the input, and an answer under the key {string}", func(key string) error {
		request := retryOf(w.asking.request, w.asking.result, w.client.Capabilities)
		request.Params.Object("inputResponses")[key] = probe.AnswerTo(protocol.MethodElicit, w.client.Capabilities)
		return w.sendWork(request)
	})
	v.Add(scenario.Shared, "the call does not complete", func() error { return w.expect(!completes(w.reply), "an error") })
}

func streamedBefore(m *traffic.Message) bool {
	return slices.ContainsFunc(m.Frame.Exchange.Frames, func(f *traffic.Frame) bool { return f.Seq < m.Frame.Seq && f.Messages != nil })
}

func (w *World) everyInputRequired(check func(*tally, shaped)) error {
	var t tally
	for _, result := range w.shapedResults() {
		if subjectOf(result.Answers) == "" {
			t.judgeSubject(result.Answers.Method)
		}
		if result.Result().Text("resultType") == inputRequired {
			t.seeMessage(result.Message)
			check(&t, result)
		}
	}
	return w.conclude(t, w.lacking(AsksForInput, "the server asked for no input"))
}

// asking is a call that was answered with a request for input.
type asking struct {
	request probe.Request
	result  tree.Object
}

func (w *World) findAsking() error {
	calls, err := w.workout()
	if err != nil && !errors.As(err, new(scenario.SkippedError)) {
		return err
	}
	i := slices.IndexFunc(calls, func(call toolCall) bool { return !call.plain && call.Result().Text("resultType") == inputRequired })
	if i < 0 {
		return scenario.SkippedError(w.lacking(AsksForInput, "the server asked for no input"))
	}
	if w.client, err = w.capableClient(); err != nil {
		return err
	}
	// A fresh state, in case the server lets each be used once.
	if err := w.sendWork(calls[i].request); err != nil {
		return err
	}
	w.asking = &asking{calls[i].request, w.reply.Result()}
	return given(w.reply.Result().Text("resultType") == inputRequired, "the tool asks for input only sometimes")
}

// retryOf returns request again, with the answers to what result asks for.
func retryOf(request probe.Request, result, capabilities tree.Object) probe.Request {
	responses := tree.Object{}
	for key, asked := range result.Object("inputRequests") {
		if answer := probe.AnswerTo(tree.AsObject(asked).Text("method"), capabilities); answer != nil {
			responses[key] = answer
		}
	}
	request.Params = request.Params.With("inputResponses", responses)
	if delete(request.Params, "requestState"); result.Has("requestState") {
		request.Params["requestState"] = result["requestState"]
	}
	return request
}

func (w *World) sendWork(request probe.Request) error {
	reply, err := w.askPatiently(request)
	w.keep(reply)
	return err
}
