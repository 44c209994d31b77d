package fakeserver

import "github.com/mcpconform/mcp-conform/protocol"

func discoveryFaults() []fault {
	discovers := calls(protocol.MethodDiscover)
	return []fault{
		{"discover-refused", "discover-answered", inModern,
			"Serves 2026-07-28, but answers server/discover with -32601.",
			failing(discovers, methodNotFound(protocol.MethodDiscover))},

		{"discover-versions-as-string", "discover-shape", inModern,
			"Sends supportedVersions as one string.",
			setting(discovers, protocol.LatestModern, "result", "supportedVersions")},

		{"discover-versions-stale", "discover-lists-revision", inModern,
			"Speaks only 2026-07-28, and lists only 2025-11-25 in supportedVersions.",
			both(modernOnly, setting(discovers, []any{protocol.LatestLegacy}, "result", "supportedVersions"))},
	}
}
