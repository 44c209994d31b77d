package faults

import (
	"bytes"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/protocol"
)

func httpFaults() []Fault {
	post, get := verb(http.MethodPost), verb(http.MethodGet)
	initialized := posts(protocol.NotifyInitialized)
	otherNotification := func(r *http.Request) bool { return post(r) && !initialized(r) }
	acceptedWithBody := atStatus(http.StatusAccepted, func(w http.ResponseWriter) {
		http.Error(w, "Accepted", http.StatusAccepted)
	})
	hasVersionHeader := onOldHTTP.from(protocol.Rev20250618)
	return []Fault{
		{"content-type-missing", "http-content-type", onHTTP,
			"Sends JSON replies without a Content-Type.",
			both(replyingJSON, atEndpoint(post, labelling()))},
		{"event-stream-labelled-json", "http-content-type", onHTTP,
			"Answers " + leastNeeded + " with events, under the Content-Type application/json.",
			both(streaming, atEndpoint(posts(leastNeeded), labelling("application/json")))},

		{"initialized-204", "notification-202", onOldHTTP,
			"Accepts notifications/initialized with 204.",
			atEndpoint(initialized, swappingStatus(http.StatusAccepted, http.StatusNoContent))},
		{"initialized-202-with-body", "notification-202", onOldHTTP,
			"Accepts notifications/initialized with 202 and a body.",
			atEndpoint(initialized, acceptedWithBody)},

		{"notification-200", "notification-status", onHTTP,
			"Accepts notifications other than notifications/initialized with 200.",
			atEndpoint(otherNotification, swappingStatus(http.StatusAccepted, http.StatusOK))},

		{"get-health-page", "get-stream-or-405", onOldHTTP,
			"Answers GET with 200 and a JSON status.",
			atEndpoint(get, answering(http.StatusOK, `{"status":"ok"}`))},
		{"get-404", "get-stream-or-405", onOldHTTP,
			"Answers GET with 404.",
			atEndpoint(get, answering(http.StatusNotFound, ""))},
		{"get-no-headers", "get-stream-or-405", onOldHTTP,
			"Holds a GET open without sending its headers.",
			func(s *server.Server) {
				atEndpoint(get, func(_ http.ResponseWriter, r *http.Request, _ http.HandlerFunc) {
					select {
					case <-r.Context().Done():
					case <-s.Life.Done():
					}
				})(s)
			}},

		{"get-stream-never-freed", "get-stream-reopened", onOldHTTP,
			"Answers 400 to a GET in a session that has had one, even if that was closed.",
			atEndpoint(repeatsGET(), answering(http.StatusBadRequest, ""))},

		{"version-header-any-date", "version-header-invalid-400", hasVersionHeader,
			"Accepts any date in the MCP-Protocol-Version header.",
			atEndpoint(func(r *http.Request) bool {
				_, err := time.Parse(time.DateOnly, server.VersionHeader(r))
				return err == nil && !modernHeader(r)
			}, blindTo(protocol.HeaderProtocolVersion))},
		{"version-header-demanded", "version-header-optional", hasVersionHeader,
			"Refuses a request in a session that has no MCP-Protocol-Version header.",
			atEndpoint(func(r *http.Request) bool { return wire.InSession(r) && server.VersionHeader(r) == "" }, answering(http.StatusBadRequest, ""))},

		{"client-response-200", "response-202", onOldHTTP,
			"Answers 200 to a response that it did not ask for.",
			withServer(func(s *server.Server) mutator {
				return atEndpoint(postsStrayResponse(s), answering(http.StatusOK, ""))
			})},

		{"accept-compared-as-text", "http-headers-legal-forms", onHTTP,
			"Answers 406 unless Accept is spelled as the specification's examples spell it.",
			atEndpoint(func(r *http.Request) bool {
				return post(r) && r.Header.Get("Accept") != "application/json, text/event-stream"
			}, answering(http.StatusNotAcceptable, ""))},
		{"chunked-body-ignored", "request-chunked", onHTTP,
			"Takes a request body that comes in chunks for an empty one.",
			atRoot(func(r *http.Request) bool { return slices.Contains(r.TransferEncoding, "chunked") },
				func(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
					r.Body = http.NoBody
					next(w, r)
				})},
		{"charset-refused", "content-type-charset", onHTTP,
			"Answers 415 to a Content-Type with a charset.",
			atEndpoint(func(r *http.Request) bool { return post(r) && r.Header.Get("Content-Type") != wire.JSONMediaType },
				answering(http.StatusUnsupportedMediaType, ""))},

		{"trailing-slash-redirect", "endpoint-no-redirect", onHTTP,
			"Redirects " + wire.EndpointPath + " to " + wire.EndpointPath + "/.",
			atRoot(anyRequest, func(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
				switch r.URL.Path {
				case wire.EndpointPath:
					http.Redirect(w, r, wire.EndpointPath+"/", http.StatusTemporaryRedirect)
				case wire.EndpointPath + "/":
					next(w, atPath(r, wire.EndpointPath))
				default:
					next(w, r)
				}
			})},

		{"cors-content-type-only", "cors-mcp-headers", onHTTP,
			"Allows cross-origin requests, with no header but Content-Type.",
			allowingCrossOrigin("Content-Type")},
		{"cors-session-id-hidden", "cors-mcp-headers", onOldHTTP,
			"Allows cross-origin requests, but does not expose Mcp-Session-Id.",
			allowingCrossOrigin("*")},
	}
}

