package clientsteps

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conduct"
	"github.com/mcpconform/mcp-conform/suites/internal/program"
)

// Driver runs one program on one transport. It meets each kind of plain server only once, which
// shows what the program speaks, and whether a scenario's failure is that of its own trick.
type Driver struct {
	Program   program.Program
	Transport features.Transport
	// StartPatience bounds the wait for the program's first request, and Patience all the rest.
	StartPatience, Patience time.Duration

	meetings sync.Map // a plainServer to the function that returns its *World
}

// plainServer is a correct one, with no script.
type plainServer struct {
	revision  protocol.Revision
	replies   fakeserver.ReplyStyle
	protected bool
}

// NewWorld returns a world whose client is the program.
func (d *Driver) NewWorld(ctx context.Context, revision protocol.Revision) *World {
	w := NewWorld(ctx, revision, d.Transport, d.Patience)
	w.driver = d
	for _, name := range []string{"alpha", "beta", "gamma"} {
		tool := protocol.Tool{Name: name, Description: "Does nothing."}
		w.serverOptions.Script.Tools = append(w.serverOptions.Script.Tools, fakeserver.Tool{Tool: tool, Steps: done})
	}
	return w
}

var done = []step{{Text: "Done"}}

// meet returns the world in which the program has been through its routine with a plain server.
func (d *Driver) meet(ctx context.Context, server plainServer) *World {
	meeting, _ := d.meetings.LoadOrStore(server, sync.OnceValue(func() *World {
		w := d.NewWorld(ctx, server.revision)
		if w.serverOptions.Replies, w.serverOptions.PageSize = server.replies, 2; server.protected {
			w.authority = newAuthority(w)
		}
		w.runProgram()
		return w
	}))
	return meeting.(func() *World)()
}

// first returns the meeting with a plain server whose replies the program can read, if there is one.
func (d *Driver) first(ctx context.Context, revision protocol.Revision) *World {
	met := d.meet(ctx, plainServer{revision: revision, replies: fakeserver.JSON})
	if d.Transport == features.HTTP && !met.works() && !met.end.flooded && met.talk().IsServed() {
		if streamed := d.meet(ctx, plainServer{revision: revision, replies: fakeserver.SSE}); streamed.works() {
			return streamed
		}
	}
	return met
}

// talk returns what the program has sent in the world's revision.
func (w *World) talk() conduct.Talk {
	talks, _ := conduct.Read(w.transcript(), min(w.revision, protocol.LatestLegacy), 0) // a run is short
	for _, talk := range talks {
		if talk.Transport == w.transport && talk.Revision == w.revision {
			return talk
		}
	}
	return conduct.Talk{}
}

// Talks returns what the program has sent to a plain server, and then in each of worlds.
func (d *Driver) Talks(ctx context.Context, revision protocol.Revision, worlds []*World) []conduct.Talk {
	talks := []conduct.Talk{d.first(ctx, revision).talk()}
	for _, w := range worlds {
		talks = append(talks, w.talk())
	}
	return talks
}

// Silence returns how the program has ended, if it has sent a plain server no message at all.
func (d *Driver) Silence(ctx context.Context, revision protocol.Revision) *program.End {
	met := d.first(ctx, revision)
	if talks, _ := conduct.Read(met.transcript(), protocol.LatestLegacy, 0); talks != nil {
		return nil
	}
	return &met.end.End
}

// Offered returns the legacy revision that the program asks for, or the newest if it names none.
func (d *Driver) Offered(ctx context.Context) protocol.Revision {
	for _, r := range d.first(ctx, protocol.LatestLegacy).requestsNamed(protocol.MethodInitialize) {
		if offered := protocol.Revision(textAt(r.Data, "$.params.protocolVersion")); offered.Known() && !offered.Modern() {
			return offered
		}
	}
	return protocol.LatestLegacy
}

// Speaks reports whether the program tries to work with a server of that revision.
func (d *Driver) Speaks(ctx context.Context, revision protocol.Revision) bool {
	return slices.ContainsFunc(d.first(ctx, revision).talk().Calls(), func(c *traffic.Call) bool {
		counterOffer := c.Method == protocol.MethodInitialize && c.Response.Result() != nil && c.Params().Text("protocolVersion") != string(revision)
		return !counterOffer
	})
}

// Identity returns the name and the version that the program gives itself.
func (d *Driver) Identity(ctx context.Context, revision protocol.Revision) string {
	return d.first(ctx, revision).talk().Identity()
}
