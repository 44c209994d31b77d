package transcript_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing/iotest"

	"github.com/jarcoal/httpmock"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/transport/transcript"
)

var _ = Describe("the HTTP tap", func() {
	var entries []transcript.Entry
	BeforeEach(func() { entries = nil })

	post := func(ctx context.Context, responder httpmock.Responder) (*http.Response, error) {
		mock := httpmock.NewMockTransport()
		mock.RegisterMatcherResponder("POST", "http://127.0.0.1/mcp", httpmock.BodyContainsString("ask"), responder)
		tap := transcript.NewRecorder(func(e transcript.Entry) { entries = append(entries, e) }).NewTap()
		request, _ := http.NewRequestWithContext(ctx, http.MethodPost, "http://127.0.0.1/mcp", strings.NewReader("ask"))
		return tap.RoundTripper(mock).RoundTrip(request)
	}
	dripping := func(contentType, body string) httpmock.Responder {
		return httpmock.ResponderFromResponse(&http.Response{
			StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {contentType}},
			Body: io.NopCloser(iotest.OneByteReader(strings.NewReader(body))),
		})
	}
	story := func() (lines []string) {
		for _, e := range entries {
			lines = append(lines, fmt.Sprintf("%s %s%s", e.Kind, e.Data, e.Note))
		}
		return lines
	}

	DescribeTable("records a body and passes it on unchanged",
		func(ctx SpecContext, contentType string, received []string) {
			const body = "data: a\n\ndata: b"
			mark := transcript.Mark{Call: 3, Exotic: true}
			response, err := post(transcript.WithMark(ctx, mark), dripping(contentType, body))
			Expect(err).NotTo(HaveOccurred())
			Expect(io.ReadAll(response.Body)).To(BeEquivalentTo(body))
			Expect(response.Body.Close()).To(Succeed())
			Expect(story()).To(HaveExactElements(append(append([]string{"request ask", "response "}, received...), "ended closed by server")))
			Expect(entries[0].Mark).To(Equal(mark))
			Expect(entries[1].Status).To(Equal(200))
			Expect(entries).To(HaveEach(And(HaveField("Conn", 1), HaveField("Stream", 1))))
		},
		Entry("events by block", "text/event-stream; charset=utf-8", []string{"received data: a\n\n", "received data: b"}),
		Entry("anything else whole", "text/plain", []string{"received data: a\n\ndata: b"}),
	)

	It("says when the client hung up", func(ctx SpecContext) {
		response, _ := post(ctx, dripping("text/event-stream", "data: a\n\n"))
		Expect(response.Body.Close()).To(Succeed())
		Expect(story()).To(HaveExactElements("request ask", "response ", "ended closed by client"))
	})

	It("notes a network error", func(ctx SpecContext) {
		Expect(post(ctx, httpmock.NewErrorResponder(errors.New("refused")))).Error().To(MatchError("refused"))
		Expect(story()).To(HaveExactElements("request ask", "ended refused"))
	})
})

var _ = Describe("Redactor", func() {
	redactor := transcript.NewRedactor([]string{`se cret/"<1>`, "abcdefgh", "abcdefgh-longer", "short"}, []string{"x-key"})

	DescribeTable("removes a value however it is spelled",
		func(spelling string) { Expect(redactor.Text("(" + spelling + ")")).To(Equal("([redacted])")) },
		Entry("plain", `se cret/"<1>`),
		Entry("JSON", `se cret/\"<1>`),
		Entry("Go's JSON", `se cret/\"\u003c1\u003e`),
		Entry("PHP's JSON", `se cret\/\"<1>`),
		Entry("a query", `se+cret%2F%22%3C1%3E`),
		Entry("a path, or JavaScript's query", `se%20cret%2F%22%3C1%3E`),
		Entry("one that starts with another", `abcdefgh-longer`),
	)

	It("leaves short values alone", func() { Expect(redactor.Text("a short text")).To(Equal("a short text")) })

	It("cleans a copy of every part of an entry", func() {
		entry := transcript.Entry{
			URL: "/?k=abcdefgh", Note: "abcdefgh", Data: []byte("abcdefgh"),
			Header: http.Header{"Authorization": {"x"}, "X-Key": {"1"}, "Echo": {"is abcdefgh"}},
		}
		Expect(redactor.Entry(entry)).To(Equal(transcript.Entry{
			URL: "/?k=[redacted]", Note: "[redacted]", Data: []byte("[redacted]"),
			Header: http.Header{"Authorization": {"[redacted]"}, "X-Key": {"[redacted]"}, "Echo": {"is [redacted]"}},
		}))
		Expect(entry.Header.Get("X-Key")).To(Equal("1"))
		Expect(string(entry.Data)).To(Equal("abcdefgh"))
	})
})

func ExampleRedactor() {
	fmt.Println(transcript.NewRedactor([]string{"example-token"}, nil).Text("refused example-token"))
	// Output: refused [redacted]
}
