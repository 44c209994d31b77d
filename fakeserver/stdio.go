package fakeserver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport"
)

// ServeStdio serves one client, a message a line. It returns nil once in has ended and
// every request is answered, or when the server is closed; ctx's error when ctx ends; and
// an [ExitError] when the script exits. A request that waits on the client ends with in.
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
	if s.life.Err() != nil {
		client.end() // the call above is made in the background, too late for a first line
	}

	back := stdioLink{client, func(data []byte) {
		if err := stream.SendBytes(client.life, data); err != nil && client.life.Err() == nil {
			fail(fmt.Errorf("fakeserver: writing a message: %w", err))
		}
	}}
	client.push = back.send
	var requests sync.WaitGroup
	var readErr error
	for client.life.Err() == nil {
		var line []byte
		if line, readErr = stream.Receive(client.life); readErr != nil {
			break
		}
		s.serveLine(line, source{transport: viaStdio, session: client, link: back}, &requests)
	}
	client.endInput()
	requests.Wait()

	switch {
	case s.exited():
		return context.Cause(s.life)
	case client.life.Err() != nil || errors.Is(readErr, io.EOF):
		return context.Cause(life)
	}
	return fmt.Errorf("fakeserver: reading a message: %w", readErr)
}

func (s *Server) serveLine(line []byte, from source, requests *sync.WaitGroup) {
	p, rejected := parsePayload(line)
	records := s.journal.add(Received{Body: line}, p.messages)
	if rejected == nil {
		rejected = p.allowedIn(from.session)
	}
	if rejected != nil {
		from.link.send(rejected.encode())
		return
	}
	first, shaken := p.messages[0], from.session.revision() != ""
	// With no handshake behind it, only a modern request could be served: it is told what it lacks.
	unheralded := s.speaksModern() && !shaken && first.Method != protocol.MethodInitialize && first.Method != protocol.MethodPing
	d := s.accept(p, from, !p.batch && (unheralded || s.isModern(first, metaOf(first), shaken)), records)
	if p.hasRequest() && (p.method() != protocol.MethodInitialize || s.scriptsHandshake()) {
		requests.Go(d.run)
	} else { // the handshake and notifications take effect before the next line is read
		d.run()
	}
}

// scriptsHandshake reports whether initialize may have to wait for a later line.
func (s *Server) scriptsHandshake() bool {
	return slices.ContainsFunc(s.script.Reactions, func(r Reaction) bool {
		return r.When.Method == protocol.MethodInitialize && slices.ContainsFunc(r.Steps, Step.awaitsClient)
	})
}

// stdioLink has no head to shape and no stream to close.
type stdioLink struct {
	client *session
	write  func(data []byte)
}

func (l stdioLink) send(message []byte)     { l.write(append(message, '\n')) }
func (l stdioLink) raw(data []byte)         { l.write(data) }
func (l stdioLink) cut()                    { l.client.end() }
func (stdioLink) setStatus(int)             {}
func (stdioLink) setHeader(_, _ string)     {}
func (stdioLink) begin()                    {}
func (stdioLink) closeStream(time.Duration) {}

type keptOpen struct{ io.Writer }

func (keptOpen) Close() error { return nil }
