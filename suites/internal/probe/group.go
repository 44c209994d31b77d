package probe

import (
	"net/http"
	"sync"
	"time"

	"github.com/mcpconform/mcp-conform/protocol"
)

// group is the HTTP exchanges of one client that are under way.
type group struct {
	mu     sync.Mutex
	open   map[*Pending]chan struct{}
	closed bool
}

func (g *group) start(p *Pending, exchange func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.closed {
		p.finish(ErrLost)
		return
	}
	if g.open == nil {
		g.open = map[*Pending]chan struct{}{}
	}
	done := make(chan struct{})
	g.open[p] = done
	go func() {
		defer close(done)
		exchange()
		g.mu.Lock()
		defer g.mu.Unlock()
		if !g.closed {
			delete(g.open, p)
		}
	}()
}

// finish gives the server until limit to end its replies, so that the log can tell which
// it left open, and then hangs up. Streams that are meant to stay open get no time.
func (g *group) finish(limit time.Duration) {
	g.mu.Lock()
	g.closed = true
	g.mu.Unlock()
	deadline := time.Now().Add(limit)
	for p, done := range g.open {
		if p.Request.Verb != http.MethodGet && p.Request.Method != protocol.MethodListen {
			select {
			case <-done:
			case <-time.After(time.Until(deadline)):
			}
		}
		p.hangUp()
		<-done
	}
}
