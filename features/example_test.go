package features_test

import (
	"fmt"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
)

func ExampleServer() {
	for _, rule := range features.Server() {
		if rule.ID == "session-ended-404" {
			fmt.Println(rule.Level, rule.Transports, rule.Title)
			fmt.Println(rule.SpecURL(protocol.Rev20251125))
		}
	}
	// Output:
	// must [http] An ended session is answered with 404
	// https://modelcontextprotocol.io/specification/2025-11-25/basic/transports#session-management
}
