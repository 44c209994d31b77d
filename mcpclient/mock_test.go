package mcpclient_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"sync"

	"github.com/jarcoal/httpmock"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/mcpclient"
	"github.com/mcpconform/mcp-conform/protocol"
)

const (
	endpoint   = "http://127.0.0.1/mcp"
	declared   = `"capabilities":{"tools":{},"resources":{"subscribe":true},"logging":{}}`
	discovered = `{"supportedVersions":["2026-07-28"],` + declared + `}`
	shaken     = `{"protocolVersion":"2025-11-25","serverInfo":{"name":"mock","version":"1"},` + declared + `}`
)

var work = protocol.CallToolParams{Name: "work"}

// seen is a request that reached the mock. The Method of a GET or a DELETE is the HTTP one.
type seen struct {
	protocol.Message
	Header http.Header
}

type answer func(seen) (*http.Response, error)

// wire is a mock server of both eras, which answers {} unless a spec scripts something else.
type wire struct {
	mu       sync.Mutex
	requests []seen
	scripts  map[string][]answer
}

func newWire() *wire {
	return &wire{scripts: map[string][]answer{
		"server/discover": {result(discovered)}, "initialize": {result(shaken)}, "GET": {status(405, "")},
	}}
}

// on scripts the answers to the next requests of a method. The last one repeats.
func (w *wire) on(method string, answers ...answer) *wire {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.scripts[method] = answers
	return w
}

func (w *wire) respond(r *http.Request) (*http.Response, error) {
	request := seen{protocol.Message{Method: r.Method}, r.Header}
	if r.Body != nil {
		body, _ := io.ReadAll(r.Body)
		request.Message, _ = protocol.Decode(body)
	}
	w.mu.Lock()
	w.requests = append(w.requests, request)
	script := w.scripts[request.Method]
	if len(script) > 1 {
		w.scripts[request.Method] = script[1:]
	}
	w.mu.Unlock()
	if len(script) == 0 {
		return result("{}")(request)
	}
	return script[0](request)
}

func (w *wire) got(method string) (requests []seen) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, request := range w.requests {
		if request.Method == method {
			requests = append(requests, request)
		}
	}
	return requests
}

func (w *wire) dial(ctx context.Context, options mcpclient.Options) (*mcpclient.Client, error) {
	mock := httpmock.NewMockTransport()
	mock.RegisterNoResponder(w.respond)
	options.HTTPClient = &http.Client{Transport: mock}
	return mcpclient.ConnectURL(ctx, endpoint, options)
}

func (w *wire) connect(ctx context.Context, options mcpclient.Options) *mcpclient.Client {
	return closedLater(w.dial(ctx, options))
}

func closedLater(client *mcpclient.Client, err error) *mcpclient.Client {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(client.Close)
	return client
}

func status(code int, body string) answer {
	return func(seen) (*http.Response, error) {
		response := httpmock.NewStringResponse(code, body)
		response.Header.Set("Content-Type", "application/json; charset=utf-8")
		response.Header.Set("Mcp-Session-Id", "s")
		return response, nil
	}
}

func result(text string) answer {
	return func(r seen) (*http.Response, error) {
		return status(200, fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":%s}`, r.ID, text))(r)
	}
}

func refusal(httpStatus, code int, data string) answer {
	return status(httpStatus, fmt.Sprintf(`{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":"no","data":%s}}`, code, data))
}

func wanting(method, params string) answer {
	return result(fmt.Sprintf(`{"resultType":"input_required","inputRequests":{"q":{"method":%q,"params":%s}}}`, method, params))
}