func repeatsGET() requestFilter {
	var listened sync.Map // of session ids
	return func(r *http.Request) bool {
		if r.Method != http.MethodGet || !wire.InSession(r) || r.Header.Get(protocol.HeaderLastEventID) != "" {
			return false
		}
		_, again := listened.LoadOrStore(r.Header.Get(protocol.HeaderSessionID), true)
		return again
	}
}

func allowingCrossOrigin(headers string) mutator {
	hasOrigin := func(r *http.Request) bool { return r.Header.Get("Origin") != "" }
	return atEndpoint(hasOrigin, func(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
		w.Header().Set("Access-Control-Allow-Origin", r.Header.Get("Origin"))
		if r.Method != http.MethodOptions {
			next(w, r)
			return
		}
		w.Header().Set("Access-Control-Allow-Methods", "GET, POST, DELETE")
		w.Header().Set("Access-Control-Allow-Headers", headers)
		w.WriteHeader(http.StatusNoContent)
	})
}

func modernHeader(r *http.Request) bool {
	return server.VersionHeader(r) == string(protocol.LatestModern)
}

func eventStreamFaults() []Fault {
	replacing := func(method, old, replacement string) mutator {
		return reframing(calls(method), func(event []byte) []byte {
			return bytes.Replace(event, []byte(old), []byte(replacement), 1)
		})
	}
	onSSE := scope{transports: []string{server.ViaSSE}}.legacy()
	// The one stream of HTTP+SSE would otherwise go on, and the next event would finish this one.
	thenClosing := intercept(calls(leastNeeded), func(c server.Call, next server.Handler) {
		next(c)
		if c.Transport == server.ViaSSE {
			c.Link.CloseStream(0)
		}
	})
	return []Fault{
		{"sse-no-blank-line", "sse-event-complete", onWeb,
			"Ends the stream for " + leastNeeded + " without the blank line after its last event.",
			both(replacing(leastNeeded, "\n\n", "\n"), thenClosing)},

		{"sse-keep-alive-as-data", "sse-data-is-message", onSSE,
			`Sends an event with the data "keep-alive" ahead of the list of tools.`,
			replacing(protocol.MethodListTools, "event: ", "data: keep-alive\n\nevent: ")},
		{"sse-event-misnamed", "sse-data-is-message", onSSE,
			"Answers " + leastNeeded + ` in an event named "response".`,
			replacing(leastNeeded, "event: message", "event: response")},
		{"stream-keep-alive-as-data", "stream-data-is-message", onHTTP,
			`Sends an event with the data "keep-alive" ahead of the list of tools.`,
			replacing(protocol.MethodListTools, "event: ", "data: keep-alive\n\nevent: ")},
		{"stream-event-misnamed", "stream-data-is-message", onHTTP,
			"Answers " + leastNeeded + ` in an event named "response".`,
			replacing(leastNeeded, "event: message", "event: response")},
		{"sse-no-data-prefix", "sse-event-complete", onWeb,
			"Answers " + leastNeeded + ` on a line that does not start with "data:".`,
			replacing(leastNeeded, "data: ", "")},
	}
}

func originFaults() []Fault {
	unchecked := blindTo("Origin")
	return []Fault{
		{"no-origin-check", "origin-foreign-refused", onWeb,
			"Serves every Origin.",
			atRoot(anyRequest, unchecked)},
		{"no-origin-check-on-get", "origin-foreign-refused", onWeb.legacy(),
			"Checks the Origin of every request but GET.",
			atRoot(verb(http.MethodGet), unchecked)},
		{"no-origin-check-on-delete", "origin-foreign-refused", onOldHTTP,
			"Checks the Origin of every request but DELETE.",
			atRoot(verb(http.MethodDelete), unchecked)},

		{"origin-refused-400", "origin-refusal-403", onWeb.from(protocol.Rev20251125),
			"Refuses a foreign Origin with 400.",
			atRoot(anyRequest, swappingStatus(http.StatusForbidden, http.StatusBadRequest))},

		{"no-origin-check-remote", "origin-remote-open", onWeb,
			"Serves every Origin. It breaks this rule when reached by an address that is not loopback.",
			atRoot(anyRequest, unchecked)},
	}
}

func postsStrayResponse(s *server.Server) requestFilter {
	return func(r *http.Request) bool {
		client, found := s.SessionNamedBy(r)
		messages := wire.Peek(r).Messages
		if !found || len(messages) != 1 || !messages[0].IsResponse() {
			return false
		}
		return !client.Awaits(messages[0].ID)
	}
}
