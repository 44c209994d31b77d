package faults

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/protocol"
)

func stdioFaults() []Fault {
	return []Fault{
		{"stdout-banner", "stdout-only-messages", onStdio,
			"Prints a banner to stdout as it starts.",
			printing("fakeserver 1.0.0 is running on stdio\n", "")},
		{"stdout-farewell", "stdout-only-messages", onStdio,
			"Prints a line to stdout as it exits.",
			printing("", "Shutting down\n")},
		{"stdout-json-log", "stdout-only-messages", onStdio,
			"Prints a JSON log line to stdout as it starts.",
			printing(`{"level":"info","msg":"server started"}`+"\n", "")},
		{"stdout-debug-print", "stdout-only-messages", onStdio,
			"Prints a line of text to stdout ahead of every message.",
			reframingLines(func(_ int, line []byte) []byte { return append([]byte("DEBUG sending a reply\n"), line...) })},
		{"stdout-content-length", "stdout-only-messages", onStdio,
			"Puts a Content-Length header ahead of every message, as a language server does.",
			reframingLines(func(_ int, line []byte) []byte {
				return fmt.Appendf(nil, "Content-Length: %d\r\n\r\n%s", len(line), line)
			})},

		{"stdout-indented", "stdout-one-per-line", onStdio,
			"Indents every message over several lines.",
			reframingLines(func(_ int, line []byte) []byte {
				message := jsontext.Value(bytes.Clone(line))
				if message.Indent() != nil {
					return line
				}
				return append(message, '\n')
			})},
		// The next two spare later messages, which would run together when requests overlap.
		{"stdout-no-newline", "stdout-one-per-line", onStdio,
			"Writes no newline after its first message.",
			reframingFirstLine(func(line []byte) []byte { return bytes.TrimSuffix(line, []byte("\n")) })},
		{"stdout-two-on-a-line", "stdout-one-per-line", onStdio,
			"Writes a notification on the same line as its first message.",
			reframingFirstLine(func(line []byte) []byte { return slices.Concat([]byte(idleNotification), line) })},

		{"stdout-double-newline", "stdout-blank-lines", onStdio,
			"Ends every message with two newlines.",
			reframingLines(func(_ int, line []byte) []byte { return slices.Concat(line, []byte("\n")) })},

		{"stdin-not-buffered", "stdin-split-message", onStdio,
			"Takes the end of each read for the end of a line.",
			readingChunks(func(chunk []byte) []byte {
				if len(chunk) == 0 || bytes.HasSuffix(chunk, []byte("\n")) {
					return chunk
				}
				return slices.Concat(chunk, []byte("\n"))
			})},
		{"stdin-burst-dropped", "stdin-coalesced-messages", onStdio,
			"Drops what one read brings beyond 20 messages of a method.",
			readingChunks(func(chunk []byte) (kept []byte) {
				// A lower limit would drop concurrent requests too, and trip rules at random.
				counts := map[string]int{}
				for line := range bytes.Lines(chunk) {
					method := wire.Text(jsonmatch.Lookup(line, "method"))
					if counts[method]++; counts[method] <= 20 {
						kept = append(kept, line...)
					}
				}
				return kept
			})},

		{"outlives-stdin", "stdin-eof-exit", onStdio.from(protocol.Rev20260728),
			"Has no handshake, and goes on running for a minute after stdin has closed.",
			both(modernOnly, lingering)},
		{"outlives-stdin-legacy", "stdin-eof-exit-legacy", onStdio.legacy(),
			"Goes on running for a minute after stdin has closed.",
			lingering},
	}
}

func lingering(s *server.Server) {
	next := s.Stdio
	s.Stdio = func(ctx context.Context, in io.Reader, out io.Writer) error {
		err := next(ctx, in, out)
		select {
		case <-time.After(time.Minute):
		case <-ctx.Done():
		case <-s.Life.Done():
		}
		return err
	}
}

// printing writes text to stdout before and after a client is served.
func printing(before, after string) mutator {
	return func(s *server.Server) {
		next := s.Stdio
		s.Stdio = func(ctx context.Context, in io.Reader, out io.Writer) error {
			if err := writeText(out, before); err != nil {
				return err
			}
			return errors.Join(next(ctx, in, out), writeText(out, after))
		}
	}
}

func writeText(out io.Writer, text string) error {
	if text == "" {
		return nil // even an empty write waits for a reader on an io.Pipe
	}
	_, err := io.WriteString(out, text)
	return err
}

// reframingLines changes each line of stdout, newline included. Lines count from 1.
func reframingLines(change func(number int, line []byte) []byte) mutator {
	return func(s *server.Server) {
		next := s.Stdio
		s.Stdio = func(ctx context.Context, in io.Reader, out io.Writer) error {
			number := 0
			return next(ctx, in, reframer{out, func(line []byte) []byte {
				number++
				return change(number, line)
			}})
		}
	}
}

func reframingFirstLine(change func(line []byte) []byte) mutator {
	return reframingLines(func(number int, line []byte) []byte {
		if number > 1 {
			return line
		}
		return change(line)
	})
}
