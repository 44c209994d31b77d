package conns_test

import (
	"context"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// serveStdio is the argument that makes the test binary a server.
const serveStdio = "serve-stdio"

func TestMain(m *testing.M) {
	if len(os.Args) != 2 || os.Args[1] != serveStdio {
		m.Run()
		return
	}
	fake, err := fakeserver.New(fakeOptions)
	if err != nil {
		log.Fatal(err)
	}
	_ = fake.ServeStdio(context.Background(), os.Stdin, os.Stdout) // the client sees only that it has ended
}

func TestConns(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "conns")
}

func on(tool string, steps ...fakeserver.Step) fakeserver.Reaction {
	return fakeserver.Reaction{When: fakeserver.Match{Method: protocol.MethodCallTool, Name: tool}, Steps: steps}
}

var fakeOptions = fakeserver.Options{Script: fakeserver.Script{Reactions: []fakeserver.Reaction{
	on("hang", fakeserver.Step{Wait: true}),
	on("crash", fakeserver.Step{Cut: true}),
	on("forget", fakeserver.Step{ExpireSession: true}),
	on("forbidden", fakeserver.Step{Status: http.StatusForbidden}),
	on("unavailable", fakeserver.Step{Status: http.StatusServiceUnavailable}),
}}}

var ping = probe.Request{Method: protocol.MethodPing}

func call(tool string) probe.Request {
	return probe.Request{Method: protocol.MethodCallTool, Params: map[string]any{"name": tool}}
}

func blockedBy(rule string) OmegaMatcher {
	return And(BeAssignableToTypeOf(scenario.BlockedError{}), HaveField("By", rule))
}

func disturbed(cause OmegaMatcher) OmegaMatcher {
	return And(BeAssignableToTypeOf(conns.DisturbedError{}), HaveField("Err", cause))
}

func overHTTP(timeout time.Duration) *conns.Pool {
	fake, err := fakeserver.New(fakeOptions)
	Expect(err).NotTo(HaveOccurred())
	web := httptest.NewServer(fake)
	DeferCleanup(web.Close)
	DeferCleanup(fake.Close)
	return open(probe.Config{URL: web.URL + "/mcp", RoundTripper: web.Client().Transport, Timeout: timeout})
}

func overStdio() *conns.Pool {
	self, err := os.Executable()
	Expect(err).NotTo(HaveOccurred())
	// Under the race detector, a process would otherwise wait a second before it exits.
	return open(probe.Config{Command: []string{self, serveStdio}, Env: append(os.Environ(), "GORACE=atexit_sleep_ms=0"), Timeout: time.Minute})
}

func open(config probe.Config) *conns.Pool {
	config.StartTimeout, config.Observe = time.Minute, func(transcript.Entry) {}
	server, run := probe.NewServer(context.Background(), config)
	DeferCleanup(server.Close)
	client, err := server.Dial(run, protocol.LatestLegacy)
	Expect(err).NotTo(HaveOccurred())
	pool := conns.NewPool(conns.Setting{Server: server, Revision: protocol.LatestLegacy, Opening: client.Open(run), Jobs: 2}, client)
	Expect(pool.Unusable()).To(Succeed())
	return pool
}
