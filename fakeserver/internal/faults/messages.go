package faults

import (
	"bytes"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/protocol"
)

// idleNotification is well formed, and means nothing to a client.
const idleNotification = `{"jsonrpc":"2.0","method":"notifications/fakeserver/status"}`

const serverPing = `{"jsonrpc":"2.0","id":"keep-alive","method":"ping"}`

func messageFaults() []Fault {
	return slices.Concat(envelopeFaults(), responseFaults(), notificationFaults(), initiativeFaults(), overlapFaults(), batchFaults())
}

func envelopeFaults() []Fault {
	listTools := calls(protocol.MethodListTools)
	// A correct server sends no error to a correct client, so the error faults bring their own.
	oneError := failing(calls(leastNeeded), server.MethodNotFound(leastNeeded))
	inCodePage := both(setting(listTools, "Serves the café.", "result", "tools", "description"),
		recode(listTools, func(_ server.Call, message []byte) []byte {
			return bytes.ReplaceAll(message, []byte("é"), []byte{0xE9})
		}))
	return []Fault{
		{"windows-code-page", "message-utf8", anywhere.from(protocol.Rev20250326),
			"Writes the é in a tool's description as the byte 0xE9.",
			inCodePage},
		{"windows-code-page-early", "message-utf8-early", anywhere.upTo(protocol.Rev20241105),
			"Writes the é in a tool's description as the byte 0xE9.",
			inCodePage},
		{"byte-order-mark", "message-utf8", anywhere.from(protocol.Rev20250326),
			"Starts the reply to " + leastNeeded + " with a byte-order mark. HTTP replies are JSON.",
			both(replyingJSON, recode(calls(leastNeeded), func(_ server.Call, message []byte) []byte {
				return append([]byte("\ufeff"), message...)
			}))},

		{"jsonrpc-missing", "message-version", anywhere,
			`Leaves "jsonrpc" out of every message.`,
			removing(anyCall, "jsonrpc")},

		{"null-error-beside-result", "message-envelope", anywhere,
			`Sends "error": null with every result.`,
			rewrite(anyCall, func(_ server.Call, message object) {
				if message["result"] != nil {
					message["error"] = nil
				}
			})},
		{"result-as-array", "message-envelope", anywhere,
			"Answers " + leastNeeded + " with a bare array.",
			setting(calls(leastNeeded), []any{}, "result")},
		{"notification-with-null-id", "message-envelope", anywhere,
			`Sends a notification with "id": null ahead of the list of tools.`,
			preceding(listTools, `{"jsonrpc":"2.0","id":null,"method":"notifications/fakeserver/status"}`)},

		{"error-code-as-string", "error-shape", anywhere,
			"Sends error codes as strings, and refuses " + leastNeeded + ".",
			both(oneError, setting(anyCall, "FAILED", "error", "code"))},
		{"error-as-string", "error-shape", anywhere,
			"Sends errors as bare strings, and refuses " + leastNeeded + ".",
			both(oneError, rewrite(anyCall, func(_ server.Call, message object) {
				if failed, ok := message["error"].(object); ok {
					message["error"] = failed["message"]
				}
			}))},

		{"refusal-code-as-string", "error-shape", onOldHTTP,
			"Refuses a request that lacks its session id with an error whose code is a string.",
			atEndpoint(func(r *http.Request) bool {
				method := wire.Peek(r).Method()
				return !wire.InSession(r) && !modernHeader(r) && method != "" && method != protocol.MethodInitialize
			}, answering(http.StatusBadRequest, `{"jsonrpc":"2.0","id":null,"error":{"code":"NO_SESSION","message":"No session"}}`))},

		{"key-repeated", "message-duplicate-keys", anywhere,
			`Writes "tools" twice in the list of tools.`,
			recode(listTools, func(_ server.Call, message []byte) []byte {
				return bytes.Replace(message, []byte(`"tools":`), []byte(`"tools":[],"tools":`), 1)
			})},
		{"meta-key-with-space", "meta-key-format", anywhere.from(protocol.Rev20250618),
			`Gives a tool the _meta key "display name".`,
			setting(listTools, object{"display name": "Echo"}, "result", "tools", "_meta")},
	}
}

