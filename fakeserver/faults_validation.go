package fakeserver

import "github.com/mcpconform/mcp-conform/protocol"

// validationFaults serve a request that lacks what it has to name.
func validationFaults() []fault {
	assuming := func(method, name string, value any) bend {
		lacks := func(c call) bool { return c.Method == method && member(c.Params, name) == nil }
		return misreading(lacks, func(c *call) {
			if c.setParam(name, value); c.header != nil {
				c.header.Set(protocol.HeaderName, c.subject())
			}
		})
	}
	return []fault{
		{"resource-uri-assumed", "resource-uri-validated", anywhere,
			"Reads its first resource when the request has no URI.",
			assuming(protocol.MethodReadResource, "uri", "fake://docs/readme")},
		{"prompt-name-assumed", "prompt-name-validated", anywhere,
			"Gets a prompt of its own choice when the request has no name.",
			assuming(protocol.MethodGetPrompt, "name", "greet")},
		{"completion-of-nothing", "completion-input-validated", anywhere.from(protocol.Rev20250326),
			"Answers a completion without a reference with no values.",
			intercept(func(c call) bool { return c.Method == protocol.MethodComplete && member(c.Params, "ref") == nil },
				func(c call, _ handler) { c.succeed(object{"completion": object{"values": []any{}}}) })},
	}
}
