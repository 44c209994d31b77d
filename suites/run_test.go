package suites_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/go-json-experiment/json"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
	. "github.com/mcpconform/mcp-conform/suites/internal/testbed"
)

func serve(handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	DeferCleanup(server.Close)
	return server.URL + "/mcp"
}

var _ = Describe("Run", func() {
	DescribeTable("finds nothing wrong with the correct server", func(transport features.Transport) {
		target := JudgeFake(transport, fakeserver.Options{}, suites.Options{})
		Expect(target.Problem).To(BeNil())
		Expect(target.Transport).To(Equal(transport))
		Expect(MessagesOf(target, reports.Fail, reports.Warn, reports.Advice, reports.Error)).To(BeEmpty())
		Expect(MessagesOf(target, reports.Pass)).To(HaveKey("tools-list-shape"))
		Expect(MessagesOf(target, reports.Skip)).To(HaveEach(Not(BeEmpty())))
	}, Entry(nil, features.HTTP), Entry(nil, features.SSE), Entry(nil, features.Stdio))

	It("reports only the selected passive rule, but makes its traffic", func() {
		target := JudgeFake(features.HTTP, fakeserver.Options{}, suites.Options{Rules: []string{"prompts-list-shape"}})
		Expect(target.Results).To(HaveEach(And(HaveField("Rule", "prompts-list-shape"), HaveField("Verdict", reports.Pass))))
	})

	It("skips what the user leaves out", func() {
		target := JudgeFake(features.HTTP, fakeserver.Options{}, suites.Options{Rules: []string{"session-*"}, Skip: []string{"session-delete"}})
		Expect(MessagesOf(target, reports.Skip)).To(HaveKeyWithValue("session-delete", "skipped on request"))
		Expect(MessagesOf(target, reports.Pass)).To(HaveKey("session-ended-404"))
	})

	It("skips the session rules for a server without sessions", func() {
		target := JudgeFake(features.HTTP, fakeserver.Options{NoSessions: true}, suites.Options{Rules: []string{"session-ended-404"}})
		Expect(MessagesOf(target, reports.Skip)).To(HaveKeyWithValue("session-ended-404", "the server issues no session id"))
	})

	DescribeTable("refuses wrong usage", func(target suites.Target, options suites.Options, message string) {
		_, err := suites.Run(context.Background(), target, options)
		Expect(err).To(MatchError(ContainSubstring(message)))
	},
		Entry("no target", suites.Target{}, suites.Options{}, "a URL or by a command"),
		Entry("no scheme", suites.Target{URL: "localhost:1/mcp"}, suites.Options{}, "not an http or https URL"),
		Entry("a line break in a header", suites.Target{URL: "http://127.0.0.1:1", Token: "a\nb"}, suites.Options{}, "line break"),
		Entry("an unknown rule", suites.Target{URL: "http://127.0.0.1:1"}, suites.Options{Rules: []string{"nope"}}, `no rule matches "nope"`),
		Entry("a misspelt rule", suites.Target{URL: "http://127.0.0.1:1"}, suites.Options{Rules: []string{"pong-answered"}}, "did you mean ping-answered?"),
		Entry("nothing left", suites.Target{URL: "http://127.0.0.1:1"}, suites.Options{Skip: []string{"*"}}, "also skipped"),
	)

	It("judges a server that refuses the handshake, and blocks the rest on that finding", func() {
		target := Judge(suites.Target{URL: serve(func(w http.ResponseWriter, r *http.Request) {
			var request struct {
				ID int `json:"id"`
			}
			_ = json.UnmarshalRead(r.Body, &request)
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%d,"error":{"code":-32603,"message":"boom"}}`, request.ID)
		})}, suites.Options{})
		Expect(BrokenRules(target)).To(HaveKey("initialize-answered"))
		Expect(resultOf(target, "ping-answered")).To(And(HaveField("Verdict", reports.Error), HaveField("BlockedBy", "initialize-answered")))
	})

	It("keeps a token that the server echoes out of the report", func() {
		const token = "s3cret-token-value"
		report, err := suites.Run(context.Background(), suites.Target{Token: token, URL: serve(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprintf(w, `{"jsonrpc":"2.0","id":1,"error":{"code":1,"message":%q}}`, r.Header.Get("Authorization"))
		})}, suites.Options{})
		Expect(err).NotTo(HaveOccurred())
		Expect(json.Marshal(report)).To(And(ContainSubstring("[redacted]"), Not(ContainSubstring(token))))
	})

	It("returns a partial report when it is interrupted", func() {
		ctx, interrupt := context.WithCancel(context.Background())
		defer interrupt()
		target, stop := Fake(features.HTTP, fakeserver.Options{})
		defer stop()
		report, err := suites.Run(ctx, target, suites.Options{Progress: func(suites.Progress) { interrupt() }})
		Expect(err).NotTo(HaveOccurred())
		Expect(report.Targets[0].Problem.Cause).To(ContainSubstring("interrupted"))
		Expect(BrokenRules(report.Targets[0])).To(BeEmpty())
		Expect(report.Outcome(features.Advice)).To(Equal(reports.Incomplete))
	})
})
