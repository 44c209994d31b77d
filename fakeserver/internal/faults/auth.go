package faults

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/issuer"
	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/protocol"
)

var (
	withOAuth            = onWeb.from(protocol.Rev20250326)
	withResourceMetadata = onWeb.from(protocol.Rev20250618)
)

// Every fault here switches protected mode on.
func authFaults() []Fault { return slices.Concat(tokenFaults(), authMetadataFaults(), leakFaults()) }

func tokenFaults() []Fault {
	hasToken := func(r *http.Request) bool { return issuer.BearerToken(r) != "" }
	noToken := func(r *http.Request) bool { return issuer.BearerToken(r) == "" }
	queryToken := func(r *http.Request) string { return r.URL.Query().Get("access_token") }
	return []Fault{
		{"missing-token-403", "auth-missing-token-401", withOAuth,
			"Answers a request without a token with 403.",
			turningAway(noToken, swappingStatus(http.StatusUnauthorized, http.StatusForbidden))},

		{"bad-token-accepted", "auth-bad-token-401", withOAuth,
			"Wants a token, and takes any.",
			admitting(hasToken)},

		{"bad-token-403", "auth-bad-token-401", withOAuth,
			"Answers a token that it does not know with 403.",
			turningAway(hasToken, swappingStatus(http.StatusUnauthorized, http.StatusForbidden))},

		{"bad-token-redirected", "auth-bad-token-401", withOAuth,
			"Redirects a token that it does not know to a login page, with 307.",
			turningAway(hasToken, func(w http.ResponseWriter, r *http.Request, _ http.HandlerFunc) {
				http.Redirect(w, r, "/login", http.StatusTemporaryRedirect)
			})},

		{"token-checked-only-at-start", "auth-session-no-credential", withOAuth.legacy(),
			"Checks no token on a POST that names a session.",
			admitting(func(r *http.Request) bool {
				return r.Method == http.MethodPost && (wire.InSession(r) || r.URL.Path == wire.MessagePath)
			})},

		{"get-without-token", "auth-every-method", onOldHTTP,
			"Checks no token on a GET.",
			admitting(verb(http.MethodGet))},

		{"delete-without-token", "auth-every-method", onOldHTTP,
			"Checks no token on a DELETE.",
			admitting(verb(http.MethodDelete))},

		{"token-never-checked", "auth-enforced", withResourceMetadata,
			"Publishes OAuth metadata, and serves everyone.",
			admitting(anyRequest)},

		{"query-token-accepted", "auth-query-token-refused", withOAuth,
			"Serves any request with access_token in its query string.",
			admitting(func(r *http.Request) bool { return queryToken(r) != "" })},

		{"query-token-read", "auth-query-token-ignored", withOAuth,
			"Looks for the token in the query string too.",
			func(s *server.Server) {
				s.Protect().TokenOf = func(r *http.Request) string { return cmp.Or(issuer.BearerToken(r), queryToken(r)) }
			}},

		{"challenge-missing", "auth-challenge-present", withOAuth,
			"Sends 401 without a WWW-Authenticate header.",
			turningAway(anyRequest, answering(http.StatusUnauthorized, ""))},

		{"challenge-missing-on-get", "auth-challenge-present", onOldHTTP,
			"Sends the 401 for a GET without a WWW-Authenticate header.",
			turningAway(verb(http.MethodGet), answering(http.StatusUnauthorized, ""))},

		{"challenge-missing-for-bad-token", "auth-bad-token-challenged", withOAuth,
			"Sends the 401 for a token that it does not know without a WWW-Authenticate header.",
			turningAway(hasToken, answering(http.StatusUnauthorized, ""))},

		{"challenge-without-error", "auth-challenge-error", withOAuth,
			"Does not say in its challenge that the token was invalid.",
			challengingWithout("error")},

		{"challenge-without-scope", "auth-challenge-scope", onWeb.from(protocol.Rev20251125),
			"Uses scopes, and names none in its challenge.",
			challengingWithout("scope")},

		{"challenge-without-metadata", "auth-challenge-names-metadata", withResourceMetadata.upTo(protocol.Rev20250618),
			"Leaves resource_metadata out of its challenge.",
			challengingWithout("resource_metadata")},
	}
}

