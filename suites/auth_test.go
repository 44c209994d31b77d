package suites_test

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"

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

const (
	resourceAtRoot = "/.well-known/oauth-protected-resource"
	resourceAtPath = resourceAtRoot + "/mcp"
	issuerAtRoot   = "/.well-known/oauth-authorization-server"
	plainChallenge = `Bearer scope="read"`
)

// oauthSite is a protected server that shares no code with the fake's protected mode.
// Its zero value is an ordinary one. In its texts, $ stands for its origin.
type oauthSite struct {
	challenges       []string
	resourceAt       string
	issuerAt         string
	resource, issuer map[string]any // members to replace; nil removes one
	// open says which requests need no token.
	open func(r *http.Request, body []byte) bool
	// first may answer a request before anything else does.
	first func(w http.ResponseWriter, r *http.Request) bool
}

func (s oauthSite) target() suites.Target {
	target := behind(func(next http.Handler) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if s.first == nil || !s.first(w, r) {
				s.serve(w, r, next)
			}
		}
	}, fakeserver.Options{}, "/mcp")
	target.Token = fakeserver.Token
	return target
}

func (s oauthSite) serve(w http.ResponseWriter, r *http.Request, next http.Handler) {
	local := strings.NewReplacer("$", "http://"+r.Host)
	publish := func(document, changes map[string]any) {
		maps.Copy(document, changes)
		maps.DeleteFunc(document, func(_ string, value any) bool { return value == nil })
		text, _ := json.Marshal(document)
		w.Header().Set("Content-Type", "application/json; charset=utf-8")
		_, _ = local.WriteString(w, string(text))
	}
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	switch authorization := r.Header.Get("Authorization"); {
	case r.URL.Path == cmp.Or(s.resourceAt, resourceAtPath):
		publish(map[string]any{"resource": "$/mcp", "authorization_servers": []string{"$"}}, s.resource)
	case r.URL.Path == cmp.Or(s.issuerAt, issuerAtRoot):
		publish(map[string]any{
			"issuer": "$", "authorization_endpoint": "$/a", "token_endpoint": "$/t", "registration_endpoint": "$/r",
			"response_types_supported": []string{"code"}, "code_challenge_methods_supported": []string{"plain", "S256"},
		}, s.issuer)
	case authorization == "Bearer "+fakeserver.Token, s.open != nil && s.open(r, body):
		next.ServeHTTP(w, r)
	default: // every other path too, as when the check is mounted on the whole site
		if s.challenges == nil {
			s.challenges = []string{plainChallenge + `, resource_metadata="$` + cmp.Or(s.resourceAt, resourceAtPath) + `"`}
		}
		for _, challenge := range s.challenges {
			if authorization != "" {
				challenge = strings.Replace(challenge, `scope=`, `error="invalid_token", scope=`, 1)
			}
			w.Header().Add("WWW-Authenticate", local.Replace(challenge))
		}
		w.WriteHeader(http.StatusUnauthorized)
	}
}

func listing(issuers ...string) map[string]any {
	return map[string]any{"authorization_servers": issuers}
}

func judgeAuth(target suites.Target, revisions ...protocol.Revision) reports.Target {
	GinkgoHelper()
	return Judge(target, suites.Options{Rules: []string{"auth-*"}, Revisions: revisions})
}

func outcomeOf(target reports.Target) reports.Outcome {
	return (&reports.Report{Targets: []reports.Target{target}}).Outcome(features.Must)
}

func objections(target reports.Target) map[string]string {
	return MessagesOf(target, reports.Fail, reports.Warn, reports.Advice, reports.Error)
}

// watchedWire records requests, and sends only those for the given host, to a loopback address.
type watchedWire struct {
	mu       sync.Mutex
	routes   map[string]string
	requests []*http.Request
}

