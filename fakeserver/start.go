package fakeserver

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
)

// HTTPServer is a Server that listens on a loopback port.
type HTTPServer struct {
	*Server
	// URL is the MCP endpoint, such as http://127.0.0.1:40123/mcp.
	URL string
	// SSEURL is where a client of HTTP+SSE opens its stream.
	SSEURL string

	web     *http.Server
	stopped chan struct{}
}

// Start serves a new Server on a free loopback port, until Close. Like httptest.NewServer,
// it panics if it cannot.
func Start(options Options) *HTTPServer {
	fake, err := New(options)
	if err != nil {
		panic(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		panic(fmt.Errorf("fakeserver: %w", err))
	}
	h := &HTTPServer{
		URL:     "http://" + listener.Addr().String() + wire.EndpointPath,
		SSEURL:  "http://" + listener.Addr().String() + wire.SSEPath,
		Server:  fake,
		web:     &http.Server{Handler: fake, ReadHeaderTimeout: time.Minute},
		stopped: make(chan struct{}),
	}
	go func() {
		defer close(h.stopped)
		_ = h.web.Serve(listener) // ends with ErrServerClosed
	}()
	context.AfterFunc(fake.core.Life, func() {
		if fake.core.ExitCause() != nil {
			ctx, cancel := context.WithTimeout(context.Background(), server.ClosingGrace)
			defer cancel()
			_ = h.web.Shutdown(ctx) // so that a reply from before the exit arrives
			_ = h.web.Close()
		}
	})
	return h
}

// Close stops listening and cuts every connection.
func (h *HTTPServer) Close() {
	h.Server.Close()
	_ = h.web.Close()
	<-h.stopped
}
