package transcript

import (
	"bytes"
	"errors"
	"io"
	"mime"
	"net/http"
	"sync"

	"github.com/mcpconform/mcp-conform/transport/sse"
)

// RoundTripper returns base with every exchange recorded. Response bodies pass through
// unchanged and unbuffered.
func (t *Tap) RoundTripper(base http.RoundTripper) http.RoundTripper {
	if t == nil {
		return base
	}
	return roundTripper{tap: t, base: base}
}

type roundTripper struct {
	tap  *Tap
	base http.RoundTripper
}

func (rt roundTripper) RoundTrip(request *http.Request) (*http.Response, error) {
	var sent []byte
	if request.Body != nil && request.Body != http.NoBody {
		const trustedLength = 4 << 20 // a proxy's client may claim any
		whole := bytes.NewBuffer(make([]byte, 0, min(max(request.ContentLength, 0), trustedLength)+bytes.MinRead))
		_, err := whole.ReadFrom(request.Body)
		if err = errors.Join(err, request.Body.Close()); err != nil {
			return nil, err
		}
		sent = whole.Bytes()
		request = request.WithContext(request.Context())
		request.Body = io.NopCloser(bytes.NewReader(sent))
	}
	body := &tappedBody{tap: rt.tap, stream: rt.tap.recorder.next(&rt.tap.recorder.streams), request: request}
	body.record(Entry{
		Kind: Request, Method: request.Method, URL: request.URL.String(),
		Header: request.Header.Clone(), Data: sent, Mark: MarkFrom(request.Context()),
	})
	response, err := rt.base.RoundTrip(request)
	if err != nil {
		body.end(body.noteFor(err))
		return nil, err
	}
	body.record(Entry{Kind: Response, Status: response.StatusCode, Header: response.Header.Clone()})
	mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	body.events = mediaType == sse.MediaType
	body.ReadCloser, response.Body = response.Body, body
	return response, nil
}

// tappedBody records an event stream block by block, and any other body as a whole.
type tappedBody struct {
	io.ReadCloser
	tap     *Tap
	stream  int
	request *http.Request
	events  bool

	mu       sync.Mutex // Close may race with Read
	splitter sse.Splitter
	whole    []byte
	ended    bool
}

func (b *tappedBody) Read(buffer []byte) (int, error) {
	n, err := b.ReadCloser.Read(buffer)
	b.mu.Lock()
	switch {
	case b.ended:
	case b.events:
		b.splitter.Feed(buffer[:n], b.received)
	default:
		b.whole = append(b.whole, buffer[:n]...)
	}
	b.mu.Unlock()
	if err != nil {
		b.end(b.noteFor(err))
	}
	return n, err
}

func (b *tappedBody) Close() error {
	b.end(EndedByClient)
	return b.ReadCloser.Close()
}

func (b *tappedBody) noteFor(err error) string {
	switch {
	case b.request.Context().Err() != nil:
		return EndedByClient
	case errors.Is(err, io.EOF):
		return EndedByServer
	}
	return err.Error()
}

func (b *tappedBody) end(note string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.ended {
		return
	}
	b.ended = true
	b.received(b.whole)
	b.received(b.splitter.Flush())
	b.record(Entry{Kind: Ended, Note: note})
}

func (b *tappedBody) received(data []byte) {
	if len(data) > 0 {
		b.record(Entry{Kind: Received, Data: data})
	}
}

func (b *tappedBody) record(entry Entry) {
	entry.Stream = b.stream
	b.tap.Record(entry)
}
