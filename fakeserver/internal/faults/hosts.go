package faults

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/issuer"
	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/protocol"
)

// hostFaults are legal, and each breaks some host.
func hostFaults() []Fault {
	return slices.Concat(definitionLimitFaults(), resultLimitFaults(), startupFaults(), webFaults(), oauthDiscoveryFaults())
}

func onePage(s *server.Server) { s.Options.PageSize = 1000 }

func definitionLimitFaults() []Fault {
	described := func(description string, schema object) mutator {
		return listingLast(object{"name": "extra", "description": description, "inputSchema": schema})
	}
	return []Fault{
		argumentFault("schema-pattern-unicode-class", "tool-schema-pattern-unicode", anywhere, `{"type": "string", "pattern": "^\\p{L}+$"}`),
		argumentFault("schema-pattern-lookahead", "tool-schema-pattern-lookaround", anywhere, `{"type": "string", "pattern": "^(?!-)[a-z-]+$"}`),
		argumentFault("schema-int64-bound", "tool-schema-bounds", anywhere, `{"type": "integer", "maximum": 9223372036854775807}`),
		argumentFault("schema-numeric-enum", "tool-schema-enum-strings", anywhere, `{"type": "integer", "enum": [1, 2]}`),
		inputFault("schema-tuple", "tool-schema-tuple", anywhere,
			`"$schema": "http://json-schema.org/draft-07/schema#", "properties": {"at": {"type": "array", "items": [{"type": "number"}, {"type": "number"}]}}`),
		inputFault("schema-required-undefined", "tool-schema-required-defined", anywhere, `"properties": {"id": {"type": "string"}}, "required": ["name"]`),
		outputFault("output-schema-closed-tuple", "tool-output-schema-tuple", anywhere.from(protocol.Rev20250618),
			`"properties": {"at": {"type": "array", "prefixItems": [{"type": "number"}], "items": false}}`),
		{"schema-huge", "tool-schema-size", anywhere, "Lists a tool whose inputSchema takes 20 kB.",
			described("Has a large schema.", object{"type": "object", "description": strings.Repeat("Words. ", 3000)})},
		{"tool-description-long", "tool-description-length", anywhere, "Lists a tool whose description has 4,200 characters.",
			described(strings.Repeat("Words. ", 600), object{"type": "object"})},
		{"tools-too-many", "tools-count", anywhere, "Lists 128 more tools.",
			both(onePage, editingResult(calls(protocol.MethodListTools), func(_ server.Call, result object) {
				tools, _ := result["tools"].([]any)
				for i := range 128 {
					tools = append(tools, object{"name": fmt.Sprint("extra_", i), "inputSchema": object{"type": "object"}})
				}
				result["tools"] = tools
			}))},
		{"tools-in-pages", "tools-one-page", anywhere, "Puts five entries on a page.", func(s *server.Server) { s.Options.PageSize = 5 }},
		{"prompt-name-with-space", "prompt-name-portable", anywhere, `Offers the prompt "introduce" as "introduce me".`,
			both(recode(calls(protocol.MethodListPrompts), func(_ server.Call, message []byte) []byte {
				return bytes.Replace(message, []byte(`"introduce"`), []byte(`"introduce me"`), 1)
			}), misreading(callsFor(protocol.MethodGetPrompt, "introduce me"), func(c *server.Call) {
				if setParam(c, "name", "introduce"); c.Header.Get(protocol.HeaderName) != "" {
					c.Header.Set(protocol.HeaderName, "introduce")
				}
			}))},
		{"instructions-long", "instructions-length", anywhere, "Gives instructions of 4,200 characters.",
			func(s *server.Server) { s.Options.Instructions = strings.Repeat("Words. ", 600) }},
	}
}

func resultLimitFaults() []Fault {
	const jpeg, svg = "/9j/4AAQSkZJRgABAQAAAQABAAD/2Q==", "PHN2Zy8+"
	image := func(data, mimeType string) mutator {
		return addingBlock(object{"type": "image", "data": data, "mimeType": mimeType})
	}
	return []Fault{
		{"tool-text-huge", "tool-result-text-size", anywhere, "Returns 105,000 characters of text.", addingBlock(server.TextBlock(strings.Repeat("Words. ", 15_000)))},
		{"tool-result-huge", "tool-result-size", anywhere, "Returns an image of over 1 MiB in base64.", image(strings.Repeat("AAH+", 1<<18), "image/png")},
		{"tool-content-empty", "tool-content-present", anywhere, "Returns a success with no content block.", setting(callsTool("count"), []any{}, "result", "content")},
		{"tool-output-less-than-text", "tool-structured-complete", anywhere.from(protocol.Rev20250618), "Says more in a text block than structuredContent holds.",
			editingResult(callsTool("swap"), func(_ server.Call, result object) {
				if blocks, ok := result["content"].([]any); ok && result["structuredContent"] != nil {
					result["content"] = append(blocks, server.TextBlock("Both numbers were read, checked against their limits, and put back the other way round."))
				}
			})},
		{"image-mislabelled", "image-type-true", anywhere, `Returns a JPEG image as "image/png".`, image(jpeg, "image/png")},
		{"image-svg", "image-type-portable", anywhere, "Returns an SVG image.", image(svg, "image/svg+xml")},
		{"embedded-pdf", "content-blob-portable", anywhere, "Embeds a PDF file in a tool's result.",
			addingBlock(object{"type": "resource", "resource": object{"uri": "fake://docs/manual.pdf", "mimeType": "application/pdf", "blob": "JVBERi0="}})},
		{"text-cut-in-emoji", "text-whole-characters", anywhere, "Returns a text that ends with half of a surrogate pair.",
			recode(callsTool("count"), func(_ server.Call, message []byte) []byte {
				return bytes.Replace(message, []byte(`"text":"`), []byte(`"text":"\ud83d`), 1)
			})},
	}
}

