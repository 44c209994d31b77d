package faults

import (
	"bufio"
	"context"
	"io"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
	"github.com/mcpconform/mcp-conform/protocol"
)

// withServer is for a mutator that has to look at the server.
func withServer(build func(*server.Server) mutator) mutator {
	return func(s *server.Server) { build(s)(s) }
}

// modernOnly takes the handshake away, for a fault that shows only on a server without one.
func modernOnly(s *server.Server) {
	s.Speak(protocol.LatestModern)
}

// misreading changes a call before the core sees it. The call's header is its own to change.
func misreading(when callFilter, change func(c *server.Call)) mutator {
	return intercept(when, func(c server.Call, next server.Handler) {
		c.Header = c.Header.Clone()
		change(&c)
		next(c)
	})
}

// readingStdin puts a reader of its own between stdin and the server.
func readingStdin(wrap func(in io.Reader) io.Reader) mutator {
	return func(s *server.Server) {
		next := s.Stdio
		s.Stdio = func(ctx context.Context, in io.Reader, out io.Writer) error { return next(ctx, wrap(in), out) }
	}
}

// readingLines changes each line of stdin, newline included. An error from change ends the input.
func readingLines(change func(line []byte) ([]byte, error)) mutator {
	return readingStdin(func(in io.Reader) io.Reader {
		lines := bufio.NewReader(in)
		return &pieceReader{next: func() ([]byte, error) {
			line, err := lines.ReadBytes('\n')
			if err != nil {
				return line, err
			}
			return change(line)
		}}
	})
}

// readingChunks changes what each read of stdin returns.
func readingChunks(change func(chunk []byte) []byte) mutator {
	return readingStdin(func(in io.Reader) io.Reader {
		buffer := make([]byte, 64<<10)
		return &pieceReader{next: func() ([]byte, error) {
			n, err := in.Read(buffer)
			return change(buffer[:n]), err
		}}
	})
}

// pieceReader reads the pieces that next returns, one after another.
type pieceReader struct {
	next func() ([]byte, error)
	rest []byte
	err  error
}

func (r *pieceReader) Read(into []byte) (int, error) {
	for len(r.rest) == 0 {
		if r.err != nil {
			return 0, r.err
		}
		r.rest, r.err = r.next()
	}
	n := copy(into, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}
