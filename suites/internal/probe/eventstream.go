package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/mcpconform/mcp-conform/internal/httpwire"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
)

// streamEndGrace is how long a refused POST waits for the event stream to end. The refusal for
// a session that has ended can overtake the end of its stream, and says nothing about the request.
const streamEndGrace = 300 * time.Millisecond

// eventStreamLink is HTTP+SSE: messages go out as POSTs, and all answers come on one stream.
type eventStreamLink struct {
	*httpLink
	stream *httpLink
}

// NoEndpointError says that a GET did not lead to a usable endpoint event.
type NoEndpointError struct {
	// Reply is that of the GET.
	Reply Reply
	// Reason is set when the server opened an event stream.
	Reason string
	// Foreign is set for an endpoint on another origin. That is legal, but the run does not follow.
	Foreign bool
}

func (e *NoEndpointError) Error() string {
	return cmp.Or(e.Reason, "GET gave "+e.Reply.String())
}

// Unwrap returns the error of the GET, if any.
func (e *NoEndpointError) Unwrap() error { return e.Reply.Err }

func (c *Client) openEventStream(ctx context.Context) error {
	stream := newHTTPLink(c)
	c.link = stream
	opening := c.Send(ctx, Request{Verb: http.MethodGet})
	var endpoint []byte
	reply := opening.WaitFor(ctx, func(exchange *traffic.Exchange) bool {
		for _, frame := range exchange.Frames {
			if event := frame.Event; event != nil && event.Type == "endpoint" {
				endpoint = event.Data
				return true
			}
		}
		return false
	})
	if endpoint == nil {
		failure := &NoEndpointError{Reply: reply}
		if reply.Status == http.StatusOK && reply.IsEventStream() {
			failure.Reason = "the event stream brought no endpoint event"
		}
		return failure
	}
	address, err := resolveEndpoint(reply.Exchange.Request.URL, string(endpoint))
	if err != nil {
		return &NoEndpointError{Reply: reply, Reason: fmt.Sprintf("the endpoint %q %v", endpoint, err), Foreign: errors.Is(err, errForeign)}
	}
	posts := newHTTPLink(c)
	posts.endpoint = address
	c.link = eventStreamLink{httpLink: posts, stream: stream}
	c.work.Go(func() {
		<-opening.finished
		c.stop(fmt.Errorf("%w: the server closed the event stream", ErrLost))
	})
	return nil
}

var errForeign = errors.New("is on another origin, where clients do not follow")

func resolveEndpoint(streamURL, endpoint string) (string, error) {
	base, err := url.Parse(streamURL)
	if err != nil {
		return "", err
	}
	address, err := base.Parse(endpoint)
	if err != nil || endpoint == "" {
		return "", errors.New("is not a URI")
	}
	if !httpwire.SameOrigin(address, base) {
		return "", errForeign
	}
	return address.String(), nil
}

func (l eventStreamLink) send(p *Pending, body []byte) {
	if p.Request.Verb == http.MethodGet {
		l.stream.send(p, body)
		return
	}
	header := l.header(p.Request, http.MethodPost)
	l.posts.start(p, func() {
		err := l.exchange(p, http.MethodPost, header, body)
		refusal := 0
		log := &l.client.server.Log
		log.Inspect(func() {
			if exchange := log.Marked(p.mark.Call); err == nil && !exchange.Succeeded() {
				refusal = exchange.Status
			}
		})
		// An invalid probe is expected to be refused, though not as if its session were gone.
		// A refused initialize opens no session whose end could be waited for.
		if refusal == http.StatusNotFound || refusal != 0 && !p.mark.Negative && p.Request.Method != protocol.MethodInitialize {
			Pause(l.client.ctx, streamEndGrace)
			err = context.Cause(l.client.ctx)
		}
		if err != nil || refusal != 0 || p.Request.Notification {
			p.finish(err)
		}
	})
}

func (l eventStreamLink) close() {
	l.posts.finish(lingerLimit)
	l.stream.posts.finish(0)
}
