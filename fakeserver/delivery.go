package fakeserver

import (
	"bytes"
	"context"
	"slices"
	"sync"

	"github.com/mcpconform/mcp-conform/protocol"
)

// delivery is a payload on its way to the core.
type delivery struct {
	server *Server
	calls  []call
	batch  bool
}

// accept makes the calls of a payload. From now on they can be cancelled, even before they run.
func (s *Server) accept(p payload, from source, modern bool, records []*Received) delivery {
	d := delivery{server: s, batch: p.batch}
	for i, message := range p.messages {
		c := newCall(message, from)
		if modern {
			c.revision = slices.Max(s.options.Revisions)
		}
		if i < len(records) {
			c.record = records[i]
		}
		if c.IsRequest() && c.Method != protocol.MethodInitialize {
			from.session.flights.Store(c.ID, c.flight)
		}
		d.calls = append(d.calls, c)
	}
	return d
}

func newCall(message protocol.Message, from source) call {
	f := &flight{life: from.session.life, abandon: func() {}, record: new(Received)}
	if message.IsRequest() {
		f.life, f.abandon = context.WithCancel(f.life)
	}
	return call{
		Message: message, source: from, flight: f, revision: from.session.revision(), meta: metaOf(message),
		send: func(message []byte) {
			if f.life.Err() == nil {
				from.link.send(message)
			}
		},
	}
}

// run returns when every call has been dealt with. The responses to a batch go out as one array.
func (d delivery) run() {
	if !d.batch {
		d.handle(d.calls[0])
		return
	}
	responses := make([][][]byte, len(d.calls))
	var requests sync.WaitGroup
	for i, c := range d.calls {
		direct := c.send
		c.send = func(message []byte) {
			if !isResponse(message) {
				direct(message)
			} else if c.life.Err() == nil {
				responses[i] = append(responses[i], message)
			}
		}
		if c.IsRequest() {
			requests.Go(func() { d.handle(c) })
		} else {
			d.handle(c)
		}
	}
	requests.Wait()
	if all := slices.Concat(responses...); len(all) > 0 {
		d.calls[0].link.send(inArray(bytes.Join(all, []byte(","))))
	}
}

func (d delivery) handle(c call) {
	defer c.abandon()
	defer c.session.flights.CompareAndDelete(c.ID, c.flight)
	d.server.handle(c)
}

// isResponse is also true of a batch of them, and of what a fault has made unreadable.
func isResponse(message []byte) bool {
	m, _ := protocol.Decode(message)
	return m.IsResponse()
}

func inArray(items []byte) []byte { return slices.Concat([]byte("["), items, []byte("]")) }
