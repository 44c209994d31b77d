package faults

import (
	"context"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/issuer"
	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/protocol"
)

func webFaults() []Fault {
	page := func(status int) middleware {
		return func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
			w.Header().Set("Content-Type", "text/html")
			w.WriteHeader(status)
			_, _ = w.Write([]byte("<!doctype html><title>" + http.StatusText(status) + "</title>"))
		}
	}
	wellKnown := func(r *http.Request) bool { return strings.HasPrefix(r.URL.Path, "/.well-known/") }
	listens := func(r *http.Request) bool {
		return r.Method == http.MethodGet && r.Header.Get(protocol.HeaderLastEventID) == ""
	}
	return []Fault{
		{"body-limit-100kb", "request-size-usual", onWeb, "Answers a request of over 100 kB with 413 and an HTML page.",
			atRoot(func(r *http.Request) bool { return r.ContentLength > 100<<10 }, func(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
				_, _ = io.Copy(io.Discard, r.Body)
				page(http.StatusRequestEntityTooLarge)(w, r, next)
			})},
		{"slash-demanded", "endpoint-without-slash", onHTTP, "Serves " + wire.EndpointPath + "/, and answers " + wire.EndpointPath + " with 404.",
			atRoot(anyRequest, func(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
				switch r.URL.Path {
				case wire.EndpointPath:
					http.NotFound(w, r)
				case wire.EndpointPath + "/":
					next(w, atPath(r, wire.EndpointPath))
				default:
					next(w, r)
				}
			})},
		{"user-agent-demanded", "user-agent-optional", onWeb, "Answers a request without a User-Agent with 403.",
			atRoot(func(r *http.Request) bool { return r.UserAgent() == "" }, page(http.StatusForbidden))},
		{"well-known-is-a-page", "well-known-absent", withOAuth, "Has no OAuth, and answers every well-known path with 200 and an HTML page.",
			atRoot(wellKnown, page(http.StatusOK))},
		{"well-known-fails", "well-known-absent", withOAuth, "Has no OAuth, and answers every well-known path with 500.", atRoot(wellKnown, page(http.StatusInternalServerError))},
		{"session-id-twice", "session-id-single", onOldHTTP, "Sends the header Mcp-Session-Id twice.",
			atEndpoint(posts(protocol.MethodInitialize), atStatus(http.StatusOK, func(w http.ResponseWriter) {
				w.Header()[protocol.HeaderSessionID] = slices.Repeat(w.Header()[protocol.HeaderSessionID], 2)
				w.WriteHeader(http.StatusOK)
			}))},
		{"preflight-needs-token", "cors-preflight-open", onHTTP, "Allows cross-origin requests, behind its check for a token.",
			both(allowingCrossOrigin("*"), func(s *server.Server) { s.Protect() })},
		{"get-stream-ends-at-once", "get-stream-lasts", onOldHTTP, "Answers GET with an event stream that is empty.",
			atEndpoint(func(r *http.Request) bool { return listens(r) && wire.InSession(r) }, endingStreamAtOnce)},
		{"get-stream-buffered", "stream-unbuffered", onWeb.legacy(), "Sends the GET stream without X-Accel-Buffering.",
			atRoot(listens, atStatus(http.StatusOK, func(w http.ResponseWriter) {
				w.Header().Del("X-Accel-Buffering")
				w.WriteHeader(http.StatusOK)
			}))},
		{"asks-on-get-stream", "ask-on-own-stream", onOldHTTP, "Sends the elicitation and sampling requests of a tool on the GET stream, if the client has one.",
			intercept(func(c server.Call) bool {
				return c.Method == protocol.MethodCallTool && c.Transport == server.ViaHTTP && c.Session.Streams.Listening()
			}, func(c server.Call, next server.Handler) {
				inReply := c.Send
				c.Send = func(message []byte) {
					if m, _ := protocol.Decode(message); m.IsRequest() {
						c.Session.Push(message)
					} else {
						inReply(message)
					}
				}
				next(c)
			})},
	}
}

// endingStreamAtOnce leaves refusals to the server, which sees a client that has already hung up.
func endingStreamAtOnce(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
	ctx, hangUp := context.WithCancel(r.Context())
	defer hangUp()
	next(wire.Intercept(w, w, func(status int) {
		if w.WriteHeader(status); status == http.StatusOK {
			hangUp()
		}
	}), r.WithContext(ctx))
}

func oauthDiscoveryFaults() []Fault {
	null := jsontext.Value("null")
	return []Fault{
		{"resource-is-origin", "auth-metadata-resource-exact", withResourceMetadata, "Names only its origin as the resource.",
			func(s *server.Server) {
				g := s.Protect()
				describe := g.ResourceMetadata
				g.ResourceMetadata = func(r *http.Request) issuer.Metadata {
					return withMetadataMember(describe, "resource", "http://"+r.Host)(r)
				}
			}},
		{"resource-metadata-null", "auth-metadata-no-null", withResourceMetadata, "Gives jwks_uri as null in the protected resource metadata.", describingResource("jwks_uri", null)},
		{"issuer-metadata-null", "auth-metadata-no-null", withResourceMetadata, "Gives revocation_endpoint as null in the authorization server's metadata.", describingIssuer("revocation_endpoint", null)},
		{"resource-metadata-elsewhere", "auth-metadata-well-known", withResourceMetadata, "Serves the protected resource metadata only with the query that its challenge names.",
			both(describingResourceOnly(func(r *http.Request) bool { return r.URL.RawQuery != "" }), func(s *server.Server) {
				g := s.Protect()
				challenge := g.Challenge
				g.Challenge = func(r *http.Request) map[string]string {
					params := challenge(r)
					params["resource_metadata"] += "?v=1"
					return params
				}
			})},
		{"metadata-demands-user-agent", "auth-metadata-user-agent", withResourceMetadata, "Serves the protected resource metadata only to a request with a User-Agent.",
			describingResourceOnly(func(r *http.Request) bool { return r.UserAgent() != "" })},
		{"issuer-documents-need-secret", "auth-server-public-clients", onWeb.from(protocol.Rev20251125), "Takes client ID metadata documents, but no client without a secret, and has no registration.",
			both(describingIssuer("registration_endpoint", nil), both(describingIssuer("client_id_metadata_document_supported", true),
				describingIssuer("token_endpoint_auth_methods_supported", []string{"client_secret_basic"})))},
	}
}

func describingResourceOnly(when requestFilter) mutator {
	return func(s *server.Server) {
		g := s.Protect()
		describe := g.ResourceMetadata
		g.ResourceMetadata = func(r *http.Request) issuer.Metadata {
			if !when(r) {
				return nil
			}
			return describe(r)
		}
	}
}
