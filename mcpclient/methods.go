package mcpclient

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/internal/rpc"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport"
)

// CallTool runs a tool. A tool that ran and failed gives a result with IsError, and no error.
// A call that the server may have acted on is never sent again. If the server answers with
// a task, CallTool follows that to its result, and cancels it on giving up.
func (c *Client) CallTool(ctx context.Context, params protocol.CallToolParams) (*protocol.CallToolResult, error) {
	result, task, err := c.StartTool(ctx, params)
	if task != nil {
		return c.followTask(ctx, task.ID)
	}
	return result, err
}

// StartTool is CallTool for a caller that wants a task's id. It returns either a result or a task, as the server chooses.
func (c *Client) StartTool(ctx context.Context, params protocol.CallToolParams) (*protocol.CallToolResult, *protocol.Task, error) {
	r, err := newToolRequest(params)
	if err != nil {
		return nil, nil, err
	}
	answer, err := invoke[protocol.CallToolResult](c.withHeaderParams(ctx, params.Name), c, r)
	if hasCode(err, protocol.CodeHeaderMismatch) && !errors.Is(err, errInput) && c.mirrorsHeaders() {
		// The tool has not been listed yet, or its schema has changed since.
		if _, listErr := c.ListTools(ctx); listErr != nil {
			return nil, nil, errors.Join(err, listErr)
		}
		answer, err = invoke[protocol.CallToolResult](c.withHeaderParams(ctx, params.Name), c, r)
	}
	switch {
	case err != nil:
		return nil, nil, err
	case answer.isTask:
		task, err := c.taskIn(answer.text)
		return nil, task, err
	}
	return &answer.Result, nil, nil
}

// newToolRequest joins text, so that the arguments go out as encoding/json wrote them.
func newToolRequest(params protocol.CallToolParams) (request, error) {
	arguments, err := rpc.EncodeValue(params.Arguments)
	if err != nil {
		return request{}, fmt.Errorf("%s: %w", protocol.MethodCallTool, err)
	}
	if arguments == nil {
		arguments = jsontext.Value("{}") // many servers refuse a call without
	}
	if arguments.Kind() != '{' {
		return request{}, fmt.Errorf("%s: the arguments, of type %T, are not a JSON object; give a struct, a map, or an object's text as a json.RawMessage",
			protocol.MethodCallTool, params.Arguments)
	}
	text := append(make([]byte, 0, len(`{"name":"","arguments":}`)+len(params.Name)+len(arguments)), `{"name":`...)
	text, _ = jsontext.AppendQuote(text, params.Name) // bad UTF-8 becomes U+FFFD
	text = append(append(append(text, `,"arguments":`...), arguments...), '}')
	return request{method: protocol.MethodCallTool, params: text, meta: params.Meta}, nil
}

// mirrorsHeaders is for a client that has had an answer, and so has a session.
func (c *Client) mirrorsHeaders() bool { return (*c.connected.Load()).mirrorsHeaders() }

func (c *Client) withHeaderParams(ctx context.Context, tool string) context.Context {
	if params, ok := c.toolParams.Load(tool); ok {
		return transport.WithHeaderParams(ctx, params.([]protocol.HeaderParam))
	}
	return ctx
}

// ReadResource returns the contents of a resource.
func (c *Client) ReadResource(ctx context.Context, params protocol.ReadResourceParams) (*protocol.ReadResourceResult, error) {
	r, err := newRequest(protocol.MethodReadResource, &protocol.ReadResourceParams{URI: params.URI}, params.Meta)
	if err != nil {
		return nil, err
	}
	answer, err := invoke[protocol.ReadResourceResult](ctx, c, r)
	if err != nil {
		return nil, err
	}
	if answer.retried {
		answer.Result.TTLMs = 0 // it depends on input that is in no cache key
	}
	return &answer.Result, nil
}

