// Package rpc is the client's side of JSON-RPC for both eras: it matches responses to requests,
// delivers notifications in order, answers the server's requests and cancels abandoned calls.
package rpc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport"
)

// Options adjust a Conn. The zero value is ready to use.
type Options struct {
	// Timeout bounds a call whose context has no deadline. Zero means no bound.
	Timeout time.Duration
	// OnNotification gets the server's notifications one at a time, in order. It may make calls.
	OnNotification func(method string, params jsontext.Value)
	// OnRequest answers the server's requests other than ping, each on a goroutine of its own.
	// The server sees a *protocol.Error as it is, and any other error as a bare internal error.
	OnRequest func(ctx context.Context, method string, params jsontext.Value) (result any, err error)
	// IgnoreRequests answers none, not even ping: from 2026-07-28 a client sends no responses.
	IgnoreRequests bool
}

// Conn is a JSON-RPC conversation over one transport. It is safe for concurrent use.
type Conn struct {
	transport     transport.Transport
	exchanger     transport.Exchanger // nil unless the transport is one
	options       Options
	notifications *notifier // nil without OnNotification

	life       context.Context // its cause is why the conversation ended
	end        context.CancelCauseFunc
	readerDone chan struct{}
	notices    sync.WaitGroup // cancellations on their way out

	mu       sync.Mutex
	lastID   int64
	calls    map[protocol.ID]*call // by request id; the zero ID holds the call that takes a null one
	progress map[protocol.ID]*notifier
	serving  map[protocol.ID]context.CancelFunc
}

// NewConn starts to read from t.
func NewConn(t transport.Transport, options Options) *Conn {
	c := &Conn{
		transport: t, options: options, readerDone: make(chan struct{}),
		calls:    map[protocol.ID]*call{},
		progress: map[protocol.ID]*notifier{},
		serving:  map[protocol.ID]context.CancelFunc{},
	}
	c.exchanger, _ = t.(transport.Exchanger)
	c.life, c.end = context.WithCancelCause(context.Background())
	if options.OnNotification != nil {
		c.notifications = &notifier{handle: options.OnNotification}
	}
	go c.read()
	return c
}

// Err returns nil while the conversation lasts, and then an error that matches transport.ErrClosed.
func (c *Conn) Err() error { return context.Cause(c.life) }

// Detach ends the conversation but leaves the transport open, for another Conn to take over.
// Calls in flight on an Exchanger run on.
func (c *Conn) Detach() {
	c.stop()
	<-c.readerDone
}

func (c *Conn) stop() {
	c.mu.Lock() // no cancellation starts after this
	c.end(transport.ErrClosed)
	c.mu.Unlock()
	c.notices.Wait()
}

// Close fails the calls in flight and closes the transport. It does not wait for handlers,
// so they may call it.
func (c *Conn) Close() error {
	c.stop()
	err := c.transport.Close()
	<-c.readerDone
	return err
}

func (c *Conn) read() {
	defer close(c.readerDone)
	for c.life.Err() == nil {
		payload, err := c.transport.Receive(c.life)
		if err == nil {
			c.route(c.life, payload, nil)
		} else if broken, ok := errors.AsType[*transport.ReplyError](err); ok {
			c.fail(broken.ID, broken.Err)
		} else if errors.Is(err, transport.ErrClosed) {
			c.end(err)
		} else {
			c.end(fmt.Errorf("%w: %w", transport.ErrClosed, err))
		}
	}
}

// route hands a message, or each of a batch, to whoever waits for it. owner is the call in
// whose HTTP reply it came, if any.
func (c *Conn) route(ctx context.Context, payload jsontext.Value, owner *call) {
	// Some Windows runtimes start their output with a byte-order mark.
	payload = bytes.TrimPrefix(payload, []byte("\ufeff"))
	if payload.Kind() != '[' {
		c.routeOne(ctx, payload, owner)
		return
	}
	var batch []jsontext.Value
	if protocol.Unmarshal(payload, &batch) == nil {
		for _, item := range batch {
			c.routeOne(ctx, item, owner)
		}
	}
}

func (c *Conn) routeOne(ctx context.Context, text []byte, owner *call) {
	message, err := protocol.Decode(text)
	switch {
	case err != nil:
		c.failAddressee(text, err)
	case message.IsResponse():
		c.settle(message, text, owner)
	case message.IsRequest():
		c.serve(message)
	default:
		c.notified(ctx, message)
	}
}

// failAddressee spares a call the wait for a response that came, but malformed. Other noise,
// such as a banner or a JSON log line on stdout, is skipped.
func (c *Conn) failAddressee(text []byte, cause error) {
	var envelope struct {
		Version string         `json:"jsonrpc"`
		ID      protocol.ID    `json:"id"`
		Method  jsontext.Value `json:"method"`
	}
	_ = protocol.Unmarshal(text, &envelope) // the members before the flaw are enough
	if envelope.Version != "" && envelope.Method == nil && !envelope.ID.IsZero() {
		c.fail(envelope.ID, cause)
	}
}

// Notify sends a notification.
func (c *Conn) Notify(ctx context.Context, method string, params jsontext.Value) error {
	return c.sendOneWay(ctx, protocol.Message{Method: method, Params: params}.Encode())
}

func (c *Conn) sendOneWay(ctx context.Context, text []byte) error {
	if err := c.Err(); err != nil {
		return err
	}
	ctx, cancel := c.bound(ctx)
	defer cancel()
	return c.transport.Send(ctx, text)
}

func (c *Conn) bound(ctx context.Context) (context.Context, context.CancelFunc) {
	if _, has := ctx.Deadline(); has || c.options.Timeout <= 0 {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, c.options.Timeout)
}
