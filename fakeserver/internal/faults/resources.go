package faults

import (
	"strings"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/protocol"
)

func resourceFaults() []Fault {
	reads := calls(protocol.MethodReadResource)
	readsBlob := callsFor(protocol.MethodReadResource, "fake://data/bytes")
	readNothing := func(c server.Call) { c.Succeed(object{"contents": []any{}}) }
	return []Fault{
		{"resource-listed-but-missing", "resource-readable", anywhere,
			"Does not find the last resource that it lists.",
			intercept(readsBlob, func(c server.Call, _ server.Handler) { c.Fail(c.ResourceNotFound(c.Subject())) })},

		{"resource-contents-as-object", "resource-contents-shape", anywhere,
			`Sends "contents" as one object.`,
			editingResult(reads, func(c server.Call, result object) { result["contents"] = object{"uri": c.Subject(), "text": "Hello."} })},
		{"resource-contents-no-body", "resource-contents-shape", anywhere,
			"Sends a binary resource with neither text nor a blob.",
			removing(readsBlob, "result", "contents", "blob")},

		{"resource-contents-longer-uri", "resource-contents-uri", anywhere,
			"Adds a file extension to the URI in the contents of a resource.",
			setting(readsBlob, "fake://data/bytes.bin", "result", "contents", "uri")},

		{"resource-unknown-empty", "resource-unknown-error", inLegacy,
			"Answers an unknown resource with empty contents, up to 2025-11-25.",
			insteadOfError(reads, protocol.CodeResourceNotFound, readNothing)},
		{"resource-missing-internal-error", "resource-unknown-error", inLegacy,
			"Answers a missing resource of its own scheme with -32603, up to 2025-11-25.",
			insteadOfError(func(c server.Call) bool { return reads(c) && strings.HasPrefix(c.Subject(), "fake:") }, protocol.CodeResourceNotFound,
				func(c server.Call) { c.Fail(server.Failure(protocol.CodeInternalError, "No such file")) })},
		{"resource-unknown-retired-code", "resource-unknown-invalid-params", inModern,
			"Answers an unknown resource with -32002 in 2026-07-28 too.",
			insteadOfError(reads, protocol.CodeInvalidParams, func(c server.Call) {
				c.Fail(server.Failure(protocol.CodeResourceNotFound, "Resource not found"))
			})},
		{"resource-unknown-empty-modern", "resource-unknown-invalid-params", inModern,
			"Answers an unknown resource with empty contents in 2026-07-28.",
			insteadOfError(reads, protocol.CodeInvalidParams, readNothing)},

		{"unsubscribe-refused", "resource-subscribe-offered", inLegacy,
			"Takes subscriptions, but answers resources/unsubscribe with -32601.",
			failing(calls(protocol.MethodUnsubscribe), server.MethodNotFound(protocol.MethodUnsubscribe))},

		{"resource-update-unasked", "resource-update-subscribed", inLegacy,
			"Tells whoever calls a tool of an updated resource, subscribed or not.",
			preceding(callsFor(protocol.MethodCallTool, "echo"),
				string(server.Notification(protocol.NotifyResourceUpdated, wire.Encode(object{"uri": "fake://docs/readme"}))))},
	}
}
