package steps

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// Called is given by the steps that see a request through, as a host would.
const Called scenario.Fact = `a call to look at: put "the client calls the tool …", "… gets the prompt …" or "… reads the resource …" before it`

// Calling are the traits of a step that uses [Call].
var Calling = scenario.Traits{Phase: scenario.Working, Gives: []scenario.Fact{judge.Replies, Called}}

func calls() []step {
	call := func(phrase, help string, send func(c *judge.Case, w *written, name string, arguments members) error) step {
		return step{Phrase: phrase, Help: help, Traits: Calling, Bind: func(w *written) (_ action, err error) {
			var arguments members
			if len(w.Args) > 1 || strings.HasSuffix(phrase, ":") {
				arguments, err = membersOf(w)
			}
			name := w.Arg(0)
			return func(c *judge.Case) error { return send(c, w, name, arguments) }, err
		}}
	}
	return []step{
		call("the client calls the tool {string}", `Calls it with no arguments, whatever its hints. In any step, "the client "NAME"" is another client, with a session or a process of its own.`, callTool),
		call("the client calls the tool {string} with {json}", "The arguments are a JSON object.", callTool),
		call("the client calls the tool {string} with:", "A table of names and values, typed by the inputSchema, or JSON in a doc string.", callTool),
		call("the client reads the resource {string}", "Reads it by its URI.", func(c *judge.Case, w *written, uri string, _ members) error {
			return Call(c, w, protocol.MethodReadResource, tree.Object{"uri": uri})
		}),
		call("the client gets the prompt {string}", "Gets it with no arguments.", getPrompt),
		call("the client gets the prompt {string} with {json}", "The arguments are a JSON object.", getPrompt),
		call("the client gets the prompt {string} with:", "A table of names and values, or JSON in a doc string.", getPrompt),
	}
}

// knownTools are the tools as a user's scenario last listed them.
type knownTools struct{ *inventory.Listing }

// ToolNamed returns a tool's definition, which is empty if the server lists none.
func ToolNamed(c *judge.Case, name string) (tool inventory.Entry) {
	if !c.Custom || c.Traffic != nil { // a passive step may send nothing
		if listed, err := c.Offered().Offered(c.Ctx, protocol.MethodListTools); err == nil {
			tool, _ = listed.Find(name)
		}
		return tool
	}
	known := judge.PerRun[knownTools](c)
	if known.Listing != nil {
		tool, _ = known.Find(name)
	}
	if tool.Object == nil {
		known.Listing, _ = c.Inventory().Read(c.Conn, protocol.MethodListTools) // the call will show what is wrong
		tool, _ = known.Find(name)
	}
	return tool
}

func callTool(c *judge.Case, w *written, name string, arguments members) error {
	var schema tree.Object
	if c.Inventory().MayCall != nil && arguments.cells != nil {
		schema = ToolNamed(c, name).Object.Object("inputSchema")
	}
	if expected, got := arguments.misfit(schema); expected != "" {
		return scenario.Found(flaw.Undeclared, expected, got)
	}
	return Call(c, w, protocol.MethodCallTool, tree.Object{"name": name, "arguments": arguments.object(schema)})
}

func getPrompt(c *judge.Case, w *written, name string, arguments members) error {
	return Call(c, w, protocol.MethodGetPrompt, tree.Object{"name": name, "arguments": arguments.object(nil)})
}

// prepareCall gives a tools/call what any needs: the user's consent, and the headers that mirror its arguments.
func prepareCall(c *judge.Case, request *probe.Request) error {
	switch offered := c.Inventory(); {
	case request.Method != protocol.MethodCallTool:
	case offered.MayCall == nil:
		return inventory.ErrNoToolCalls
	case offered.MirrorsArguments():
		offered.MirrorArguments(request, ToolNamed(c, request.Params.Text("name")))
	}
	return nil
}

// maxInputRounds ends a call that asks for input again and again.
const maxInputRounds = 10

// Call sends a request and sees it through every round of input, for the steps that follow to look at.
func Call(c *judge.Case, w *written, method string, params tree.Object) error {
	request := probe.Request{Method: method, Params: params, MayBeSlow: true}
	client, err := c.Conn.Client()
	if err = cmp.Or(err, prepareCall(c, &request)); err != nil {
		return err
	}
	state := workflowOf(c)
	state.inputs.forgetRequests()
	state.tokens = nil
	client.AnswerWith(state.inputs.answer)
	for range maxInputRounds {
		token := "scenario-" + client.NewID().String()
		state.tokens = append(state.tokens, token)
		request.Params = request.Params.With("_meta", request.Params.Object("_meta").With(protocol.MetaProgressToken, token))
		switch err := c.Send(request); {
		case errors.Is(err, conns.ErrTooSlow), errors.Is(c.Reply().Err, probe.ErrNoOutcome), conns.IsSilence(c.Reply()):
			return c.Expect(false, "a response")
		case errors.Is(err, conns.ErrOutOfReach):
			return fmt.Errorf("%q got %s", method, c.Reply())
		case err != nil:
			return err
		case request.Capabilities == nil && c.Reply().WantsTasks() && reflect.DeepEqual(client.Capabilities, conns.EveryCapability()):
			// Not from the start: a tool that may choose sends no progress and no logs as a task.
			request.Capabilities = probe.WithExtension(client.Capabilities, protocol.ExtensionTasks, tree.Object{})
			continue
		case !c.Revision.Modern() || !c.Reply().AsksForInput():
			return c.Expect(w.Keyword != "Given" || c.Reply().IsSuccess(), "success, as the step is a Given")
		}
		request = client.Retry(request, c.Reply().Result())
	}
	return scenario.Found(flaw.Unending, "a final result", fmt.Sprintf("a request for input %d times in a row", maxInputRounds))
}
