package faults

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/protocol"
)

func pingFaults() []Fault {
	return []Fault{
		{"ping-answered-with-pong", "ping-answered", inLegacy,
			`Answers ping with {"status": "pong"}.`,
			setting(calls(protocol.MethodPing), "pong", "result", "status")},
	}
}

func loggingFaults() []Fault {
	setsLevel, callsTool := calls(protocol.MethodSetLogLevel), calls(protocol.MethodCallTool)
	return []Fault{
		{"logging-served-undeclared", "logging-declared", anywhere,
			"Sends log messages without declaring the capability.",
			undeclaring("logging")},

		{"set-level-refused", "logging-set-level", inLegacy,
			"Declares logging, but answers logging/setLevel with -32601.",
			failing(setsLevel, server.MethodNotFound(protocol.MethodSetLogLevel))},

		{"set-level-unchecked", "logging-level-invalid", inLegacy,
			"Answers logging/setLevel with a result, whatever the level.",
			insteadOfError(setsLevel, protocol.CodeInvalidParams, func(c server.Call) { c.Succeed(object{}) })},
		{"request-level-unchecked", "logging-level-invalid", inModern,
			"Serves a request whose _meta has an unknown log level.",
			misreading(func(c server.Call) bool { return !slices.Contains(server.LogLevels, wire.Text(c.Meta.LogLevel)) },
				func(c *server.Call) { c.Meta.LogLevel = nil })},

		{"set-level-ignored", "logging-level-respected", inLegacy,
			"Confirms logging/setLevel, and goes on logging at every level.",
			misreading(callsTool, func(c *server.Call) { c.Session.LogSeverity.Store(0) })},
		{"set-level-ignored-on-get-stream", "logging-level-respected", onOldHTTP,
			"Sends a tool's log messages on the GET stream, at every level.",
			misreading(callsTool, func(c *server.Call) {
				c.Session.LogSeverity.Store(0)
				reply := c.Send
				c.Send = func(message []byte) {
					if m, _ := protocol.Decode(message); m.Method == protocol.NotifyLog {
						c.Session.Push(message)
					} else {
						reply(message)
					}
				}
			})},
		{"request-level-ignored", "logging-level-respected", inModern,
			"Logs at every level for a request that names any.",
			misreading(func(c server.Call) bool { return callsTool(c) && c.Meta.LogLevel != nil }, logEverything)},

		{"logs-unasked", "logging-only-on-request", inModern,
			"Logs for a request that names no level.",
			misreading(func(c server.Call) bool { return callsTool(c) && c.Meta.LogLevel == nil }, logEverything)},
		{"logs-on-subscription", "logging-only-on-request", inModern,
			"Sends a log message to each new subscription.",
			afterAcknowledgment(protocol.NotifyLog, func(c server.Call) object {
				return object{"level": "emergency", "data": "Subscribed.", "_meta": object{protocol.MetaSubscriptionID: c.ID}}
			})},
	}
}

func logEverything(c *server.Call) { c.Meta.LogLevel = wire.Encode(server.LogLevels[0]) }

func progressFaults() []Fault {
	counts := callsFor(protocol.MethodCallTool, "count")
	return []Fault{
		{"progress-unasked", "progress-token-known", anywhere,
			"Reports progress under the id of a request that has no token.",
			misreading(func(c server.Call) bool { return counts(c) && c.Meta.ProgressToken.IsZero() },
				func(c *server.Call) { c.Meta.ProgressToken = c.ID })},
		{"progress-token-to-string", "progress-token-known", anywhere,
			`Reports progress for the token 1 under the token "1".`,
			editingParams(protocol.NotifyProgress, func(params object) { params["progressToken"] = fmt.Sprint(params["progressToken"]) })},

		{"progress-stands-still", "progress-increases", anywhere,
			"Reports the size of each step as its progress, and not their sum.",
			editingParams(protocol.NotifyProgress, func(params object) { params["progress"] = 1 })},

		{"progress-after-response", "progress-stops", anywhere,
			"Reports progress once more after the result.",
			intercept(counts, func(c server.Call, next server.Handler) {
				if next(c); !c.Meta.ProgressToken.IsZero() {
					c.Send(server.Notification(protocol.NotifyProgress, wire.Encode(object{"progressToken": c.Meta.ProgressToken, "progress": 4})))
				}
			})},
	}
}

