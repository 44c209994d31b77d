package wire

import (
	"io"

	"github.com/mcpconform/mcp-conform/transport"
)

type keptOpen struct{ io.Writer }

func (keptOpen) Close() error { return nil }

// NewLines reads and writes a message a line. Closing it closes neither in nor out.
func NewLines(in io.Reader, out io.Writer) *transport.Stream {
	return transport.NewStream(io.NopCloser(in), keptOpen{out}, transport.StreamOptions{})
}
