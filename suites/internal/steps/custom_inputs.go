package steps

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func inputPhrases() []Phrase {
	return []Phrase{
		{`the model will answer "{text}"`, "The answer to a sampling request. Several are given in order, and the last one repeats.",
			plain(func(s *Scene, args []string) error {
				result := probe.AnswerTo(protocol.MethodCreateMessage, everyCapability()).With("content", tree.Object{"type": "text", "text": args[0]})
				return s.inputs.prepare(protocol.MethodCreateMessage, func(tree.Object) tree.Object { return result })
			})},
		{"the user will accept with {json}", "The answer to an elicitation request, as a JSON object.", userAccepts},
		{"the user will accept with:", "A table of names and values, typed by the requestedSchema, or JSON in a doc string.", userAccepts},
		{"the user will accept", "Accepts with no content, as for a URL.", userWill("accept")},
		{"the user will decline", "Also what happens if the scenario gives no answer.", userWill("decline")},
		{"the user will cancel", "Dismisses the elicitation request.", userWill("cancel")},
		{`the model was asked "{text}"`, "A message or the system prompt of a sampling request contains the text.",
			plain(func(s *Scene, args []string) error { return s.wasAsked(protocol.MethodCreateMessage, args[0]) })},
		{`the user was asked "{text}"`, "The message of an elicitation request contains the text.",
			plain(func(s *Scene, args []string) error { return s.wasAsked(protocol.MethodElicit, args[0]) })},
		{"the request for input has {json} at {string}", "Looks into the params of the latest sampling or elicitation request.", askedValueIs},
		{"the server asked for no input", "The latest call brought no sampling or elicitation request.", plain(func(s *Scene, _ []string) error {
			if asked := s.inputs.requests(); asked != nil {
				return scenario.Found(flaw.Unexpected, "no request for input", asked[0].method)
			}
			return nil
		})},
	}
}

func userAccepts(step Written) (Action, error) {
	content, err := membersOf(step)
	return func(s *Scene) error {
		return s.inputs.prepare(protocol.MethodElicit, func(params tree.Object) tree.Object {
			return tree.Object{"action": "accept", "content": content.object(params.Object("requestedSchema"))}
		})
	}, err
}

func userWill(action string) func(Written) (Action, error) {
	return plain(func(s *Scene, _ []string) error {
		return s.inputs.prepare(protocol.MethodElicit, func(tree.Object) tree.Object { return tree.Object{"action": action} })
	})
}

// inputs are a scenario's answers, and what the server asked. In the handshake era
// it asks on the goroutine that reads.
type inputs struct {
	mu      sync.Mutex
	waiting map[string][]inputAnswer // by method
	latest  map[string]inputAnswer
	asked   []inputRequest
}

type inputAnswer func(params tree.Object) tree.Object

type inputRequest struct {
	method string
	params tree.Object
}

func (in *inputs) prepare(method string, answer inputAnswer) error {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.waiting == nil {
		in.waiting, in.latest = map[string][]inputAnswer{}, map[string]inputAnswer{}
	}
	in.waiting[method] = append(in.waiting[method], answer)
	return nil
}

func (in *inputs) answer(method string, params tree.Object) tree.Object {
	in.mu.Lock()
	defer in.mu.Unlock()
	if method == protocol.MethodCreateMessage || method == protocol.MethodElicit {
		in.asked = append(in.asked, inputRequest{method, params})
	}
	if waiting := in.waiting[method]; len(waiting) > 0 {
		in.latest[method], in.waiting[method] = waiting[0], waiting[1:]
	}
	if answer := in.latest[method]; answer != nil {
		return answer(params)
	}
	return nil
}

func (in *inputs) requests() []inputRequest {
	in.mu.Lock()
	defer in.mu.Unlock()
	return slices.Clone(in.asked)
}

func (in *inputs) forgetRequests() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.asked = nil
}

// withAnswers returns request again, with the answers to an input-required result, in the order of their keys.
func (s *Scene) withAnswers(request probe.Request, result tree.Object) probe.Request {
	request = retryOf(request, result, nil)
	asked, responses := result.Object("inputRequests"), tree.Object{}
	for _, key := range slices.Sorted(maps.Keys(asked)) {
		if answer := s.client.Answer(asked.Text(key, "method"), asked.Object(key, "params")); answer != nil {
			responses[key] = answer
		}
	}
	request.Params["inputResponses"] = responses
	return request
}

func (s *Scene) wasAsked(method, wanted string) error {
	key, got := flaw.Missing, "no such request"
	for _, request := range s.inputs.requests() {
		if request.method != method {
			continue
		}
		params := request.params
		text := strings.TrimSpace(strings.Join([]string{params.Text("message"), params.Text("systemPrompt"), textOf(params)}, "\n"))
		if strings.Contains(text, wanted) {
			return nil
		}
		key, got = flaw.WrongValue, fmt.Sprintf("%q", text)
	}
	return scenario.Found(key, fmt.Sprintf("%s with %q", method, wanted), got)
}

func askedValueIs(step Written) (Action, error) {
	check, err := valueCheck(step.Args[1], step.Args[0])
	return func(s *Scene) error {
		asked := s.inputs.requests()
		if asked == nil {
			return scenario.Found(flaw.Missing, "a request for input", "none")
		}
		return check(asked[len(asked)-1].params)
	}, err
}
