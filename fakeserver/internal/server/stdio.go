package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/protocol"
)

func (s *Server) serveLines(ctx context.Context, in io.Reader, out io.Writer) error {
	stream := wire.NewLines(in, out)
	defer stream.Close()
	life, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	client := NewSession(life)
	defer context.AfterFunc(s.Life, client.End)()
	if s.Life.Err() != nil {
		client.End() // the call above is made in the background, too late for a first line
	}

	back := stdioLink{client, func(data []byte) {
		if err := stream.SendBytes(client.Life, data); err != nil && client.Life.Err() == nil {
			fail(fmt.Errorf("fakeserver: writing a message: %w", err))
		}
	}}
	client.Push = back.Send
	var requests sync.WaitGroup
	var readErr error
	for client.Life.Err() == nil {
		var line []byte
		if line, readErr = stream.Receive(client.Life); readErr != nil {
			break
		}
		s.serveLine(line, source{Transport: ViaStdio, Session: client, Link: back}, &requests)
	}
	client.endInput()
	requests.Wait()

	switch {
	case s.exited():
		return context.Cause(s.Life)
	case client.Life.Err() != nil || errors.Is(readErr, io.EOF):
		return context.Cause(life)
	}
	return fmt.Errorf("fakeserver: reading a message: %w", readErr)
}

func (s *Server) serveLine(line []byte, from source, requests *sync.WaitGroup) {
	p, rejected := wire.ParsePayload(line)
	records := s.Journal.Add(Record{Body: line}, p.Messages)
	if rejected == nil {
		rejected = from.Session.checkBatch(p)
	}
	if rejected != nil {
		from.Link.Send(rejected.Encode())
		return
	}
	first, shaken := p.Messages[0], from.Session.revision() != ""
	// With no handshake behind it, only a modern request could be served: it is told what it lacks.
	unheralded := s.speaksModern() && !shaken && first.Method != protocol.MethodInitialize && first.Method != protocol.MethodPing
	d := s.accept(p, from, !p.Batch && (unheralded || s.isModern(first, MetaOf(first), shaken)), records)
	if p.HasRequest() && (p.Method() != protocol.MethodInitialize || s.responder.HandshakeWaits()) {
		requests.Go(d.run)
	} else { // the handshake and notifications take effect before the next line is read
		d.run()
	}
}

// stdioLink has no head to shape and no stream to close.
type stdioLink struct {
	client *Session
	write  func(data []byte)
}

func (l stdioLink) Send(message []byte)     { l.write(append(message, '\n')) }
func (l stdioLink) Raw(data []byte)         { l.write(data) }
func (l stdioLink) Cut()                    { l.client.End() }
func (stdioLink) SetStatus(int)             {}
func (stdioLink) SetHeader(_, _ string)     {}
func (stdioLink) Begin()                    {}
func (stdioLink) CloseStream(time.Duration) {}
