package rpc

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/protocol"
)

type progressKey struct{}

type progressWatch struct {
	token  protocol.ID
	handle func(params jsontext.Value)
}

// WithProgress returns a context for one call at a time. Progress notifications that carry token
// go to handle instead of OnNotification: in order, and all before the call returns, unless its
// context ends. The caller puts token in the request's _meta.
func WithProgress(ctx context.Context, token protocol.ID, handle func(params jsontext.Value)) context.Context {
	return context.WithValue(ctx, progressKey{}, progressWatch{token, handle})
}

func (c *Conn) watchProgress(ctx context.Context) (finish func()) {
	watch, ok := ctx.Value(progressKey{}).(progressWatch)
	if !ok {
		return func() {}
	}
	queue := &notifier{handle: func(_ string, params jsontext.Value) { watch.handle(params) }}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.progress[watch.token] != nil {
		return func() {} // a nested call has inherited the context
	}
	c.progress[watch.token] = queue
	return func() {
		c.mu.Lock()
		delete(c.progress, watch.token)
		c.mu.Unlock()
		queue.catchUp(ctx, 0)
	}
}

func (c *Conn) progressQueue(params []byte) *notifier {
	var progress struct {
		Token protocol.ID `json:"progressToken"`
	}
	if protocol.Unmarshal(params, &progress) != nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.progress[progress.Token]
}
