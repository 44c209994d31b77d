package probe

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/mcpconform/mcp-conform/protocol"
)

// pace is how long clients wait for what the run's other clients may be holding.
type pace struct {
	settlesLate          atomic.Bool
	spacesStreams, alone atomic.Bool
	lastHangUp           atomic.Int64 // of an event stream, in Unix nanoseconds
	firstStart           atomic.Int64 // how long the first process took to answer
}

// SetAlone says whether a further connection gets all its time to open. Beside other scenarios it does not,
// since it may be waiting for a place that they hold.
func (s *Server) SetAlone(alone bool) { s.pace.alone.Store(alone) }

// IsAlone returns what SetAlone has said.
func (s *Server) IsAlone() bool { return s.pace.alone.Load() }

func (s *Server) isCrowded() bool { return !s.IsAlone() && s.openClients() > 1 }

func (s *Server) openClients() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.clients)
}

func (s *Server) rateLimitWait(request Request) time.Duration {
	if request.Method == protocol.MethodInitialize && s.isCrowded() {
		return 2 * time.Second
	}
	return maxRateLimitWait
}

func (s *Server) startTimeout() time.Duration {
	if s.isCrowded() {
		return min(s.StartTimeout, s.Timeout+10*time.Duration(s.pace.firstStart.Load()))
	}
	return s.StartTimeout
}

// SpaceStreams says whether a GET waits until the server can have noticed the end of the stream before it, which nothing confirms.
func (s *Server) SpaceStreams(space bool) { s.pace.spacesStreams.Store(space) }

func (s *Server) awaitHangUp(ctx context.Context) {
	if s.pace.spacesStreams.Load() {
		Pause(ctx, time.Until(time.Unix(0, s.pace.lastHangUp.Load()).Add(100*time.Millisecond)))
	}
}

// Pause waits, and reports whether ctx has outlasted that.
func Pause(ctx context.Context, length time.Duration) bool {
	select {
	case <-time.After(length):
		return true
	case <-ctx.Done():
		return false
	}
}

// Settling is how long a server on HTTP is given to act on notifications/initialized.
const Settling = 500 * time.Millisecond

// SettlesLate has each later handshake end with that pause, so that only one rule reports a server which needs it.
func (s *Server) SettlesLate() { s.pace.settlesLate.Store(true) }
