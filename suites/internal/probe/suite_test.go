package probe_test

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

func TestProbe(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "probe")
}

var ping = probe.Request{Method: protocol.MethodPing, ID: protocol.IntID(1)}

const pong = `{"jsonrpc":"2.0","id":1,"result":{}}`

// start returns a server, and the context of its run.
func start(config probe.Config) (*probe.Server, context.Context) {
	transport := new(http.Transport)
	config.RoundTripper, config.Timeout = transport, cmp.Or(config.Timeout, time.Minute)
	config.Observe = func(transcript.Entry) {}
	server, run := probe.NewServer(context.Background(), config)
	DeferCleanup(transport.CloseIdleConnections)
	DeferCleanup(server.Close)
	return server, run
}

// arrival is a request as a server got it.
type arrival struct {
	*http.Request
	Text string
}

// scripted answers each request with the next handler, and with the last from then on.
func scripted(handlers ...http.HandlerFunc) (web *httptest.Server, arrivals chan arrival) {
	arrivals, next := make(chan arrival, 100), make(chan http.HandlerFunc, len(handlers))
	for _, handler := range handlers {
		next <- handler
	}
	web = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		arrivals <- arrival{r, string(body)}
		select {
		case handler := <-next:
			handler(w, r)
		default:
			handlers[len(handlers)-1](w, r)
		}
	}))
	DeferCleanup(web.Close)
	return web, arrivals
}

// respond takes headers in pairs.
func respond(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(header); i += 2 {
			w.Header().Add(header[i], header[i+1])
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func events(body string) http.HandlerFunc {
	return respond(http.StatusOK, body+"\n\n", "Content-Type", "text/event-stream")
}

func silence(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

// clientOf returns a client that has had no handshake.
func clientOf(web *httptest.Server, config probe.Config) (*probe.Client, context.Context) {
	config.URL = web.URL
	server, run := start(config)
	return server.NewClient(run, protocol.LatestLegacy), run
}