func responseFaults() []Fault {
	listTools := calls(protocol.MethodListTools)
	return []Fault{
		{"response-unasked", "response-id", anywhere,
			"Sends a response with an id of its own ahead of the list of tools.",
			preceding(listTools, `{"jsonrpc":"2.0","id":"fakeserver-unasked","result":{}}`)},

		{"response-twice", "response-once", anywhere,
			"Answers tools/list twice.",
			both(streaming, intercept(listTools, func(c server.Call, next server.Handler) {
				next(c)
				next(c)
			}))},

		{"request-dropped", "request-answered", anywhere,
			"Never answers " + leastNeeded + ". On HTTP its stream just ends, with no event id to resume from.",
			dropping(calls(leastNeeded))},

		{"request-gets-error-page", "request-answered", onWeb,
			"Answers " + leastNeeded + " with HTTP 400 and a web page.",
			atRoot(posts(leastNeeded), func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
				w.Header().Set("Content-Type", "text/html")
				w.WriteHeader(http.StatusBadRequest)
				_, _ = io.WriteString(w, "<h1>Bad Request</h1>")
			})},

		{"id-string-to-number", "id-preserved", anywhere,
			`Answers the id "1" with the id 1.`,
			convertingID(func(id string) (int64, error) { return strconv.ParseInt(strings.Trim(id, `"`), 10, 64) })},
		{"id-cut-to-32-bits", "id-preserved", anywhere,
			"Keeps only the low 32 bits of a numeric id.",
			convertingID(func(id string) (int64, error) {
				n, err := strconv.ParseInt(id, 10, 64)
				return int64(int32(n)), err
			})},
		{"id-zero-to-null", "id-preserved", anywhere,
			"Takes the id 0 for absent, and answers with a null id.",
			setting(func(c server.Call) bool { return c.ID == protocol.IntID(0) }, nil, "id")},
		{"id-through-float", "id-large-preserved", anywhere,
			"Reads a numeric id as a floating-point number.",
			convertingID(func(id string) (int64, error) {
				n, err := strconv.ParseFloat(id, 64)
				return int64(n), err
			})},
	}
}

// convertingID answers with the number that convert makes of an id's JSON, where it makes one.
func convertingID(convert func(id string) (int64, error)) mutator {
	return intercept(server.Call.IsRequest, func(c server.Call, next server.Handler) {
		if n, err := convert(c.ID.String()); err == nil {
			c.ID = protocol.IntID(n)
		}
		next(c)
	})
}

func notificationFaults() []Fault {
	return []Fault{
		{"unknown-notification-answered", "notification-unanswered", anywhere,
			"Answers a notification that it does not know with -32601 and a null id.",
			intercept(unknownNotification, func(c server.Call, _ server.Handler) { c.Fail(server.MethodNotFound(c.Method)) })},
		{"cancellation-answered", "notification-unanswered", onStdio.legacy(),
			"Answers notifications/cancelled with -32601 and a null id.",
			intercept(calls(protocol.NotifyCancelled), func(c server.Call, _ server.Handler) { c.Fail(server.MethodNotFound(c.Method)) })},
		{"initialized-answered", "notification-unanswered", onStdio.legacy(),
			"Answers notifications/initialized with an empty result and a null id.",
			intercept(calls(protocol.NotifyInitialized), func(c server.Call, _ server.Handler) { c.Succeed(object{}) })},

		{"late-cancellation-fatal", "cancel-late-survived", inLegacy,
			"Ends the session, or on stdio exits, at the cancellation of a ping that it has answered.",
			endingAtLateCancellation()},
		{"unknown-notification-fatal", "notification-unknown-survived", inLegacy,
			"Ends the session, or on stdio exits, at a notification that it does not know.",
			intercept(unknownNotification, func(c server.Call, _ server.Handler) { c.Session.End() })},
	}
}

// initiativeFaults are in what the server sends unasked.
func initiativeFaults() []Fault {
	return []Fault{
		{"progress-as-text", "server-message-shape", anywhere,
			`Reports progress as the string "50%".`,
			rewrite(anyCall, func(_ server.Call, message object) {
				if params, ok := message["params"].(object); ok && message["method"] == protocol.NotifyProgress {
					params["progress"] = "50%"
				}
			})},
		{"notification-invented", "server-method-known", anywhere,
			"Sends a notification of its own invention ahead of the list of tools.",
			preceding(calls(protocol.MethodListTools), idleNotification)},
		{"sampling-context-assumed", "sampling-context-declared", inLegacy.from(protocol.Rev20251125),
			"Asks for the context of all servers in every sampling request.",
			rewrite(anyCall, func(_ server.Call, message object) {
				if params, ok := message["params"].(object); ok && message["method"] == protocol.MethodCreateMessage {
					params["includeContext"] = "allServers"
				}
			})},
		{"elicitation-end-broadcast", "elicitation-complete-known", inLegacy.from(protocol.Rev20251125),
			"Announces the end of another client's elicitation ahead of the list of tools.",
			preceding(calls(protocol.MethodListTools), string(server.Notification(protocol.NotifyElicitationComplete, wire.Encode(object{"elicitationId": "another"}))))},
		{"request-id-constant", "server-request-id-unique", inLegacy,
			"Pings the client ahead of each page of tools, always with the same id.",
			preceding(calls(protocol.MethodListTools), serverPing)},
	}
}

func endingAtLateCancellation() mutator {
	var pings sync.Map // of the ids as JSON
	return intercept(anyCall, func(c server.Call, next server.Handler) {
		if _, answered := pings.Load(string(jsonmatch.Lookup(c.Params, "requestId"))); answered && c.Method == protocol.NotifyCancelled {
			c.Session.End()
			return
		}
		if c.Method == protocol.MethodPing {
			pings.Store(c.ID.String(), true)
		}
		next(c)
	})
}

func unknownNotification(c server.Call) bool {
	known := []string{protocol.NotifyInitialized, protocol.NotifyCancelled, protocol.NotifyProgress, protocol.NotifyRootsChanged}
	return c.IsNotification() && !slices.Contains(known, c.Method)
}
