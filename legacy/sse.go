package legacy

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/httpwire"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport"
	"github.com/mcpconform/mcp-conform/transport/sse"
)

// ErrForeignEndpoint means that an HTTP+SSE server asked for messages to be posted to another
// origin, which would get the client's credentials.
var ErrForeignEndpoint = errors.New("the endpoint event names another origin")

// SSETransport is the HTTP+SSE transport of revision 2024-11-05: one event stream carries all
// that the server sends, and the client posts to the URL that its first event names.
// The session ends with the stream.
type SSETransport struct {
	endpoint *httpwire.Endpoint
	postURL  *url.URL
	messages chan []byte
	ended    chan struct{} // closed after endErr is set
	endErr   error
}

var _ transport.Transport = (*SSETransport)(nil)

// DialSSE opens the event stream at url and waits for its endpoint event. ctx bounds that
// wait, to 30 seconds if it has no deadline, and not the stream.
func DialSSE(ctx context.Context, url string, options transport.HTTPOptions) (*SSETransport, error) {
	endpoint, err := httpwire.NewEndpoint(url, httpwire.Options(options))
	if err != nil {
		return nil, err
	}
	if _, has := ctx.Deadline(); !has {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, defaultTimeout)
		defer cancel()
	}
	t := &SSETransport{endpoint: endpoint, messages: make(chan []byte), ended: make(chan struct{})}
	ready := make(chan struct{})
	endpoint.Go(context.WithoutCancel(ctx), func(ctx context.Context) error { return t.read(ctx, ready) }, func(err error) {
		t.endErr = err
		close(t.ended)
	})
	select {
	case <-ready:
		return t, nil
	case <-t.ended:
		if t.postURL != nil {
			return t, nil // Receive will say how the stream ended
		}
		err = t.endErr
	case <-ctx.Done():
		err = fmt.Errorf("waiting for the endpoint event: %w", ctx.Err())
	}
	endpoint.Close(nil)
	return nil, err
}

func (t *SSETransport) read(ctx context.Context, ready chan<- struct{}) error {
	response, err := t.endpoint.OpenStream(t.endpoint.NewRequest(ctx, http.MethodGet, nil))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	events := t.endpoint.Events(response.Body)
	base := t.endpoint.URL()
	if response.Request != nil {
		base = response.Request.URL // where redirects have led
	}
	if t.postURL, err = t.readEndpoint(events, base); err != nil {
		return err
	}
	close(ready)
	for {
		event, err := events.Next()
		if err != nil {
			return t.endpoint.StreamError(err, transport.ErrClosed)
		}
		if !event.IsMessage() {
			continue
		}
		select {
		case t.messages <- event.Data:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (t *SSETransport) readEndpoint(events *sse.Reader, base *url.URL) (*url.URL, error) {
	for {
		event, err := events.Next()
		switch {
		case err != nil:
			return nil, fmt.Errorf("no endpoint event: %w", t.endpoint.StreamError(err, transport.ErrClosed))
		case event.IsMessage():
			return nil, fmt.Errorf("%w: the stream starts with a message, not with an endpoint event", protocol.ErrMalformed)
		case event.Type != "endpoint" || event.CutOff:
			continue
		}
		target, err := base.Parse(strings.TrimSpace(string(event.Data)))
		if err != nil {
			return nil, fmt.Errorf("the endpoint event: %w", err)
		}
		if !httpwire.SameOrigin(t.endpoint.URL(), target) {
			return nil, fmt.Errorf("%w: %q", ErrForeignEndpoint, target.Scheme+"://"+target.Host)
		}
		return target, nil
	}
}

// Send posts message. A status other than 2xx is a *transport.StatusError, and fails nothing else.
func (t *SSETransport) Send(ctx context.Context, message []byte) error {
	return t.endpoint.Run(ctx, func(ctx context.Context) error {
		request := t.endpoint.NewRequest(ctx, http.MethodPost, message)
		request.URL = t.postURL
		response, err := t.endpoint.Do(request) //nolint:bodyclose // Discard closes it
		if err == nil {
			httpwire.Discard(response.Body)
		}
		return err
	})
}

// Receive returns the next message of the stream.
func (t *SSETransport) Receive(ctx context.Context) ([]byte, error) {
	select {
	case message := <-t.messages:
		return message, nil
	case <-t.ended:
		if errors.Is(t.endErr, transport.ErrClosed) {
			return nil, t.endErr
		}
		return nil, fmt.Errorf("%w: %w", transport.ErrClosed, t.endErr)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Close ends the stream, and with it the session.
func (t *SSETransport) Close() error {
	t.endpoint.Close(nil)
	return nil
}
