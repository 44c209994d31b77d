package suites_test

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
	. "github.com/mcpconform/mcp-conform/suites/internal/testbed"
)

// atCalls puts a middleware in front of the tool calls alone.
func atCalls(wrap middleware) middleware {
	return func(next http.Handler) http.HandlerFunc {
		wrapped := wrap(next)
		return func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			if r.Body = io.NopCloser(bytes.NewReader(body)); bytes.Contains(body, []byte(protocol.MethodCallTool)) {
				wrapped(w, r)
			} else {
				next.ServeHTTP(w, r)
			}
		}
	}
}

func saying(word func() string) middleware {
	return atCalls(buffered(func(w http.ResponseWriter, reply *httptest.ResponseRecorder) {
		w.WriteHeader(reply.Code)
		_, _ = io.WriteString(w, strings.Replace(reply.Body.String(), "WORD", word(), 1))
	}))
}

func singleWorker(next http.Handler) http.HandlerFunc {
	var worker sync.Mutex
	return func(w http.ResponseWriter, r *http.Request) {
		worker.Lock()
		defer worker.Unlock()
		next.ServeHTTP(w, r)
	}
}

func refusingWhileBusy(next http.Handler) http.HandlerFunc {
	var worker sync.Mutex
	return func(w http.ResponseWriter, r *http.Request) {
		if !worker.TryLock() {
			body, _ := io.ReadAll(r.Body)
			request, _ := protocol.Decode(body)
			w.Header().Set("Content-Type", "application/json")
			_, _ = fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"error":{"code":1,"message":"Busy"}}`, request.ID)
			return
		}
		reply := httptest.NewRecorder()
		next.ServeHTTP(reply, r)
		worker.Unlock()
		maps.Copy(w.Header(), reply.Header())
		_, _ = reply.Body.WriteTo(w)
	}
}

// oneStream allows a session one GET stream, and refuses twice more after that has been closed.
func oneStream(next http.Handler) http.HandlerFunc {
	var gets atomic.Int32
	return answering(func(r *http.Request) bool {
		if r.Method != http.MethodGet {
			return false
		}
		n := gets.Add(1)
		return n == 2 || n == 3
	}, status(http.StatusBadRequest))(next)
}

var _ = Describe("a server that is legal in how it takes requests", func() {
	passes := func(wrap middleware, server fakeserver.Options, rules ...string) {
		GinkgoHelper()
		target := Judge(behind(wrap, server, "/mcp"), suites.Options{Rules: rules, Revisions: []protocol.Revision{protocol.Rev20251125}})
		Expect(MessagesOf(target, reports.Pass)).To(HaveLen(len(rules)), "%s", wireOf(target.Results...))
	}

	DescribeTable("passes the rules for calls that overlap", func(wrap middleware) {
		passes(wrap, Scripted(`{"tools": [{"name": "say", "annotations": {"readOnlyHint": true},
			"inputSchema": {"type": "object", "required": ["text"], "properties": {"text": {"type": "string"}}},
			"steps": [{"delay": "10ms"}, {"text": "WORD"}]}]}`), "call-survived", "calls-concurrent", "calls-isolated")
	},
		Entry("one call at a time", atCalls(singleWorker)),
		Entry("an error while it is busy", atCalls(refusingWhileBusy)),
		Entry("a clock", saying(func() string { return time.Now().Format("15:04:05.00") })),
		Entry("a die", saying(func() string { return fmt.Sprint("face", rand.IntN(6)) })),
	)

	It("may need a moment to notice that its one GET stream is closed", func() {
		passes(oneStream, fakeserver.Options{}, "get-stream-reopened")
	})

	It("passes the same steps in a user's scenario", func() {
		options := Own(`@http
			Feature: F
			Scenario: It
			  Given the server answers a batch of two harmless requests
			  When these messages have each been sent alone, and are then sent in one batch: lists, notification
			  Then the batch is not refused, each request in it gets a result or an error as it does alone, and the server goes on answering
			  And each connection that has called the tools still answers a harmless request, and a quick call that it has answered before
			  When a second client sends a request with the same id while a tool, a resource or a prompt is at work
			  Then none of them loses its response, gets the result of another, or is refused for its id
			  When the client opens a GET stream, closes it, and asks for another until it gets one or half the timeout has passed
			  Then the reply is an event stream`)
		options.Revisions = []protocol.Revision{protocol.Rev20250326}
		target := JudgeFake(features.HTTP, fakeserver.Options{}, options)
		Expect(target.Results).To(HaveExactElements(HaveField("Verdict", reports.Pass)))
	})

	It("is not blamed for the cut in a request that it refuses whole", func() {
		server := Scripted(`{"reactions": [{"when": {"method": "ping", "params": {"odd": true}}, "steps": [{"fail": {"code": -32602, "message": "No"}}]}]}`)
		options := Own(`@stdio
			Feature: F
			Scenario: It
			  Given a new connection
			  When the client sends a harmless request in two writes, with the params {"odd": true}
			  Then the reply is a result`)
		options.Revisions = []protocol.Revision{protocol.Rev20251125}
		Expect(JudgeFake(features.Stdio, server, options).Results).To(HaveExactElements(HaveField("Message", ContainSubstring("even in one piece"))))
	})

	It("may ask for the length of a body", func() {
		passes(answering(func(r *http.Request) bool { return r.ContentLength < 0 }, status(http.StatusLengthRequired)), fakeserver.Options{}, "request-chunked")
	})
})