func (w *watchedWire) RoundTrip(r *http.Request) (*http.Response, error) {
	w.mu.Lock()
	w.requests = append(w.requests, r)
	w.mu.Unlock()
	address, known := w.routes[r.URL.Host]
	if !known {
		return nil, errors.New("no route in this test")
	}
	routed := r.Clone(r.Context())
	routed.URL.Scheme, routed.URL.Host = "http", address
	return http.DefaultTransport.RoundTrip(routed)
}

// watch moves target to the host mcp.invalid, and records what is sent.
func watch(target *suites.Target) *watchedWire {
	address, _ := url.Parse(target.URL)
	wire := &watchedWire{routes: map[string]string{"mcp.invalid": address.Host}}
	target.URL, target.RoundTripper = "http://mcp.invalid"+address.Path, wire
	return wire
}

var _ = Describe("authorization", func() {
	DescribeTable("finds nothing wrong with the protected fake", func(transport features.Transport) {
		target, stop := Fake(transport, fakeserver.Options{Protected: true})
		defer stop()
		locked := Judge(target, suites.Options{})
		Expect(locked.Problem.Cause).To(ContainSubstring("wants credentials"))
		Expect(locked.Results).To(HaveEach(HaveField("Rule", HavePrefix("auth-"))))
		Expect(objections(locked)).To(BeEmpty())
		Expect(MessagesOf(locked, reports.Pass)).To(And(HaveKey("auth-bad-token-401"), HaveKey("auth-server-pkce")))
		Expect(outcomeOf(locked)).To(Equal(reports.Incomplete))

		target.Token = fakeserver.Token
		Expect(objections(Judge(target, suites.Options{}))).To(BeEmpty())
		admitted := judgeAuth(target, protocol.Revisions()...)
		Expect(admitted.Problem).To(BeNil())
		Expect(objections(admitted)).To(BeEmpty())
		Expect(MessagesOf(admitted, reports.Skip)).NotTo(ContainElement(Not(HavePrefix("does not apply"))))
	}, Entry(nil, features.HTTP), Entry(nil, features.SSE))

	DescribeTable("passes a legal server, with a token and without", func(site oauthSite, forSomeHost ...string) {
		target := site.target()
		for _, target.Token = range []string{fakeserver.Token, ""} {
			report := judgeAuth(target)
			Expect(slices.Collect(maps.Keys(objections(report)))).To(ConsistOf(forSomeHost))
			Expect(MessagesOf(report, reports.Pass)).To(And(HaveKey("auth-bad-token-401"), HaveKey("auth-metadata-resource"), HaveKey("auth-server-issuer")))
		}
	},
		Entry("metadata only at the well-known path", oauthSite{challenges: []string{plainChallenge}}),
		Entry("metadata only at the well-known root", oauthSite{challenges: []string{plainChallenge}, resourceAt: resourceAtRoot}),
		Entry("metadata only where the header says", oauthSite{resourceAt: "/meta/resource"}, "auth-metadata-well-known"),
		Entry("the origin as the resource", oauthSite{resourceAt: resourceAtRoot, resource: map[string]any{"resource": "$"}}, "auth-metadata-resource-exact"),
		Entry("the origin and a slash as the resource", oauthSite{resource: map[string]any{"resource": "$/"}}, "auth-metadata-resource-exact"),
		Entry("a slash after the resource", oauthSite{resource: map[string]any{"resource": "$/mcp/", "x-unknown": 1}}),
		Entry("OpenID Connect discovery only", oauthSite{issuerAt: "/.well-known/openid-configuration"}),
		Entry("an issuer that ends in a slash", oauthSite{resource: listing("$/"), issuer: map[string]any{"issuer": "$/"}}),
		Entry("an issuer with a path", oauthSite{issuerAt: issuerAtRoot + "/t1", resource: listing("$/t1"), issuer: map[string]any{"issuer": "$/t1"}}),
		Entry("an OpenID issuer with a path", oauthSite{
			issuerAt: "/t1/.well-known/openid-configuration", resource: listing("$/t1"), issuer: map[string]any{"issuer": "$/t1"},
		}),
		Entry("several challenges in a header", oauthSite{
			resourceAt: "/m", challenges: []string{`Basic realm="a, b", bearer scope="read", resource_metadata = "$/m", DPoP algs="ES256"`},
		}, "auth-metadata-well-known"),
		Entry("several headers", oauthSite{resourceAt: "/m", challenges: []string{"Negotiate", plainChallenge + `,resource_metadata="$/m"`}}, "auth-metadata-well-known"),
		Entry("client credentials only", oauthSite{issuer: map[string]any{
			"grant_types_supported": []string{"client_credentials"}, "authorization_endpoint": nil, "registration_endpoint": nil, "code_challenge_methods_supported": nil,
		}}),
		Entry("client ID metadata documents", oauthSite{issuer: map[string]any{"registration_endpoint": nil, "client_id_metadata_document_supported": true}}, "auth-server-public-clients"),
		Entry("405 for GET and DELETE, before the token is checked", oauthSite{first: func(w http.ResponseWriter, r *http.Request) bool {
			refused := r.URL.Path == "/mcp" && r.Method != http.MethodPost
			if refused {
				w.WriteHeader(http.StatusMethodNotAllowed)
			}
			return refused
		}}),
		Entry("a redirect to the path with a slash", oauthSite{first: func(w http.ResponseWriter, r *http.Request) bool {
			moved := r.URL.Path == "/mcp"
			if moved {
				http.Redirect(w, r, "/mcp/?"+r.URL.RawQuery, http.StatusTemporaryRedirect)
			} else if r.URL.Path == "/mcp/" {
				r.URL.Path = "/mcp"
			}
			return moved
		}}),
		Entry("a token only for tool calls", oauthSite{open: func(_ *http.Request, body []byte) bool { return !bytes.Contains(body, []byte(`"tools/call"`)) }}),
		Entry("a token for all but the handshake", oauthSite{open: func(_ *http.Request, body []byte) bool {
			return bytes.Contains(body, []byte(`initialize`)) || bytes.Contains(body, []byte(`server/discover`))
		}}),
	)

	DescribeTable("finds a fault without a token, and fails it only in a revision that is known", func(site oauthSite, rule string) {
		target := site.target()
		target.Token = ""
		report := Judge(target, suites.Options{})
		Expect(objections(report)).To(And(HaveLen(1), HaveKey(rule)))
		Expect(report.Problem).NotTo(BeNil())
		Expect(MessagesOf(report, reports.Warn)).To(HaveKey(rule))
		Expect(outcomeOf(report)).To(Equal(reports.Incomplete))
		Expect(outcomeOf(judgeAuth(target, protocol.Rev20251125))).To(Equal(reports.Findings))
	},
		Entry("no way to the metadata", oauthSite{challenges: []string{plainChallenge}, resourceAt: "/hidden"}, "auth-metadata-found"),
		Entry("a relative metadata URL", oauthSite{challenges: []string{plainChallenge + `, resource_metadata="` + resourceAtPath + `"`}}, "auth-metadata-found"),
		Entry("no resource", oauthSite{resource: map[string]any{"resource": nil}}, "auth-metadata-shape"),
		Entry("a sibling as the resource", oauthSite{resource: map[string]any{"resource": "$/mc"}}, "auth-metadata-resource"),
		Entry("one server, as a string", oauthSite{resource: map[string]any{"authorization_servers": "$"}}, "auth-metadata-servers"),
		Entry("a second server without metadata", oauthSite{resource: listing("$", "$/other")}, "auth-server-metadata-found"),
		Entry("an issuer that differs by a slash", oauthSite{resource: listing("$/")}, "auth-server-issuer"),
		Entry("no PKCE", oauthSite{issuer: map[string]any{"code_challenge_methods_supported": nil}}, "auth-server-pkce"),
	)

	It("fails, without a token, what every revision forbids", func() {
		target := oauthSite{issuer: map[string]any{"token_endpoint": nil}}.target()
		target.Token = ""
		Expect(MessagesOf(judgeAuth(target), reports.Fail)).To(HaveKey("auth-server-endpoints"))
	})

	DescribeTable("finds nothing wrong with a fixed bearer key, with it and without", func(challenge string) {
		target := oauthSite{challenges: []string{challenge}, resourceAt: "/hidden", issuerAt: "/hidden-too"}.target()
		for _, target.Token = range []string{fakeserver.Token, ""} {
			report := judgeAuth(target)
			Expect(objections(report)).To(BeEmpty())
			Expect(MessagesOf(report, reports.Pass)).To(HaveKey("auth-challenge-present"))
		}
	}, Entry(nil, `Bearer realm="api"`), Entry(nil, `Bearer`), Entry(nil, `Bearer error="invalid_token", error_description="No key"`))

	It("takes metadata at the origin for a sign of OAuth, beside a plain challenge", func() {
		report := judgeAuth(oauthSite{challenges: []string{`Bearer realm="api"`}, resourceAt: "/hidden"}.target())
		Expect(MessagesOf(report, reports.Fail)).To(HaveKey("auth-metadata-found"))
	})

	DescribeTable("does not pass resource metadata that it could not reach", func(address string) {
		target := oauthSite{challenges: []string{plainChallenge + `, resource_metadata="` + address + `"`}}.target()
		watch(&target)
		Expect(MessagesOf(judgeAuth(target), reports.Error)).To(And(HaveLen(1), HaveKey("auth-metadata-found")))
	}, Entry(nil, "https://metadata.invalid/m"), Entry(nil, "http://metadata.invalid/m"))

	It("fails no rule of a server that lets a run without a token begin, but not go on", func() {
		target := oauthSite{open: func(_ *http.Request, body []byte) bool { return bytes.Contains(body, []byte(`initialize`)) }}.target()
		target.Token = ""
		report := Judge(target, suites.Options{})
		Expect(MessagesOf(report, reports.Fail)).To(BeEmpty())
		Expect(outcomeOf(report)).To(Equal(reports.Incomplete))
	})

	It("judges a server of 2025-03-26 without resource metadata", func() {
		report := judgeAuth(oauthSite{challenges: []string{plainChallenge}, resourceAt: "/hidden"}.target(), protocol.Rev20250326)
		Expect(objections(report)).To(BeEmpty())
		Expect(MessagesOf(report, reports.Pass)).To(HaveKey("auth-server-metadata-at-origin"))
	})

	DescribeTable("skips every rule for an open server", func(token string) {
		target, stop := Fake(features.HTTP, fakeserver.Options{})
		defer stop()
		target.Token = token
		Expect(judgeAuth(target).Results).To(HaveEach(HaveField("Verdict", reports.Skip)))
	}, Entry("without a token", ""), Entry("with a token that it ignores", fakeserver.Token))

	DescribeTable("does not ask OAuth of a server with a scheme of its own", func(name, value, challenge string, status int) {
		target := behind(func(next http.Handler) http.HandlerFunc {
			return func(w http.ResponseWriter, r *http.Request) {
				if r.Header.Get(name) == value {
					next.ServeHTTP(w, r)
					return
				}
				w.Header()["Www-Authenticate"] = strings.Fields(challenge)
				w.WriteHeader(status)
			}
		}, fakeserver.Options{}, "/mcp")
		locked := judgeAuth(target)
		Expect(MessagesOf(locked, reports.Fail, reports.Error)).To(BeEmpty())
		Expect(outcomeOf(locked)).To(Equal(reports.Incomplete))

		target.Header = http.Header{name: {value}}
		// Every authorization rule may skip, and a run has to judge something.
		Expect(outcomeOf(Judge(target, suites.Options{Rules: []string{"auth-*", "ping-answered"}}))).To(Equal(reports.Clean))
	},
		Entry("an API key", "X-Api-Key", "key-secret", "", http.StatusUnauthorized),
		Entry("an API key, and 403", "X-Api-Key", "key-secret", "", http.StatusForbidden),
		Entry("Basic", "Authorization", "Basic dXNlcjpwYXNz", "Basic", http.StatusUnauthorized),
		Entry("a fixed bearer token", "Authorization", "Bearer fixed-secret", "", http.StatusUnauthorized),
	)

	It("sends the user's credentials to the endpoint alone, and never in a URL", func() {
		issuer := httptest.NewServer(http.NotFoundHandler())
		DeferCleanup(issuer.Close)
		target := oauthSite{resource: listing("$", "https://auth.invalid")}.target()
		target.Header = http.Header{"X-Team": {"header-secret"}}
		wire := watch(&target)
		wire.routes["auth.invalid"] = issuer.Listener.Addr().String()
		judgeAuth(target)

		Expect(wire.requests).To(ContainElement(HaveField("URL.Host", "auth.invalid")))
		for _, r := range wire.requests {
			Expect(r.URL.String()).NotTo(ContainSubstring(fakeserver.Token))
			if r.URL.Path != "/mcp" {
				Expect(r.Header).NotTo(Or(HaveKey("Authorization"), HaveKey("X-Team")), r.URL.String())
			}
		}
	})

	DescribeTable("contacts no other host", func(site oauthSite, rule string, verdict reports.Verdict) {
		target := site.target()
		wire := watch(&target)
		Expect(MessagesOf(judgeAuth(target), verdict)).To(HaveKey(rule))
		Expect(wire.requests).To(HaveEach(HaveField("URL.Host", "mcp.invalid")))
	},
		Entry("over plain http", oauthSite{resource: listing("http://auth.invalid")}, "auth-server-https", reports.Fail),
		Entry("on this machine, for a remote server", oauthSite{resource: listing("https://auth.localhost")}, "auth-server-metadata-found", reports.Skip),
		Entry("that metadata redirects to", oauthSite{first: func(w http.ResponseWriter, r *http.Request) bool {
			if r.URL.Path == issuerAtRoot {
				http.Redirect(w, r, "https://elsewhere.invalid"+issuerAtRoot, http.StatusFound)
			}
			return r.URL.Path == issuerAtRoot
		}}, "auth-server-metadata-found", reports.Skip),
		Entry("that a bad token is redirected to", oauthSite{first: func(w http.ResponseWriter, r *http.Request) bool {
			bad := strings.Contains(r.Header.Get("Authorization"), "made-up")
			if bad {
				http.Redirect(w, r, "https://login.invalid/", http.StatusTemporaryRedirect)
			}
			return bad
		}}, "auth-bad-token-401", reports.Fail),
	)

	It("skips an authorization server that cannot be reached from here", func() {
		target := oauthSite{resource: listing("https://auth.invalid")}.target()
		watch(&target)
		report := judgeAuth(target)
		Expect(objections(report)).To(BeEmpty())
		Expect(MessagesOf(report, reports.Skip)).To(HaveKeyWithValue("auth-server-pkce", ContainSubstring("could not be read from here")))
	})
})

var _ = DescribeTable("A header's value in a log message", func(name, value, logged string, want reports.Verdict) {
	target, stop := Fake(features.HTTP, withTool(`{"log": {"level": "error", "data": "`+logged+`"}}`, `{"text": "Done."}`))
	defer stop()
	target.Header = http.Header{name: {value}}
	report := Judge(target, suites.Options{Rules: []string{"log-hides-credentials"}, Revisions: []protocol.Revision{protocol.Rev20251125}})
	Expect(resultOf(report, "log-hides-credentials").Verdict).To(Equal(want))
},
	Entry("is a finding for a key", "X-Api-Key", "k3y/with+signs", "Using k3y/with+signs", reports.Fail),
	Entry("is none for a token that is a plain word", "Authorization", "Bearer password", "Wrong password", reports.Pass),
	Entry("is one for that word behind its scheme", "Authorization", "Bearer password", "Got Bearer password", reports.Fail),
	Entry("is not looked for if the header holds no credentials", "X-Team", "platform-7", "For platform-7", reports.Skip),
)
