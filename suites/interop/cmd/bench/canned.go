//go:build unix

package main

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"

	"github.com/mcpconform/mcp-conform/protocol"
)

// The ways in which the canned server replies.
const (
	overJSON  = "HTTP, JSON"
	overSSE   = "HTTP, SSE"
	overStdio = "stdio"
)

// The tools of the canned server.
const (
	smallTool = "small"
	largeTool = "large"
)

// textOf returns a tool's result. The large one is 1 MiB of a log, with line breaks, tabs,
// quotes and a little that is not ASCII.
func textOf(tool string) string {
	if tool == smallTool {
		return "It is 21 degrees and sunny in Lisbon."
	}
	var text strings.Builder
	for i := 0; text.Len() < 1<<20; i++ {
		fmt.Fprintf(&text, "%d\tthe request for \"report-%d\" from Zürich took %d ms, and returned %d rows of the table of orders\n", i, i*7, i%977, i%53)
	}
	return text.String()
}

// canned maps a method to its result.
type canned map[string][]byte

func newCanned(revision protocol.Revision, tool string) (canned, error) {
	text, err := protocol.Marshal(textOf(tool))
	const capabilities, info = `"capabilities":{"tools":{}}`, `{"name":"canned","version":"1"}`
	if !revision.Modern() {
		return canned{
			protocol.MethodInitialize: fmt.Appendf(nil, `{"protocolVersion":%q,%s,"serverInfo":%s}`, revision, capabilities, info),
			protocol.MethodCallTool:   fmt.Appendf(nil, `{"content":[{"type":"text","text":%s}]}`, text),
		}, err
	}
	return canned{
		protocol.MethodDiscover: fmt.Appendf(nil, `{"resultType":"complete","supportedVersions":[%q],%s,"ttlMs":0,"cacheScope":"public","_meta":{%q:%s}}`,
			revision, capabilities, protocol.MetaServerInfo, info),
		protocol.MethodCallTool: fmt.Appendf(nil, `{"resultType":"complete","content":[{"type":"text","text":%s}]}`, text),
	}, err
}

// reply writes the response to request, and does not copy the result.
func (c canned) reply(w io.Writer, request protocol.Message) {
	result, known := c[request.Method]
	if !known {
		_, _ = w.Write(protocol.Message{ID: request.ID, Error: &protocol.Error{Code: protocol.CodeMethodNotFound, Message: "Method not found"}}.Encode())
		return
	}
	fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":`, request.ID)
	_, _ = w.Write(result) // a client that has gone fails by itself
	fmt.Fprint(w, "}")
}

// serveCanned takes a revision, a tool, a way to reply, and for HTTP an address.
func serveCanned(args []string) error {
	results, err := newCanned(protocol.Revision(args[0]), args[1])
	if err != nil {
		return err
	}
	if args[2] == overStdio {
		return results.serveStdio()
	}
	listener, err := net.Listen("tcp", args[3])
	if err != nil {
		return err
	}
	return http.Serve(listener, results.handler(args[2] == overSSE))
}

func (c canned) serveStdio() error {
	lines, out := bufio.NewScanner(os.Stdin), bufio.NewWriter(os.Stdout)
	for lines.Scan() {
		if request, _ := protocol.Decode(lines.Bytes()); request.IsRequest() {
			c.reply(out, request)
			fmt.Fprintln(out)
			if err := out.Flush(); err != nil {
				return err
			}
		}
	}
	return lines.Err()
}

// handler serves /mcp, and at /connections how many connections have carried a tool call.
func (c canned) handler(events bool) http.Handler {
	var callers sync.Map
	mux := http.NewServeMux()
	mux.HandleFunc("GET /connections", func(w http.ResponseWriter, _ *http.Request) {
		count := 0
		for range callers.Range {
			count++
		}
		fmt.Fprint(w, count)
	})
	mux.HandleFunc("POST /mcp", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // half a body is no request
		request, _ := protocol.Decode(body)
		switch request.Method {
		case protocol.MethodInitialize:
			w.Header().Set(protocol.HeaderSessionID, "canned-session")
		case protocol.MethodCallTool:
			callers.LoadOrStore(r.RemoteAddr, true)
		}
		switch {
		case !request.IsRequest():
			w.WriteHeader(http.StatusAccepted)
		case events:
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprint(w, "event: message\ndata: ")
			c.reply(w, request)
			fmt.Fprint(w, "\n\n")
			w.(http.Flusher).Flush() // as real servers do, so the end of the stream comes apart
		default:
			w.Header().Set("Content-Type", "application/json")
			c.reply(w, request)
		}
	})
	return mux
}
