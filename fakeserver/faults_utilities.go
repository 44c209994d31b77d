package fakeserver

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/mcpconform/mcp-conform/protocol"
)

func pingFaults() []fault {
	return []fault{
		{"ping-answered-with-pong", "ping-answered", inLegacy,
			`Answers ping with {"status": "pong"}.`,
			setting(calls(protocol.MethodPing), "pong", "result", "status")},
	}
}

func loggingFaults() []fault {
	setsLevel, callsTool := calls(protocol.MethodSetLogLevel), calls(protocol.MethodCallTool)
	return []fault{
		{"logging-served-undeclared", "logging-declared", anywhere,
			"Sends log messages without declaring the capability.",
			undeclaring("logging")},

		{"set-level-refused", "logging-set-level", inLegacy,
			"Declares logging, but answers logging/setLevel with -32601.",
			failing(setsLevel, methodNotFound(protocol.MethodSetLogLevel))},

		{"set-level-unchecked", "logging-level-invalid", inLegacy,
			"Answers logging/setLevel with a result, whatever the level.",
			insteadOfError(setsLevel, protocol.CodeInvalidParams, func(c call) { c.succeed(object{}) })},
		{"request-level-unchecked", "logging-level-invalid", inModern,
			"Serves a request whose _meta has an unknown log level.",
			misreading(func(c call) bool { return !slices.Contains(logLevels, asText(c.meta.LogLevel)) },
				func(c *call) { c.meta.LogLevel = nil })},

		{"set-level-ignored", "logging-level-respected", inLegacy,
			"Confirms logging/setLevel, and goes on logging at every level.",
			misreading(callsTool, func(c *call) { c.session.logSeverity.Store(0) })},
		{"request-level-ignored", "logging-level-respected", inModern,
			"Logs at every level for a request that names any.",
			misreading(func(c call) bool { return callsTool(c) && c.meta.LogLevel != nil }, logEverything)},

		{"logs-unasked", "logging-only-on-request", inModern,
			"Logs for a request that names no level.",
			misreading(func(c call) bool { return callsTool(c) && c.meta.LogLevel == nil }, logEverything)},
		{"logs-on-subscription", "logging-only-on-request", inModern,
			"Sends a log message to each new subscription.",
			afterAcknowledgment(protocol.NotifyLog, func(c call) object {
				return object{"level": "emergency", "data": "Subscribed.", "_meta": object{protocol.MetaSubscriptionID: c.ID}}
			})},
	}
}

func logEverything(c *call) { c.meta.LogLevel = encode(logLevels[0]) }

func progressFaults() []fault {
	counts := callsFor(protocol.MethodCallTool, "count")
	return []fault{
		{"progress-unasked", "progress-token-known", anywhere,
			"Reports progress under the id of a request that has no token.",
			misreading(func(c call) bool { return counts(c) && c.meta.ProgressToken.IsZero() },
				func(c *call) { c.meta.ProgressToken = c.ID })},
		{"progress-token-to-string", "progress-token-known", anywhere,
			`Reports progress for the token 1 under the token "1".`,
			editingParams(protocol.NotifyProgress, func(params object) { params["progressToken"] = fmt.Sprint(params["progressToken"]) })},

		{"progress-stands-still", "progress-increases", anywhere,
			"Reports the size of each step as its progress, and not their sum.",
			editingParams(protocol.NotifyProgress, func(params object) { params["progress"] = 1 })},

		{"progress-after-response", "progress-stops", anywhere,
			"Reports progress once more after the result.",
			intercept(counts, func(c call, next handler) {
				if next(c); !c.meta.ProgressToken.IsZero() {
					c.send(notification(protocol.NotifyProgress, encode(object{"progressToken": c.meta.ProgressToken, "progress": 4})))
				}
			})},
	}
}

// slowToolDelay makes a call long enough for a client to tell whether cancelling it had any effect.
const slowToolDelay = 1500 * time.Millisecond

func cancellationFaults() []fault {
	cancels, waits := calls(protocol.NotifyCancelled), callsFor(protocol.MethodCallTool, "wait")
	ignoring := both(intercept(cancels, func(call, handler) {}), misreading(waits, func(*call) { time.Sleep(slowToolDelay) }))
	return []fault{
		{"cancel-unknown-fatal", "cancel-invalid-ignored", inLegacy,
			"Ends the session, or on stdio exits, at a cancellation that names no request of the client.",
			endingAtCancellation(false)},
		{"cancel-fatal", "cancel-survived", inLegacy,
			"Ends the session, or on stdio exits, when a request is cancelled.",
			endingAtCancellation(true)},

		{"cancel-ignored", "cancel-stops-work", inLegacy,
			"Finishes a slow tool call that was cancelled, and sends its result.",
			ignoring},
		{"cancel-ignored-modern", "cancel-stops-work", onStdio.from(protocol.Rev20260728),
			"Speaks only 2026-07-28, and sends the result of a slow tool call that was cancelled.",
			both(modernOnly, ignoring)},

		{"cancels-client-request", "cancel-own-requests-only", anywhere,
			"Sends notifications/cancelled for a request of the client, and then answers it.",
			both(replying(SSE), intercept(calls(leastNeeded), func(c call, next handler) {
				c.send(notification(protocol.NotifyCancelled, encode(object{"requestId": c.ID, "reason": "Too slow"})))
				next(c)
			}))},
	}
}

// endingAtCancellation ends the session at the cancellation of a request that it has had, or else of any other.
func endingAtCancellation(ofKnown bool) bend {
	type request struct {
		session *session
		id      protocol.ID
	}
	return withServer(func(*Server) bend {
		var begun sync.Map // a request leaves the session's flights when it is answered
		return intercept(anyCall, func(c call, next handler) {
			var params struct {
				ID protocol.ID `json:"requestId"`
			}
			if c.IsRequest() {
				begun.Store(request{c.session, c.ID}, true)
			} else if c.Method == protocol.NotifyCancelled && c.bind(&params) == nil {
				_, inFlight := c.session.flights.Load(params.ID)
				if _, had := begun.Load(request{c.session, params.ID}); (inFlight || had) == ofKnown {
					c.session.end()
				}
			}
			next(c)
		})
	})
}
