package clientsteps

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/replay/fixture"
	"github.com/mcpconform/mcp-conform/internal/replay/mock"
	"github.com/mcpconform/mcp-conform/mcpclient"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/transport"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

func connectionSteps() []definition {
	return []definition{
		acts("the server is a recording of {string} in this revision", do1(asText, (*World).replay)),
		acts("the client is pinned to {text}", set1(asText, func(w *World, revision string) { w.clientOptions.Revision = protocol.Revision(revision) })),
		acts("the client has the bearer token {string}", set1(asText, func(w *World, token string) { w.clientOptions.Token = token })),
		acts("the client has the extra header {string}", set1(asHeader, func(w *World, h header) { w.clientOptions.Header = http.Header{h.name: {h.value}} })),
		acts("the client waits {int} ms for an answer to its probe", set1(asInt, func(w *World, ms int) {
			w.clientOptions.ProbeTimeout = time.Duration(ms) * time.Millisecond
		})),
		acts("the client allows {int} rounds of input", set1(asInt, func(w *World, rounds int) { w.clientOptions.MaxRounds = rounds })),
		acts("the client allows messages of {int} bytes", set1(asInt, func(w *World, size int) { w.clientOptions.MaxMessageBytes = size })),
		gives(hasClient, acts("the client has been created, but not initialized", do(func(w *World) error {
			if err := w.startServer(); err != nil {
				return err
			}
			w.adopt(mcpclient.New(w.pipes(), w.clientOptions))
			return nil
		}))),
		calls("the client connects", do((*World).connect)),
		calls("the client closes", do(func(w *World) error {
			return w.perform(func(context.Context) (any, error) { return nil, w.client.Close() })
		})),
		checks("the client is ready", do(func(w *World) error { return w.expectReady(true) })),
		checks("the client is not ready", do(func(w *World) error { return w.expectReady(false) })),
		checksOutcome("the client speaks this revision", do(func(w *World) error { return w.expectRevision(string(w.revision)) })),
		checksOutcome("the client speaks {text}", do1(asText, (*World).expectRevision)),
	}
}

func (w *World) replay(peer string) error {
	entries, err := fixture.Read(peer, w.revision)
	if err != nil {
		return err
	}
	w.recording, w.clientOptions.Revision = mock.New(entries), w.revision // as it was when recorded
	return nil
}

// connect makes what the server says about itself the outcome.
func (w *World) connect() error {
	if w.recording == nil {
		if err := w.startServer(); err != nil {
			return err
		}
	}
	client, err := w.dial()
	if w.last = (outcome{err: err}); err != nil {
		return nil //nolint:nilerr // a later step judges the outcome
	}
	w.adopt(client)
	said := client.Server()
	w.last.result = encode(object{"serverInfo": said.Info, "capabilities": said.Capabilities, "instructions": said.Instructions})
	if w.hostedAs != "" {
		return w.host.Add(w.hostedAs, client)
	}
	return nil
}

func (w *World) adopt(client *mcpclient.Client) {
	w.client = client
	w.onFinish(func() { _ = client.Close() }) // a verdict has been reached
}

func (w *World) startServer() (err error) {
	if w.server, err = fakeserver.New(w.serverOptions); err == nil {
		w.onFinish(w.server.Close)
	}
	return err
}

func (w *World) secondServer() *fakeserver.HTTPServer {
	if w.second == nil {
		w.second = fakeserver.Start(fakeserver.Options{})
		w.onFinish(w.second.Close)
	}
	return w.second
}

func (w *World) dial() (*mcpclient.Client, error) {
	if w.transport == features.Stdio {
		client := mcpclient.New(w.pipes(), w.clientOptions)
		_, err := client.Initialize(w.ctx)
		return client, err
	}
	url, base := w.endpoint()
	base = w.newTap().RoundTripper(base)
	if w.authority != nil {
		var err error
		if base, err = w.authority.transport(url, base); err != nil {
			return nil, err
		}
	}
	w.clientOptions.HTTPClient = &http.Client{Transport: base}
	return mcpclient.ConnectURL(w.ctx, url, w.clientOptions)
}

// endpoint returns the server's URL, and what carries requests there.
func (w *World) endpoint() (string, http.RoundTripper) {
	if w.recording != nil {
		return w.recording.URL(), w.recording.Client().Transport
	}
	web, url := w.listen(func(handler http.Handler) http.Handler { return handler })
	w.onFinish(func() { hangUp(web) })
	return url, web.Client().Transport
}

// listen serves HTTP on loopback, behind a wrapper, and returns the URL of the transport.
func (w *World) listen(wrap func(http.Handler) http.Handler) (*httptest.Server, string) {
	var handler http.Handler = w.server
	if w.authority != nil {
		handler = w.authority.protect(handler)
	}
	web := httptest.NewServer(wrap(handler))
	if w.transport == features.SSE {
		return web, web.URL + "/sse"
	}
	return web, web.URL + "/mcp"
}

func hangUp(web *httptest.Server) {
	web.CloseClientConnections()
	web.Close()
}

// pipes serves stdio in memory, and returns the client's end.
func (w *World) pipes() transport.Transport {
	fromServer, stdout := io.Pipe()
	stdin, toServer := io.Pipe()
	go func() {
		defer stdin.Close()
		defer stdout.Close()
		_ = w.server.ServeStdio(w.ctx, stdin, stdout) // the client sees only that it has ended
	}()
	return transport.NewStream(fromServer, toServer, transport.StreamOptions{Tap: w.newTap(), MaxMessageBytes: w.clientOptions.MaxMessageBytes})
}

func (w *World) newTap() *transcript.Tap { return transcript.NewRecorder(w.observe).NewTap() }

func (w *World) observe(entry transcript.Entry) {
	w.wire.Add(entry)
	w.note(func() { w.entries = append(w.entries, entry) })
}

func (w *World) expectReady(want bool) error {
	if got := w.client != nil && w.client.IsReady(); got != want {
		return scenario.Expected(fmt.Sprint("IsReady ", want), fmt.Sprint(got))
	}
	return nil
}

func (w *World) expectRevision(want string) error {
	if err := w.last.succeeded(); err != nil {
		return err
	}
	return expectList([]string{string(w.client.Server().Revision)}, want)
}
