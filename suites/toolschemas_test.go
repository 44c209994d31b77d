package suites_test

import (
	"maps"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
	. "github.com/mcpconform/mcp-conform/suites/internal/testbed"
)

// judgeSchema runs the schema rules on a server that lists one tool, with more keywords in its inputSchema.
func judgeSchema(revision protocol.Revision, keywords string) reports.Target {
	GinkgoHelper()
	fake := fakeserver.Start(fakeserver.Options{Script: script(`{"reactions": [{"when": {"method": "tools/list"}, "steps": [
		{"reply": {"tools": [{"name": "t", "inputSchema": {"type": "object", ` + keywords + `}}]}}]}]}`)})
	defer fake.Close()
	return Judge(suites.Target{URL: fake.URL}, suites.Options{
		Revisions: []protocol.Revision{revision}, Rules: []string{"tool-input-schema-*", "tool-schema-*", "tool-header-*"},
	})
}

var _ = Describe("the schema rules", func() {
	DescribeTable("raise no alarm, but for a host that is known to break,", func(revision protocol.Revision, keywords string, forSomeHost ...string) {
		target := judgeSchema(revision, keywords)
		Expect(slices.Collect(maps.Keys(BrokenRules(target)))).To(ConsistOf(forSomeHost))
		Expect(resultOf(target, "tool-input-schema-valid").Verdict).To(Equal(reports.Pass))
	},
		Entry("on properties named like keywords", protocol.LatestModern, `"properties": {"type": {"type": "string"}, "anyOf": {},
			"x-mcp-header": {}, "inner": {"properties": {"$ref": {"type": "string"}, "pattern": {}, "enum": {}}}}`),
		Entry("on data that looks like a schema", protocol.LatestModern, `"properties": {"a": {"default": {"type": "array"},
			"const": {"$ref": "#/none"}, "enum": [{"type": ["a"], "enum": [""]}], "examples": [{"x-mcp-header": "", "pattern": "("}]}}`),
		Entry("on patterns that only JavaScript reads", protocol.LatestModern, `"properties": {"a": {"pattern": "^(?!\\.)(?<n>[\\w.-]+)\\k<n>[^]\\/$"},
			"b": {"pattern": "^\\p{Script=Greek}\\p{Extended_Pictographic}\\u{1F600}$"}, "c": {"pattern": "(?<=a)[\\w\\-]{1,}?\\cJ$"}}`,
			"tool-schema-pattern-unicode", "tool-schema-pattern-lookaround"),
		Entry("on mirrored arguments whose type is implied", protocol.LatestModern, `"properties": {"a": {"enum": ["x"], "x-mcp-header": "A"},
			"b": {"anyOf": [{"type": "integer", "maximum": 1e19}, {"type": "null"}], "x-mcp-header": "B"},
			"page_token": {"type": "string", "x-mcp-header": "C"}}`, "tool-schema-bounds"),
		Entry("on a draft-07 tuple where no dialect is the default", protocol.Rev20250618, `"properties": {"a": {"type": "array", "items": [{}]}}`, "tool-schema-tuple"),
	)

	DescribeTable("give the JSON path", func(rule, keywords, want string) {
		Expect(BrokenRules(judgeSchema(protocol.LatestModern, keywords))).To(HaveKeyWithValue(rule, ContainSubstring(want)))
	},
		Entry(nil, "tool-input-schema-valid", `"properties": {"a": {"required": false}}`, "inputSchema.properties.a.required is false"),
		Entry(nil, "tool-schema-array-items", `"properties": {"a": {"anyOf": [{}, {"type": "array"}]}}`, "expected a value at $.inputSchema.properties.a.anyOf[1].items, or another of the step's alternatives, got"),
		Entry(nil, "tool-schema-property-keys", `"properties": {"a b": {}}`, `inputSchema.properties["a b"]`),
		Entry(nil, "tool-header-annotation-valid", `"properties": {"a": {"enum": [1.5], "x-mcp-header": "A"}}`, `"/properties/a"`),
	)
})

var _ = It("does not take a tool that looks up other tools for an unknown one", func() {
	fake := fakeserver.Start(fakeserver.Options{Script: script(`{"tools": [{"name": "describe", "annotations": {"readOnlyHint": true},
		"steps": [{"fail": {"code": -32602, "message": "describe: Unknown tool: test"}}]}]}`)})
	defer fake.Close()
	target := Judge(suites.Target{URL: fake.URL}, suites.Options{Rules: []string{"tool-callable"}})
	Expect(resultOf(target, "tool-callable").Verdict).To(Equal(reports.Pass))
})
