package probe

import (
	"github.com/mcpconform/mcp-conform/internal/traffic"
)

// arrivalMeter counts one HTTP body. The tap holds a body until it is whole, so those that
// arrive side by side need a bound together, ahead of the log's.
type arrivalMeter struct {
	server *Server
	bytes  int64
}

func (m *arrivalMeter) Write(piece []byte) (int, error) {
	m.bytes += int64(len(piece))
	if limit := int64(m.server.MaxTrafficBytes / 2); m.server.arriving.Add(int64(len(piece))) > limit && limit > 0 {
		m.server.abort(traffic.ErrFlood)
		return 0, traffic.ErrFlood
	}
	return len(piece), nil
}

func (m *arrivalMeter) done() { m.server.arriving.Add(-m.bytes) }
