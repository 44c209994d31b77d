package faults

import (
	"net/http"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/protocol"
)

// inventedRevision looks like a revision of the handshake era, and is newer than all of them.
const inventedRevision protocol.Revision = "2025-12-01"

func lifecycleFaults() []Fault {
	initialize, ping := calls(protocol.MethodInitialize), calls(protocol.MethodPing)
	return []Fault{
		{"initialize-refused", "initialize-answered", inLegacy,
			"Answers initialize with an internal error.",
			failing(initialize, server.Failure(protocol.CodeInternalError, "Initialization failed"))},

		{"initialize-no-server-info", "initialize-shape", inLegacy,
			"Leaves serverInfo out of the initialize result.",
			removing(initialize, "result", "serverInfo")},
		{"capability-as-boolean", "initialize-shape", inLegacy,
			"Declares the prompts capability as true, not as an object.",
			setting(initialize, true, "result", "capabilities", "prompts")},

		{"version-invented", "version-exists", inLegacy,
			"Negotiates " + string(inventedRevision) + ", which was never published.",
			both(setting(initialize, inventedRevision, "result", "protocolVersion"),
				atEndpoint(func(r *http.Request) bool { return server.VersionHeader(r) == string(inventedRevision) },
					blindTo(protocol.HeaderProtocolVersion)))},
		{"version-echoed", "version-unknown-not-echoed", inLegacy,
			"Agrees to any version that a client asks for.",
			countering(func(asked protocol.Revision) protocol.Revision { return asked })},
		{"version-older-echoed", "version-older-not-echoed", onWeb.legacy(),
			"Agrees to any version that is no newer than its own.",
			countering(func(asked protocol.Revision) protocol.Revision { return min(asked, protocol.LatestLegacy) })},
		{"version-offer-withdrawn", "version-offer-honoured", inLegacy,
			"Offers " + string(inventedRevision) + " for an unknown version, and another one when asked for that.",
			countering(func(asked protocol.Revision) protocol.Revision {
				if asked == inventedRevision {
					return protocol.LatestLegacy
				}
				return inventedRevision
			})},
		{"version-offer-refused", "version-offer-honoured", inLegacy,
			"Offers " + string(inventedRevision) + " for an unknown version, and answers with an error when asked for that.",
			both(countering(func(protocol.Revision) protocol.Revision { return inventedRevision }),
				failing(func(c server.Call) bool { return initialize(c) && askedVersion(c) == inventedRevision }, server.InvalidParams("Unsupported protocol version")))},
		{"version-offer-oldest", "version-offer-latest", inLegacy.from(protocol.Rev20250326),
			"Offers 2024-11-05 for an unknown version.",
			countering(func(protocol.Revision) protocol.Revision { return protocol.Rev20241105 })},
		{"version-unknown-refused", "version-unknown-countered", inLegacy,
			"Answers an unknown version with an error, not with an offer.",
			func(s *server.Server) {
				failing(asksUnknownVersion(s), server.InvalidParams("Unsupported protocol version"))(s)
			}},

		{"capabilities-strict", "initialize-extensible", inLegacy,
			"Refuses initialize with a client capability that it does not know.",
			failing(func(c server.Call) bool {
				return initialize(c) && hasMemberBeyond(jsonmatch.Lookup(c.Params, "capabilities"), "roots", "sampling", "elicitation", "tasks", "experimental")
			}, server.InvalidParams("Unrecognized capability"))},
		{"roots-asked-early", "initialized-awaited", inLegacy,
			"Asks for the client's roots as soon as it has answered initialize.",
			both(streaming, intercept(initialize, func(c server.Call, next server.Handler) {
				if next(c); jsonmatch.Lookup(c.Params, "capabilities", "roots") != nil {
					c.Send([]byte(`{"jsonrpc":"2.0","id":"roots","method":"roots/list"}`))
				}
			}))},
		{"ping-early-refused", "ping-during-handshake", inLegacy,
			"Refuses ping until notifications/initialized has come.",
			failing(func(c server.Call) bool { return ping(c) && !c.Revision.Modern() && !c.Session.Ready.Load() },
				server.Failure(protocol.CodeInvalidRequest, "Initialization is not complete"))},
		{"discover-fatal", "discover-probe-survived", onStdio.legacy(),
			"Exits at server/discover.",
			intercept(calls(protocol.MethodDiscover), func(c server.Call, _ server.Handler) { c.Session.End() })},

		{"ping-refused", "ping-answered", inLegacy,
			"Answers ping with -32601.",
			failing(ping, server.MethodNotFound(protocol.MethodPing))},
		{"ping-result-not-empty", "ping-answered", inLegacy,
			`Answers ping with {"status":"pong"}.`,
			setting(ping, "pong", "result", "status")},
	}
}

// countering chooses the answer to a version that the server does not speak.
func countering(offer func(asked protocol.Revision) protocol.Revision) mutator {
	return func(s *server.Server) {
		rewrite(asksUnknownVersion(s), func(c server.Call, message object) {
			if result, ok := message["result"].(object); ok {
				result["protocolVersion"] = offer(askedVersion(c))
			}
		})(s)
	}
}

func askedVersion(c server.Call) protocol.Revision {
	var params protocol.InitializeParams
	_ = c.Bind(&params) // the core reports bad params
	return params.ProtocolVersion
}

func asksUnknownVersion(s *server.Server) callFilter {
	return func(c server.Call) bool {
		return c.Method == protocol.MethodInitialize && !s.Negotiates(askedVersion(c))
	}
}
