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
			mark := transcript.Mark{Call: 3, Negative: true}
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
