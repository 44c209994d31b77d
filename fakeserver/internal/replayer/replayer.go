// Package replayer serves a recording over the transports of the fake server.
package replayer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/internal/replay"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// replayer stands behind the checks of path, Origin and token, in the place of the core.
type replayer struct {
	server    *server.Server
	recording *replay.Recording
	sessions  replaySessions
	anyClient *replaySession // serves HTTP without a session id
}

// Install makes a new server answer from a recording, on every transport.
func Install(s *server.Server, recording []transcript.Entry) error {
	p := &replayer{server: s, recording: replay.New(recording)}
	if p.recording.IsEmpty() {
		return errors.New("fakeserver: the recording holds no MCP request with a response")
	}
	p.anyClient = p.newSession()
	s.Endpoint, s.SSEEndpoints, s.Stdio = p.serveEndpoint, p.serveSSEEndpoints, p.serveLines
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
	return wire.Frame(wire.MessageEvent(out.Message))
}

func linkTo(live traffic.Transport, write func([]byte)) replay.Link {
	return replay.Link{Transport: live, End: func(bool) {}, Send: func(out replay.Output) {
		if data := framedFor(live, out); data != nil {
			write(data)
		}
	}}
}

// refusal returns the error for input that is no single message.
func refusal(p wire.Payload, rejected *wire.Rejection) *wire.Rejection {
	if rejected == nil && p.Batch {
		return wire.Reject(protocol.CodeInvalidRequest, "A replay serves no batches")
	}
	return rejected
}

func (p *replayer) serveLines(ctx context.Context, in io.Reader, out io.Writer) error {
	stream := wire.NewLines(in, out)
	defer stream.Close()
	life, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer context.AfterFunc(p.server.Life, func() { stop(io.EOF) })()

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
		parsed, rejected := wire.ParsePayload(line)
		p.server.Journal.Add(server.Record{Body: line}, parsed.Messages)
		if rejected = refusal(parsed, rejected); rejected != nil {
			back.Send(replay.Output{Message: rejected.Encode()})
		} else {
			client.Match(line).Start(back)
		}
	}
	if err := context.Cause(life); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}
