package probe

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/httpwire"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// link is the part of a client that depends on the transport.
type link interface {
	// send starts to deliver body, and calls p.finish when nothing more can come back for it.
	send(p *Pending, body []byte)
	close()
}

// Client is one connection: a process, an HTTP session, or an event stream.
type Client struct {
	// Capabilities are what the client declares. Set them before the first request.
	Capabilities tree.Object

	server *Server
	tap    atomic.Pointer[transcript.Tap]
	link   link
	jar    httpwire.Jar
	ctx    context.Context // ends with the client
	stop   context.CancelCauseFunc
	work   sync.WaitGroup
	closed sync.Once
	// startTimeout bounds a process's first reply.
	startTimeout time.Duration

	heard    atomic.Bool // the server has answered once, so it is no longer starting
	isClosed atomic.Bool
	tainted  atomic.Bool // all later requests are negative
	aside    atomic.Bool
	answered atomic.Int32 // requests of the server
	answerer atomic.Pointer[Answerer]
	session  atomic.Pointer[traffic.Session]

	mu        sync.Mutex
	changed   chan struct{}
	revision  protocol.Revision
	sessionID string
	opened    bool // the handshake is done
	opening   Reply
}

// Dial makes a client that has sent nothing. On stdio it launches a process.
func (s *Server) Dial(ctx context.Context, revision protocol.Revision) (*Client, error) {
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	c := s.NewClient(ctx, revision)
	var err error
	switch s.Transport {
	case features.Stdio:
		err = c.launch()
	case features.SSE:
		err = c.openEventStream(ctx)
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// NewClient returns a client of HTTP that has sent nothing, not even the GET of HTTP+SSE.
func (s *Server) NewClient(ctx context.Context, revision protocol.Revision) *Client {
	c := &Client{
		Capabilities: tree.Object{}, server: s, changed: make(chan struct{}), revision: revision,
	}
	c.ctx, c.stop = context.WithCancelCause(context.WithoutCancel(ctx))
	c.link = newHTTPLink(c)
	c.newTap() // last, since Server.Close may end the client from then on
	return c
}

// newTap starts a session in the transcript.
func (c *Client) newTap() {
	s := c.server
	tap := s.recorder.NewTap()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clients[tap.Conn()], s.taps[tap.Conn()] = c, tap
	c.tap.Store(tap)
}

// Close ends the session or the process.
func (c *Client) Close() {
	c.closed.Do(func() {
		c.isClosed.Store(!c.Lost())
		c.link.close()
		c.stop(ErrLost)
		c.server.mu.Lock()
		maps.DeleteFunc(c.server.clients, func(_ int, client *Client) bool { return client == c })
		c.server.mu.Unlock()
		c.work.Wait()
	})
}

// IsClosed reports whether it is Close that has ended the connection.
func (c *Client) IsClosed() bool { return c.isClosed.Load() }

// Lost reports whether the process or the event stream has ended.
func (c *Client) Lost() bool { return c.ctx.Err() != nil }

// Taint marks all later requests as negative. After an invalid probe, what happens on
// the connection says nothing about how the server treats ordinary traffic.
func (c *Client) Taint() { c.tainted.Store(true) }

// SetAside takes all that follows away from the passive rules, and leaves the end of the process to the caller.
func (c *Client) SetAside() {
	c.aside.Store(true)
	c.tap.Load().Record(transcript.Entry{Kind: transcript.GaveUp, Note: traffic.SetAside})
}

// SessionID returns the id that the server issued, if any.
func (c *Client) SessionID() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.sessionID
}

// Output returns what the server has sent on the connection, once a reply has been waited for. Call it inside Log.Inspect.
func (c *Client) Output() []*traffic.Frame {
	if session := c.session.Load(); session != nil {
		return c.server.Log.Output(session)
	}
	return nil
}

// Switch makes the client go on in another revision.
func (c *Client) Switch(revision protocol.Revision) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.revision = revision
}

// Opened returns the reply to the client's opening request.
func (c *Client) Opened() Reply {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.opening
}

// Revision returns the revision that the client asked for, or the one negotiated since.
func (c *Client) Revision() protocol.Revision {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.revision
}

var clientInfo = tree.Object{"name": "mcp-conform", "version": "1"}

