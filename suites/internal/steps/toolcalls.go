package steps

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func (w *World) toolCallSteps(v *scenario.Vocabulary) {
	v.Add(scenario.Shared, "the run may call tools", func() error { return given(w.MayCall != nil, noToolCalls) })
	v.Add(scenario.Working, "the client calls each tool that it may call, with arguments made from its inputSchema", w.callAll)
	v.Add(scenario.Working, `the client calls each tool that it may call and that requires nothing, without "arguments"`, w.callWithoutArguments)
	v.Add(scenario.Working, "the client calls each tool that it may call, without a required argument or with one of the wrong type", w.callInvalidly)
	v.Add(scenario.Shared, "none is refused as an unknown method or an unknown tool", func() error {
		return w.each("the tool to be known", func(reply namedReply) bool { return !isUnknownMethod(reply.Reply) && !disowns(reply.Reply) })
	})
	v.Add(scenario.Shared, "none succeeds", w.noneSucceeds)
	v.Add(scenario.Shared, "none gets a protocol error", func() error {
		return w.each(`a result with "isError": true`, func(reply namedReply) bool {
			return reply.Result() != nil || needsCapability(reply.Reply) || isUnknownMethod(reply.Reply) || reply.ErrorCode() == protocol.CodeHeaderMismatch
		})
	})
	v.Add(scenario.Shared, "the call does not succeed", func() error { return w.expect(!completes(w.reply), "an error") })
}

const unknownTool = `(unknown tool|no such tool|tool not found)`

var onlyUnknownTool = regexp.MustCompile(`(?i)^` + unknownTool + `\.?$`)

// disowns reports whether a refusal says that the tool called does not exist. It looks for the name,
// because a tool that looks up other tools may say the same of its argument.
func disowns(reply probe.Reply) bool {
	if reply.Response == nil || completes(reply) {
		return false
	}
	message := reply.Response.Body.Text("error", "message")
	texts := []string{message}
	for _, block := range reply.Result().Objects("content") {
		texts = append(texts, block.Text("text"))
	}
	name := regexp.QuoteMeta(reply.Exchange.Calls[0].Params().Text("name"))
	namesIt, _ := regexp.MatchString(`(?i)`+unknownTool+`\W+`+name+`(\W|$)|\btool \W?`+name+`\W? not found`, strings.Join(texts, "\n"))
	return namesIt || onlyUnknownTool.MatchString(message)
}

func (w *World) callAll() error {
	calls, err := w.workout()
	var replies []namedReply
	for _, call := range calls {
		if call.plain {
			replies = append(replies, call.namedReply)
		}
	}
	w.keepAll(replies)
	if tools, _ := w.NewWorld(w.ctx).callableTools(); err == nil && len(replies) < len(tools) {
		w.addRemark(fmt.Sprintf("%d of %d tools were too slow, too large or not permitted, and were skipped", len(tools)-len(replies), len(tools)))
	}
	return err
}

func (w *World) callWithoutArguments() error {
	calls, err := w.workout()
	if err != nil {
		return err
	}
	var requests []namedRequest
	for _, call := range calls {
		if call.plain && len(call.tool.least) == 0 && completes(call.Reply) {
			call.request.Params = tree.Object{"name": call.tool.id}
			requests = append(requests, namedRequest{name: call.name, Request: call.request})
		}
	}
	if requests == nil {
		return scenario.Skip("no tool that the run may call works without arguments")
	}
	return w.sendEach(requests)
}

func (w *World) callInvalidly() error {
	calls, err := w.workout()
	if err != nil {
		return err
	}
	var requests []namedRequest
	for _, call := range calls {
		if !call.plain {
			continue
		}
		w.judgeSubject(call.name) // one that constrains nothing has no such flaw
		for _, arguments := range call.tool.input.InvalidArguments() {
			// Which argument it is depends on their order in the schema.
			detail := "wrong-argument"
			if problems, _ := call.tool.input.Validate(arguments); len(problems) > 0 && problems[0].Key.Code == flaw.Missing.Code {
				detail = "missing-argument"
			}
			requests = append(requests, namedRequest{name: call.name, detail: detail, Request: w.callRequest(call.tool, arguments)})
		}
	}
	if requests == nil {
		return scenario.Skip("no tool that the run may call constrains its arguments")
	}
	return w.sendEachOnce("invalid calls", requests)
}

func (w *World) noneSucceeds() error {
	var t tally
	for _, reply := range w.replies {
		if t.seeSubject(reply.name); completes(reply.Reply) {
			t.add(reply.Exchange, flaw.Accepted.Of(reply.detail).In(reply.name), "an error", "a success for the arguments "+reply.Exchange.Calls[0].Params().Describe("arguments"))
		}
	}
	return w.conclude(t, "no request was answered in time")
}