// GetPrompt returns a prompt with its arguments filled in.
func (c *Client) GetPrompt(ctx context.Context, params protocol.GetPromptParams) (*protocol.GetPromptResult, error) {
	r, err := newRequest(protocol.MethodGetPrompt, &protocol.GetPromptParams{Name: params.Name, Arguments: params.Arguments}, params.Meta)
	if err != nil {
		return nil, err
	}
	return perform[protocol.GetPromptResult](ctx, c, r)
}

// Complete suggests values for an argument of a prompt or of a resource template.
func (c *Client) Complete(ctx context.Context, params protocol.CompleteParams) (*protocol.CompleteResult, error) {
	meta := params.Meta
	params.Meta = nil
	r, err := newRequest(protocol.MethodComplete, &params, meta)
	if err != nil {
		return nil, err
	}
	return perform[protocol.CompleteResult](ctx, c, r)
}

// Call sends a request that has no method here, such as one of an extension, and decodes its
// result into result, both as encoding/json does. params encodes as an object. Either may be nil.
func (c *Client) Call(ctx context.Context, method string, params, result any) error {
	var parts struct {
		Meta protocol.Meta  `json:"_meta,omitzero"`
		Rest jsontext.Value `json:",embed"`
	}
	encoded, err := rpc.EncodeValue(params)
	if encoded != nil {
		err = protocol.Unmarshal(encoded, &parts)
	}
	if err != nil {
		return fmt.Errorf("%s: params: %w", method, err)
	}
	r := request{method: method, params: parts.Rest, meta: parts.Meta}
	answer, err := invoke[struct {
		Meta protocol.Meta `json:"_meta"`
	}](ctx, c, r)
	if err != nil || result == nil {
		return err
	}
	if err := json.Unmarshal(answer.text, result); err != nil {
		return fmt.Errorf("%s: %w", method, badResultError{err})
	}
	return nil
}

// Ping checks that the server answers: with ping, or from 2026-07-28 with server/discover.
func (c *Client) Ping(ctx context.Context) error {
	s, err := c.sessionFor(protocol.MethodPing)
	if err != nil {
		return err
	}
	return s.ping(ctx)
}

// SetLoggingConfig asks for log messages, which go to Options.OnLog. From 2026-07-28 it sends
// nothing itself, and every later request carries the level.
func (c *Client) SetLoggingConfig(ctx context.Context, config protocol.LoggingConfig) error {
	if !config.Level.Known() {
		return fmt.Errorf("%s: %q is not a log level", protocol.MethodSetLogLevel, config.Level)
	}
	s, err := c.sessionFor(protocol.MethodSetLogLevel)
	if err != nil {
		return err
	}
	return s.setLogLevel(ctx, config.Level)
}

// SubscribeToResource asks for a resource's updates, which go to Options.OnResourceUpdated.
// It returns when the server has agreed. ctx bounds that wait, and not the subscription.
func (c *Client) SubscribeToResource(ctx context.Context, uri string) error {
	s, err := c.sessionFor(protocol.MethodSubscribe)
	if err != nil {
		return err
	}
	return s.subscribe(ctx, uri)
}

// UnsubscribeFromResource undoes SubscribeToResource. Updates that are on their way may still arrive.
func (c *Client) UnsubscribeFromResource(ctx context.Context, uri string) error {
	s, err := c.sessionFor(protocol.MethodUnsubscribe)
	if err != nil {
		return err
	}
	return s.unsubscribe(ctx, uri)
}

// NotifyRootsChanged tells a legacy server that Options.Roots has a new answer. From 2026-07-28
// it does nothing, because the server asks whenever it needs them.
func (c *Client) NotifyRootsChanged(ctx context.Context) error {
	s, err := c.sessionFor(protocol.NotifyRootsChanged)
	if err != nil {
		return err
	}
	if c.options.Roots == nil {
		return fmt.Errorf("%s: %w: Options.Roots is not set", protocol.NotifyRootsChanged, ErrCapabilityMissing)
	}
	return s.rootsChanged(ctx)
}
