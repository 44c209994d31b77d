package record

import (
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/transport/transcript"
)

func isEncoded(header http.Header) bool {
	coding := header.Get("Content-Encoding")
	return coding != "" && !strings.EqualFold(coding, "identity")
}

// offerOnlyGzip takes out of Accept-Encoding what the recorder could neither show nor redact.
func offerOnlyGzip(header http.Header) {
	if len(header["Accept-Encoding"]) == 0 {
		return
	}
	offers := slices.DeleteFunc(strings.Split(strings.Join(header["Accept-Encoding"], ","), ","), func(offer string) bool {
		coding, _, _ := strings.Cut(offer, ";")
		return !strings.EqualFold(strings.TrimSpace(coding), "gzip")
	})
	header.Set("Accept-Encoding", strings.TrimSpace(append(offers, "identity")[0]))
}

// decodingTap gives the client a reply as it came, and the tap its decoded body.
type decodingTap struct {
	tap  *transcript.Tap
	base http.RoundTripper
}

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func (d decodingTap) RoundTrip(request *http.Request) (*http.Response, error) {
	var encoded *http.Response
	var copied *io.PipeWriter
	tapped, err := d.tap.RoundTripper(roundTripFunc(func(request *http.Request) (*http.Response, error) {
		response, err := d.base.RoundTrip(request)
		if err != nil || !isEncoded(response.Header) {
			return response, err
		}
		body := &decoder{coding: response.Header.Get("Content-Encoding")}
		body.PipeReader, copied = io.Pipe()
		encoded = response
		plain := &http.Response{StatusCode: response.StatusCode, Header: response.Header.Clone(), Body: body}
		plain.Header.Del("Content-Encoding")
		plain.Header.Del("Content-Length")
		return plain, nil
	})).RoundTrip(request)
	if encoded == nil {
		return tapped, err
	}
	recorded := make(chan struct{})
	go func() {
		defer close(recorded)
		_, _ = io.Copy(io.Discard, tapped.Body) // the tap notes how it ended
		_ = tapped.Body.Close()
	}()
	encoded.Body = &copiedBody{ReadCloser: encoded.Body, to: copied, recorded: recorded}
	return encoded, nil
}

// decoder starts at the first Read, since gzip.NewReader waits for the first bytes.
type decoder struct {
	*io.PipeReader
	coding string
	plain  *gzip.Reader
}

func (d *decoder) Read(buffer []byte) (n int, err error) {
	if !strings.EqualFold(d.coding, "gzip") {
		return 0, errors.New("the body is not recorded: its Content-Encoding is " + d.coding)
	}
	if d.plain == nil {
		if d.plain, err = gzip.NewReader(d.PipeReader); err != nil {
			return 0, err
		}
	}
	return d.plain.Read(buffer)
}

// copiedBody hands each piece to the decoder before the client gets it, which keeps the
// recording in order. A decoder that has given up does not concern the client.
type copiedBody struct {
	io.ReadCloser
	to       *io.PipeWriter
	recorded <-chan struct{}
}

func (b *copiedBody) Read(buffer []byte) (int, error) {
	n, err := b.ReadCloser.Read(buffer)
	_, _ = b.to.Write(buffer[:n])
	_, _ = b.to.Write(nil) // this returns when the decoder has dealt with the piece, and asks for more
	if err != nil {
		b.end(err)
	}
	return n, err
}

func (b *copiedBody) Close() error {
	b.end(errors.New(transcript.EndedByClient))
	return b.ReadCloser.Close()
}

func (b *copiedBody) end(cause error) {
	_ = b.to.CloseWithError(cause) // the first cause stands
	<-b.recorded
}
