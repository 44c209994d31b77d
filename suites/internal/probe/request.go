package probe

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"time"

	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport/sse"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// Request is something to send.
type Request struct {
	Method string
	Params tree.Object
	// ID defaults to a number that is unique in the run.
	ID protocol.ID
	// Notification leaves the id out. With Raw, it says that no response is due.
	Notification bool
	// Raw is sent instead of a message built from the fields above.
	Raw []byte
	// Unterminated leaves the newline after Raw out, on stdio.
	Unterminated bool
	// Version replaces the revision in _meta and in the version header, from 2026-07-28.
	Version protocol.Revision
	// Capabilities, if set, replace the client's in _meta, from 2026-07-28.
	Capabilities tree.Object
	// KeepsTask is set if a task that the request gets is not to be followed.
	KeepsTask bool
	// Omit names keys of _meta to leave out. With "params" among them, there are no params at all.
	Omit []string
	// Verb is the HTTP method of a request without a body.
	Verb string
	// Header replaces HTTP headers. A name with no values is left out.
	Header http.Header
	// LowerCase writes the names of the MCP headers in lower case.
	LowerCase bool
	// Negative marks the request as invalid or unusual on purpose.
	Negative bool
	// MayBeSlow is for requests that run the server's own code: their timeout is no finding.
	MayBeSlow bool
	// MayBeDropped is for requests that many servers ignore: another goes behind them, to cut the wait short.
	MayBeDropped bool
	// Once keeps the request from being sent again with a new token, or in a new session.
	Once bool
	// Credentials, if set, replace the user's, which makes the request a negative probe.
	Credentials Credentials
}

// SetHeader replaces a header, in a copy of Header. With no values, it leaves the header out.
func (r *Request) SetHeader(name string, values ...string) {
	header := http.Header{}
	maps.Copy(header, r.Header)
	header[http.CanonicalHeaderKey(name)] = values
	r.Header = header
}

// Why a request has no response.
var (
	ErrTimeout     = errors.New("no reply")
	ErrLost        = errors.New("the connection ended")
	ErrWrongID     = errors.New("a response with another id")
	ErrRateLimited = errors.New("the server kept answering 429 Too Many Requests")
)

// Reply is what has come back for a request.
type Reply struct {
	// Exchange is for evidence. It may still grow, so read it only inside Log.Inspect.
	Exchange *traffic.Exchange
	Status   int
	Header   http.Header
	// Body is the HTTP body, unless that held the response.
	Body string
	// Response is the JSON-RPC response. With ErrWrongID, it is the likely one.
	Response *traffic.Message
	// Task is set if Response is the outcome of a task, or Err is why that has none.
	Task *Task
	// Negative is set for a negative probe, and for any on a tainted connection.
	Negative bool
	// Err is set when the reply is incomplete.
	Err error
}

// IsToolError reports whether there is a Result, which says that its tool has failed.
func (r Reply) IsToolError() bool { return r.Result() != nil && r.Response.IsToolError() }

// Result returns the result of a request that succeeded, and otherwise nil.
func (r Reply) Result() tree.Object {
	if r.Err != nil || r.Status >= http.StatusMultipleChoices {
		return nil
	}
	return r.Response.Result()
}

// IsEventStream reports whether the reply has the Content-Type of an event stream.
func (r Reply) IsEventStream() bool { return traffic.MediaTypeOf(r.Header) == sse.MediaType }

// ErrorCode returns the code of an error response, or zero.
func (r Reply) ErrorCode() int {
	if r.Response == nil {
		return 0
	}
	return r.Response.ErrorCode()
}

// String describes the reply for a finding.
func (r Reply) String() string {
	var text string
	switch {
	case r.Response != nil && r.Response.IsError():
		text = fmt.Sprintf("error %s %s", r.Response.Body.Describe("error", "code"), r.Response.Body.Describe("error", "message"))
	case r.Response.IsToolError():
		text = `a result with "isError": true`
		if blocks := r.Response.Result().Objects("content"); blocks != nil && blocks[0].Has("text") {
			text += " and the text " + blocks[0].Describe("text") // which is the message of an error
		}
	case r.Response != nil:
		text = "the result " + r.Response.Describe("result")
	case r.Err != nil:
		text = r.Err.Error()
	}
	switch {
	case r.Status == 0, r.Status == http.StatusOK && text != "", r.Status == http.StatusAccepted && r.Response != nil:
		return text
	case text == "":
		return fmt.Sprintf("HTTP %d", r.Status)
	}
	return fmt.Sprintf("HTTP %d with %s", r.Status, text)
}

// Do sends request and waits for its reply.
func (c *Client) Do(ctx context.Context, request Request) Reply {
	if request.Credentials != 0 {
		return c.doUnauthenticated(ctx, request)
	}
	reply := c.Send(ctx, request).Wait(ctx)
	if request.Method == protocol.MethodInitialize {
		c.adopt(reply)
	}
	return reply
}

// RequireLife stops the run unless a request gets some reply within two timeouts.
func (c *Client) RequireLife(ctx context.Context, method string) {
	if reply := c.Send(ctx, Request{Method: method, Negative: true}).WaitAtMost(ctx, 2*c.server.Timeout); errors.Is(reply.Err, ErrTimeout) {
		c.server.abort(ErrStalled)
	}
}

// Send starts a request and does not wait.
func (c *Client) Send(ctx context.Context, request Request) *Pending {
	number := c.server.numbers.Add(1)
	if request.ID.IsZero() {
		request.ID = protocol.IntID(number)
	}
	request.Negative = request.Negative || request.Credentials != 0
	if c.IsClosed() && !request.Notification {
		c.server.interruptions.Add(1)
	}
	p := &Pending{
		Request: request, client: c, sentAt: time.Now(), finished: make(chan struct{}),
		mark: transcript.Mark{Call: int(number), Negative: request.Negative || c.tainted.Load()},
	}
	p.ctx, p.hangUp = context.WithCancel(transcript.WithMark(context.WithValue(c.ctx, credentialsKey{}, request.Credentials), p.mark))
	if err := context.Cause(ctx); err != nil {
		p.finish(err)
	} else {
		c.link.send(p, c.Encode(request))
	}
	return p
}

// Encode returns the text that Send would send.
func (c *Client) Encode(request Request) []byte {
	if request.Raw != nil || request.Verb != "" {
		return request.Raw
	}
	message := protocol.Message{Method: request.Method}
	if !request.Notification {
		message.ID = request.ID
	}
	if params := c.paramsOf(request); params != nil {
		message.Params = []byte(tree.Show(params))
	}
	return message.Encode()
}

// NewID returns an id that is unique in the run.
func (c *Client) NewID() protocol.ID { return protocol.IntID(c.server.numbers.Add(1)) }
