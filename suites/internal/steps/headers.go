package steps

import (
	"cmp"
	"maps"
	"net/http"
	"slices"

	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func (w *World) headerSteps(v *scenario.Vocabulary) {
	v.Add(scenario.Working, "the client uses one tool, one prompt and one resource{text}", w.useOneOfEach)
	v.Add(scenario.Shared, "each gets the error -32020 with HTTP status 400, or whatever refusal a wrong Mcp-Method gets", func() error {
		return w.eachCode(protocol.CodeHeaderMismatch, headerMismatch, func(reply namedReply) bool { return w.isMismatchRefusal(reply.Reply) })
	})
	v.Add(scenario.Shared, "each gets HTTP status 400, or whatever refusal a wrong Mcp-Method gets", func() error {
		return w.eachBy(statusOutcomeOf, "HTTP 400", func(reply namedReply) bool {
			return reply.Status == http.StatusBadRequest || w.isMismatchRefusal(reply.Reply)
		})
	})
	v.Add(scenario.Shared, "the reply is the error -32020 with HTTP status 400, or whatever refusal a wrong Mcp-Method gets", func() error {
		return w.expect(w.isMismatchRefusal(w.reply), headerMismatch)
	})
	v.Add(scenario.Shared, "the reply is the error -32020 or -32022 with HTTP status 400, or whatever refusal a wrong Mcp-Method gets", func() error {
		unsupported := w.reply.ErrorCode() == protocol.CodeUnsupportedVersion && w.reply.Status == http.StatusBadRequest
		return w.expect(unsupported || w.isMismatchRefusal(w.reply), headerMismatch)
	})
	for form, change := range map[string]func(*probe.Request, protocol.HeaderParam, string){
		"as it is":             func(*probe.Request, protocol.HeaderParam, string) {},
		"left out":             func(r *probe.Request, p protocol.HeaderParam, _ string) { setParamHeader(r, p) },
		"set to another value": func(r *probe.Request, p protocol.HeaderParam, value string) { setParamHeader(r, p, otherThan(value)) },
		"set to broken base64": func(r *probe.Request, p protocol.HeaderParam, _ string) { setParamHeader(r, p, "=?base64?!!!?=") },
		"in base64":            func(r *probe.Request, p protocol.HeaderParam, value string) { setParamHeader(r, p, inBase64(value)) },
		"and its argument left out": func(r *probe.Request, p protocol.HeaderParam, _ string) {
			setParamHeader(r, p)
			r.Params = r.Params.With("arguments", without(r.Params.Object("arguments"), p.Path))
		},
		"left out, for a null": func(r *probe.Request, p protocol.HeaderParam, _ string) {
			setParamHeader(r, p)
			r.Params = r.Params.With("arguments", with(r.Params.Object("arguments"), p.Path, nil))
		},
	} {
		v.Add(scenario.Working, "the client calls a tool that mirrors an argument, with that header "+form, func() error {
			return w.callMirroring("an argument", func(any) bool { return true }, change)
		})
	}
	v.Add(scenario.Working, "the client calls a tool that mirrors a string, with {string} as the argument and unencoded in the header", func(text string) error {
		isString := func(argument any) bool { _, ok := argument.(string); return ok }
		return w.callMirroring("a string", isString, func(r *probe.Request, p protocol.HeaderParam, _ string) {
			setParamHeader(r, p, text)
			r.Params = r.Params.With("arguments", with(r.Params.Object("arguments"), p.Path, text))
		})
	})
	v.Add(scenario.Working, "the client calls a tool that mirrors an integer, with {string} after it in the header", func(suffix string) error {
		return w.callMirroring("an integer", tree.IsInteger, func(r *probe.Request, p protocol.HeaderParam, value string) {
			setParamHeader(r, p, value+suffix)
		})
	})
}

const headerMismatch = "HTTP 400 with error -32020"

// isMismatchRefusal leaves a server that refuses every mismatch in one wrong way to the rule for Mcp-Method.
func (w *World) isMismatchRefusal(reply probe.Reply) bool {
	if reply.ErrorCode() == protocol.CodeHeaderMismatch && reply.Status == http.StatusBadRequest {
		return true
	}
	usual, err := once(w.Exam, "wrong Mcp-Method", func() (probe.Reply, error) {
		request := probe.Request{Method: protocol.MethodDiscover, Negative: true}
		setHeader(&request, protocol.HeaderMethod, protocol.MethodListTools)
		return w.NewWorld(w.ctx).ask(request)
	})
	return err == nil && usual.Result() == nil && reply.Result() == nil && reply.Status == usual.Status && sameErrorCode(reply, usual)
}

func sameErrorCode(a, b probe.Reply) bool {
	return a.Response.HasErrorCode() == b.Response.HasErrorCode() && a.ErrorCode() == b.ErrorCode()
}

func quickest(calls []toolCall) toolCall {
	return slices.MinFunc(calls, func(a, b toolCall) int {
		return cmp.Or(cmp.Compare(a.took/longEnoughToCancel, b.took/longEnoughToCancel), cmp.Compare(a.name, b.name))
	})
}

func (w *World) useOneOfEach(variations string) error {
	var requests []namedRequest
	// An empty name is left out, since a header that mirrors it cannot be told from a missing one.
	calls, err := w.workout()
	if calls = slices.DeleteFunc(slices.Clone(calls), func(call toolCall) bool { return call.tool.id == "" }); err == nil && len(calls) > 0 {
		requests = append(requests, namedRequest{name: protocol.MethodCallTool, Request: quickest(calls).request})
	}
	if prompt, found := w.firstNamed(protocol.MethodListPrompts); found {
		requests = append(requests, namedRequest{name: protocol.MethodGetPrompt, Request: w.getRequest(prompt)})
	}
	if resource, found := w.firstNamed(protocol.MethodListResources); found {
		requests = append(requests, namedRequest{name: protocol.MethodReadResource, Request: readRequest(resource.id)})
	}
	for i := range requests {
		if err := vary(&requests[i].Request, variations); err != nil {
			return err
		}
	}
	if requests == nil {
		return cmp.Or(w.unusable(), scenario.Skip("the server lists no prompt, no resource, and no tool that the run may call"))
	}
	return w.sendEach(requests)
}

func headerParamsOf(tool entry) []protocol.HeaderParam {
	params, _ := protocol.HeaderParams([]byte(tree.Show(tool.Get("inputSchema")))) // a rule of its own reports the error
	return params
}

func setParamHeader(request *probe.Request, param protocol.HeaderParam, values ...string) {
	setHeader(request, protocol.HeaderParamPrefix+param.Name, values...)
}

// mirrorArguments sets the Mcp-Param headers of a call.
func mirrorArguments(request *probe.Request, tool entry) {
	arguments := []byte(tree.Show(request.Params.Get("arguments")))
	for _, param := range headerParamsOf(tool) {
		if value, present := param.Value(arguments); present {
			setParamHeader(request, param, protocol.EncodeHeaderValue(value))
		}
	}
}

// callMirroring makes one call for each mirrored argument that fits.
func (w *World) callMirroring(kind string, fits func(argument any) bool, change func(*probe.Request, protocol.HeaderParam, string)) error {
	tools, err := w.callableTools()
	if err != nil {
		return err
	}
	var requests []namedRequest
	for _, tool := range tools {
		w.judgeSubject(tool.subject) // one that mirrors nothing has no such flaw
		for _, param := range headerParamsOf(tool.entry) {
			request := w.callRequest(tool, tool.full)
			if value, present := param.Value([]byte(tree.Show(tool.full))); present && fits(tool.full.Get(param.Path...)) {
				request.Negative = true
				change(&request, param, value)
				requests = append(requests, namedRequest{name: tool.subject, detail: param.Name, Request: request})
			}
		}
	}
	if requests == nil {
		return scenario.Skip("no tool that the run may call mirrors %s with x-mcp-header", kind)
	}
	return w.sendEach(w.sampleRequests(requests, "mirrored arguments"))
}

// otherThan returns a value of the same type.
func otherThan(value string) string {
	switch value {
	case "true":
		return "false"
	case "false":
		return "true"
	case "7":
		return "8"
	}
	return "7"
}

func without(object tree.Object, path []string) tree.Object {
	if len(path) > 1 {
		return object.With(path[0], without(object.Object(path[0]), path[1:]))
	}
	object = maps.Clone(object)
	delete(object, path[0])
	return object
}

func with(object tree.Object, path []string, value any) tree.Object {
	if len(path) > 1 {
		value = with(object.Object(path[0]), path[1:], value)
	}
	return object.With(path[0], value)
}
