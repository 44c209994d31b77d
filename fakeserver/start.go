package fakeserver

import (
	"fmt"
	"net"
	"net/http"
	"time"
)

// HTTPServer is a Server that listens on a loopback port.
type HTTPServer struct {
	// URL is the MCP endpoint, such as http://127.0.0.1:40123/mcp.
	URL string

	fake    *Server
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
		URL:     "http://" + listener.Addr().String() + endpointPath,
		fake:    fake,
		web:     &http.Server{Handler: fake, ReadHeaderTimeout: time.Minute},
		stopped: make(chan struct{}),
	}
	go func() {
		defer close(h.stopped)
		_ = h.web.Serve(listener) // ends with ErrServerClosed
	}()
	return h
}

// Close stops listening and cuts every connection.
func (h *HTTPServer) Close() {
	h.fake.Close()
	_ = h.web.Close()
	<-h.stopped
}
