package explore_test

import (
	"context"
	"net"
	"net/http"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
)

// suiteT is for synctest, which takes no stand-in.
var suiteT *testing.T

// simulated judges a handler on a clock that moves only while everything waits. A silence then costs no
// time, and a busy machine cannot make a reply late. The handler must not wait with a lock held.
func simulated(handler http.Handler, options suites.Options) reports.Target {
	GinkgoHelper()
	options.Revisions = []protocol.Revision{protocol.Rev20251125}
	var report *reports.Report
	var err error
	synctest.Test(suiteT, func(*testing.T) {
		pipes := &pipeListener{accepted: make(chan net.Conn), closed: make(chan struct{})}
		server, transport := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}, &http.Transport{DialContext: pipes.dial}
		go func() { _ = server.Serve(pipes) }() // ends with ErrServerClosed
		report, err = suites.Run(context.Background(), suites.Target{URL: "http://localhost/mcp", RoundTripper: transport}, options)
		transport.CloseIdleConnections()
		_ = server.Close()
	})
	Expect(err).NotTo(HaveOccurred())
	return report.Targets[0]
}

// pipeListener stands in for a socket, on which the simulated clock would wait for ever.
type pipeListener struct {
	accepted chan net.Conn
	closed   chan struct{}
	closing  sync.Once
}

func (l *pipeListener) dial(context.Context, string, string) (net.Conn, error) {
	client, server := net.Pipe()
	select {
	case l.accepted <- server:
		return client, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.accepted:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) Close() error {
	l.closing.Do(func() { close(l.closed) })
	return nil
}

func (*pipeListener) Addr() net.Addr { return &net.TCPAddr{} }
