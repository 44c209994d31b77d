// Package replay answers live requests from a recorded conversation, whatever its transport.
package replay

import (
	"cmp"
	"net/http"
	"slices"
	"sync"

	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// Recording is a transcript, sorted into what was asked and what came of it. It is safe for concurrent use.
type Recording struct {
	// URL is that of the first HTTP request, and empty for stdio.
	URL string

	turns []*turn

	mu         sync.Mutex // also guards each Client and Play
	handshakes int        // of live clients so far
	anyClient  *Client    // the one behind Answer
}

// turn is one message of the client, or one HTTP request without a body.
type turn struct {
	Reply
	session   int // a number above zero, which the turns of one recorded session share
	transport traffic.Transport
	key       key
	request   protocol.Message
	token     protocol.ID
	cues      []cue
	// ended is the note on the end of the HTTP reply.
	ended    string
	answered bool
}

// Reply is what the server did about one request on HTTP.
type Reply struct {
	RequestHeader http.Header
	Status        int
	Header        http.Header
	// Body is the body in its recorded pieces, framing included.
	Body [][]byte
}

// cue is a piece of output that a turn led to.
type cue struct {
	Output
	// aside is set for what is no part of the turn's own reply.
	aside bool
	// subscription is the earlier turn on whose stream it came, if any.
	subscription *turn
	// after are the requests of the server that the client had answered by then.
	after []protocol.ID
}

// New sorts a transcript. It leaves out what a client is not meant to meet again: a run's
// invalid probes, and requests that were turned away before they reached the MCP server.
func New(entries []transcript.Entry) *Recording {
	r := new(Recording)
	log := traffic.Read(entries)
	for _, exchange := range log.Exchanges() {
		r.URL = cmp.Or(r.URL, exchange.Request.URL)
	}
	r.turns = slices.DeleteFunc(turnsOf(log), (*turn).turnedAway)
	r.anyClient = r.NewClient()
	return r
}

func (t *turn) turnedAway() bool {
	switch t.Status {
	case 0:
		return t.ended != "" && t.ended != transcript.EndedByClient
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusTooManyRequests:
		return true
	case http.StatusNotFound, http.StatusMethodNotAllowed:
		return t.request.Method == protocol.MethodInitialize // a try at the wrong address
	}
	return t.Status/100 == 3
}

// IsEmpty reports whether no request in the recording has an answer.
func (r *Recording) IsEmpty() bool {
	return !slices.ContainsFunc(r.turns, func(t *turn) bool { return t.answered })
}

// HasSessions reports whether a handshake on Streamable HTTP should issue a session id.
func (r *Recording) HasSessions() bool {
	return slices.ContainsFunc(r.turns, func(t *turn) bool {
		return t.request.Method == protocol.MethodInitialize && (t.transport != traffic.HTTP || t.Header.Get(protocol.HeaderSessionID) != "")
	})
}

// Refusal returns the status with which the server always refused an HTTP method, or zero.
func (r *Recording) Refusal(httpMethod string) (status int) {
	for _, t := range r.turns {
		if t.key.method == httpMethod && t.transport == traffic.HTTP {
			if status = t.Status; status < http.StatusBadRequest {
				return 0
			}
		}
	}
	return status
}
