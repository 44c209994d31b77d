package suites

import (
	"cmp"
	"net"
	"net/http"
	"time"
)

func (t Target) handlerPath() string { return cmp.Or(t.URL, "/mcp") }

// serveHandler gives a target with a Handler its URL, until stop.
func (t *Target) serveHandler() (stop func(), err error) {
	if t.Handler == nil {
		return func() {}, nil
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	server := &http.Server{Handler: t.Handler, ReadHeaderTimeout: time.Minute}
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		_ = server.Serve(listener) // ends with ErrServerClosed
	}()
	path := t.handlerPath()
	t.Name, t.URL = cmp.Or(t.Name, "handler at "+path), "http://"+listener.Addr().String()+path
	return func() {
		_ = server.Close() // Shutdown would wait for a stream that the handler never ends
		<-stopped
	}, nil
}
