// Package replay answers live requests from a recorded conversation, whatever its transport.
package replay

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport/sse"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// Recording is a transcript, sorted into what was asked and what came of it. It is safe for concurrent use.
type Recording struct {
	// URL is that of the first HTTP request, and empty for stdio.
	URL string

	mu    sync.Mutex
	turns []*turn
}

// turn is one message of the client, or one HTTP request without a body.
type turn struct {
	Reply
	key      string
	request  protocol.Message
	answered bool
	used     bool
}

// Reply is what the server did about one request.
type Reply struct {
	// RequestHeader, Status and Header are those of a recording on HTTP.
	RequestHeader http.Header
	Status        int
	Header        http.Header
	// Body is the HTTP body in its recorded pieces, framing included.
	Body [][]byte
	// Messages are the server's, in order and without framing, on whichever stream they came.
	Messages [][]byte
}

// New sorts a transcript.
func New(entries []transcript.Entry) *Recording {
	r := new(Recording)
	streams, conns := map[int]*turn{}, map[int][]*turn{}
	for _, entry := range entries {
		switch stream := streams[entry.Stream]; {
		case entry.Kind == transcript.Request || entry.Kind == transcript.Sent:
			t := newTurn(entry)
			if r.turns, conns[entry.Conn] = append(r.turns, t), append(conns[entry.Conn], t); entry.Stream != 0 {
				streams[entry.Stream] = t
			}
			if r.URL == "" {
				r.URL = entry.URL
			}
		case entry.Kind == transcript.Response && stream != nil:
			stream.Status, stream.Header = entry.Status, entry.Header
		case entry.Kind == transcript.Received:
			addOutput(entry.Data, stream, conns[entry.Conn])
		}
	}
	return r
}

func newTurn(entry transcript.Entry) *turn {
	t := &turn{Reply: Reply{RequestHeader: entry.Header}}
	t.key, t.request = keyOf(entry.Method, entry.Data)
	return t
}

// addOutput files a piece of output under the request that it belongs to. stream is nil on stdio.
func addOutput(piece []byte, stream *turn, conn []*turn) {
	text := bytes.TrimSpace(piece)
	if stream != nil {
		stream.Body = append(stream.Body, piece)
		text = messageIn(piece, stream.Header)
	}
	message, err := protocol.Decode(text)
	if err != nil {
		return
	}
	owner := stream
	if stream == nil || !stream.request.IsRequest() {
		owner = ownerOf(message, conn)
	}
	if owner != nil {
		owner.Messages = append(owner.Messages, text)
		owner.answered = owner.answered || message.IsResponse()
	}
}

// messageIn returns the JSON text in a piece of an HTTP body.
func messageIn(piece []byte, header http.Header) []byte {
	if !strings.HasPrefix(strings.ToLower(header.Get("Content-Type")), sse.MediaType) {
		return bytes.TrimSpace(piece)
	}
	event, _ := sse.Parse(piece)
	return event.Data
}

// ownerOf finds the cause of a message on a stream that all requests share: the request that
// it names, or else the latest one in flight, or else the latest message of the client.
func ownerOf(message protocol.Message, conn []*turn) *turn {
	refs := referencesOf(message)
	for _, fits := range []func(*turn) bool{
		func(t *turn) bool {
			token := referencesOf(t.request).Meta.ProgressToken
			return t.request.IsRequest() && (message.IsResponse() && message.ID == t.request.ID ||
				refs.Meta.SubscriptionID == t.request.ID || !token.IsZero() && refs.ProgressToken == token)
		},
		func(t *turn) bool {
			return t.request.IsRequest() && !t.answered && t.request.Method != protocol.MethodListen && !message.IsResponse()
		},
		func(t *turn) bool { return t.request.Method != "" },
	} {
		for _, t := range slices.Backward(conn) {
			if fits(t) {
				return t
			}
		}
	}
	return nil
}
