package legacy_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/jarcoal/httpmock"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/legacy"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport"
)

const (
	endpoint   = "http://127.0.0.1/mcp"
	initialize = `{"jsonrpc":"2.0","id":0,"method":"initialize"}`
	work       = `{"jsonrpc":"2.0","id":2,"method":"work"}`
	worked     = `{"jsonrpc":"2.0","id":2,"result":{}}`
	note       = `{"jsonrpc":"2.0","method":"note"}`
)

// seen is a request that reached the mock. Its Name is the JSON-RPC method, or else the HTTP one.
type seen struct {
	Name, Body string
	Header     http.Header
}

// wire is a mock server that answers the handshake and ping, and whatever else a spec scripts.
// Its sessions are s1, s2 and so on, at revision 2025-06-18.
type wire struct {
	*httpmock.MockTransport
	mu       sync.Mutex
	requests []seen
	scripts  map[string][]httpmock.Responder
	sessions int
}

func newWire() *wire {
	w := &wire{MockTransport: httpmock.NewMockTransport(), scripts: map[string][]httpmock.Responder{}}
	for _, method := range []string{"POST", "GET", "DELETE"} {
		w.RegisterResponder(method, endpoint, func(r *http.Request) (*http.Response, error) { return w.responder(r)(r) })
	}
	return w
}

// on scripts the answers to the next requests of a name. The last one repeats.
func (w *wire) on(name string, responders ...httpmock.Responder) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.scripts[name] = responders
}

func (w *wire) responder(r *http.Request) httpmock.Responder {
	var body []byte
	if r.Body != nil {
		body, _ = io.ReadAll(r.Body)
		r.Body = io.NopCloser(strings.NewReader(string(body)))
	}
	message, _ := protocol.Decode(body)
	name := message.Method
	if name == "" {
		name = r.Method
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.requests = append(w.requests, seen{name, string(body), r.Header})
	switch script := w.scripts[name]; {
	case len(script) > 0:
		w.scripts[name] = script[min(1, len(script)-1):]
		return script[0]
	case name == "initialize":
		w.sessions++
		return result(`{"protocolVersion":"2025-06-18","capabilities":{},"serverInfo":{"name":"mock","version":"1"}}`).
			HeaderSet(http.Header{"Mcp-Session-Id": {fmt.Sprint("s", w.sessions)}})
	case message.IsRequest():
		return result(`{}`)
	case r.Method == http.MethodPost:
		return status(202)
	}
	return status(405)
}

func (w *wire) seen(names ...string) []seen {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(w.requests), func(s seen) bool { return names != nil && !slices.Contains(names, s.Name) })
}

// story lists each request with its session id, its revision and its Last-Event-ID.
func (w *wire) story(names ...string) (lines []string) {
	for _, s := range w.seen(names...) {
		lines = append(lines, strings.Join(slices.Concat([]string{s.Name},
			s.Header["Mcp-Session-Id"], s.Header["Mcp-Protocol-Version"], s.Header["Last-Event-Id"]), " "))
	}
	return lines
}

func (w *wire) options() transport.HTTPOptions {
	return transport.HTTPOptions{
		Client: &http.Client{Transport: w}, MaxMessageBytes: 1000,
		BearerToken: "token", Header: http.Header{"x-tenant": {"blue"}},
	}
}

func (w *wire) transport() *legacy.HTTPTransport {
	GinkgoHelper()
	t, err := legacy.NewHTTPTransport(endpoint, w.options())
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(t.Close)
	return t
}

func (w *wire) client(ctx context.Context, options legacy.Options) *legacy.Client {
	GinkgoHelper()
	client := legacy.NewClient("spec", "1", w.transport(), options)
	DeferCleanup(client.Close)
	Expect(client.Initialize(ctx)).To(Equal(protocol.Implementation{Name: "mock", Version: "1"}))
	return client
}

func status(code int) httpmock.Responder { return httpmock.NewStringResponder(code, "") }

func body(contentType, text string) httpmock.Responder {
	return httpmock.NewStringResponder(200, text).HeaderSet(http.Header{"Content-Type": {contentType}})
}

func events(text string) httpmock.Responder { return body("text/event-stream", text) }

func result(text string) httpmock.Responder {
	return func(r *http.Request) (*http.Response, error) {
		sent, _ := io.ReadAll(r.Body)
		request, _ := protocol.Decode(sent)
		return body("application/json; charset=utf-8", string(protocol.Message{ID: request.ID, Result: []byte(text)}.Encode()))(r)
	}
}

// openStream sends text and then keeps the stream open for as long as the client does.
func openStream(text string) httpmock.Responder {
	return func(r *http.Request) (*http.Response, error) {
		rest, writer := io.Pipe()
		context.AfterFunc(r.Context(), func() { writer.CloseWithError(r.Context().Err()) })
		return &http.Response{
			StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"text/event-stream"}},
			Body: struct {
				io.Reader
				io.Closer
			}{io.MultiReader(strings.NewReader(text), rest), rest},
		}, nil
	}
}

func silence(r *http.Request) (*http.Response, error) {
	<-r.Context().Done()
	return nil, r.Context().Err()
}

func haveStatus(code int) OmegaMatcher {
	return WithTransform(func(err error) *transport.StatusError {
		found, _ := errors.AsType[*transport.StatusError](err)
		return found
	}, HaveField("StatusCode", code))
}
