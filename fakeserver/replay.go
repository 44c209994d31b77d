package fakeserver

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"

	"github.com/mcpconform/mcp-conform/internal/replay"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport"
)

// replayer stands behind the checks of path, Origin and token, in the place of the core.
type replayer struct {
	server    *Server
	recording *replay.Recording
	sessions  replaySessions
	anyClient *replaySession // serves HTTP without a session id
}

func (o Options) checkReplay() error {
	if o.Replay != nil && (!reflect.ValueOf(o.Script).IsZero() || len(o.Faults) > 0 || len(o.Revisions) > 0 || o.Tasks) {
		return errors.New("fakeserver: a replay takes no script, faults, revisions or tasks")
	}
	return nil
}

func (s *Server) installReplay() error {
	if s.options.Replay == nil {
		return nil
	}
	p := &replayer{server: s, recording: replay.New(s.options.Replay)}
	if p.recording.IsEmpty() {
		return errors.New("fakeserver: the recording holds no MCP request with a response")
	}
	p.anyClient = p.newSession()
	s.endpoint, s.sseEndpoints, s.stdio = p.serveEndpoint, p.serveSSEEndpoints, p.serveLines
	return nil
}

// framedFor returns out as it was recorded, or on another transport its message alone.
func framedFor(live traffic.Transport, out replay.Output) []byte {
	switch {
	case out.Transport == live:
		return out.Raw
	case out.Message == nil:
		return nil
	case live == traffic.Stdio:
		// JSON has line breaks only as white space.
		return append(bytes.ReplaceAll(bytes.ReplaceAll(out.Message, []byte("\r"), nil), []byte("\n"), nil), '\n')
	}
	return frame(messageEvent(out.Message))
}

func linkTo(live traffic.Transport, write func([]byte)) replay.Link {
	return replay.Link{Transport: live, End: func(bool) {}, Send: func(out replay.Output) {
		if data := framedFor(live, out); data != nil {
			write(data)
		}
	}}
}

// refusal returns the error for input that is no single message.
func (p payload) refusal(rejected *rejection) *rejection {
	if rejected == nil && p.batch {
		return reject(protocol.CodeInvalidRequest, "A replay serves no batches")
	}
	return rejected
}

func (p *replayer) serveLines(ctx context.Context, in io.Reader, out io.Writer) error {
	stream := transport.NewStream(io.NopCloser(in), keptOpen{out}, transport.StreamOptions{})
	defer stream.Close()
	life, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer context.AfterFunc(p.server.life, func() { stop(io.EOF) })()

	back := linkTo(traffic.Stdio, func(data []byte) {
		if err := stream.SendBytes(life, data); err != nil {
			stop(fmt.Errorf("fakeserver: writing a message: %w", err))
		}
	})
	client := p.recording.NewClient()
	client.Attach(back)
	for life.Err() == nil {
		line, err := stream.Receive(life)
		if err != nil {
			stop(fmt.Errorf("fakeserver: reading a message: %w", err))
			break
		}
		parsed, rejected := parsePayload(line)
		p.server.journal.add(Received{Body: line}, parsed.messages)
		if rejected = parsed.refusal(rejected); rejected != nil {
			back.Send(replay.Output{Message: rejected.encode()})
		} else {
			client.Match(line).Start(back)
		}
	}
	if err := context.Cause(life); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}
