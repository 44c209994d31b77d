package replay

import (
	"bytes"
	"cmp"
	"net/http"
	"slices"
	"sort"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport/sse"
)

// builder makes a turn of each exchange, and a cue of each frame under the turn that led to it.
// The turns point to nothing in the log, which takes many times the memory of its text.
type builder struct {
	exchanges []*traffic.Exchange
	turns     map[*traffic.Exchange]*turn
	// asked are the requests of the server among a turn's cues that no later cue waits for yet.
	asked map[*turn][]*traffic.Message
	// last is the owner of the latest cue of each session.
	last map[*traffic.Session]*turn
}

func turnsOf(log *traffic.Log) (turns []*turn) {
	b := builder{log.Exchanges(), map[*traffic.Exchange]*turn{}, map[*turn][]*traffic.Message{}, map[*traffic.Session]*turn{}}
	numbers := map[*traffic.Session]int{}
	for _, e := range b.exchanges {
		numbers[e.Session] = cmp.Or(numbers[e.Session], e.Seq)
		b.turns[e] = newTurn(e, numbers[e.Session])
		if origin := b.turns[e.Origin()]; e.Ended != "" {
			origin.ended = e.Ended
		}
		if !e.Negative() {
			turns = append(turns, b.turns[e])
		}
	}
	for _, frame := range log.Frames() {
		if b.isOutput(frame) {
			b.addCue(frame)
		}
	}
	return turns
}

func newTurn(e *traffic.Exchange, session int) *turn {
	t := &turn{Reply: Reply{RequestHeader: e.Request.Header, Status: e.Status, Header: e.Header}, session: session, transport: e.Session.Transport}
	t.key, t.request = keyOf(e.Request.Method, e.Request.Data)
	t.token = referencesOf(t.request).Meta.ProgressToken
	for _, frame := range e.Frames {
		t.Body = append(t.Body, frame.Raw)
	}
	return t
}

// isOutput reports whether a frame is something that a client read as the server's word.
func (b *builder) isOutput(frame *traffic.Frame) bool {
	switch e, carrier := frame.Exchange, frame.Carrier(); {
	case e == nil:
		return true
	case carrier == nil:
		return e.Status == http.StatusOK && frame.Event != nil && frame.Event.IsMessage()
	case carrier != e && (e.Status != http.StatusOK || b.turns[carrier].answered): // a resumption that adds nothing
		return false
	}
	return frame.Session.Transport == traffic.HTTP
}

func (b *builder) addCue(frame *traffic.Frame) {
	out := Output{Message: bytes.TrimSpace(frame.Raw), Raw: frame.Raw, Transport: frame.Session.Transport}
	if frame.Exchange != nil {
		out.Message = messageIn(frame.Raw, frame.Exchange.Header)
	}
	owner := b.turns[frame.Cause()]
	if len(out.Message) == 0 && frame.Carrier() == nil {
		owner = b.last[frame.Session] // a blank line stays behind the line that it followed
	}
	// Only what a strict client accepts is a message here. The rest is replayed as the fault that it is.
	message, err := protocol.Decode(out.Message)
	if err != nil {
		out.Message = nil
	}
	next := cue{Output: out}
	if owner == nil {
		b.addGreeting(next, frame)
		return
	}
	next.aside = frame.Carrier() == nil && (out.Transport == traffic.HTTP || owner.answered || !owner.request.IsRequest())
	if err == nil && message.IsResponse() && message.ID == owner.request.ID && owner.request.IsRequest() {
		owner.answered, next.aside = true, false
	}
	if owner.isSubscribed() {
		if trigger := b.triggerOf(frame); trigger != nil && trigger != owner {
			next.subscription, owner = owner, trigger
		}
	}
	b.asked[owner] = slices.DeleteFunc(b.asked[owner], func(request *traffic.Message) bool {
		replied := request.Reply != nil && request.Reply.Exchange.Seq < frame.Seq
		if replied {
			next.after = append(next.after, request.ID)
		}
		return replied
	})
	if message.IsRequest() {
		b.asked[owner] = append(b.asked[owner], frame.Messages...)
	}
	owner.cues, b.last[frame.Session] = append(owner.cues, next), owner
}

// addGreeting gives what the server wrote before it was spoken to, to the client's first message.
func (b *builder) addGreeting(greeting cue, frame *traffic.Frame) {
	calls := frame.Session.Calls
	if i := slices.IndexFunc(calls, func(call *traffic.Call) bool { return call.Exchange.Seq > frame.Seq }); i >= 0 {
		first := b.turns[calls[i].Exchange]
		first.cues = append(first.cues, greeting)
	}
}

// isSubscribed reports whether t is a subscription that has been acknowledged.
func (t *turn) isSubscribed() bool {
	return t.request.Method == protocol.MethodListen && slices.ContainsFunc(t.cues, func(c cue) bool { return c.Message != nil })
}

// triggerOf returns what led to news on a subscription: the client's latest message, which on HTTP is a session of its own.
func (b *builder) triggerOf(frame *traffic.Frame) *turn {
	before := sort.Search(len(b.exchanges), func(i int) bool { return b.exchanges[i].Seq > frame.Seq })
	for _, e := range slices.Backward(b.exchanges[:before]) {
		related := e.Session == frame.Session
		if frame.Session.Transport == traffic.HTTP {
			related = !e.Negative()
		}
		if t := b.turns[e]; related && t.request.Method != "" {
			return t
		}
	}
	return nil
}

// messageIn returns the JSON text in a piece of an HTTP body.
func messageIn(piece []byte, header http.Header) []byte {
	if !strings.HasPrefix(strings.ToLower(header.Get("Content-Type")), sse.MediaType) {
		return bytes.TrimSpace(piece)
	}
	event, _ := sse.Parse(piece)
	return event.Data
}
