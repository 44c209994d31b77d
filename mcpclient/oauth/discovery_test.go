package oauth_test

import (
	"net/http"
	"strings"

	"github.com/jarcoal/httpmock"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/mcpclient/oauth"
)

var _ = Describe("Discovery", func() {
	var w *world
	BeforeEach(func() { w = newWorld() })

	It("tries the well-known URLs in order", func() {
		w.RegisterResponder(http.MethodGet, resourceURL, nil)
		w.RegisterResponder(http.MethodGet, issuerURL, httpmock.NewStringResponder(http.StatusOK, "<html>"))
		w.publish("https://mcp.test/.well-known/oauth-protected-resource", w.resource)
		w.publish(issuer+"/.well-known/openid-configuration", w.server)
		Expect(post(w.asUser())).To(Equal(200))
		Expect(w.seen).To(Equal([]string{
			serverURL, resourceURL, "https://mcp.test/.well-known/oauth-protected-resource",
			issuerURL, "https://auth.test/.well-known/openid-configuration/tenant", issuer + "/.well-known/openid-configuration",
			issuer + "/register", issuer + "/token", serverURL,
		}))
	})

	It("uses resource_metadata, and remembers it for a challenge without one", func() {
		w.challenge = `Bearer resource_metadata="https://mcp.test/elsewhere"`
		w.publish("https://mcp.test/elsewhere", w.resource)
		w.needs = "write"
		Expect(post(w.asUser())).To(Equal(200))
		Expect(w.logins).To(HaveLen(2))
		Expect(w.seen).NotTo(ContainElement(resourceURL))
	})

	DescribeTable("sends the resource as the metadata spells it", func(resource string) {
		w.resource["resource"] = resource
		Expect(post(w.asUser())).To(Equal(200))
		Expect(column(append(w.logins, w.tokenRequests...), "resource")).To(Equal([]string{resource, resource}))
	}, Entry(nil, serverURL), Entry(nil, "https://mcp.test"), Entry(nil, "https://mcp.test/"))

	It("picks the configured issuer among several", func() {
		w.resource["authorization_servers"] = []string{"https://other.test", issuer}
		Expect(post(w.connect(oauth.Options{Login: w, Issuer: issuer}))).To(Equal(200))
	})

	DescribeTable("stops before registering", func(mutate func(), message string) {
		mutate()
		_, err := post(w.asUser())
		Expect(err).To(And(MatchError(oauth.ErrUntrusted), MatchError(ContainSubstring(message))))
		Expect(w.registrations).To(BeEmpty())
		Expect(w.logins).To(BeEmpty())
		Expect(w.seen).To(HaveEach(MatchRegexp(`^https://(mcp|auth)\.test/`)))
	},
		Entry("another resource", func() { w.resource["resource"] = "https://other.test/mcp" }, "other.test"),
		Entry("another issuer", func() { w.server["issuer"] = issuer + "/" }, "is that of"),
		Entry("no PKCE", func() { delete(w.server, "code_challenge_methods_supported") }, "S256"),
		Entry("plain metadata", func() { w.challenge = `Bearer resource_metadata="http://mcp.test/m"` }, "neither https"),
		Entry("a plain issuer", func() { w.useIssuer("http://auth.test") }, "neither https"),
		Entry("a loopback issuer", func() { w.useIssuer("http://127.0.0.1:7") }, "remote server"),
		Entry("a plain token endpoint", func() { w.server["token_endpoint"] = "http://auth.test/token" }, "neither https"),
		Entry("a login page that is not on the web", func() { w.server["authorization_endpoint"] = "app:open" }, "neither https"),
		Entry("a redirect to plain http", func() {
			w.RegisterResponder(http.MethodGet, issuerURL, redirect("http://auth.test/m"))
		}, "neither https"),
	)

	DescribeTable("fails without guessing endpoints", func(mutate func(), message string) {
		mutate()
		Expect(post(w.asUser())).Error().To(MatchError(ContainSubstring(message)))
		Expect(w.seen).NotTo(ContainElement(HaveSuffix("/register")))
	},
		Entry("an outage", func() { w.answer(http.MethodGet, resourceURL, 503, nil) }, "HTTP 503"),
		Entry("named metadata that is missing", func() { w.challenge = `Bearer resource_metadata="https://mcp.test/m"` }, "HTTP 404"),
		Entry("an issuer without metadata", func() { w.useIssuer("https://bare.test") }, "HTTP 404"),
		Entry("no issuer", func() { delete(w.resource, "authorization_servers") }, "names no authorization server"),
		Entry("a huge document", func() { w.resource["padding"] = strings.Repeat("x", 1<<20) }, "over 1048576 bytes"),
	)

	Context("without resource metadata, as in 2025-03-26", func() {
		BeforeEach(func() {
			w.challenge = ""
			w.RegisterResponder(http.MethodGet, resourceURL, nil)
		})

		It("reads the metadata at the server's origin", func() {
			w.server["issuer"] = "https://mcp.test/"
			w.publish("https://mcp.test/.well-known/oauth-authorization-server", w.server)
			Expect(post(w.asUser())).To(Equal(200))
			Expect(w.seen).To(ContainElement(issuer + "/token"))
		})

		It("falls back to the default paths", func() {
			w.useIssuer("https://mcp.test")
			Expect(post(w.asUser())).To(Equal(200))
			Expect(w.seen).To(ContainElements("https://mcp.test/register", "https://mcp.test/token"))
			Expect(column(w.logins, "resource")).To(Equal([]string{serverURL}))
		})
	})
})

func redirect(to string) httpmock.Responder {
	return httpmock.NewStringResponder(http.StatusTemporaryRedirect, "").HeaderSet(http.Header{"Location": {to}})
}
