package mcpclient

import (
	"context"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/internal/rpc"
	"github.com/mcpconform/mcp-conform/protocol"
)

type progressKey struct{}

// WithProgress returns a context whose calls ask for progress. handle gets a call's progress in
// order, and all of it before the call returns.
func WithProgress(ctx context.Context, handle func(protocol.Progress)) context.Context {
	return context.WithValue(ctx, progressKey{}, handle)
}

// trackProgress gives r a token of its own if somebody wants its progress.
func (c *Client) trackProgress(ctx context.Context, r *request) context.Context {
	handle, _ := ctx.Value(progressKey{}).(func(protocol.Progress))
	if handle == nil {
		handle = c.options.OnProgress
	}
	if handle == nil {
		return ctx
	}
	r.token = protocol.IntID(c.lastToken.Add(1))
	return c.routeProgress(ctx, r.token, handle)
}

func (c *Client) routeProgress(ctx context.Context, token protocol.ID, handle func(protocol.Progress)) context.Context {
	return rpc.WithProgress(ctx, token, func(params jsontext.Value) { deliver(c, protocol.NotifyProgress, params, handle) })
}

// notificationHandler is nil if nobody listens, so that no stream is opened for nothing.
func (c *Client) notificationHandler() func(method string, params jsontext.Value) {
	o := &c.options
	if o.OnLog == nil && o.OnToolsChanged == nil && o.OnPromptsChanged == nil && o.OnResourcesChanged == nil &&
		o.OnResourceUpdated == nil && o.Elicitation.OnComplete == nil && o.OnNotification == nil {
		return nil
	}
	return c.notified
}

func (c *Client) notified(method string, params jsontext.Value) {
	switch o := &c.options; {
	case method == protocol.NotifyLog && o.OnLog != nil:
		deliver(c, method, params, o.OnLog)
	case method == protocol.NotifyToolsChanged && o.OnToolsChanged != nil:
		o.OnToolsChanged()
	case method == protocol.NotifyPromptsChanged && o.OnPromptsChanged != nil:
		o.OnPromptsChanged()
	case method == protocol.NotifyResourcesChanged && o.OnResourcesChanged != nil:
		o.OnResourcesChanged()
	case method == protocol.NotifyResourceUpdated && o.OnResourceUpdated != nil:
		deliver(c, method, params, func(updated resourceParams) { o.OnResourceUpdated(updated.URI) })
	case method == protocol.NotifyElicitationComplete && o.Elicitation.OnComplete != nil:
		deliver(c, method, params, func(done protocol.ElicitParams) { o.Elicitation.OnComplete(done.ElicitationID) })
	case o.OnNotification != nil:
		o.OnNotification(method, params)
	}
}

func deliver[P any](c *Client, method string, params jsontext.Value, handle func(P)) {
	var decoded P
	if err := protocol.Unmarshal(params, &decoded); err != nil {
		c.options.OnWarning(fmt.Errorf("%s: %w: %w", method, protocol.ErrMalformed, err))
		return
	}
	handle(decoded)
}
