//go:build !race

// The race detector allocates, and makes sync.Pool forget.

package mcpclient_test

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"runtime"
	"runtime/debug"
	"strings"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/mcpclient"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport"
)

// canned answers every tool call with its result, and allocates the same for any client.
type canned struct {
	result      []byte
	connections atomic.Int64
}

func (c *canned) reply(w *bufio.Writer, request []byte, before, after string) {
	_, rest, isRequest := bytes.Cut(request, []byte(`"id":`))
	if !isRequest {
		return
	}
	id, _, _ := bytes.Cut(rest, []byte(","))
	result := c.result
	if bytes.Contains(request, []byte(`"server/discover"`)) {
		result = []byte(discovered)
	} else if bytes.Contains(request, []byte(`"initialize"`)) {
		result = []byte(shaken)
	}
	for _, part := range [][]byte{[]byte(before), []byte(`{"jsonrpc":"2.0","id":`), id, []byte(`,"result":`), result, []byte("}"), []byte(after)} {
		_, _ = w.Write(part)
	}
	_ = w.Flush()
}

// A way connects a client to a canned server, and returns the bare exchange too.
type way func(*canned, mcpclient.Options) (client *mcpclient.Client, bare func())

func overHTTP(mediaType, before, after string) way {
	return func(c *canned, options mcpclient.Options) (*mcpclient.Client, func()) {
		var header atomic.Pointer[http.Header] // the bare POST repeats it, since the server allocates for each field
		server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			header.Store(&r.Header)
			request, _ := io.ReadAll(r.Body)
			w.Header().Set("Content-Type", mediaType)
			c.reply(bufio.NewWriter(w), request, before, after)
		}))
		server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
			if state == http.StateNew {
				c.connections.Add(1)
			}
		}
		server.Start()
		DeferCleanup(server.Close)
		return closedLater(mcpclient.ConnectURL(context.Background(), server.URL, options)), func() {
			request, _ := http.NewRequest(http.MethodPost, server.URL, strings.NewReader(`{"id":1,"method":"tools/call"}`))
			request.Header = *header.Load()
			response, err := server.Client().Do(request)
			if err != nil {
				Fail(err.Error())
			}
			defer response.Body.Close()
			_, _ = io.Copy(io.Discard, response.Body)
		}
	}
}

func overStdio(c *canned, options mcpclient.Options) (*mcpclient.Client, func()) {
	near, far := net.Pipe()
	go func() {
		for lines, out := bufio.NewScanner(far), bufio.NewWriter(far); lines.Scan(); {
			c.reply(out, lines.Bytes(), "", "\n")
		}
	}()
	client := closedLater(mcpclient.New(transport.NewStream(near, near, transport.StreamOptions{}), options), nil)
	Expect(client.Initialize(context.Background())).Error().NotTo(HaveOccurred())
	out, request := bufio.NewWriter(io.Discard), []byte(`{"id":1,"method":"tools/call"}`)
	return client, func() { c.reply(out, request, "", "\n") }
}

// costOf returns the means for the whole process, once the pools are warm.
func costOf(calls int, call func()) (allocations, bytes float64) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // a collection would empty them
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	call()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for range calls {
		call()
	}
	runtime.ReadMemStats(&after)
	return float64(after.Mallocs-before.Mallocs) / float64(calls), float64(after.TotalAlloc-before.TotalAlloc) / float64(calls)
}

var _ = DescribeTableSubtree("The cost of a call", func(connect way, mostAllocations, connections int) {
	for _, revision := range []protocol.Revision{protocol.LatestLegacy, protocol.LatestModern} {
		start := func(text string) (server *canned, call, bare func()) {
			quoted, _ := protocol.Marshal(text)
			server = &canned{result: []byte(`{"content":[{"type":"text","text":` + string(quoted) + `}]}`)}
			client, bare := connect(server, mcpclient.Options{Revision: revision})
			params := protocol.CallToolParams{Name: "weather", Arguments: map[string]any{"city": "Lisbon"}}
			return server, func() {
				// Not Expect, which allocates.
				if result, err := client.CallTool(context.Background(), params); err != nil || result.Content[0].Text != text {
					Fail(fmt.Sprint("the call gave another text, or this error: ", err))
				}
			}, bare
		}

		It("is a few allocations above the bare exchange, and no new connection, in "+string(revision), func() {
			server, call, bare := start("sunny")
			ours, _ := costOf(200, call)
			Expect(server.connections.Load()).To(BeEquivalentTo(connections))
			floor, _ := costOf(200, bare)
			Expect(ours - floor).To(BeNumerically("<=", mostAllocations))
		})

		It("is at most 4.5 times a large result in bytes, in "+string(revision), func() {
			server, call, _ := start(strings.Repeat("a line of a log, with \"quotes\" in it\n", 28_000))
			_, allocated := costOf(3, call)
			Expect(allocated / float64(len(server.result))).To(BeNumerically("<=", 4.5))
		})
	}
},
	Entry("over HTTP with JSON", overHTTP("application/json", "", ""), 30, 1),
	Entry("over HTTP with SSE", overHTTP("text/event-stream", "event: message\ndata: ", "\n\n"), 30, 1),
	Entry("over stdio", way(overStdio), 25, 0),
)
