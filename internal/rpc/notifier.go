package rpc

import (
	"context"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/protocol"
)

// Reading pauses while a handler is this far behind, so that a flood cannot fill memory.
const (
	maxBacklog      = 4096
	maxBacklogBytes = 16 << 20
)

func (c *Conn) notified(ctx context.Context, message protocol.Message) {
	switch message.Method {
	case protocol.NotifyCancelled:
		c.cancelled(message.Params)
	case protocol.NotifyAcknowledged:
		c.acknowledged(message.Params)
	case protocol.NotifyProgress:
		if queue := c.progressQueue(message.Params); queue != nil {
			queue.push(ctx, message)
			return
		}
	}
	c.notifications.push(ctx, message)
}

// notifier runs a handler in order, away from the reader, so that the handler can make calls.
// It has a goroutine only while it has a backlog. A nil notifier drops everything.
type notifier struct {
	handle func(method string, params jsontext.Value)

	mu       sync.Mutex
	backlog  []protocol.Message // the first is being handled
	bytes    int
	handled  int
	advanced chan struct{} // made by a waiter; closed when handled grows
}

func (n *notifier) push(ctx context.Context, message protocol.Message) {
	if n == nil {
		return
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	for len(n.backlog) >= maxBacklog || n.bytes > maxBacklogBytes {
		if !n.wait(ctx) {
			return
		}
	}
	n.backlog = append(n.backlog, message)
	n.bytes += len(message.Method) + len(message.Params)
	if len(n.backlog) == 1 {
		go n.run()
	}
}

func (n *notifier) run() {
	n.mu.Lock()
	defer n.mu.Unlock()
	for len(n.backlog) > 0 {
		message := n.backlog[0]
		n.mu.Unlock()
		n.handle(message.Method, message.Params)
		n.mu.Lock()
		n.backlog[0] = protocol.Message{}
		n.backlog = n.backlog[1:]
		n.bytes -= len(message.Method) + len(message.Params)
		n.handled++
		if n.advanced != nil {
			close(n.advanced)
			n.advanced = nil
		}
	}
}

// wait releases the lock until one more notification is handled. It is false if ctx ends first.
func (n *notifier) wait(ctx context.Context) bool {
	if n.advanced == nil {
		n.advanced = make(chan struct{})
	}
	advanced := n.advanced
	n.mu.Unlock()
	defer n.mu.Lock()
	select {
	case <-advanced:
		return true
	case <-ctx.Done():
		return false
	}
}

// current numbers the notification that is being handled, from one. It is zero if there is none.
func (n *notifier) current() int {
	if n == nil {
		return 0
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if len(n.backlog) == 0 {
		return 0
	}
	return n.handled + 1
}

// catchUp waits for the present backlog, unless the handler is still on notification busyWith:
// then it may be the caller, and waiting would never end.
func (n *notifier) catchUp(ctx context.Context, busyWith int) {
	if n == nil {
		return
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if busyWith > n.handled {
		return
	}
	for goal := n.handled + len(n.backlog); n.handled < goal; {
		if !n.wait(ctx) {
			return
		}
	}
}
