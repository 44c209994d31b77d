package wirelog_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/cmd/mcp-conform/internal/wirelog"
	"github.com/mcpconform/mcp-conform/internal/record"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

func TestWirelog(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "wirelog")
}

const (
	call   = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"_meta":{"a":1},"name":"echo"}}`
	secret = "hunter2hunter2"
)

func echo(w http.ResponseWriter, r *http.Request) { _, _ = io.Copy(w, r.Body) }

var _ = Describe("The log", func() {
	var (
		logged *strings.Builder
		log    *wirelog.Log
		tap    *transcript.Tap
	)
	BeforeEach(func() {
		logged = new(strings.Builder)
		log = &wirelog.Log{Out: logged, Paths: []string{"/mcp"}}
		tap = transcript.NewRecorder(log.Add).NewTap()
	})
	post := func(target, body string, serve http.HandlerFunc) string {
		request, response := httptest.NewRequest(http.MethodPost, target, strings.NewReader(body)), httptest.NewRecorder()
		request.Header.Set("Authorization", "Bearer "+secret)
		record.Handler(serve, tap).ServeHTTP(response, request)
		return response.Body.String()
	}

	It("has a line for each message of a stream, however that is written", func() {
		const events = "id: 0\ndata:\n\nevent: endpoint\ndata: /message?session=s\n\n" +
			`data: {"jsonrpc":"2.0","method":"note"}` + "\r\n\r\n" +
			`data: {"jsonrpc":"2.0","id":1,"error":{"code":-1,"message":"No"}}` + "\n\ndata: {"
		Expect(post("/mcp", call, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/event-stream")
			for _, letter := range events {
				fmt.Fprint(w, string(letter))
			}
		})).To(Equal(events))
		Expect(logged.String()).To(Equal(`#1 → POST /mcp tools/call id=1 {"name":"echo"}
#1 ← 200 event stream
#1 ← endpoint /message
#1 ← note
#1 ← error id=1 -1 No
#1 ← data: {
`))
	})

	It("says when a connection is cut", func() {
		Expect(func() { post("/mcp", "", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }) }).
			To(PanicWith(http.ErrAbortHandler))
		Expect(logged.String()).To(Equal("#1 → POST /mcp\n#1 ← connection cut\n"))
	})

	It("shows no credentials, and passes them on", func() {
		Expect(post("/mcp?access_token=other", "it is "+secret, echo)).To(Equal("it is " + secret))
		Expect(post("/token", "client_secret=other", echo)).To(Equal("client_secret=other"))
		Expect(logged.String()).To(Equal("#1 → POST /mcp it is [redacted]\n#1 ← 200 it is [redacted]\n#1 → POST /token\n#1 ← 200\n"))
	})

	It("shows headers on request, without credentials", func() {
		log.Headers = true
		post("/mcp", "", echo)
		Expect(logged.String()).To(Equal("#1 → POST /mcp\n#1 →   Authorization: [redacted]\n#1 ← 200\n"))
	})

	It("keeps a client's text on one short line, which no terminal or CI runner obeys", func() {
		post("/mcp", `{"method":"\u001b[2J\n##[error]`+strings.Repeat("é", 1000)+`"}`, http.NotFound)
		line, _, _ := strings.Cut(logged.String(), "\n")
		Expect(line).To(And(HavePrefix(`#1 → POST /mcp \u001b[2J\n#\u0023[error]é`), HaveSuffix("é…")))
		Expect([]rune(line)).To(HaveLen(200))
	})

	It("follows stdio, to a last line that has no end", func() {
		var stdout strings.Builder
		in, out, flush := record.Stdio(strings.NewReader(call+"\r\n\n"), &stdout, tap)
		Expect(io.ReadAll(in)).To(BeEquivalentTo(call + "\r\n\n"))
		fmt.Fprint(out, `{"jsonrpc":"2.0","id":"a",`)
		fmt.Fprint(out, `"result":{}}`+"\nbye\xff")
		flush()
		Expect(stdout.String()).To(HaveSuffix("}\nbye\xff"))
		Expect(logged.String()).To(Equal("→ tools/call id=1 {\"name\":\"echo\"}\n← result id=\"a\"\n← bye\\xff\n"))
	})
})
