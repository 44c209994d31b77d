package steps

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func requestPhrases() []Phrase {
	return []Phrase{
		{"the server declares {string}", `As a Given, skips the scenario without that capability, such as "resources.subscribe".`,
			func(step Written) (Action, error) {
				return func(s *Scene) error { return s.declares(step.Args[0]) }, checkCapability(step.Args[0])
			}},
		{"the tool {string} is listed", "Reads every page of tools/list anew.",
			plain(func(s *Scene, args []string) error { return s.toolIsListed(args[0], true) })},
		{"the tool {string} is not listed", "The opposite.",
			plain(func(s *Scene, args []string) error { return s.toolIsListed(args[0], false) })},
		{"the client calls the tool {string}", "Calls it with no arguments, whatever its hints.",
			plain(func(s *Scene, args []string) error { return s.callTool(args[0], members{}) })},
		{"the client calls the tool {string} with {json}", "The arguments are a JSON object.", withMembers((*Scene).callTool)},
		{"the client calls the tool {string} with:", "A table of names and values, typed by the inputSchema, or JSON in a doc string.", withMembers((*Scene).callTool)},
		{"the client reads the resource {string}", "Reads it by its URI.", plain(func(s *Scene, args []string) error {
			return s.Request(protocol.MethodReadResource, tree.Object{"uri": args[0]})
		})},
		{"the client gets the prompt {string}", "Gets it with no arguments.",
			plain(func(s *Scene, args []string) error { return s.getPrompt(args[0], members{}) })},
		{"the client gets the prompt {string} with {json}", "The arguments are a JSON object.", withMembers((*Scene).getPrompt)},
		{"the client gets the prompt {string} with:", "A table of names and values, or JSON in a doc string.", withMembers((*Scene).getPrompt)},
	}
}

func withMembers(send func(s *Scene, name string, arguments members) error) func(Written) (Action, error) {
	return func(step Written) (Action, error) {
		arguments, err := membersOf(step)
		return func(s *Scene) error { return send(s, step.Args[0], arguments) }, err
	}
}

func (s *Scene) listTools() (*listing, error) {
	l, err := s.listAfresh(protocol.MethodListTools)
	if err == nil {
		s.stage.tools = l.entries
	}
	return l, err
}

func (s *Scene) knownTool(name string) entry {
	if i := slices.IndexFunc(s.stage.tools, func(e entry) bool { return e.is(name) }); i >= 0 {
		return s.stage.tools[i]
	}
	return entry{}
}

// toolNamed returns a tool's definition, which is empty if the server lists none.
func (s *Scene) toolNamed(name string) entry {
	if s.knownTool(name).Object == nil {
		_, _ = s.listTools() // the call will show what is wrong
	}
	return s.knownTool(name)
}

func (s *Scene) toolIsListed(name string, wanted bool) error {
	l, err := s.listTools()
	if err != nil {
		return err
	}
	switch tool := s.knownTool(name); {
	case tool.Object != nil && wanted:
		return nil
	case tool.Object != nil:
		s.cite(tool.page)
		return scenario.Found(flaw.Unexpected, "no "+tool.subject, "it in the list")
	case l.last().Result() == nil:
		s.cite(l.last())
		return scenario.Found(outcomeOf(l.last()), "a list of tools", l.last().String())
	case wanted:
		var names []string
		for _, e := range l.entries {
			names = append(names, e.id)
		}
		return scenario.Found(flaw.Missing, "a "+named("tool", name), "the tools "+tree.Show(names))
	case l.cut:
		return fmt.Errorf("the list had not ended after %d pages", len(l.pages))
	}
	return nil
}

func (s *Scene) callTool(name string, arguments members) error {
	var schema tree.Object
	if s.MayCall != nil && arguments.cells != nil {
		schema = s.toolNamed(name).Object.Object("inputSchema")
	}
	if expected, got := arguments.misfit(schema); expected != "" {
		return scenario.Found(flaw.Undeclared, expected, got)
	}
	return s.Request(protocol.MethodCallTool, tree.Object{"name": name, "arguments": arguments.object(schema)})
}

func (s *Scene) getPrompt(name string, arguments members) error {
	return s.Request(protocol.MethodGetPrompt, tree.Object{"name": name, "arguments": arguments.object(nil)})
}

// maxInputRounds ends a call that asks for input again and again.
const maxInputRounds = 10

// Request sends a request and sees it through every round of input, for the steps that follow to look at.
func (s *Scene) Request(method string, params tree.Object) error {
	request := probe.Request{Method: method, Params: params, MayBeSlow: true}
	if method == protocol.MethodCallTool && s.MayCall == nil {
		return scenario.SkippedError(noToolCalls)
	}
	if method == protocol.MethodCallTool && s.Revision.Modern() && s.Server.Transport == features.HTTP {
		mirrorArguments(&request, s.toolNamed(params.Text("name")))
	}
	s.inputs.forgetRequests()
	s.client.AnswerWith(s.inputs.answer)
	s.tokens = nil
	for range maxInputRounds {
		if err := s.round(request); err != nil {
			return err
		}
		if result := s.reply.Result(); s.Revision.Modern() && result.Text("resultType") == inputRequired {
			request = s.withAnswers(request, result)
			continue
		}
		return s.expect(!s.setup || completes(s.reply), "success, as the step is a Given")
	}
	return scenario.Found(flaw.Unending, "a final result", fmt.Sprintf("a request for input %d times in a row", maxInputRounds))
}

func (s *Scene) round(request probe.Request) error {
	token := "scenario-" + s.client.NewID().String()
	s.tokens = append(s.tokens, token)
	request.Params = request.Params.With("_meta", request.Params.Object("_meta").With(protocol.MetaProgressToken, token))
	switch err := s.sendWork(request); {
	case errors.Is(err, errTooSlow), isSilence(s.reply):
		return s.expect(false, "a response")
	case errors.Is(err, errOutOfReach):
		return fmt.Errorf("%q got %s", request.Method, s.reply)
	default:
		return err
	}
}

// Reply returns the latest reply.
func (s *Scene) Reply() probe.Reply { return s.reply }
