package clientsteps

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/record"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/program"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// What one routine may send. A correct one takes about ten messages.
const (
	maxMessages = 1000
	maxBytes    = 4 << 20
)

var errFlood = fmt.Errorf("was stopped for sending more than %d messages or %d MiB", maxMessages, maxBytes>>20)

// ending is how a program has ended.
type ending struct {
	program.End
	flooded bool
}

// runProgram serves the script until the program has ended, or has to be stopped.
func (w *World) runProgram() {
	ctx, stop := context.WithCancelCause(w.ctx)
	defer stop(nil)
	limits := newLimits(w.driver, stop)
	defer limits.timer.Stop()
	recorder := transcript.NewRecorder(func(entry transcript.Entry) {
		if limits.admit(entry) {
			w.observe(entry)
		}
	})
	address, shut, err := w.serve(recorder)
	if err != nil {
		w.end = &ending{End: program.End{Failure: "could not be given a server: " + err.Error()}}
		return
	}
	end := w.driver.Program(ctx, program.Server{Transport: w.transport, Address: address})
	cause := context.Cause(ctx)
	if shut(); cause != nil {
		end.Failure, end.Reason = cause.Error(), ""
	}
	w.end = &ending{end, errors.Is(cause, errFlood)}
}

// serve returns the server's address, and the function that waits for the last of its traffic.
func (w *World) serve(recorder *transcript.Recorder) (address string, shut func(), err error) {
	options := w.serverOptions
	anyTool := fakeserver.Reaction{When: fakeserver.Match{Method: protocol.MethodCallTool}, Steps: done} // also one that only a scripted list names
	options.Script.Reactions = append(slices.Clip(options.Script.Reactions), anyTool)
	if w.server, err = fakeserver.New(options); err != nil {
		return "", nil, err
	}
	if w.transport == features.Stdio {
		return w.serveSockets(recorder)
	}
	web, url := w.listen(func(handler http.Handler) http.Handler { return record.Handler(handler, recorder.NewTap()) })
	return url, func() {
		w.server.Close()
		hangUp(web)
	}, nil
}

// serveSockets takes each connection for the pipes of one more process.
func (w *World) serveSockets(recorder *transcript.Recorder) (address string, shut func(), err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		w.server.Close()
		return "", nil, err
	}
	over, end := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	serving.Go(func() {
		for socket, err := listener.Accept(); err == nil; socket, err = listener.Accept() {
			serving.Go(func() {
				defer socket.Close()
				// What has arrived is still read, but nobody who has kept the socket is waited for.
				defer context.AfterFunc(over, func() { _ = socket.SetDeadline(time.Now().Add(time.Second)) })()
				in, out, ended := record.Stdio(socket, socket, recorder.NewTap())
				defer ended()
				_ = w.server.ServeStdio(w.ctx, in, out) // the client sees only that it has ended
			})
		}
	})
	return listener.Addr().String(), func() {
		_ = listener.Close()
		end()
		serving.Wait()
		w.server.Close()
	}, nil
}

// limits stop a program that hangs or floods.
type limits struct {
	patience        time.Duration
	stop            context.CancelCauseFunc
	timer           *time.Timer
	begun           atomic.Bool
	messages, bytes int
}

func newLimits(d *Driver, stop context.CancelCauseFunc) *limits {
	l := &limits{patience: d.Patience, stop: stop}
	l.timer = time.AfterFunc(d.StartPatience, func() {
		if l.begun.Load() {
			stop(fmt.Errorf("was stopped %s after it had connected (--timeout)", d.Patience))
		} else {
			stop(fmt.Errorf("was stopped after %s without a connection (--start-timeout)", d.StartPatience))
		}
	})
	return l
}

// admit takes one entry at a time, and reports whether it is within the limits.
func (l *limits) admit(entry transcript.Entry) bool {
	if !l.begun.Swap(true) {
		l.timer.Reset(l.patience)
	}
	if entry.Kind == transcript.Request || entry.Kind == transcript.Sent || entry.Kind == transcript.Started {
		l.messages, l.bytes = l.messages+1, l.bytes+len(entry.Data)
	}
	if l.messages > maxMessages || l.bytes > maxBytes {
		l.stop(errFlood)
		return false
	}
	return true
}
