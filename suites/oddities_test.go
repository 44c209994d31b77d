package suites_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
	. "github.com/mcpconform/mcp-conform/suites/internal/testbed"
)

type middleware func(next http.Handler) http.HandlerFunc

// behind serves a fake through a middleware, and returns the address of its path.
func behind(wrap middleware, options fakeserver.Options, path string) suites.Target {
	GinkgoHelper()
	fake, err := fakeserver.New(options)
	Expect(err).NotTo(HaveOccurred())
	server := httptest.NewServer(wrap(fake))
	DeferCleanup(server.Close)
	DeferCleanup(fake.Close)
	return suites.Target{URL: server.URL + path}
}

// rewriter changes each write of a response body.
type rewriter struct {
	http.ResponseWriter
	write func(w http.ResponseWriter, data []byte) error
}

func (r rewriter) Write(data []byte) (int, error) { return len(data), r.write(r.ResponseWriter, data) }
func (r rewriter) Unwrap() http.ResponseWriter    { return r.ResponseWriter }
func (r rewriter) Flush()                         { _ = http.NewResponseController(r.ResponseWriter).Flush() }

func rewritingEvents(oldAndNew ...string) middleware {
	replacer := strings.NewReplacer(oldAndNew...)
	return func(next http.Handler) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			next.ServeHTTP(rewriter{w, func(w http.ResponseWriter, data []byte) error {
				text := string(data)
				if strings.HasPrefix(w.Header().Get("Content-Type"), "text/event-stream") {
					text = replacer.Replace(text)
				}
				_, err := io.WriteString(w, text)
				return err
			}}, r)
		}
	}
}

func inSmallPieces(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(rewriter{w, func(w http.ResponseWriter, data []byte) error {
			for piece := range slices.Chunk(data, 37) {
				if _, err := w.Write(piece); err != nil {
					return err
				}
				_ = http.NewResponseController(w).Flush()
			}
			return nil
		}}, r)
	}
}

// buffered serves each POST whole, and lets finish write it.
func buffered(finish func(w http.ResponseWriter, reply *httptest.ResponseRecorder)) middleware {
	return func(next http.Handler) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			r.Body = io.NopCloser(bytes.NewReader(body))
			// These have to reach the client before they can end.
			if r.Method != http.MethodPost || bytes.Contains(body, []byte("subscriptions/listen")) || bytes.Contains(body, []byte(`"ask_`)) {
				next.ServeHTTP(w, r)
				return
			}
			reply := httptest.NewRecorder()
			next.ServeHTTP(reply, r)
			maps.Copy(w.Header(), reply.Header())
			w.Header().Del("Content-Length")
			finish(w, reply)
		}
	}
}

func gzipped(w http.ResponseWriter, reply *httptest.ResponseRecorder) {
	if reply.Body.Len() == 0 {
		w.WriteHeader(reply.Code)
		return
	}
	w.Header().Set("Content-Encoding", "gzip")
	w.WriteHeader(reply.Code)
	packer, _ := gzip.NewWriterLevel(w, gzip.HuffmanOnly)
	_, _ = reply.Body.WriteTo(packer)
	_ = packer.Close()
}

func withCharset(w http.ResponseWriter, reply *httptest.ResponseRecorder) {
	if mediaType := w.Header().Get("Content-Type"); mediaType != "" && !strings.Contains(mediaType, ";") {
		w.Header().Set("Content-Type", strings.ToUpper(mediaType)+"; charset=UTF-8")
	}
	w.Header().Set("Connection", "close")
	w.WriteHeader(reply.Code)
	_, _ = reply.Body.WriteTo(w)
}

func answering(applies func(*http.Request) bool, answer http.HandlerFunc) middleware {
	return func(next http.Handler) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if applies(r) {
				answer(w, r)
			} else {
				next.ServeHTTP(w, r)
			}
		}
	}
}

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "0")
		http.Error(w, http.StatusText(code), code)
	}
}

func everyNth(n int64) func(*http.Request) bool {
	var count atomic.Int64
	return func(*http.Request) bool { return count.Add(1)%n == 0 }
}

// oneAtATime is a slow server with a single worker. Its delay is the oddity under test.
func oneAtATime(next http.Handler) http.HandlerFunc {
	var worker sync.Mutex
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		worker.Lock()
		time.Sleep(2 * time.Millisecond)
		worker.Unlock()
		next.ServeHTTP(w, r)
	}
}

// greeting starts each new GET stream with the same notification.
func greeting(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet && r.Header.Get("Last-Event-ID") == "" {
			w = greeter{w}
		}
		next.ServeHTTP(w, r)
	}
}

type greeter struct{ http.ResponseWriter }

func (g greeter) Unwrap() http.ResponseWriter { return g.ResponseWriter }

func (g greeter) WriteHeader(status int) {
	if g.ResponseWriter.WriteHeader(status); status == http.StatusOK {
		_, _ = io.WriteString(g, `data: {"jsonrpc":"2.0","method":"notifications/tools/list_changed"}`+"\n\n")
	}
}

