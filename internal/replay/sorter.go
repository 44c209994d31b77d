package replay

import (
	"bytes"
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/conversation"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport/sse"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// sorter files each piece of the server's output under the message that led to it.
type sorter struct {
	turns   []*turn
	streams map[int]*stream
	conns   map[int]*conn
}

// stream is one HTTP exchange.
type stream struct {
	*turn
	// replyTo is the turn whose reply it carries or resumes, and nil for a stream that all share.
	replyTo *turn
}

type conn struct {
	turns    []*turn
	asker    map[protocol.ID]*turn // by the id of a request of the server
	byEvent  map[string]*turn
	greeting []cue // what a process wrote before it was spoken to
	last     *turn // the owner of the latest output
}

func (s *sorter) add(entry conversation.Entry) {
	c := s.conns[entry.Conn]
	if c == nil {
		c = &conn{asker: map[protocol.ID]*turn{}, byEvent: map[string]*turn{}}
		s.conns[entry.Conn] = c
	}
	switch stream := s.streams[entry.Stream]; {
	case entry.Kind == transcript.Request || entry.Kind == transcript.Sent:
		s.addTurn(entry, c)
	case entry.Kind == transcript.Received && entry.Stream == 0:
		s.addOutput(Output{Message: bytes.TrimSpace(entry.Data), Raw: entry.Data, Transport: conversation.Stdio}, nil, c)
	case stream == nil:
	case entry.Kind == transcript.Response:
		stream.Status, stream.Header = entry.Status, entry.Header
	case entry.Kind == transcript.Received:
		s.addPiece(entry.Data, stream, c)
	case entry.Kind == transcript.Ended:
		cmp.Or(stream.replyTo, stream.turn).ended = entry.Note
	}
}

func (s *sorter) addTurn(entry conversation.Entry, c *conn) {
	t := &turn{Reply: Reply{RequestHeader: entry.Header}, in: entry.In, cues: c.greeting}
	t.key, t.request = keyOf(entry.Method, entry.Data)
	refs := referencesOf(t.request)
	t.token, c.greeting, c.turns = refs.Meta.ProgressToken, nil, append(c.turns, t)
	if !entry.Mark.Negative {
		s.turns = append(s.turns, t)
	}
	if entry.Stream != 0 {
		s.streams[entry.Stream] = &stream{t, t}
		if entry.Method == http.MethodGet {
			s.streams[entry.Stream].replyTo = c.byEvent[entry.Header.Get(protocol.HeaderLastEventID)]
		}
	}
	if asker := c.asker[t.request.ID]; asker != nil && t.request.IsResponse() {
		asker.replied = append(asker.replied, t.request.ID)
	}
	if t.request.Method == protocol.NotifyCancelled {
		if cancelled := latest(c.turns, func(t *turn) bool { return t.request.IsRequest() && t.request.ID == refs.RequestID }); cancelled != nil {
			cancelled.cancelled = true
		}
	}
}

func (s *sorter) addPiece(piece []byte, on *stream, c *conn) {
	on.Body = append(on.Body, piece)
	out := Output{Message: messageIn(piece, on.Header), Raw: piece, Transport: on.in.Transport}
	event, _ := sse.Parse(piece)
	switch {
	case on.replyTo == nil:
		if on.Status == http.StatusOK && event.IsMessage() {
			s.addOutput(out, nil, c)
		}
	case on.replyTo != on.turn && (on.Status != http.StatusOK || on.replyTo.answered): // a resumption that adds nothing
	case out.Transport == conversation.HTTP:
		if event.ID != "" {
			c.byEvent[event.ID] = on.replyTo
		}
		s.addOutput(out, on.replyTo, c)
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

// addOutput files out. carrier is the turn in whose HTTP reply it came, if any.
func (s *sorter) addOutput(out Output, carrier *turn, c *conn) {
	message, err := protocol.Decode(out.Message)
	owner := carrier
	switch {
	case owner != nil:
	case len(out.Message) == 0:
		owner = c.last // the newline of a message that was written without it
	default:
		owner = ownerOf(message, c.turns)
	}
	if err != nil {
		out.Message = nil
	}
	next := cue{Output: out}
	if owner == nil {
		c.greeting = append(c.greeting, next)
		return
	}
	next.aside = carrier == nil && (out.Transport == conversation.HTTP || owner.answered || !owner.request.IsRequest())
	if err == nil && message.IsResponse() && message.ID == owner.request.ID && owner.request.IsRequest() {
		owner.answered, next.aside = true, false
	}
	if cause := s.causeOn(owner, c); cause != owner {
		next.subscription, owner = owner, cause
	}
	if message.IsRequest() {
		c.asker[message.ID] = owner
	}
	next.after, owner.replied = owner.replied, nil
	owner.cues, c.last = append(owner.cues, next), owner
}

// causeOn returns the turn that led to more output for owner. For a subscription that has been
// acknowledged that is the client's latest message, which on HTTP is a conversation of its own.
func (s *sorter) causeOn(owner *turn, c *conn) *turn {
	if owner.request.Method != protocol.MethodListen || !slices.ContainsFunc(owner.cues, func(c cue) bool { return c.Message != nil }) {
		return owner
	}
	turns := c.turns
	if owner.in.Transport == conversation.HTTP {
		turns = s.turns
	}
	return cmp.Or(latest(turns, (*turn).hasMethod), owner)
}

// ownerOf finds the cause of a message on a stream that all requests share: the request that
// it names, or else the latest one in flight, or else the latest message of the client.
func ownerOf(message protocol.Message, turns []*turn) *turn {
	refs := referencesOf(message)
	if message.IsResponse() {
		refs.RequestID = message.ID
	} else if message.Method != protocol.NotifyCancelled {
		refs.RequestID = refs.Meta.SubscriptionID
	}
	named := func(t *turn) bool {
		// A server cancels only its own requests, and subscriptions.
		sameID := t.request.ID == refs.RequestID && (message.IsResponse() || t.request.Method == protocol.MethodListen)
		return t.request.IsRequest() && (sameID || !t.token.IsZero() && t.token == refs.ProgressToken)
	}
	inFlight := func(t *turn) bool {
		method := t.request.Method // an older server may ignore discovery for good
		return t.request.IsRequest() && !t.answered && !t.cancelled && method != protocol.MethodListen && method != protocol.MethodDiscover
	}
	for _, fits := range []func(*turn) bool{named, inFlight, (*turn).hasMethod} {
		if owner := latest(turns, fits); owner != nil {
			return owner
		}
	}
	return nil
}

func (t *turn) hasMethod() bool { return t.request.Method != "" }

func latest(turns []*turn, fits func(*turn) bool) *turn {
	for _, t := range slices.Backward(turns) {
		if fits(t) {
			return t
		}
	}
	return nil
}
