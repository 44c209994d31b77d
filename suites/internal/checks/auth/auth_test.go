package auth_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/fstest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
)

func TestAuth(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "auth")
}

// resultOf judges one rule on the protected fake. intercept, unless nil, may answer a request first.
func resultOf(options suites.Options, intercept func(http.ResponseWriter, *http.Request) bool) reports.Result {
	GinkgoHelper()
	fake, err := fakeserver.New(fakeserver.Options{Protected: true})
	Expect(err).NotTo(HaveOccurred())
	defer fake.Close()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if intercept == nil || !intercept(w, r) {
			fake.ServeHTTP(w, r)
		}
	}))
	defer server.Close()
	options.Revisions = []protocol.Revision{protocol.Rev20251125}
	report, err := suites.Run(context.Background(), suites.Target{URL: server.URL + "/mcp", Token: fakeserver.Token}, options)
	Expect(err).NotTo(HaveOccurred())
	Expect(report.Targets[0].Results).To(HaveLen(1))
	return report.Targets[0].Results[0]
}

var _ = DescribeTable("A user's scenario about protection", func(want reports.Verdict, steps string) {
	result := resultOf(suites.Options{Features: fstest.MapFS{"my.feature": {Data: []byte("Feature: F\nScenario: S\n" + steps)}}, Rules: []string{"my.*"}}, nil)
	Expect(result.Verdict).To(Equal(want), result.Message)
},
	Entry("sends one request without the token, and the next with it", reports.Pass, `
		When the client sends "tools/call" with the params {"name": "echo"} and with no token
		Then the reply has the status 401
		And the challenge matches {"scope": ["mcp"], "error": null}
		When the client sends "tools/list"
		Then the reply is a result`),
	Entry("takes no success for a refusal", reports.Fail, `
		When the client sends each request that needs credentials with the header "X-Team: a"
		Then each reply is a refusal`),
	Entry("keeps its session through each kind of request", reports.Pass, `
		When the client sends each kind of HTTP request with a made-up token
		Then each challenge has "$.error" that is "invalid_token"
		When the client sends each kind of HTTP request
		Then no reply is a refusal
		When the client sends "tools/list"
		Then the reply is a result`),
	Entry("finds no challenge in a success", reports.Fail, `
		When the client sends "tools/list"
		Then the challenge has no "$.error"`),
	Entry("reads the metadata", reports.Pass, `
		Given the server uses OAuth
		Then the protected resource metadata has "$.scopes_supported" that is ["mcp"]
		And each authorization server has the grant "authorization_code"
		And no authorization server has the grant "password"`),
	Entry("skips where it says so", reports.Skip, `
		Given the list of scopes contains "admin", or else skip with "there is no admin scope"
		Then the first challenge is absent`),
)

var _ = DescribeTable("An outage for one request", func(want reports.Verdict, statusInSession int) {
	result := resultOf(suites.Options{Rules: []string{"auth-bad-token-401"}}, func(w http.ResponseWriter, r *http.Request) bool {
		switch token := r.Header.Get("Authorization"); {
		case token == "", token == "Bearer "+fakeserver.Token:
			return false
		case r.Header.Get(protocol.HeaderSessionID) == "":
			w.WriteHeader(http.StatusServiceUnavailable)
		default:
			w.WriteHeader(statusInSession)
		}
		return true
	})
	Expect(result.Verdict).To(Equal(want), result.Message)
	Expect(result.Findings).NotTo(ContainElement(HaveField("Subject", "initialize")))
},
	Entry("is no pass", reports.Error, http.StatusUnauthorized),
	Entry("is no skip if it lasts", reports.Error, http.StatusServiceUnavailable),
	Entry("hides no flaw of another", reports.Fail, http.StatusForbidden),
)

var _ = It("judges one authorization server fully, though another is out of reach", func() {
	result := resultOf(suites.Options{Rules: []string{"auth-server-endpoints"}}, func(w http.ResponseWriter, r *http.Request) bool {
		origin := "http://" + r.Host
		document, found := map[string]string{
			// The run does not contact another host over plain http.
			"/.well-known/oauth-protected-resource/mcp": `{"authorization_servers": ["http://auth.invalid", "` + origin + `"]}`,
			"/.well-known/oauth-authorization-server":   `{"token_endpoint": "` + origin + `/t", "response_types_supported": ["code"]}`,
		}[r.URL.Path]
		if found {
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write([]byte(document))
		}
		return found
	})
	Expect(result.Findings).To(HaveExactElements(HaveField("Path", "$.authorization_endpoint")))
})
