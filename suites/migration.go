package suites

import (
	"context"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
)

// modernSDKs says how to get 2026-07-28 from each SDK.
var modernSDKs = map[features.SDK]string{
	features.TypeScript1: "Move to @modelcontextprotocol/server 2, and serve with serveStdio or createMcpHandler. Version 1 has no option for this revision.",
	features.TypeScript2: "Serve with serveStdio or createMcpHandler, instead of connecting a transport yourself.",
	features.Python:      "Move to version 2 of the Python SDK. Version 1 has no option for this revision.",
	features.FastMCP:     "Wait for, or move to, a release of fastmcp that speaks this revision. 3.1 has no option for it.",
	features.GoSDK:       "Use the Go SDK 1.8 or later, and on HTTP set StreamableHTTPOptions.Stateless.",
	features.MCPGo:       "Use mcp-go 1.6 or later, with its Streamable HTTP or stdio server.",
}

// migration lists what a server of the handshake era has to change for 2026-07-28, by what its handshake shows.
func (r *run) migration(ctx context.Context, handshake attempt) (steps []string) {
	r.build = new(r.buildOf(ctx, handshake.client, handshake.reply))
	declared, transport := handshake.reply.Result().Object("capabilities"), r.server.Transport
	add := func(applies bool, step string) {
		if applies {
			steps = append(steps, step)
		}
	}
	declaredAmong := func(names ...string) string {
		return strings.Join(slices.DeleteFunc(names, func(name string) bool { return !declared.Declares(name) }), ", ")
	}
	// An SDK does these by itself.
	bySDK, known := modernSDKs[r.build.SDK]
	lists := declaredAmong("tools", "prompts", "resources")
	add(known, bySDK)
	add(!known, `Answer "server/discover", and take the version and the client's capabilities from each request's _meta. Keep "initialize" for older hosts.`)
	add(!known, `Put "resultType" in every result.`)
	add(!known && lists != "", `Put "ttlMs" and "cacheScope" in the lists of `+lists+".")
	add(!known && declared.Declares("resources"), `Put them in the result of "resources/read" too, and refuse an unknown resource with -32602.`)
	add(!known && transport != features.Stdio, "Check the headers Mcp-Method and Mcp-Name against the body.")

	announced := declaredAmong("tools.listChanged", "prompts.listChanged", "resources.listChanged", "resources.subscribe")
	add(transport == features.SSE, "It is served over HTTP+SSE. Serve Streamable HTTP.")
	add(handshake.reply.Header.Get(protocol.HeaderSessionID) != "", "It issues session ids, which are gone. Keep state between calls under a handle that tools take as an argument.")
	add(announced != "", "It declares "+announced+`. Changes now go only to clients that ask with "subscriptions/listen".`)
	add(declared.Declares("logging"), `It declares logging. "logging/setLevel" is gone: log only for a request with a logLevel in its _meta.`)
	add(declared.Declares("tasks"), "It declares tasks. They are now the extension io.modelcontextprotocol/tasks, which has other methods.")
	add(declared.Declares("tools"), `If a tool asks for sampling, elicitation or roots, return an "input_required" result instead. This run called none.`)
	return steps
}
