package fakeserver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport"
)

// ServeStdio serves one client, a message a line. It returns nil once in has ended and
// every request is answered, or when the server is closed; and ctx's error when ctx ends.
// It closes neither in nor out, so a read that is under way lasts until in ends.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	return s.stdio(ctx, in, out)
}

func (s *Server) serveLines(ctx context.Context, in io.Reader, out io.Writer) error {
	stream := transport.NewStream(io.NopCloser(in), keptOpen{out}, transport.StreamOptions{})
	defer stream.Close()
	life, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	client := newSession(life)
	defer context.AfterFunc(s.life, client.end)()

	send := func(message []byte) {
		if err := stream.SendBytes(client.life, append(message, '\n')); err != nil && client.life.Err() == nil {
			fail(fmt.Errorf("fakeserver: writing a message: %w", err))
		}
	}
	var requests sync.WaitGroup
	var readErr error
	for client.life.Err() == nil {
		var line []byte
		if line, readErr = stream.Receive(client.life); readErr != nil {
			break
		}
		s.serveLine(line, client, send, &requests)
	}
	requests.Wait()

	if client.life.Err() != nil || errors.Is(readErr, io.EOF) {
		return context.Cause(life)
	}
	return fmt.Errorf("fakeserver: reading a message: %w", readErr)
}

func (s *Server) serveLine(line []byte, client *session, send func([]byte), requests *sync.WaitGroup) {
	p, rejected := parsePayload(line)
	if rejected == nil {
		rejected = p.allowedIn(client)
	}
	switch {
	case rejected != nil:
		send(rejected.encode())
	case p.hasRequest() && p.method() != protocol.MethodInitialize:
		requests.Go(func() { s.deliver(p, client, send) })
	default: // the handshake and notifications take effect before the next line is read
		s.deliver(p, client, send)
	}
}

type keptOpen struct{ io.Writer }

func (keptOpen) Close() error { return nil }