func script(text string) (script fakeserver.Script) {
	if err := json.Unmarshal([]byte(text), &script, json.RejectUnknownMembers(true)); err != nil {
		panic(err)
	}
	return script
}

func expectGreen(target reports.Target) {
	GinkgoHelper()
	Expect(target.Problem).To(BeNil())
	Expect(MessagesOf(target, reports.Fail, reports.Error)).To(BeEmpty())
	Expect(MessagesOf(target, reports.Pass)).To(HaveKey("response-id"))
}

var _ = Describe("a legal oddity trips no must rule", func() {
	onWire := func(title, path string, wrap middleware) {
		itJudges("on the wire: "+title, ofFakeBehind(wrap, fakeserver.Options{}, path, suites.Options{}), expectGreen)
	}
	onWire("CRLF line endings", "/mcp", rewritingEvents("\n", "\r\n"))
	onWire("CR line endings", "/mcp", rewritingEvents("\n", "\r"))
	onWire("CRLF line endings on HTTP+SSE", "/sse", rewritingEvents("\n", "\r\n"))
	onWire("keep-alives and events of other types", "/mcp", rewritingEvents("\n\n", "\n\n: keep-alive\n\nevent: ping\ndata: 1\nx: y\n\n"))
	onWire("data over several lines, with no space", "/mcp", rewritingEvents("data: ", "data:", `"jsonrpc":"2.0",`, "\"jsonrpc\":\"2.0\",\ndata:"))
	onWire("small pieces", "/mcp", inSmallPieces)
	onWire("gzip", "/mcp", buffered(gzipped))
	onWire("a charset, capitals, and no keep-alive", "/mcp", buffered(withCharset))
	onWire("405 for GET and DELETE", "/mcp", answering(func(r *http.Request) bool { return r.Method != http.MethodPost }, status(http.StatusMethodNotAllowed)))
	onWire("a limit on the size of requests", "/mcp", answering(func(r *http.Request) bool { return r.ContentLength > 1<<16 }, status(http.StatusRequestEntityTooLarge)))
	onWire("429s", "/mcp", answering(everyNth(40), status(http.StatusTooManyRequests)))
	onWire("a redirect", "/old", answering(func(r *http.Request) bool { return r.URL.Path == "/old" }, http.RedirectHandler("/mcp", http.StatusTemporaryRedirect).ServeHTTP))
	onWire("the same greeting on every GET stream", "/mcp", greeting)
	onWire("slow replies", "/mcp", oneAtATime)

	It("when it closes an idle connection just as a call arrives", Slow, func() {
		const keepAlive = 3 * time.Second
		var lastUse sync.Map // time.Time by the client's address
		closing := func(next http.Handler) http.HandlerFunc {
			return func(w http.ResponseWriter, r *http.Request) {
				if last, used := lastUse.Load(r.RemoteAddr); used && time.Since(last.(time.Time)) > keepAlive {
					panic(http.ErrAbortHandler)
				}
				next.ServeHTTP(w, r)
				lastUse.Store(r.RemoteAddr, time.Now())
			}
		}
		// While the first call runs, the connections that the last calls need are idle.
		server := fakeserver.Options{Revisions: []protocol.Revision{protocol.Rev20260728}, Script: script(`{
			"tools": [{"name": "find", "annotations": {"readOnlyHint": true},
				"inputSchema": {"type": "object", "required": ["text"], "properties": {"text": {"type": "string"}}}}],
			"reactions": [{"when": {"method": "tools/call", "name": "find", "nth": 1}, "steps": [{"delay": "3100ms"}]}]}`)}
		expectGreen(Judge(behind(closing, server, "/mcp"), suites.Options{Timeout: 2 * RunTimeout}))
	})

	It("when an HTTP+SSE session ends in the middle of a list", func() {
		ended, end := context.WithCancel(context.Background())
		defer end()
		ending := func(next http.Handler) http.HandlerFunc {
			return func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				r.Body = io.NopCloser(bytes.NewReader(body))
				switch {
				case ended.Err() != nil:
					next.ServeHTTP(w, r)
				case bytes.Contains(body, []byte(`"cursor"`)):
					w.WriteHeader(http.StatusNotFound)
					time.AfterFunc(10*time.Millisecond, end) // the refusal overtakes the end of the stream
				default:
					ctx, cancel := context.WithCancel(r.Context())
					defer cancel()
					if r.Method == http.MethodGet {
						context.AfterFunc(ended, cancel)
					}
					next.ServeHTTP(w, r.WithContext(ctx))
				}
			}
		}
		target := Judge(behind(ending, fakeserver.Options{}, "/sse"), suites.Options{Rules: []string{"tools-list-offered"}})
		Expect(resultOf(target, "tools-list-offered").Verdict).To(Equal(reports.Pass), "%v", BrokenRules(target))
		Expect(ended.Err()).To(HaveOccurred())
	})

	It("when its resources change with time", func() {
		began := time.Now()
		aging := func(next http.Handler) http.HandlerFunc {
			return func(w http.ResponseWriter, r *http.Request) {
				name := fmt.Sprintf(`"resources":[{"name":"now","uri":"fake://echo/%d"},`, time.Since(began)/(20*time.Millisecond))
				if r.Header.Get("Mcp-Method") != "resources/list" {
					next.ServeHTTP(w, r)
					return
				}
				buffered(func(w http.ResponseWriter, reply *httptest.ResponseRecorder) {
					time.Sleep(20 * time.Millisecond) // so that no reading in turn sees the same list
					w.WriteHeader(reply.Code)
					_, _ = io.WriteString(w, strings.Replace(reply.Body.String(), `"resources":[`, name, 1))
				})(next)(w, r)
			}
		}
		options := fakeserver.Options{Script: script(`{"capabilities": {"resources": {}}, "resources": [{"uri": "fake://a", "name": "a", "text": "a"}]}`)}
		target := Judge(behind(aging, options, "/mcp"), suites.Options{Rules: []string{"list-same-for-all"}})
		Expect(MessagesOf(target, reports.Pass)).To(HaveKey("list-same-for-all"))
	})

	It("when it pings while a line of the client is half written", Slow, func() {
		server := fakeserver.Options{Revisions: []protocol.Revision{protocol.Rev20251125}, Script: script(
			`{"reactions": [{"when": {"method": "ping"}, "steps": [{"ask": [{"key": "p", "method": "ping"}]}]}]}`)}
		target := JudgeFake(features.Stdio, server, suites.Options{Rules: []string{"stdin-split-message"}})
		Expect(MessagesOf(target, reports.Pass)).To(HaveKey("stdin-split-message"))
	})

	legacyOnly := []protocol.Revision{protocol.Rev20251125}
	offering := func(title string, transport features.Transport, server fakeserver.Options) {
		itJudges("in what the server offers: "+title, ofFake(transport, server, suites.Options{}), expectGreen)
	}
	offering("JSON replies and no sessions", features.HTTP, fakeserver.Options{Replies: fakeserver.JSON, NoSessions: true})
	offering("one-item pages", features.Stdio, fakeserver.Options{PageSize: 1})
	offering("2024-11-05 alone", features.SSE, fakeserver.Options{Revisions: []protocol.Revision{protocol.Rev20241105}})
	offering("2026-07-28 alone on HTTP", features.HTTP, fakeserver.Options{Revisions: []protocol.Revision{protocol.Rev20260728}})
	offering("2026-07-28 alone on stdio", features.Stdio, fakeserver.Options{Revisions: []protocol.Revision{protocol.Rev20260728}})
	offering("tools only", features.HTTP, fakeserver.Options{Script: script(`{"tools": [{"name": "only"}]}`)})
	offering("a prompt that embeds its argument as a URI", features.HTTP, fakeserver.Options{Script: script(`{"prompts": [
			{"name": "quote", "arguments": [{"name": "source", "required": true}], "steps": [{"reply": {"messages": [{"role": "user", "content":
				{"type": "resource", "resource": {"uri": "${arguments.source}", "mimeType": "text/plain", "text": "Hello."}}}]}}]}]}`)})
	offering("a declared list that it does not offer", features.HTTP, fakeserver.Options{Revisions: legacyOnly, Script: script(
		`{"reactions": [{"when": {"method": "prompts/list"}, "steps": [{"fail": {"code": -32601, "message": "Method not found"}}]}]}`)})
	offering("a change notification before a reply", features.Stdio, fakeserver.Options{Revisions: legacyOnly, Script: script(
		`{"reactions": [{"when": {"method": "tools/list"}, "steps": [{"notify": {"method": "notifications/tools/list_changed"}}]}]}`)})
	offering("pings and log messages before a reply", features.HTTP, fakeserver.Options{Revisions: legacyOnly, Script: script(
		`{"reactions": [{"when": {"method": "tools/list"}, "steps": [{"ask": [{"key": "p", "method": "ping"}]}, {"log": {"level": "emergency", "data": "x"}}]}]}`)})
	offering("a stream that has to be resumed", features.HTTP, fakeserver.Options{Revisions: legacyOnly, Script: script(
		`{"reactions": [{"when": {"method": "prompts/list"}, "steps": [{"closeStream": {"retry": "1ms"}}]}]}`)})
	offering("a session that expires during a tool call", features.HTTP, fakeserver.Options{Revisions: legacyOnly, Script: script(
		`{"reactions": [{"when": {"method": "tools/call", "name": "echo", "nth": 1}, "steps": [{"expireSession": true}]}]}`)})
	offering("a session that expires", features.HTTP, fakeserver.Options{Revisions: legacyOnly, Script: script(
		`{"reactions": [{"when": {"method": "prompts/list", "nth": 3}, "steps": [{"expireSession": true}]}]}`)})

	DescribeTable("in every revision", Slow, func(transport features.Transport, revisions int) {
		target := JudgeFake(transport, fakeserver.Options{}, suites.Options{Revisions: protocol.Revisions()})
		Expect(target.Revisions).To(HaveLen(revisions))
		expectGreen(target)
		Expect(BrokenRules(target)).To(BeEmpty())
	}, Entry(nil, features.HTTP, 5), Entry(nil, features.SSE, 4), Entry(nil, features.Stdio, 5))
})
