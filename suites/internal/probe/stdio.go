package probe

import (
	"fmt"
	"os"
	"os/exec"
	"sync"

	"github.com/mcpconform/mcp-conform/transport"
)

type stdioLink struct {
	client  *Client
	process *transport.Process

	mu   sync.Mutex
	last chan struct{} // closed when the latest write is over
}

func (c *Client) launch() error {
	config := c.server.Config
	cmd := exec.Command(config.Command[0], config.Command[1:]...)
	cmd.Env, cmd.Dir = append(os.Environ(), config.Env...), config.Dir
	process, err := transport.StartProcess(cmd, transport.StreamOptions{Tap: c.tap})
	if err != nil {
		return err
	}
	link := &stdioLink{client: c, process: process, last: make(chan struct{})}
	close(link.last)
	c.link = link
	c.work.Go(link.drain)
	return nil
}

func (l *stdioLink) drain() {
	for {
		if _, err := l.process.Receive(l.client.ctx); err != nil {
			if !l.client.Lost() && !l.client.tainted.Load() {
				l.client.server.noteCrash(err)
			}
			l.client.stop(fmt.Errorf("%w: %w", ErrLost, err))
			return
		}
	}
}

// send keeps the order of the calls, but does not block: a server may never read its stdin.
func (l *stdioLink) send(p *Pending, body []byte) {
	l.mu.Lock()
	previous, written := l.last, make(chan struct{})
	l.last = written
	l.mu.Unlock()
	go func() {
		defer close(written)
		<-previous
		// A failed write means that the process is ending, which drain reports with its status.
		if err := l.process.SendBytes(p.ctx, append(body[:len(body):len(body)], '\n')); err == nil && p.Request.Notification {
			p.finish(nil)
		}
	}()
}

func (l *stdioLink) close() {
	l.client.stop(ErrLost)
	_ = l.process.Close() // it has no failure to report
}

// Stderr returns the end of what a stdio server has written to its standard error.
func (c *Client) Stderr() string {
	if link, ok := c.link.(*stdioLink); ok {
		return link.process.Stderr()
	}
	return ""
}