func startupFaults() []Fault {
	lists := calls(protocol.MethodListTools)
	early := func(when callFilter) callFilter {
		return func(c server.Call) bool { return when(c) && !c.Revision.Modern() && !c.Session.Ready.Load() }
	}
	notReady := server.Failure(protocol.CodeInvalidRequest, "Initialization is not complete")
	return []Fault{
		{"start-slow", "start-prompt", onStdio.legacy(), "Takes over 10 seconds to start.",
			readingStdin(func(in io.Reader) io.Reader {
				time.Sleep(10*time.Second + 200*time.Millisecond)
				return in
			})},
		{"handshake-dropped", "handshake-offered", onStdio.from(protocol.Rev20260728), "Speaks only 2026-07-28.", modernOnly},
		{"first-list-partial", "first-list-complete", onStdio.legacy(), "Lists no tool at the first request, and announces no change.", listingNothingAtFirst()},
		{"early-set-level-fatal", "early-set-level-survived", inLegacy, `Ends the session, or on stdio exits, at a "logging/setLevel" before notifications/initialized.`,
			intercept(early(calls(protocol.MethodSetLogLevel)), func(c server.Call, _ server.Handler) { c.Session.End() })},
		{"early-list-refused", "list-during-handshake", onOldHTTP, "Refuses tools/list until notifications/initialized has come.", failing(early(lists), notReady)},
		{"ready-after-202", "list-after-handshake", onWeb.legacy(), "Accepts notifications/initialized, and refuses tools/list for 400 ms more.", settlingLate(notReady)},
		{"list-announces-itself", "list-change-real", inLegacy, "Announces a change of the tools whenever they are listed.",
			both(streaming, intercept(func(c server.Call) bool { return lists(c) && !c.Revision.Modern() }, func(c server.Call, next server.Handler) {
				c.Send(server.Notification(protocol.NotifyToolsChanged, jsontext.Value("{}")))
				next(c)
			}))},
		{"call-blocks-ping", "ping-during-call", inLegacy, "Answers no ping while a slow tool is at work.", blockingPings()},
	}
}

func listingNothingAtFirst() mutator {
	var loaded atomic.Bool
	return succeedingWith(func(c server.Call) bool {
		return c.Method == protocol.MethodListTools && !c.Revision.Modern() && string(c.Params) == "{}" && !loaded.Swap(true)
	}, object{"tools": []any{}})
}

func settlingLate(refusal *protocol.Error) mutator {
	var initialized sync.Map // time.Time by session
	return both(misreading(calls(protocol.NotifyInitialized), func(c *server.Call) { initialized.Store(c.Session, time.Now()) }),
		failing(func(c server.Call) bool {
			at, known := initialized.Load(c.Session)
			return c.Method == protocol.MethodListTools && known && time.Since(at.(time.Time)) < 400*time.Millisecond
		}, refusal))
}

func blockingPings() mutator {
	var working sync.RWMutex
	return both(intercept(callsTool("wait"), func(c server.Call, next server.Handler) {
		working.RLock()
		defer working.RUnlock()
		time.Sleep(slowToolDelay)
		next(c)
	}), misreading(calls(protocol.MethodPing), func(*server.Call) {
		working.Lock()
		defer working.Unlock()
	}))
}

func webFaults() []Fault {
	page := func(status int) middleware {
		return func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
			w.Header().Set("Content-Type", "text/html")
			w.WriteHeader(status)
			_, _ = w.Write([]byte("<!doctype html><title>" + http.StatusText(status) + "</title>"))
		}
	}
	listens := func(r *http.Request) bool {
		return r.Method == http.MethodGet && r.Header.Get(protocol.HeaderLastEventID) == ""
	}
	return []Fault{
		{"body-limit-100kb", "request-size-usual", onWeb, "Answers a request of over 100 kB with 413 and an HTML page.",
			atRoot(func(r *http.Request) bool { return r.ContentLength > 100<<10 }, func(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
				_, _ = io.Copy(io.Discard, r.Body)
				page(http.StatusRequestEntityTooLarge)(w, r, next)
			})},
		{"user-agent-demanded", "user-agent-optional", onWeb, "Answers a request without a User-Agent with 403.",
			atRoot(func(r *http.Request) bool { return r.UserAgent() == "" }, page(http.StatusForbidden))},
		{"well-known-is-a-page", "well-known-absent", withOAuth, "Has no OAuth, and answers every well-known path with 200 and an HTML page.",
			atRoot(func(r *http.Request) bool { return strings.HasPrefix(r.URL.Path, "/.well-known/") }, page(http.StatusOK))},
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
			func(s *server.Server) {
				g := s.Protect()
				describe, challenge := g.ResourceMetadata, g.Challenge
				g.ResourceMetadata = func(r *http.Request) issuer.Metadata {
					if r.URL.RawQuery == "" {
						return nil
					}
					return describe(r)
				}
				g.Challenge = func(r *http.Request) map[string]string {
					params := challenge(r)
					params["resource_metadata"] += "?v=1"
					return params
				}
			}},
		{"issuer-documents-need-secret", "auth-server-public-clients", onWeb.from(protocol.Rev20251125), "Takes client ID metadata documents, but no client without a secret, and has no registration.",
			both(describingIssuer("registration_endpoint", nil), both(describingIssuer("client_id_metadata_document_supported", true),
				describingIssuer("token_endpoint_auth_methods_supported", []string{"client_secret_basic"})))},
	}
}
