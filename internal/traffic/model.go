// Package traffic makes sense of a transcript: who sent what, and which message answers
// which. It reads leniently and notes each liberty, so that one flaw does not hide the rest.
// The probe waits on it while a run is live, and the passive rules and a replay read it afterwards.
package traffic

import (
	"mime"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport/sse"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// Session is one conversation: a process, an HTTP session, one client of a run, or a host's
// request of 2026-07-28 over HTTP, where nothing says which requests have the same sender.
type Session struct {
	Transport Transport
	// Probe is set for a client of a run, which says what it meant by its marks.
	Probe    bool
	Revision protocol.Revision
	// Capabilities are the server's, and nil until it has declared them.
	Capabilities tree.Object
	// ClientCapabilities are those of the handshake.
	ClientCapabilities tree.Object
	// InitializedAt is the Seq of the client's notifications/initialized, or zero.
	InitializedAt int
	// FirstMessageAt is the Seq of the server's first message, or zero.
	FirstMessageAt int
	Calls          []*Call
	// EventStream is set for HTTP+SSE, where one GET carries every message of the server.
	EventStream bool
	// Polluter is the request that has caused other text on stdout, if a run has confirmed that.
	Polluter *Exchange

	traits
	withdrawn  bool
	asideFrom  int    // the Seq from which it is set aside, or zero
	keptWeight int    // its weight by then
	lastRepeat int    // the Seq of the latest second response
	stdin      []byte // a line that is still being written
	stdout     stdout
	frames     []*Frame
	weight     int // see weigh
	byID       map[protocol.ID]*Call
	shadowed   map[protocol.ID][]*Call  // unanswered requests whose id a real client has used again
	asked      map[protocol.ID]*Message // the server's latest request with each id
	byEvent    map[string]*Exchange     // the stream on which an event id was seen
	garbage    []*Call                  // those that are no message, or answer no request
	strays     []*Message               // responses with an id that no request has
}

// Request returns the client's latest request with that id, if any.
func (s *Session) Request(id protocol.ID) *Call { return s.byID[id] }

// Exchange is one thing that the client sent, an HTTP request or a line of stdin, and on
// HTTP all that came back for it.
type Exchange struct {
	Seq     int
	Session *Session
	Request transcript.Entry
	Calls   []*Call
	// Resumes is the exchange whose stream this GET continues.
	Resumes *Exchange

	Status int
	Header http.Header
	Frames []*Frame
	// LastEventID and Retry are the latest on the stream, resumed parts included.
	LastEventID string
	Retry       time.Duration
	// Ended is the note on how the HTTP exchange ended, and empty while it is open.
	Ended   string
	EndedAt time.Duration
	// Fatal says how the request has ended the server's process, if a run has confirmed that it does.
	Fatal string
	// Confirmed is set if a run has sent the request by itself, to show a bug.
	Confirmed bool

	withdrawn bool
}

// IsHTTP reports whether the exchange is an HTTP request.
func (e *Exchange) IsHTTP() bool { return e.Request.Kind == transcript.Request }

// Negative reports whether the request was invalid or unusual on purpose.
func (e *Exchange) Negative() bool { return e.Request.Mark.Negative }

// Succeeded reports whether the HTTP status is 2xx.
func (e *Exchange) Succeeded() bool { return e.Status/100 == 2 }

// WasRefusedConnection reports whether the last try to send the exchange has found nothing listening.
func (e *Exchange) WasRefusedConnection() bool {
	return e.Status == 0 && strings.HasPrefix(e.Ended, "dial ")
}

// WasNotDelivered reports whether the exchange has failed for want of a connection.
func (e *Exchange) WasNotDelivered() bool {
	return e.WasRefusedConnection() && !slices.ContainsFunc(e.Calls, func(c *Call) bool { return c.GaveUp != "" })
}

// MediaType returns the response's Content-Type without parameters.
func (e *Exchange) MediaType() string { return MediaTypeOf(e.Header) }

// MediaTypeOf returns a Content-Type without parameters.
func MediaTypeOf(header http.Header) string {
	mediaType, _, _ := mime.ParseMediaType(header.Get("Content-Type"))
	return mediaType
}

// Origin returns the exchange that opened the stream which e carries.
func (e *Exchange) Origin() *Exchange {
	if e.Resumes != nil {
		return e.Resumes
	}
	return e
}

// Requests returns the calls that expect a response.
func (e *Exchange) Requests() (requests []*Call) {
	for _, call := range e.Calls {
		if call.IsRequest() {
			requests = append(requests, call)
		}
	}
	return requests
}

// Body returns the HTTP response's body so far.
func (e *Exchange) Body() string {
	var body strings.Builder
	for _, frame := range e.Frames {
		body.Write(frame.Raw)
	}
	return body.String()
}

// Name says what was sent, in a few words that are the same on every run.
func (e *Exchange) Name() string {
	if calls := e.Origin().Calls; len(calls) > 0 && calls[0].Method != "" {
		return calls[0].Method
	}
	return e.Request.Method
}

// Call is one message from the client. Body is nil for text that is no message.
type Call struct {
	Exchange *Exchange
	Body     tree.Object
	ID       protocol.ID
	Method   string
	Response *Message
	// Answers is the server's request that a response of the client belongs to.
	Answers *Message
	// CancelledAt is the Seq of the client's cancellation, or zero.
	CancelledAt int
	// Task is the one that a call of 2026-07-28 has created, or that it names.
	Task *Task
	// GaveUp says why the client stopped waiting, if it did.
	GaveUp string
}

// IsRequest reports whether the call expects a response.
func (c *Call) IsRequest() bool { return c.Method != "" && !c.ID.IsZero() }

// IsNotification reports whether the call is a notification.
func (c *Call) IsNotification() bool { return c.Method != "" && !c.Body.Has("id") }

// IsResponse reports whether the call answers a request of the server.
func (c *Call) IsResponse() bool { return c.Body.Has("result") || c.Body.Has("error") }

// IsUnreadable reports whether the call is no kind of message.
func (c *Call) IsUnreadable() bool { return !c.IsRequest() && !c.IsNotification() && !c.IsResponse() }

// AnsweredBefore reports whether the call had its response before seq.
func (c *Call) AnsweredBefore(seq int) bool { return c.Response != nil && c.Response.Frame.Seq < seq }

// Capability returns what a server has to declare in order to get the call, such as "resources.subscribe", or "".
func (c *Call) Capability() string {
	switch c.Method {
	case protocol.MethodListTools, protocol.MethodCallTool, protocol.MethodListPrompts, protocol.MethodGetPrompt,
		protocol.MethodListResources, protocol.MethodListResourceTemplates, protocol.MethodReadResource, protocol.MethodSetLogLevel:
		capability, _, _ := strings.Cut(c.Method, "/")
		return capability
	case protocol.MethodSubscribe, protocol.MethodUnsubscribe:
		return "resources.subscribe"
	case protocol.MethodComplete:
		return "completions"
	}
	return ""
}

// Params returns the call's params.
func (c *Call) Params() tree.Object { return c.Body.Object("params") }

// Frame is one unit of the server's output: a line of stdout, an event, or an HTTP body.
type Frame struct {
	Seq     int
	At      time.Duration
	Session *Session
	// Exchange is nil on stdio.
	Exchange *Exchange
	Raw      []byte
	Event    *sse.Event
	Messages []*Message
	// Junk is text where only messages belong.
	Junk []byte
	// Batch is set when the messages came in an array.
	Batch bool
	// Misplaced is set when the messages were found outside the data of a "message" event.
	Misplaced bool
	// Unterminated is set on a line of stdout that no newline followed.
	Unterminated bool
	// Provocations are the inputs that no correct client sends to which the frame may be a reaction.
	Provocations []*Exchange
}

// IsPrint reports whether the frame has other text than messages on stdout, behind the server's first message.
func (f *Frame) IsPrint() bool {
	return f.Exchange == nil && len(f.Junk) > 0 && f.Session.FirstMessageAt != 0 && f.Seq > f.Session.FirstMessageAt
}

// Excused reports whether the frame is outside the rules for ordinary traffic: it answers
// a negative probe, or is the body of a redirect or an HTTP error.
func (f *Frame) Excused() bool {
	return f.Exchange != nil && (f.Exchange.Negative() || !f.Exchange.Succeeded())
}

// Message is one message from the server.
type Message struct {
	Frame *Frame
	// Raw is the message's text, or that of its batch.
	Raw    []byte
	Body   tree.Object
	ID     protocol.ID
	Method string
	// Answers is the call that a response belongs to, as far as can be told.
	Answers *Call
	// Reply is the client's first response to a request of the server.
	Reply *Call
	// Repeat is set on a response to a request that already had one.
	Repeat bool
	// Carrier is set on a round or the outcome of a [Task], and is the message that held it.
	Carrier *Message
}

// IsResponse reports whether the message is meant as a response.
func (m *Message) IsResponse() bool {
	return !m.Body.Has("method") || m.Body.Get("result") != nil || m.Body.Get("error") != nil
}

// IsRequest reports whether the server expects an answer.
func (m *Message) IsRequest() bool { return !m.IsResponse() && !m.ID.IsZero() }

// IsError reports whether the message has an error member other than null.
func (m *Message) IsError() bool { return m.Body.Get("error") != nil }

// IsToolError reports whether the message is a result that says that its tool has failed.
func (m *Message) IsToolError() bool { return m.Result().Get("isError") == any(true) }

// HasErrorCode reports whether the message is an error with an integer as its code.
func (m *Message) HasErrorCode() bool { return m != nil && tree.IsInteger(m.Body.Get("error", "code")) }

// IsErrorWith reports whether the message is an error with that code, which may be zero.
func (m *Message) IsErrorWith(code int) bool { return m.HasErrorCode() && m.ErrorCode() == code }

// ErrorCode returns the error's code, or zero. HasErrorCode tells the two apart.
func (m *Message) ErrorCode() int {
	code, _ := m.Body.Get("error", "code").(float64)
	return int(code)
}

// Result returns the result of a response that succeeded.
func (m *Message) Result() tree.Object {
	if m == nil || m.IsError() {
		return nil
	}
	return m.Body.Object("result")
}

// Params returns the params of a request or a notification.
func (m *Message) Params() tree.Object { return m.Body.Object("params") }

// Payload returns the message's result, or else its params.
func (m *Message) Payload() tree.Object {
	if m.IsResponse() {
		return m.Result()
	}
	return m.Params()
}

// Excused reports whether the message is outside the rules for ordinary traffic.
func (m *Message) Excused() bool {
	return m.Frame.Excused() || m.Answers != nil && m.Answers.Exchange.Negative()
}

// Name says what the message is, in a few words that are the same on every run.
func (m *Message) Name() string {
	switch {
	case m.Answers != nil && m.Answers.Method != "":
		return m.Answers.Method + " response"
	case m.Method != "":
		return m.Method
	}
	return "a response"
}
