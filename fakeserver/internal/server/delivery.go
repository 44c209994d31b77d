package server

import (
	"bytes"
	"context"
	"slices"
	"sync"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/protocol"
)

// delivery is a payload on its way to the core.
type delivery struct {
	server *Server
	calls  []Call
	batch  bool
}

// accept makes the calls of a payload. From now on they can be cancelled, even before they run.
func (s *Server) accept(p wire.Payload, from source, modern bool, records []*Record) delivery {
	d := delivery{server: s, batch: p.Batch}
	for i, message := range p.Messages {
		c := newCall(message, from)
		if modern {
			c.Revision = slices.Max(s.Options.Revisions)
		}
		if i < len(records) {
			c.record = records[i]
		}
		if c.IsRequest() && c.Method != protocol.MethodInitialize {
			from.Session.flights.Store(c.ID, c.flight)
		}
		d.calls = append(d.calls, c)
	}
	return d
}

func newCall(message protocol.Message, from source) Call {
	f := &flight{Life: from.Session.Life, Abandon: func() {}, record: new(Record)}
	if message.IsRequest() {
		f.Life, f.Abandon = context.WithCancel(f.Life)
	}
	return Call{
		Message: message, source: from, flight: f, Revision: from.Session.revision(), Meta: MetaOf(message),
		Send: func(message []byte) {
			if f.Life.Err() == nil {
				from.Link.Send(message)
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
		direct := c.Send
		c.Send = func(message []byte) {
			if !isResponse(message) {
				direct(message)
			} else if c.Life.Err() == nil {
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
		d.calls[0].Link.Send(inArray(bytes.Join(all, []byte(","))))
	}
}

func (d delivery) handle(c Call) {
	defer c.Abandon()
	defer c.Session.flights.CompareAndDelete(c.ID, c.flight)
	d.server.Handle(c)
}

// isResponse is also true of a batch of them, and of what a fault has made unreadable.
func isResponse(message []byte) bool {
	m, _ := protocol.Decode(message)
	return m.IsResponse()
}

func inArray(items []byte) []byte { return slices.Concat([]byte("["), items, []byte("]")) }
