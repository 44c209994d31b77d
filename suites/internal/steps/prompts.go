package steps

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/yosida95/uritemplate/v3"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func (w *World) promptSteps(v *scenario.Vocabulary) {
	v.Add(scenario.Working, "the client gets the listed prompts", w.getPrompts)
	v.Add(scenario.Shared, "each gets a result, unless it objects to a made-up argument", func() error {
		return w.each("a result", func(reply namedReply) bool {
			params := reply.Exchange.Calls[0].Params()
			madeUp := len(params.Object("arguments")) > len(w.Hints.PromptArguments[params.Text("name")])
			return reply.Result() != nil || needsCapability(reply.Reply) || madeUp && !isUnknownMethod(reply.Reply)
		})
	})
	v.Add(scenario.Working, `the client gets each listed prompt that requires nothing, without "arguments"`, w.getWithoutArguments)
	v.Add(scenario.Working, "the client gets each listed prompt that requires an argument, with none", w.getWithoutRequired)
	v.Add(scenario.Passive, "every resource embedded in a prompt has a mimeType", w.promptResourcesHaveType)
	v.Add(scenario.Working, "the client asks to complete each argument of the listed prompts and templates", w.completeArguments)
	v.Add(scenario.Shared, "none gets a suggestion", func() error {
		return w.each(`the capability "completions", or no suggestions`, func(reply namedReply) bool {
			return len(reply.Result().Array("completion", "values")) == 0
		})
	})
	v.Add(scenario.Shared, "no total is less than the number of values", w.totalsAddUp)
}

func isRequired(argument tree.Object) bool { return argument.Get("required") == any(true) }

// getRequest gives each required argument the value "1", which reads as a number and as text,
// unless the user has given one.
func (w *World) getRequest(prompt entry) probe.Request {
	arguments := tree.Object{}
	for _, argument := range prompt.Objects("arguments") {
		if isRequired(argument) {
			arguments[argument.Text("name")] = "1"
		}
	}
	for name, value := range w.Hints.PromptArguments[prompt.id] {
		arguments[name] = value
	}
	return probe.Request{Method: protocol.MethodGetPrompt, Params: tree.Object{"name": prompt.id, "arguments": arguments}, MayBeSlow: true}
}

func (w *World) promptRequests(wanted func(entry) bool) (requests []namedRequest, err error) {
	listed, err := w.entriesOf(protocol.MethodListPrompts)
	if err != nil {
		return nil, err
	}
	for _, e := range w.sampleWith(listed.entries, "prompts", keyOf(w.Hints.PromptArguments)) {
		if !wanted(e) {
			w.judgeSubject(e.subject) // it cannot have the flaw
		} else if e.hasID {
			requests = append(requests, namedRequest{name: e.subject, Request: w.getRequest(e)})
		}
	}
	return requests, given(len(listed.entries) > 0, "the server lists no prompt")
}

func (w *World) getPrompts() error {
	requests, err := w.promptRequests(func(entry) bool { return true })
	if err != nil {
		return err
	}
	return w.sendEachOnce("prompt gets", requests)
}

func (w *World) getWithoutArguments() error {
	if err := w.getPrompts(); err != nil {
		return err
	}
	var requests []namedRequest
	for _, reply := range w.replies {
		if params := reply.Exchange.Calls[0].Params(); completes(reply.Reply) && len(params.Object("arguments")) == 0 {
			requests = append(requests, namedRequest{name: reply.name, Request: probe.Request{Method: protocol.MethodGetPrompt, Params: tree.Object{"name": params["name"]}, MayBeSlow: true}})
		}
	}
	if w.evidence = nil; requests == nil {
		return scenario.Skip("no prompt works without arguments")
	}
	return w.sendEach(requests)
}

func (w *World) getWithoutRequired() error {
	requests, err := w.promptRequests(func(prompt entry) bool { return slices.ContainsFunc(prompt.Objects("arguments"), isRequired) })
	if err != nil {
		return err
	}
	for _, request := range requests {
		request.Params["arguments"] = tree.Object{}
	}
	if len(requests) == 0 {
		return scenario.Skip("no prompt requires an argument")
	}
	return w.sendEach(requests)
}

func (w *World) promptResourcesHaveType() error {
	var t tally
	for _, m := range w.successes(protocol.MethodGetPrompt) {
		t.judge(placeOf(m))
		for i, message := range m.Result().Objects("messages") {
			if resource := message.Object("content", "resource"); resource != nil {
				if t.see(); !resource.Has("mimeType") {
					t.flag(m, flaw.Missing.At("$.result.messages[*].content.resource.mimeType"), "a mimeType", "has a resource without one in messages[%d]", i)
				}
			}
		}
	}
	return w.concludeResults(t, protocol.MethodGetPrompt, "no prompt embeds a resource")
}

func (w *World) completeArguments() error {
	var requests []namedRequest
	add := func(e entry, ref tree.Object, name string) {
		params := tree.Object{"ref": ref, "argument": tree.Object{"name": name, "value": ""}}
		requests = append(requests, namedRequest{name: e.subject, detail: name, Request: probe.Request{Method: protocol.MethodComplete, Params: params, MayBeSlow: true}})
	}
	for _, e := range w.entriesIfAny(protocol.MethodListPrompts) {
		for _, argument := range e.Objects("arguments") {
			add(e, tree.Object{"type": "ref/prompt", "name": e.id}, argument.Text("name"))
		}
	}
	for _, e := range w.entriesIfAny(protocol.MethodListResourceTemplates) {
		if template, err := uritemplate.New(e.id); err == nil {
			for _, name := range template.Varnames() {
				add(e, tree.Object{"type": "ref/resource", "uri": e.id}, name)
			}
		}
	}
	if requests == nil {
		return cmp.Or(w.listFailure(protocol.MethodListPrompts), scenario.Skip("no prompt or template has an argument"))
	}
	return w.sendEachOnce("completions", w.sampleRequests(requests, "arguments"))
}

func (w *World) totalsAddUp() error {
	var t tally
	for _, reply := range w.replies {
		completion := reply.Result().Object("completion")
		if completion != nil {
			t.judgeSubject(reply.name)
		}
		if total, ok := completion.Get("total").(float64); ok {
			if t.see(); int(total) < len(completion.Array("values")) {
				t.add(reply.Exchange, flaw.WrongValue.Of(reply.detail).At("$.result.completion.total").In(reply.name), "a total of at least the number of values", fmt.Sprintf("%v for %d values", total, len(completion.Array("values"))))
			}
		}
	}
	return w.conclude(t, "no completion has a total")
}
