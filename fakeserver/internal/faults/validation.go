package faults

import (
	"net/http"
	"strings"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/protocol"
)

// validationFaults serve a request that has to be refused, or refuse it in the wrong way.
func validationFaults() []Fault {
	assuming := func(method, name string, value any) mutator {
		lacks := func(c server.Call) bool { return c.Method == method && jsonmatch.Lookup(c.Params, name) == nil }
		return misreading(lacks, func(c *server.Call) {
			if setParam(c, name, value); c.Header != nil {
				c.Header.Set(protocol.HeaderName, c.Subject())
			}
		})
	}
	return []Fault{
		{"resource-uri-assumed", "resource-uri-validated", anywhere,
			"Reads its first resource when the request has no URI.",
			assuming(protocol.MethodReadResource, "uri", "fake://docs/readme")},
		{"resource-uri-unparsed", "resource-uri-validated", anywhere,
			"Answers a read of a text that is no URI with no contents.",
			intercept(func(c server.Call) bool {
				return c.Method == protocol.MethodReadResource && strings.Contains(c.Subject(), " ")
			},
				func(c server.Call, _ server.Handler) { c.Succeed(object{"contents": []any{}}) })},
		{"version-header-unchecked-on-get", "version-header-invalid-400", onOldHTTP.from(protocol.Rev20250618),
			"Checks MCP-Protocol-Version on every request but GET.",
			atRoot(verb(http.MethodGet), blindTo(protocol.HeaderProtocolVersion))},
		{"origin-refused-400-on-get", "origin-refusal-403", onWeb.from(protocol.Rev20251125).legacy(),
			"Refuses a foreign Origin with 403 on POST, and with 400 on GET.",
			atRoot(verb(http.MethodGet), swappingStatus(http.StatusForbidden, http.StatusBadRequest))},
		{"prompt-name-assumed", "prompt-name-validated", anywhere,
			"Gets a prompt of its own choice when the request has no name.",
			assuming(protocol.MethodGetPrompt, "name", "greet")},
		{"completion-of-nothing", "completion-input-validated", anywhere.from(protocol.Rev20250326),
			"Answers a completion without a reference with no values.",
			intercept(func(c server.Call) bool {
				return c.Method == protocol.MethodComplete && jsonmatch.Lookup(c.Params, "ref") == nil
			},
				func(c server.Call, _ server.Handler) { c.Succeed(object{"completion": object{"values": []any{}}}) })},
	}
}
