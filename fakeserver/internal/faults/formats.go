package faults

import (
	"fmt"

	"github.com/mcpconform/mcp-conform/protocol"
)

// formatFaults put a text that is nearly right where another standard prescribes the form.
func formatFaults() []Fault {
	tracing := func(name, key, value string) Fault {
		return Fault{name, "meta-traceparent", inModern, fmt.Sprintf("Lists its tools with the %s %q.", key, value),
			setting(calls(protocol.MethodListTools), value, "result", "_meta", key)}
	}
	return []Fault{
		tracing("traceparent-as-uuid", "traceparent", "7f9c2ba4-e88f-4d1a-9c3e-0b5a6d7e8f90"),
		tracing("traceparent-all-zeros", "traceparent", "00-00000000000000000000000000000000-0000000000000000-00"),
		tracing("tracestate-as-json", "tracestate", `{"vendor":1}`),
		tracing("baggage-unencoded", "baggage", "user=Zoë Smith"),
		{"timestamp-without-zone", "content-timestamp", anywhere.from(protocol.Rev20250618),
			"Lists a resource whose lastModified has no time zone.",
			setting(calls(protocol.MethodListResources), object{"lastModified": "2025-01-12T15:00:58.123456"}, "result", "resources", "annotations")},
	}
}
