package mcpclient

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/internal/rpc"
	"github.com/mcpconform/mcp-conform/protocol"
)

// request is a call before its era has dressed it.
type request struct {
	method string
	params jsontext.Value // an object without _meta, or nil
	meta   protocol.Meta
	token  protocol.ID    // asks for progress
	inputs jsontext.Value // an object with what a retry adds, or nil
}

func newRequest(method string, params any, meta protocol.Meta) (request, error) {
	encoded, err := protocol.Marshal(params)
	if err != nil {
		return request{}, fmt.Errorf("%s: %w", method, err)
	}
	return request{method: method, params: encoded, meta: meta}, nil
}

// encode returns the params, with the members of the object eraMeta in their _meta. It joins text,
// so that what is the same in every request is encoded once.
func (r request) encode(eraMeta jsontext.Value) (jsontext.Value, error) {
	meta := eraMeta
	if len(r.meta) > 0 || !r.token.IsZero() {
		merged := protocol.Meta{}
		maps.Copy(merged, r.meta)
		if !r.token.IsZero() {
			merged[protocol.MetaProgressToken] = jsontext.Value(r.token.String())
		}
		var err error
		if eraMeta != nil {
			err = protocol.Unmarshal(eraMeta, &merged)
		}
		if err == nil {
			meta, err = protocol.Marshal(merged)
		}
		if err != nil {
			return nil, fmt.Errorf("_meta: %w", err)
		}
	}
	if meta == nil {
		return r.params, nil
	}
	out := append(make([]byte, 0, len(r.params)+len(r.inputs)+len(meta)+len(`{"_meta":}`)), '{')
	for _, object := range [...]jsontext.Value{r.params, r.inputs} {
		if len(object) > len("{}") {
			out = append(append(out, object[1:len(object)-1]...), ',')
		}
	}
	return append(append(append(out, `"_meta":`...), meta...), '}'), nil
}

// sessionFor returns the session, if it is ready and its server has declared what method needs.
func (c *Client) sessionFor(method string) (session, error) {
	s, err := c.session()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", method, err)
	}
	if name, declared := capabilityFor(method, s.server()); !declared && !c.options.SkipCapabilityChecks {
		return nil, fmt.Errorf("%s: %w: the server does not declare %q", method, ErrCapabilityMissing, name)
	}
	return s, nil
}

func capabilityFor(method string, server Server) (name string, declared bool) {
	has := server.Capabilities
	switch method {
	case protocol.MethodListTools, protocol.MethodCallTool:
		return "tools", has.Tools != nil
	case protocol.MethodListPrompts, protocol.MethodGetPrompt:
		return "prompts", has.Prompts != nil
	case protocol.MethodListResources, protocol.MethodListResourceTemplates, protocol.MethodReadResource:
		return "resources", has.Resources != nil
	case protocol.MethodSubscribe, protocol.MethodUnsubscribe:
		return "resources.subscribe", has.Resources != nil && has.Resources.Subscribe
	case protocol.MethodSetLogLevel:
		return "logging", has.Logging != nil
	case protocol.MethodGetTask, protocol.MethodUpdateTask, protocol.MethodCancelTask:
		return protocol.ExtensionTasks, server.offersTasks()
	case protocol.MethodComplete:
		// 2024-11-05 has the method but no capability for it.
		return "completions", has.Completions != nil || server.Revision == protocol.Rev20241105
	}
	return "", true
}

func (s Server) offersTasks() bool {
	return s.Revision.Modern() && s.Capabilities.Extensions[protocol.ExtensionTasks].Kind() == '{'
}

// reply is a result of type R or a demand for input, so that one pass decodes either.
type reply[R any] struct {
	Result        R                                `json:",embed"`
	Type          string                           `json:"resultType"`
	InputRequests map[string]protocol.InputRequest `json:"inputRequests"`
	RequestState  jsontext.Value                   `json:"requestState"`

	text            jsontext.Value
	retried, isTask bool
}

// invoke sends r, and sends it again with input for as long as the server asks for some.
func invoke[R any](ctx context.Context, c *Client, r request) (*reply[R], error) {
	s, err := c.sessionFor(r.method)
	if err != nil {
		return nil, err
	}
	for round := 0; ; round++ {
		answer := &reply[R]{retried: round > 0}
		tracked := c.trackProgress(ctx, &r)
		if answer.text, err = s.call(tracked, r); err != nil {
			return nil, err
		}
		switch err = decodeResult(r.method, answer.text, answer, c.options.OnWarning); {
		case err != nil:
		case answer.Type == "" || answer.Type == "complete" || !s.server().Revision.Modern():
			return answer, nil
		case answer.Type == "task" && r.method == protocol.MethodCallTool && c.options.takesTasksOf(s.server()):
			answer.isTask = true
			return answer, nil
		case answer.Type != "input_required":
			err = badResultError{fmt.Errorf("unknown resultType %.80q", answer.Type)}
		case round >= c.options.MaxRounds:
			err = fmt.Errorf("%w: more than %d", ErrTooManyRounds, c.options.MaxRounds)
		default:
			r.inputs, err = c.gatherInputs(ctx, answer.InputRequests, answer.RequestState)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", r.method, err)
		}
	}
}

// perform is invoke for a caller that needs only the result.
func perform[R any](ctx context.Context, c *Client, r request) (*R, error) {
	answer, err := invoke[R](ctx, c, r)
	if err != nil {
		return nil, err
	}
	return &answer.Result, nil
}

// errInput marks the failure of a handler, which may wrap the error response of another call.
var errInput = errors.New("input")

// gatherInputs returns what a retry adds to the params. The first failure ends it, and nothing is sent.
func (c *Client) gatherInputs(ctx context.Context, wanted map[string]protocol.InputRequest, state jsontext.Value) (jsontext.Value, error) {
	if state.Kind() == 'n' {
		state = nil
	}
	if wanted == nil && state == nil {
		return nil, badResultError{errors.New("it requires input, but has neither inputRequests nor requestState")}
	}
	responses, err := c.answerEach(ctx, wanted)
	if err != nil {
		return nil, err
	}
	return protocol.Marshal(struct {
		Responses map[string]jsontext.Value `json:"inputResponses,omitempty"`
		State     jsontext.Value            `json:"requestState,omitzero"`
	}{responses, state})
}

func (c *Client) answerEach(ctx context.Context, wanted map[string]protocol.InputRequest) (map[string]jsontext.Value, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(c.life, func() { cancel(ErrClosed) })()
	responses := make(map[string]jsontext.Value, len(wanted))
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		response, err := c.answer(ctx, wanted[key].Method, wanted[key].Params)
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if err == nil {
			responses[key], err = rpc.EncodeValue(response)
		}
		if err != nil {
			return nil, fmt.Errorf("%w %.80q: %w", errInput, key, err)
		}
	}
	return responses, nil
}
