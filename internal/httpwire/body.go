package httpwire

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/mcpconform/mcp-conform/internal/gather"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport/sse"
)

const (
	// linger is how long the rest of a body may take, once nothing more is needed from it,
	// before its connection is given up.
	linger    = 50 * time.Millisecond
	shortBody = 64 << 10
	jsonType  = "application/json"
)

// Handler takes the payloads of one reply in order, and may keep them. It reports whether
// the awaited response has come.
type Handler = func(payload []byte) (answered bool)

// Cursor is the position in an event stream from which it can be resumed.
type Cursor struct {
	LastEventID string
	Retry       time.Duration
	HasRetry    bool
}

// Discard closes body, after reading a short rest of it so that its connection can be reused.
func Discard(body io.ReadCloser) {
	if body == http.NoBody {
		return
	}
	defer closeNow(body, closeAfter(linger, body))
	_, _ = io.CopyN(io.Discard, body, shortBody)
}

// closeAfter closes body when limit has passed, unless closeNow comes first.
func closeAfter(limit time.Duration, body io.Closer) *time.Timer {
	return time.AfterFunc(limit, func() { _ = body.Close() })
}

func closeNow(body io.Closer, closing *time.Timer) {
	if closing.Stop() {
		_ = body.Close()
	}
}

func hasType(response *http.Response, mediaType string) bool {
	declared, _, _ := strings.Cut(response.Header.Get("Content-Type"), ";")
	return strings.EqualFold(strings.TrimSpace(declared), mediaType)
}

func wrongType(response *http.Response, want string) error {
	Discard(response.Body)
	return fmt.Errorf("%w: HTTP %d with Content-Type %q, not %s; is this the URL of an MCP endpoint?",
		protocol.ErrMalformed, response.StatusCode, response.Header.Get("Content-Type"), want)
}

// ReadReply passes the JSON body or the events of a reply to handle, and closes the body.
// It fails unless handle reports an answer. A nil handle expects none.
func (e *Endpoint) ReadReply(response *http.Response, cursor *Cursor, handle Handler) error {
	switch {
	case handle == nil:
		Discard(response.Body)
		return nil
	case hasType(response, sse.MediaType):
		return e.readEvents(response.Body, cursor, handle)
	case response.StatusCode == http.StatusAccepted || response.Body == http.NoBody:
		Discard(response.Body)
		return fmt.Errorf("%w: HTTP %d", ErrNoReply, response.StatusCode)
	case !hasType(response, jsonType):
		return wrongType(response, "JSON or an event stream")
	}
	payload, err := e.readWhole(response)
	if err == nil && !handle(payload) {
		err = fmt.Errorf("%w: %#.200q", ErrNoReply, payload)
	}
	return err
}

func (e *Endpoint) readWhole(response *http.Response) ([]byte, error) {
	defer response.Body.Close()
	var (
		payload []byte
		err     error
	)
	switch size := response.ContentLength; {
	case size > int64(e.maxBytes):
		return nil, e.tooLarge()
	case size > 0:
		payload = make([]byte, size)
		_, err = io.ReadFull(response.Body, payload)
	default:
		payload, err = gather.ReadAll(io.LimitReader(response.Body, int64(e.maxBytes)+1))
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoReply, err)
	}
	if len(payload) > e.maxBytes {
		return nil, e.tooLarge()
	}
	return payload, nil
}

func (e *Endpoint) tooLarge() error {
	return fmt.Errorf("%w: over %d bytes", ErrTooLarge, e.maxBytes)
}

// readEvents reads on briefly after the answer, for trailing messages and to keep the connection.
func (e *Endpoint) readEvents(body io.ReadCloser, cursor *Cursor, handle Handler) error {
	var closing *time.Timer // set once answered
	for events := e.Events(body); ; {
		event, err := events.Next()
		if err != nil && closing != nil {
			closeNow(body, closing)
			return nil
		}
		if err != nil {
			_ = body.Close()
			return e.StreamError(err, ErrNoReply)
		}
		cursor.advance(event)
		if event.IsMessage() && handle(event.Data) && closing == nil {
			closing = closeAfter(linger, body)
		}
	}
}

// Events returns a size-bounded reader of body.
func (e *Endpoint) Events(body io.Reader) *sse.Reader { return sse.NewReader(body, e.maxBytes) }

// StreamError words an error of Events. Unless an event was too large, the result matches kind.
func (e *Endpoint) StreamError(err, kind error) error {
	if errors.Is(err, sse.ErrTooLarge) {
		return e.tooLarge()
	}
	return fmt.Errorf("%w: the event stream ended: %w", kind, err)
}

func (c *Cursor) advance(event sse.Event) {
	if event.HasRetry {
		c.Retry, c.HasRetry = event.Retry, true
	}
	// An event that was cut off has to be sent again, so its id does not count.
	if event.HasID && !event.CutOff {
		c.LastEventID = event.ID
	}
}
