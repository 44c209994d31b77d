package faults

import (
	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
	"github.com/mcpconform/mcp-conform/protocol"
)

func discoveryFaults() []Fault {
	discovers := calls(protocol.MethodDiscover)
	return []Fault{
		{"discover-refused", "discover-answered", inModern,
			"Serves 2026-07-28, but answers server/discover with -32601.",
			failing(discovers, server.MethodNotFound(protocol.MethodDiscover))},

		{"discover-versions-as-string", "discover-shape", inModern,
			"Sends supportedVersions as one string.",
			setting(discovers, protocol.LatestModern, "result", "supportedVersions")},

		{"discover-versions-stale", "discover-lists-revision", inModern,
			"Speaks only 2026-07-28, and lists only 2025-11-25 in supportedVersions.",
			both(modernOnly, setting(discovers, []any{protocol.LatestLegacy}, "result", "supportedVersions"))},
	}
}
