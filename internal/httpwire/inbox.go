package httpwire

import (
	"context"
	"slices"

	"github.com/mcpconform/mcp-conform/protocol"
)

// inboxSize is how many payloads wait for Receive before reading pauses.
const inboxSize = 256

type delivery struct {
	payload []byte
	err     error
}

// Deliver queues a payload for Receive. It waits for room until ctx or the endpoint ends.
func (e *Endpoint) Deliver(ctx context.Context, payload []byte) {
	e.queue(ctx, delivery{payload: payload})
}

func (e *Endpoint) queue(ctx context.Context, d delivery) {
	select {
	case e.inbox <- d:
	case <-ctx.Done():
	case <-e.life.Done():
	}
}

// Receive returns what is next in the queue: a payload, or a *ReplyError.
func (e *Endpoint) Receive(ctx context.Context) ([]byte, error) {
	if e.life.Err() != nil {
		return nil, ErrClosed
	}
	select {
	case d := <-e.inbox:
		return d.payload, d.err
	case <-e.life.Done():
		return nil, ErrClosed
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Send makes a transport's Send out of its Exchange. It returns when the first payload of the
// reply is queued, because the caller may have to answer that before the rest can come.
func (e *Endpoint) Send(ctx context.Context, message []byte, exchange func(context.Context, []byte, Handler) error) error {
	awaited, oneWay := protocol.RequestIDs(message)
	if oneWay {
		return exchange(ctx, message, nil)
	}
	detached, cancel := context.WithCancel(context.WithoutCancel(ctx))
	first, started := make(chan error, 1), false
	e.Go(detached, func(ctx context.Context) error {
		return exchange(ctx, message, func(payload []byte) bool {
			awaited = stillAwaited(awaited, payload)
			e.Deliver(ctx, payload)
			if !started {
				started = true
				first <- nil
			}
			return len(awaited) == 0
		})
	}, func(err error) {
		defer cancel()
		if !started {
			first <- err
		} else if err != nil {
			for _, id := range awaited {
				e.queue(detached, delivery{err: &ReplyError{ID: id, Err: err}})
			}
		}
	})
	select {
	case err := <-first:
		return err
	case <-ctx.Done():
		cancel()
		return ctx.Err()
	}
}

func stillAwaited(awaited []protocol.ID, payload []byte) []protocol.ID {
	messages, _ := protocol.DecodeBatch(payload) // what cannot be read answers nothing
	return slices.DeleteFunc(awaited, func(id protocol.ID) bool {
		return slices.ContainsFunc(messages, func(m protocol.Message) bool {
			return m.IsResponse() && (m.ID == id || m.ID.IsZero())
		})
	})
}
