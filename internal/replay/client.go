package replay

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// maxBacklog bounds what waits for a client that never opens a stream.
const maxBacklog = 1000

// Output is a piece of what the server wrote.
type Output struct {
	// Message is the JSON-RPC message in it, if any.
	Message []byte
	// Raw is the whole piece as it came on Transport, framing included.
	Raw       []byte
	Transport traffic.Transport
}

// Link is the way back for one reply.
type Link struct {
	// Transport is the live client's.
	Transport traffic.Transport
	Send      func(Output)
	// End says that the reply is over. broken is set where the recorded connection broke.
	End func(broken bool)
}

// Client is how far one live client has come in the recording.
type Client struct {
	recording *Recording
	home      int // the recorded session that it stands in for
	used      map[*turn]bool
	plays     []*Play // that are not over
	stream    *Link
	backlog   []Output
}

// NewClient returns a client at the start of the recording.
func (r *Recording) NewClient() *Client { return &Client{recording: r, used: map[*turn]bool{}} }

// Attach sends to stream what belongs to no reply, from the start of the conversation until detach.
func (c *Client) Attach(stream Link) (detach func()) {
	c.change(func(later *writes) {
		c.stream = &stream
		for _, out := range c.backlog {
			later.send(stream, out)
		}
		c.backlog = nil
	})
	return func() {
		c.change(func(*writes) {
			if c.stream == &stream {
				c.stream = nil
			}
		})
	}
}

// writes are made after the lock is released, so that a client which does not read holds up no other.
type writes []func()

func (w *writes) send(link Link, out Output) { *w = append(*w, func() { link.Send(out) }) }

func (c *Client) change(do func(later *writes)) {
	var later writes
	c.recording.mu.Lock()
	do(&later)
	c.recording.mu.Unlock()
	for _, write := range later {
		write()
	}
}

// Play is the replay of what one live message leads to.
type Play struct {
	// Live is the client's message.
	Live protocol.Message
	// Status and Header are set if the reply was recorded on Streamable HTTP.
	Status int
	Header http.Header

	client    *Client
	turn      *turn // nil if the recording does not hold the message
	miss      *protocol.Error
	link      Link
	cues      []cue
	asked     []protocol.ID // requests of the server that the live client has yet to answer
	responded bool
}

// Match finds a message in the recording.
func (c *Client) Match(body []byte) *Play {
	key, live := keyOf("", body)
	p := &Play{Live: live, client: c}
	c.change(func(*writes) { p.turn, p.miss = c.find(key) })
	if p.turn != nil {
		if p.cues = p.turn.cues; p.turn.transport == traffic.HTTP {
			p.Status, p.Header = p.turn.Status, p.turn.Header
		}
	}
	return p
}

// Start sends the reply to link, as far as it goes without the client. Where the recorded client
// answered a request of the server, the rest follows the live client's answer.
func (p *Play) Start(link Link) {
	c := p.client
	c.change(func(later *writes) {
		p.link = link
		for _, other := range slices.Backward(slices.Clone(c.plays)) {
			if i := slices.Index(other.asked, p.Live.ID); i >= 0 && p.Live.IsResponse() {
				other.asked = slices.Delete(other.asked, i, i+1)
				other.advance(later)
				break
			}
			if p.Live.Method == protocol.NotifyCancelled && other.Live.IsRequest() && other.Live.ID == referencesOf(p.Live).RequestID {
				other.end(later, false)
				break
			}
		}
		c.plays = append(c.plays, p)
		p.advance(later)
	})
}

// Stop forgets a play whose client has hung up.
func (p *Play) Stop() { p.client.change(func(later *writes) { p.end(later, false) }) }

func (p *Play) advance(later *writes) {
	for ; len(p.cues) > 0; p.cues = p.cues[1:] {
		if slices.ContainsFunc(p.cues[0].after, func(id protocol.ID) bool { return slices.Contains(p.asked, id) }) {
			return
		}
		p.deliver(p.cues[0], later)
	}
	t := p.turn
	closed := t != nil && t.ended != "" && t.ended != transcript.EndedByClient && (t.transport == traffic.HTTP || t.Status >= http.StatusBadRequest)
	switch {
	case !p.Live.IsRequest() || p.responded:
		p.end(later, false)
	case t == nil:
		p.fail(later, p.miss)
	case !closed || t.answered: // it stays open, as it did; or a later message ends this subscription
	case p.Status != 0 && p.link.Transport == traffic.HTTP:
		p.end(later, t.ended != transcript.EndedByServer)
	default:
		p.fail(later, &protocol.Error{
			Code: protocol.CodeInternalError, Message: fmt.Sprintf("the recorded reply to %s is HTTP %d with no response, which only Streamable HTTP can replay", t.key, t.Status),
		})
	}
}

func (p *Play) deliver(next cue, later *writes) {
	c := p.client
	if next.subscription != nil {
		for _, listener := range slices.Clone(c.plays) {
			if listener.turn == next.subscription {
				if listener.deliver(cue{Output: next.Output}, later); listener.responded {
					listener.end(later, false)
				}
			}
		}
		return
	}
	out, wanted := p.turn.adaptOutput(next.Output, p.Live)
	link := &p.link
	if next.aside {
		link = c.stream
	}
	switch {
	case !wanted:
	case link == nil:
		c.backlog = append(c.backlog[max(0, len(c.backlog)+1-maxBacklog):], out)
	default:
		later.send(*link, out)
		if message, err := protocol.Decode(out.Message); message.IsRequest() {
			p.asked = append(p.asked, message.ID)
		} else if err == nil && message.IsResponse() && message.ID == p.Live.ID {
			p.responded = true
		}
	}
}

func (p *Play) fail(later *writes, cause *protocol.Error) {
	later.send(p.link, Output{Message: protocol.Message{ID: p.Live.ID, Error: cause}.Encode()})
	p.end(later, false)
}

func (p *Play) end(later *writes, broken bool) {
	if i := slices.Index(p.client.plays, p); i >= 0 {
		p.client.plays = slices.Delete(p.client.plays, i, i+1)
		*later = append(*later, func() { p.link.End(broken) })
	}
}