// slowToolDelay makes a call long enough for a client to tell whether cancelling it had any effect.
const slowToolDelay = 1500 * time.Millisecond

func cancellationFaults() []Fault {
	cancels, waits := calls(protocol.NotifyCancelled), callsFor(protocol.MethodCallTool, "wait")
	ignoring := both(intercept(cancels, func(server.Call, server.Handler) {}), misreading(waits, func(*server.Call) { time.Sleep(slowToolDelay) }))
	return []Fault{
		{"cancel-unknown-fatal", "cancel-invalid-ignored", inLegacy,
			"Ends the session, or on stdio exits, at a cancellation that names no request of the client.",
			endingAtCancellation(false)},
		{"cancel-fatal", "cancel-survived", inLegacy,
			"Ends the session, or on stdio exits, when a request is cancelled.",
			endingAtCancellation(true)},
		{"cancel-fatal-modern", "cancel-survived", onStdio.from(protocol.Rev20260728),
			"Speaks only 2026-07-28, and exits when a tool call is cancelled.",
			both(modernOnly, exitingAtCancellationBehind(protocol.MethodCallTool))},
		{"cancel-burst-fatal", "cancel-burst-survived", onStdio,
			"Exits at a cancellation that comes right behind another.",
			exitingAtCancellationBehind(protocol.NotifyCancelled)},

		{"cancel-ignored", "cancel-stops-work", inLegacy,
			"Finishes a slow tool call that was cancelled, and sends its result.",
			ignoring},
		{"cancel-ignored-modern", "cancel-stops-work", onStdio.from(protocol.Rev20260728),
			"Speaks only 2026-07-28, and sends the result of a slow tool call that was cancelled.",
			both(modernOnly, ignoring)},

		{"cancels-client-request", "cancel-own-requests-only", anywhere,
			"Sends notifications/cancelled for a request of the client, and then answers it.",
			both(streaming, intercept(calls(leastNeeded), func(c server.Call, next server.Handler) {
				c.Send(server.Notification(protocol.NotifyCancelled, wire.Encode(object{"requestId": c.ID, "reason": "Too slow"})))
				next(c)
			}))},
	}
}

// exitingAtCancellationBehind exits at a cancellation on the line after a message with that method.
func exitingAtCancellationBehind(method string) mutator {
	var behind atomic.Bool
	return readingLines(func(line []byte) ([]byte, error) {
		if behind.Swap(bytes.Contains(line, []byte(method))) && bytes.Contains(line, []byte(protocol.NotifyCancelled)) {
			return nil, io.EOF
		}
		return line, nil
	})
}

// endingAtCancellation ends the session at the cancellation of a request that it has had, or else of any other.
func endingAtCancellation(ofKnown bool) mutator {
	type request struct {
		session *server.Session
		id      protocol.ID
	}
	return withServer(func(*server.Server) mutator {
		var begun sync.Map // a request leaves the session's flights when it is answered
		return intercept(anyCall, func(c server.Call, next server.Handler) {
			var params struct {
				ID protocol.ID `json:"requestId"`
			}
			if c.IsRequest() {
				begun.Store(request{c.Session, c.ID}, true)
			} else if c.Method == protocol.NotifyCancelled && c.Bind(&params) == nil {
				if _, had := begun.Load(request{c.Session, params.ID}); (had || c.Session.InFlight(params.ID)) == ofKnown {
					c.Session.End()
				}
			}
			next(c)
		})
	})
}
