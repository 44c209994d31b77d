package suites_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/mcpclient"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
	. "github.com/mcpconform/mcp-conform/suites/internal/testbed"
)

var _ = Describe("unusual values that are legal", func() {
	const tools = `{"tools": [
		{"name": "measure", "description": "Has the bounds of other languages.", "annotations": {"readOnlyHint": true},
			"inputSchema": {"type": "object", "required": ["a", "b", "c"], "maxProperties": 1e999, "properties": {
				"d": {"type": "string", "maxLength": 9223372036854775807},
				"a": {"type": "number", "minimum": -1.79769313486232E+308, "maximum": 1.79769313486232E+308},
				"b": {"type": "number", "multipleOf": 1e-999, "exclusiveMaximum": 1e999},
				"c": {"type": "integer", "maximum": 18446744073709551615}}},
			"outputSchema": {"type": "object", "properties": {
				"name": {"type": "string", "maxLength": 9223372036854775807}, "huge": {"type": "number"}, "tiny": {"type": "number", "exclusiveMinimum": 0},
				"ids": {"type": "array", "uniqueItems": true, "items": {"type": "integer", "exclusiveMaximum": 9223372036854775808}}}},
			"steps": [{"structured": {"name": "a", "huge": -1e999, "tiny": 1E-400, "ids": [9223372036854775806, 9223372036854775807]}}]},
		{"name": "route", "description": "Mirrors arguments that have no type keyword.", "annotations": {"readOnlyHint": true},
			"inputSchema": {"type": "object", "required": ["region"], "properties": {
				"region": {"enum": ["eu", "us"], "x-mcp-header": "Region"},
				"tenant": {"anyOf": [{"type": "string"}, {"type": "null"}], "default": null, "x-mcp-header": "Tenant"}}},
			"steps": [{"text": "Routed."}]}]}`

	It("get no finding, but that Claude cannot take the bound", func() {
		target := JudgeFake(features.HTTP, Scripted(tools), suites.Options{Revisions: []protocol.Revision{protocol.Rev20260728}})
		expectGreen(target)
		Expect(BrokenRules(target)).To(And(HaveLen(1), HaveKey("tool-schema-bounds")))
		Expect(MessagesOf(target, reports.Pass)).To(HaveKey("header-param-checked"))
	})

	It("are taken by the client", func(ctx context.Context) {
		server := fakeserver.Start(Scripted(tools))
		DeferCleanup(server.Close)
		client, err := mcpclient.ConnectURL(ctx, server.URL, mcpclient.Options{})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(client.Close)
		Expect(client.ListTools(ctx)).To(HaveField("Items", HaveLen(2)))
		Expect(client.CallTool(ctx, protocol.CallToolParams{Name: "route", Arguments: map[string]any{"region": "eu", "tenant": "a"}})).To(HaveField("IsError", false))
		Expect(client.CallTool(ctx, protocol.CallToolParams{Name: "measure", Arguments: map[string]any{"a": 1, "b": 1, "c": 1}})).
			To(HaveField("StructuredContent", ContainSubstring("-1e999")))
	})
})