func authMetadataFaults() []Fault {
	noResourceMetadata := func(s *server.Server) { s.Protect().ResourceMetadata = unpublished }
	noServerMetadata := func(s *server.Server) { s.Protect().ServerMetadata = unpublished }
	return []Fault{
		{"resource-metadata-missing", "auth-metadata-found", withResourceMetadata,
			"Neither names nor serves protected resource metadata.",
			both(noResourceMetadata, challengingWithout("resource_metadata"))},

		{"resource-metadata-dead-link", "auth-metadata-found", withResourceMetadata,
			"Names a resource_metadata URL that answers 404.",
			noResourceMetadata},

		{"resource-metadata-dead-port", "auth-metadata-found", withResourceMetadata,
			"Names a resource_metadata URL at a port where nothing listens.",
			withServer(func(*server.Server) mutator {
				address := deadOrigin() + "/metadata"
				return challenging(func(params map[string]string) { params["resource_metadata"] = address })
			})},

		{"resource-metadata-scopes-string", "auth-metadata-shape", withResourceMetadata,
			"Gives scopes_supported as a string.",
			describingResource("scopes_supported", issuer.AccessScope)},

		{"resource-metadata-relative-resource", "auth-metadata-shape", withResourceMetadata,
			"Gives only a path as the resource.",
			describingResource("resource", "/mcp")},

		{"resource-metadata-other-resource", "auth-metadata-resource", withResourceMetadata,
			"Names another server as the resource.",
			describingResource("resource", "https://other.invalid/mcp")},

		{"resource-metadata-no-servers", "auth-metadata-servers", withResourceMetadata,
			"Lists no authorization server.",
			describingResource("authorization_servers", []string{})},

		{"resource-metadata-server-no-url", "auth-metadata-servers", withResourceMetadata,
			"Lists an authorization server by its host name alone.",
			describingResource("authorization_servers", []string{"auth.invalid"})},

		{"resource-metadata-offline-access", "auth-no-offline-access", onHTTP.from(protocol.Rev20260728),
			"Lists offline_access among the resource's scopes.",
			describingResource("scopes_supported", []string{issuer.AccessScope, "offline_access"})},

		{"issuer-metadata-missing", "auth-server-metadata-found", withResourceMetadata,
			"Names an authorization server that publishes no metadata.",
			noServerMetadata},

		{"issuer-dead-port", "auth-server-metadata-found", withResourceMetadata,
			"Names an authorization server at a port where nothing listens.",
			withServer(func(*server.Server) mutator {
				return describingResource("authorization_servers", []string{deadOrigin()})
			})},

		{"origin-metadata-missing", "auth-server-metadata-at-origin", withOAuth.upTo(protocol.Rev20250326),
			"Publishes no authorization server metadata at its origin.",
			noServerMetadata},

		{"issuer-mismatch", "auth-server-issuer", withResourceMetadata,
			"Has another issuer in the authorization server's metadata.",
			describingIssuer("issuer", "https://other.invalid")},

		{"issuer-without-token-endpoint", "auth-server-endpoints", withOAuth,
			"Leaves token_endpoint out of the authorization server's metadata.",
			describingIssuer("token_endpoint", nil)},

		{"issuer-without-authorization-endpoint", "auth-server-endpoints", withOAuth,
			"Leaves authorization_endpoint out of the authorization server's metadata.",
			describingIssuer("authorization_endpoint", nil)},

		{"issuer-without-response-types", "auth-server-endpoints", withOAuth,
			"Leaves response_types_supported out of the authorization server's metadata.",
			describingIssuer("response_types_supported", nil)},

		{"issuer-scopes-string", "auth-server-endpoints", withOAuth,
			"Gives scopes_supported as a string in the authorization server's metadata.",
			describingIssuer("scopes_supported", issuer.AccessScope)},

		{"issuer-plain-http", "auth-server-https", withOAuth,
			"Has a token endpoint on plain http, off loopback.",
			describingIssuer("token_endpoint", "http://auth.invalid/token")},

		{"issuer-without-s256", "auth-server-pkce", onWeb.from(protocol.Rev20251125),
			"Advertises only the plain method of PKCE.",
			describingIssuer("code_challenge_methods_supported", []string{"plain"})},

		{"issuer-without-registration", "auth-server-registration", withOAuth,
			"Offers a new client no way to get a client id.",
			describingIssuer("registration_endpoint", nil)},
	}
}

func leakFaults() []Fault {
	credentials := func(c server.Call) string { return c.Header.Get("Authorization") }
	protected := func(s *server.Server) { s.Protect() }
	return []Fault{
		{"token-logged", "log-hides-credentials", onWeb,
			"Puts the Authorization header of the request in its log messages.",
			both(protected, rewrite(anyCall, func(c server.Call, message object) {
				if params, ok := message["params"].(object); ok && message["method"] == protocol.NotifyLog {
					params["data"] = object{"authorization": credentials(c)}
				}
			}))},

		{"token-in-result", "credentials-not-echoed", onWeb,
			"Puts the token of the request in the result of a tool.",
			both(protected, editingResult(callsTool("count"), func(c server.Call, result object) {
				result["content"] = []any{server.TextBlock("Counted for " + strings.TrimPrefix(credentials(c), "Bearer ") + ".")}
			}))},
	}
}

func unpublished(*http.Request) issuer.Metadata { return nil }

// admitting lets more requests past the guard.
func admitting(also requestFilter) mutator {
	return func(s *server.Server) {
		g := s.Protect()
		admit := g.Admit
		g.Admit = func(r *http.Request) bool { return also(r) || admit(r) }
	}
}

func turningAway(when requestFilter, m middleware) mutator {
	return func(s *server.Server) {
		g := s.Protect()
		g.TurnAway = m.around(when, g.TurnAway)
	}
}

// deadOrigin is that of a loopback server which has just closed.
func deadOrigin() string {
	closed := httptest.NewServer(http.NotFoundHandler())
	closed.Close()
	return closed.URL
}

func challengingWithout(param string) mutator {
	return challenging(func(params map[string]string) { delete(params, param) })
}

func challenging(edit func(params map[string]string)) mutator {
	return func(s *server.Server) {
		g := s.Protect()
		challenge := g.Challenge
		g.Challenge = func(r *http.Request) map[string]string {
			params := challenge(r)
			edit(params)
			return params
		}
	}
}

func describingResource(member string, value any) mutator {
	return func(s *server.Server) {
		g := s.Protect()
		g.ResourceMetadata = withMetadataMember(g.ResourceMetadata, member, value)
	}
}

func describingIssuer(member string, value any) mutator {
	return func(s *server.Server) {
		g := s.Protect()
		g.ServerMetadata = withMetadataMember(g.ServerMetadata, member, value)
	}
}

// withMetadataMember sets one member of a document. A nil value removes it.
func withMetadataMember(describe func(*http.Request) issuer.Metadata, member string, value any) func(*http.Request) issuer.Metadata {
	return func(r *http.Request) issuer.Metadata {
		document := describe(r)
		if delete(document, member); document != nil && value != nil {
			document[member] = value
		}
		return document
	}
}
