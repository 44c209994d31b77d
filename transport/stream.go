package transport

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/internal/gather"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// StreamOptions adjust a Stream or a Process. The zero value is ready to use.
type StreamOptions struct {
	// MaxMessageBytes bounds one line. Zero means DefaultMaxMessageBytes.
	MaxMessageBytes int
	// Tap, if set, records what crosses the stream.
	Tap *transcript.Tap
}

// Stream carries one message a line over a pair of byte streams, as the stdio transport does.
type Stream struct {
	in      io.ReadCloser
	out     io.WriteCloser
	tap     *transcript.Tap
	lines   chan []byte // closed when reading ends, after readErr is set
	readErr error
	writing chan struct{} // a lock that a context can stop waiting for
	// writeNow, if set, spares a write that need not wait the detour through a goroutine.
	writeNow func(data []byte) (rest []byte)
	closed   chan struct{}
	close    sync.Once
}

// NewStream returns a Stream that reads from in and writes to out. Close closes both.
func NewStream(in io.ReadCloser, out io.WriteCloser, options StreamOptions) *Stream {
	s := &Stream{
		in: in, out: out, tap: options.Tap,
		lines: make(chan []byte), writing: make(chan struct{}, 1), closed: make(chan struct{}),
	}
	go s.readLoop(cmp.Or(options.MaxMessageBytes, DefaultMaxMessageBytes))
	return s
}

// Pipe returns the two ends of a connection in memory.
func Pipe() (client, server *Stream) {
	clientIn, serverOut := io.Pipe()
	serverIn, clientOut := io.Pipe()
	return NewStream(clientIn, clientOut, StreamOptions{}), NewStream(serverIn, serverOut, StreamOptions{})
}

// Send writes message as one line. JSON has line breaks only as white space, so they become spaces.
func (s *Stream) Send(ctx context.Context, message []byte) error {
	line := append(append(make([]byte, 0, len(message)+1), message...), '\n')
	for i, c := range message {
		if c == '\n' || c == '\r' {
			line[i] = ' '
		}
	}
	return s.SendBytes(ctx, line)
}

// SendBytes writes data as it is, in one write, with no framing. A write that has begun
// is finished even if ctx ends, so that no half line spoils the next one.
func (s *Stream) SendBytes(ctx context.Context, data []byte) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case s.writing <- struct{}{}:
	case <-s.closed:
		return ErrClosed
	case <-ctx.Done():
		return ctx.Err()
	}
	select {
	case <-s.closed: // the select above may have had the choice
		return ErrClosed
	default:
	}
	s.tap.Record(transcript.Entry{Kind: transcript.Sent, Data: data, Mark: transcript.MarkFrom(ctx)})
	if s.writeNow != nil {
		if data = s.writeNow(data); len(data) == 0 {
			<-s.writing
			return nil
		}
	}
	return s.writeLater(ctx, data)
}

// writeLater writes in the background, so that the caller can stop waiting. It releases s.writing.
func (s *Stream) writeLater(ctx context.Context, data []byte) error {
	done := make(chan error, 1)
	go func() {
		_, err := s.out.Write(data)
		if err != nil {
			err = fmt.Errorf("%w: %w", ErrClosed, err)
		}
		<-s.writing
		done <- err
	}()
	select {
	case err := <-done:
		return err
	case <-s.closed:
		return ErrClosed
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Receive returns the next line that is not blank, without its line ending.
func (s *Stream) Receive(ctx context.Context) ([]byte, error) {
	select {
	case line, ok := <-s.lines:
		if !ok {
			return nil, s.readErr
		}
		return line, nil
	case <-s.closed:
		return nil, ErrClosed
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// CloseWrite ends the outgoing direction only: the peer reads end-of-file.
func (s *Stream) CloseWrite() error { return s.out.Close() }

// Close ends both directions.
func (s *Stream) Close() error {
	s.close.Do(func() {
		close(s.closed)
		// Either end may be closed already, by CloseWrite or because the peer is gone.
		_ = s.out.Close()
		_ = s.in.Close()
	})
	return nil
}

func (s *Stream) readLoop(maxBytes int) {
	defer close(s.lines)
	reader := bufio.NewReaderSize(s.in, 64<<10)
	for {
		line, err := readLine(reader, maxBytes)
		if len(line) > 0 {
			s.tap.Record(transcript.Entry{Kind: transcript.Received, Data: line})
		}
		if len(bytes.TrimSpace(line)) > 0 {
			select {
			case s.lines <- bytes.TrimRight(line, "\r\n"):
			case <-s.closed:
			}
		}
		if err != nil {
			s.readErr = fmt.Errorf("%w: %w", ErrClosed, err)
			return
		}
	}
}

// readLine returns the next line with its ending. A last line, or a whole object, may have none.
func readLine(reader *bufio.Reader, maxBytes int) ([]byte, error) {
	// A whole object is not held back for its newline, which a faulty server never sends.
	if _, err := reader.Peek(1); err != nil {
		return nil, err
	}
	if buffered, _ := reader.Peek(min(reader.Buffered(), maxBytes)); isBareObject(buffered) {
		line := bytes.Clone(buffered)
		_, err := reader.Discard(len(line))
		return line, err
	}
	var line gather.Buffer
	for {
		part, err := reader.ReadSlice('\n')
		if line.Len()+len(part) > maxBytes {
			return nil, fmt.Errorf("%w: a line of over %d bytes", ErrTooLarge, maxBytes)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line.Finish(part), err
		}
		line.Add(part)
	}
}

func isBareObject(text []byte) bool {
	return bytes.HasSuffix(text, []byte("}")) && bytes.IndexByte(text, '\n') < 0 && jsontext.Value(text).IsValid()
}
