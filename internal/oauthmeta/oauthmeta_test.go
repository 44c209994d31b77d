package oauthmeta_test

import (
	"net/http"
	"net/url"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/internal/oauthmeta"
)

func TestOAuthMeta(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "oauthmeta")
}

func parse(rawURL string) *url.URL {
	u, err := url.Parse(rawURL)
	Expect(err).NotTo(HaveOccurred())
	return u
}

var _ = DescribeTable("BearerChallenge",
	func(want *oauthmeta.Challenge, lines ...string) {
		got, found := oauthmeta.BearerChallenge(http.Header{"Www-Authenticate": lines})
		Expect(found).To(Equal(want != nil))
		if found {
			Expect(got).To(Equal(*want))
		}
	},
	Entry("every parameter", &oauthmeta.Challenge{Error: "e", Scopes: []string{"a", "b"}, ResourceMetadata: "https://h.test/m?a=1,2"},
		`Bearer error="e", scope="a b", resource_metadata="https://h.test/m?a=1,2"`),
	Entry("no parameter", &oauthmeta.Challenge{}, "Bearer"),
	Entry("any case and spacing", &oauthmeta.Challenge{Error: "e"}, `bEARER  ERROR = e`),
	Entry("an unquoted URL", &oauthmeta.Challenge{ResourceMetadata: "https://h.test/m", Error: "e"}, `Bearer resource_metadata=https://h.test/m,error=e`),
	Entry("a parameter inside a string", &oauthmeta.Challenge{Error: `a"b`}, `Bearer realm="x\", scope=\"no", error="a\"b"`),
	Entry("among other schemes", &oauthmeta.Challenge{Error: "mine"}, `Negotiate YQ==, DPoP scope="x", Bearer error="mine", Basic error="no"`),
	Entry("on a later line", &oauthmeta.Challenge{Error: "e"}, `Basic realm="x"`, `Bearer error="e"`),
	Entry("only another scheme", nil, `Basic realm="Bearer"`),
	Entry("no header", nil),
)

var _ = DescribeTable("ResourceURLs",
	func(endpoint string, suffixes ...string) {
		var want []string
		for _, suffix := range suffixes {
			want = append(want, "https://h.test/.well-known/oauth-protected-resource"+suffix)
		}
		Expect(oauthmeta.ResourceURLs(parse(endpoint))).To(Equal(want))
	},
	Entry(nil, "https://h.test", ""),
	Entry(nil, "https://H.test/", ""),
	Entry(nil, "https://h.test/a%2Fb/mcp", "/a%2Fb/mcp", ""),
	Entry(nil, "https://h.test/mcp/?t=1", "/mcp/?t=1", "/mcp", ""),
)

var _ = DescribeTable("IssuerURLs",
	func(issuer string, want ...string) { Expect(oauthmeta.IssuerURLs(parse(issuer))).To(Equal(want)) },
	Entry(nil, "https://h.test/", "https://h.test/.well-known/oauth-authorization-server", "https://h.test/.well-known/openid-configuration"),
	Entry(nil, "https://h.test/t/", "https://h.test/.well-known/oauth-authorization-server/t",
		"https://h.test/.well-known/openid-configuration/t", "https://h.test/t/.well-known/openid-configuration"),
)

var _ = DescribeTable("Whether a resource covers https://h.test/api/mcp?t=1",
	func(resource string, want bool) {
		Expect(oauthmeta.Resource{Resource: resource}.Covers(parse("https://h.test/api/mcp?t=1"))).To(Equal(want))
	},
	Entry(nil, "https://h.test/api/mcp", true),
	Entry(nil, "https://h.test/api/mcp?t=1", true),
	Entry(nil, "HTTPS://H.test:443/api/mcp/", true),
	Entry(nil, "https://h.test", true),
	Entry(nil, "https://h.test/api/mcp?t=2", false),
	Entry(nil, "https://h.test/api/m", false),
	Entry(nil, "https://h.test/api/mcp/deeper", false),
	Entry(nil, "https://h.test/api/mcp#", false),
	Entry(nil, "https://h.test:8443/api/mcp", false),
	Entry(nil, "http://h.test/api/mcp", false),
	Entry(nil, "https://other.test/api/mcp", false),
	Entry(nil, "", false),
)

var _ = DescribeTable("IsSecure",
	func(rawURL string, want bool) { Expect(oauthmeta.IsSecure(parse(rawURL))).To(Equal(want)) },
	Entry(nil, "https://h.test", true),
	Entry(nil, "http://LOCALHOST:1", true),
	Entry(nil, "http://127.0.0.1:1", true),
	Entry(nil, "http://[::1]:1", true),
	Entry(nil, "http://h.test", false),
	Entry(nil, "http://localhost.h.test", false),
	Entry(nil, "ftp://localhost", false),
	Entry(nil, "https:opaque", false),
)