// Opening returns the first request of a conversation: initialize, or server/discover.
func (c *Client) Opening() Request {
	if c.Revision().Modern() {
		return Request{Method: protocol.MethodDiscover}
	}
	return c.Initialize()
}

// Initialize returns the initialize request for the client's revision, whatever that is.
func (c *Client) Initialize() Request {
	revision := c.Revision()
	return Request{Method: protocol.MethodInitialize, Params: tree.Object{
		"protocolVersion": string(revision), "capabilities": c.Capabilities, "clientInfo": clientInfo,
	}}
}

// Open sends the opening request and, where it calls for one, notifications/initialized.
func (c *Client) Open(ctx context.Context) Reply {
	request := c.Opening()
	reply := c.Do(ctx, request)
	if reply.Result() != nil {
		c.Admitted()
	}
	if request.Method == protocol.MethodDiscover {
		c.mu.Lock()
		c.opening = reply
		c.mu.Unlock()
	} else if reply.Result() != nil {
		// The passive rules judge the answer to this.
		c.Do(ctx, Request{Method: protocol.NotifyInitialized, Notification: true})
		if c.server.pace.settlesLate.Load() {
			Pause(ctx, Settling)
		}
	}
	return reply
}

// adopt keeps the session id and the version from the reply to initialize.
func (c *Client) adopt(reply Reply) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.opened || reply.Result() == nil && reply.Header.Get(protocol.HeaderSessionID) == "" {
		return
	}
	c.opened, c.opening, c.sessionID = true, reply, reply.Header.Get(protocol.HeaderSessionID)
	c.server.noteSessionID(c.sessionID)
	if revision := protocol.Revision(reply.Result().Text("protocolVersion")); revision.Known() && !revision.Modern() {
		c.revision = revision
	}
}

// sessionHeader returns the headers that follow from the handshake.
func (c *Client) sessionHeader() http.Header {
	c.mu.Lock()
	defer c.mu.Unlock()
	header := http.Header{}
	if c.sessionID != "" {
		header.Set(protocol.HeaderSessionID, c.sessionID)
	}
	if c.opened && c.revision >= protocol.Rev20250618 {
		header.Set(protocol.HeaderProtocolVersion, string(c.revision))
	}
	return header
}

// wake tells every waiting request that the log has changed.
func (c *Client) wake() {
	c.mu.Lock()
	defer c.mu.Unlock()
	close(c.changed)
	c.changed = make(chan struct{})
}

func (c *Client) nextChange() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.changed
}

// Await reports whether done holds within limit. done is called inside Log.Inspect.
func (c *Client) Await(ctx context.Context, limit time.Duration, done func() bool) (held bool) {
	for deadline := time.After(limit); ; {
		changed := c.nextChange()
		if c.server.Log.Inspect(func() { held = done() }); held {
			return true
		}
		select {
		case <-changed:
		case <-deadline:
			return false
		case <-ctx.Done():
			return false
		}
	}
}

// maxAnswers bounds the work that a flood of server requests can cause.
const maxAnswers = 200

// answerLater answers a request of the server, off the goroutine that reads.
func (c *Client) answerLater(request *traffic.Message) {
	if c.answered.Add(1) > maxAnswers || c.Lost() {
		return
	}
	response := tree.Object{"jsonrpc": "2.0", "id": request.ID}
	if result := c.Answer(request.Method, request.Params()); result != nil {
		response["result"] = result
	} else {
		response["error"] = tree.Object{"code": protocol.CodeMethodNotFound, "message": fmt.Sprintf("%.100s is not supported", request.Method)}
	}
	go c.Send(c.ctx, Request{Raw: []byte(tree.Show(response)), Notification: true})
}

// AnswerTo returns the result for a server's request, or nil if capabilities do not cover it.
// The answers grant nothing: no roots, no consent, and no real model.
func AnswerTo(method string, capabilities tree.Object) tree.Object {
	switch {
	case method == protocol.MethodPing:
		return tree.Object{}
	case method == protocol.MethodListRoots && capabilities.Has("roots"):
		return tree.Object{"roots": []any{}}
	case method == protocol.MethodElicit && capabilities.Has("elicitation"):
		return tree.Object{"action": "decline"}
	case method == protocol.MethodCreateMessage && capabilities.Has("sampling"):
		return tree.Object{"role": "assistant", "model": "mcp-conform", "stopReason": "endTurn", "content": tree.Object{"type": "text", "text": "test"}}
	}
	return nil
}
