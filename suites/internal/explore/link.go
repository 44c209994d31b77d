package explore

import (
	"cmp"
	"errors"
	"math"
	"net/http"
	"slices"
	"time"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
)

// link is one connection, and the calls that it has carried.
type link struct {
	e      *explorer
	client *probe.Client
	sent   []*call
	// latest and previous are the exchanges of the last two.
	latest, previous *traffic.Exchange
	// read is the Seq of the last frame that has been looked at, and prints counts those that are no message.
	read, prints int
	// rebinds is set if a real value is looked up again before it is used, as it may be another in this process.
	rebinds bool
	// holdsOn is set if a request that gets no reply is not cancelled, which would excuse the server.
	holdsOn bool
	// shown holds the values that have turned out to be others here.
	shown map[string]any
	// ran holds the origins that have been sent, and helpers those of them that were sent only for their values.
	ran, helpers map[*call]bool
}

func (e *explorer) newLink(client *probe.Client, rebinds bool) *link {
	l := &link{e: e, client: client, rebinds: rebinds, shown: map[string]any{}, ran: map[*call]bool{}, helpers: map[*call]bool{}}
	l.look()
	l.prints = 0
	return l
}

// link returns the main one, or nil if there is no server to ask.
func (e *explorer) link() *link {
	if e.main != nil && e.main.client.IsClosed() { // to make room for another
		e.drop()
	}
	if e.main == nil && e.goesOn() {
		connect := e.pool.ConnectAside
		if e.pool.Started != nil && !e.pool.Started.Listens(e.ctx) {
			connect = e.pool.ConnectAfresh
		}
		if client, err := connect(e.ctx); err != nil {
			e.Stopped = err
		} else {
			e.main = e.newLink(client, true)
			e.links++
		}
	}
	return e.main
}

func (e *explorer) drop() {
	if e.main != nil {
		e.main.discard()
		e.main = nil
	}
}

// fresh returns a link to a server that has seen as little as the run can arrange, or nil.
func (e *explorer) fresh(rebinds bool) *link {
	if e.pool.Started != nil && e.main != nil {
		e.leave() // its process is about to be replaced, and may be about to crash
	}
	if !e.goesOn() {
		return nil
	}
	client, err := e.pool.ConnectAfresh(e.ctx)
	if err != nil {
		e.Stopped = err
		return nil
	}
	return e.newLink(client, rebinds)
}

// discard ends the link, and lets go of all its traffic that has not been confirmed.
func (l *link) discard() {
	l.client.Close()
	l.forget(math.MaxInt)
}

func (l *link) forget(before int) {
	if l.latest != nil {
		l.e.pool.Server.Log.Forget(l.latest.Session, before)
	}
}

// maxAsideBytes is how much of a link's traffic is kept at a time.
const maxAsideBytes = 1 << 20

// send sends a call, behind those that its real values have to come from.
func (l *link) send(c *call, patience time.Duration) outcome {
	given := l.bind(c)
	l.sent = append(l.sent, c)
	request := l.e.requestFor(c.op, given)
	if patience > l.e.pool.Server.Timeout {
		request.Params["_meta"] = tree.Object{protocol.MetaProgressToken: l.client.NewID().String()}
	}
	if request.Method == protocol.MethodCallTool {
		request.Capabilities = probe.WithExtension(l.client.Capabilities, protocol.ExtensionTasks, tree.Object{})
	}
	l.client.AnswerWith(func(string, tree.Object) tree.Object { return nil }) // which starts its count of answers anew
	began := time.Now()
	var o outcome
	for round := 0; round == 0 || round <= maxInputRounds && o.reply.AsksForInput(); round++ {
		if round > 0 {
			o.asked, request = true, l.client.Retry(request, o.reply.Result())
		}
		pending := l.client.Send(l.e.ctx, request)
		if o.reply = pending.WaitAtMost(l.e.ctx, patience); errors.Is(o.reply.Err, probe.ErrTimeout) && !l.holdsOn {
			pending.Abandon(l.e.ctx)
		}
	}
	if task := l.client.TaskOf(request, o.reply); task != nil {
		o.reply = task.Follow(l.e.ctx, began.Add(patience))
		o.asked = o.asked || len(task.Asked) > 0
	}
	o.took = time.Since(began)
	if l.previous, l.latest = l.latest, cmp.Or(o.reply.Exchange, l.latest); l.previous != nil && l.isFull() {
		l.forget(l.previous.Seq)
	}
	frames := l.look()
	o.asked = o.asked || carriesRequest(frames)
	o.busy = o.reply.Task != nil || slices.ContainsFunc(frames, func(f *traffic.Frame) bool {
		return len(f.Messages) > 0 && slices.Contains([]string{protocol.NotifyProgress, protocol.MethodElicit, protocol.MethodCreateMessage}, f.Messages[0].Method)
	})
	if l.e.read(c, &o); l.e.ctx.Err() != nil {
		return outcome{}
	}
	if o.status == succeeded {
		l.noteShown(c, o.reply.Result())
	}
	return o
}

const maxInputRounds = 3

func (l *link) isFull() (full bool) {
	l.e.pool.Server.Log.Inspect(func() { full = l.latest.Session.AsideBytes() > maxAsideBytes })
	return full
}

// look returns the output that has come since the last look.
func (l *link) look() (frames []*traffic.Frame) {
	l.e.pool.Server.Log.Inspect(func() {
		for _, f := range slices.Backward(l.client.Output()) {
			if f.Seq <= l.read {
				break
			}
			if frames = append(frames, f); f.IsPrint() {
				l.prints++
			}
		}
	})
	if frames != nil {
		l.read = frames[0].Seq
	}
	return frames
}

// hasExpired reports whether a reply has refused the session, and not the request.
func (l *link) hasExpired(reply probe.Reply) bool {
	return l.client.SessionID() != "" && probe.RefusesSession(reply.Status) && l.ping(time.Second).Status >= http.StatusBadRequest
}

func (l *link) ping(patience time.Duration) probe.Reply {
	return l.client.Send(l.e.ctx, probe.Request{Method: l.e.pool.SentinelMethod(), Negative: true}).WaitAtMost(l.e.ctx, patience)
}

// end watches the server for so long, ends the link, and says how the server has ended before that or with it, if it has.
func (l *link) end(watch time.Duration) (ending string) {
	if !l.client.IsClosed() {
		ending = l.e.pool.EndingOf(l.e.ctx, l.client, watch)
	}
	l.client.Close()
	if l.look(); ending == "" && l.e.pool.Server.Transport == features.Stdio {
		ending = l.client.Crash()
	}
	return ending
}
