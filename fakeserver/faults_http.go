package fakeserver

import (
	"bytes"
	"net/http"
	"time"

	"github.com/mcpconform/mcp-conform/protocol"
)

func httpFaults() []fault {
	post, get := verb(http.MethodPost), verb(http.MethodGet)
	initialized := posts(protocol.NotifyInitialized)
	otherNotification := func(r *http.Request) bool { return post(r) && !initialized(r) }
	acceptedWithBody := atStatus(http.StatusAccepted, func(w http.ResponseWriter) {
		http.Error(w, "Accepted", http.StatusAccepted)
	})
	hasVersionHeader := onOldHTTP.from(protocol.Rev20250618)
	return []fault{
		{"content-type-missing", "http-content-type", onHTTP,
			"Sends JSON replies without a Content-Type.",
			both(replying(JSON), atEndpoint(post, labelling()))},
		{"content-type-text-plain", "http-content-type", onHTTP,
			"Sends JSON replies as text/plain.",
			both(replying(JSON), atEndpoint(post, labelling("text/plain; charset=utf-8")))},
		{"event-stream-labelled-json", "http-content-type", onHTTP,
			"Answers " + leastNeeded + " with events, under the Content-Type application/json.",
			both(replying(SSE), atEndpoint(posts(leastNeeded), labelling("application/json")))},

		{"initialized-200", "notification-202", onOldHTTP,
			"Accepts notifications/initialized with 200.",
			atEndpoint(initialized, swappingStatus(http.StatusAccepted, http.StatusOK))},
		{"initialized-204", "notification-202", onOldHTTP,
			"Accepts notifications/initialized with 204.",
			atEndpoint(initialized, swappingStatus(http.StatusAccepted, http.StatusNoContent))},
		{"initialized-202-with-body", "notification-202", onOldHTTP,
			"Accepts notifications/initialized with 202 and a body.",
			atEndpoint(initialized, acceptedWithBody)},

		{"notification-200", "notification-status", onHTTP,
			"Accepts notifications other than notifications/initialized with 200.",
			atEndpoint(otherNotification, swappingStatus(http.StatusAccepted, http.StatusOK))},
		{"notification-202-with-body", "notification-status", onHTTP,
			"Accepts notifications other than notifications/initialized with 202 and a body.",
			atEndpoint(otherNotification, acceptedWithBody)},

		{"get-health-page", "get-stream-or-405", onOldHTTP,
			"Answers GET with 200 and a JSON status.",
			atEndpoint(get, answering(http.StatusOK, `{"status":"ok"}`))},
		{"get-404", "get-stream-or-405", onOldHTTP,
			"Answers GET with 404.",
			atEndpoint(get, answering(http.StatusNotFound, ""))},
		{"get-no-headers", "get-stream-or-405", onOldHTTP,
			"Holds a GET open without sending its headers.",
			func(s *Server) {
				atEndpoint(get, func(_ http.ResponseWriter, r *http.Request, _ http.HandlerFunc) {
					select {
					case <-r.Context().Done():
					case <-s.life.Done():
					}
				})(s)
			}},

		{"no-version-header-check", "version-header-invalid-400", hasVersionHeader,
			"Ignores the MCP-Protocol-Version header.",
			atEndpoint(func(r *http.Request) bool { return !modernHeader(r) }, blindTo(protocol.HeaderProtocolVersion))},
		{"version-header-any-date", "version-header-invalid-400", hasVersionHeader,
			"Accepts any date in the MCP-Protocol-Version header.",
			atEndpoint(func(r *http.Request) bool {
				_, err := time.Parse(time.DateOnly, versionHeader(r))
				return err == nil && !modernHeader(r)
			}, blindTo(protocol.HeaderProtocolVersion))},
	}
}

func modernHeader(r *http.Request) bool { return versionHeader(r) == string(protocol.LatestModern) }

func eventStreamFaults() []fault {
	replacing := func(method, old, replacement string) bend {
		return reframing(calls(method), func(event []byte) []byte {
			return bytes.Replace(event, []byte(old), []byte(replacement), 1)
		})
	}
	// The one stream of HTTP+SSE would otherwise go on, and the next event would finish this one.
	thenClosing := intercept(calls(leastNeeded), func(c call, next handler) {
		next(c)
		if c.transport == viaSSE {
			c.link.closeStream(0)
		}
	})
	return []fault{
		{"sse-no-blank-line", "sse-event-complete", onWeb,
			"Ends the stream for " + leastNeeded + " without the blank line after its last event.",
			both(replacing(leastNeeded, "\n\n", "\n"), thenClosing)},

		{"sse-keep-alive-as-data", "sse-data-is-message", onWeb,
			`Sends an event with the data "keep-alive" ahead of the list of tools.`,
			replacing(protocol.MethodListTools, "event: ", "data: keep-alive\n\nevent: ")},
		{"sse-done-marker", "sse-data-is-message", onWeb,
			`Sends an event with the data "[DONE]" after the list of tools.`,
			replacing(protocol.MethodListTools, "\n\n", "\n\ndata: [DONE]\n\n")},
		{"sse-event-misnamed", "sse-data-is-message", onWeb,
			"Answers " + leastNeeded + ` in an event named "response".`,
			replacing(leastNeeded, "event: message", "event: response")},
		{"sse-no-data-prefix", "sse-data-is-message", onWeb,
			"Answers " + leastNeeded + ` on a line that does not start with "data:".`,
			replacing(leastNeeded, "data: ", "")},
	}
}

func originFaults() []fault {
	unchecked := blindTo("Origin")
	return []fault{
		{"no-origin-check", "origin-foreign-refused", onWeb,
			"Serves every Origin.",
			atDoor(anyRequest, unchecked)},
		{"no-origin-check-on-get", "origin-foreign-refused", onWeb.legacy(),
			"Checks the Origin of every request but GET.",
			atDoor(verb(http.MethodGet), unchecked)},
		{"no-origin-check-on-delete", "origin-foreign-refused", onOldHTTP,
			"Checks the Origin of every request but DELETE.",
			atDoor(verb(http.MethodDelete), unchecked)},
		{"no-origin-check-in-session", "origin-foreign-refused", onOldHTTP,
			"Checks the Origin only until a session has begun.",
			atDoor(inSession, unchecked)},

		{"origin-refused-400", "origin-refusal-403", onWeb.from(protocol.Rev20251125),
			"Refuses a foreign Origin with 400.",
			atDoor(anyRequest, swappingStatus(http.StatusForbidden, http.StatusBadRequest))},

		{"no-origin-check-remote", "origin-remote-open", onWeb,
			"Serves every Origin. It breaks this rule when reached by an address that is not loopback.",
			atDoor(anyRequest, unchecked)},
	}
}
