package probe_test

import (
	"io"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/jarcoal/httpmock"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// This is a plain test because synctest, whose clock is simulated, needs a *testing.T.
func TestResponseOnGetStreamBehindItsStatus(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const url = "http://127.0.0.1/mcp"
		stream, events := io.Pipe()
		defer events.Close()
		web := httpmock.NewMockTransport()
		web.RegisterResponder(http.MethodGet, url, func(*http.Request) (*http.Response, error) {
			return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"text/event-stream"}}, Body: stream}, nil
		})
		web.RegisterResponder(http.MethodPost, url, httpmock.NewStringResponder(http.StatusAccepted, ""))
		server, run := probe.NewServer(t.Context(), probe.Config{URL: url, RoundTripper: web, Timeout: time.Minute, Observe: func(transcript.Entry) {}})
		server.Transport = features.HTTP
		client := server.NewClient(run, protocol.LatestLegacy)
		client.Do(run, probe.Request{Verb: http.MethodGet})

		time.AfterFunc(time.Millisecond, func() { _, _ = io.WriteString(events, `data: {"jsonrpc":"2.0","id":"late","result":{}}`+"\n\n") })
		g := NewWithT(t)
		g.Expect(client.Do(run, probe.Request{Method: protocol.MethodPing, ID: protocol.StringID("late")}).Result()).NotTo(BeNil())
		g.Expect(client.Do(run, probe.Request{Method: protocol.MethodPing})).To(And(HaveField("Response", BeNil()), HaveField("Err", BeNil())))
	})
}
