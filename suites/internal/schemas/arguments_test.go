package schemas_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/internal/tree"
)

func requiring(property string) string {
	return `{"type": "object", "required": ["a"], "properties": {"a": ` + property + `}}`
}

var _ = DescribeTable("a generated value",
	func(property, want string) {
		arguments, ok := compile(requiring(property)).Arguments(false)
		Expect(ok).To(BeTrue())
		Expect(tree.Show(arguments["a"])).To(MatchJSON(want))
	},
	Entry(nil, `true`, `"test"`),
	Entry(nil, `{"type": "null"}`, `null`),
	Entry(nil, `{"const": {"b": 2}}`, `{"b": 2}`),
	Entry(nil, `{"enum": ["x", "y"], "default": "y"}`, `"y"`),
	Entry(nil, `{"enum": [100, 10], "default": 100}`, `10`),
	Entry(nil, `{"type": "number", "default": 30, "examples": [60]}`, `1`),
	Entry(nil, `{"type": "integer", "minimum": 0}`, `0`),
	Entry(nil, `{"type": "integer", "minimum": -9007199254740991}`, `1`),
	Entry(nil, `{"type": "integer", "exclusiveMinimum": 10, "multipleOf": 5}`, `15`),
	Entry(nil, `{"type": "integer", "exclusiveMaximum": -3}`, `-4`),
	Entry(nil, `{"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1}`, `0.5`),
	Entry(nil, `{"type": "string", "examples": [7, "Oslo"]}`, `"Oslo"`),
	Entry(nil, `{"type": "string", "minLength": 6}`, `"testaa"`),
	Entry(nil, `{"type": "string", "maxLength": 2}`, `"te"`),
	Entry(nil, `{"type": "string", "format": "uri"}`, `"https://example.invalid/"`),
	Entry(nil, `{"type": "string", "pattern": "^https?://.+"}`, `"https://example.invalid/"`),
	Entry(nil, `{"type": "string", "pattern": "^[A-Z]{2}-\\d+(x|y)?$"}`, `"AA-1"`),
	Entry(nil, `{"type": "string", "pattern": "^\\d+$", "minLength": 3}`, `"111"`),
	Entry(nil, `{"anyOf": [{"type": "null"}, {"type": "boolean"}], "default": null}`, `false`),
	Entry(nil, `{"oneOf": [{"type": "integer"}, {"type": "number"}, {"type": "string"}]}`, `"test"`),
	Entry(nil, `{"allOf": [{"type": "integer"}, {"minimum": 4}]}`, `4`),
	Entry(nil, `{"type": "array", "items": {"type": "integer"}, "minItems": 3, "uniqueItems": true}`, `[1, 2, 3]`),
	Entry(nil, `{"type": "array", "prefixItems": [{"const": "x"}, {"type": "boolean"}], "minItems": 2}`, `["x", false]`),
	Entry(nil, `{"type": "array", "items": {"$ref": "#"}}`, `[{"a": [{"a": []}]}]`),
	Entry(nil, `{"type": "object", "minProperties": 1, "additionalProperties": {"type": "integer"}}`, `{"test": 1}`),
	Entry(nil, `{"properties": {"url": {}, "b": {}}, "oneOf": [{"required": ["url"]}, {"required": ["b"]}]}`, `{"url": "https://example.invalid/"}`),
)

var _ = DescribeTable("no arguments are made",
	func(property string) {
		_, ok := compile(requiring(property)).Arguments(false)
		Expect(ok).To(BeFalse())
	},
	Entry(nil, `false`),
	Entry(nil, `{"$ref": "#"}`),
	Entry(nil, `{"type": "string", "minLength": 1000000000}`),
	Entry(nil, `{"type": "array", "minItems": 1000000000}`),
	Entry(nil, `{"type": "array", "minItems": 99, "items": {"type": "array", "minItems": 99, "items": {"type": "array", "minItems": 99}}}`),
	Entry(nil, `{"type": "string", "pattern": "^[a-z]+\\.com$"}`),
)

var _ = It("adds optional properties only to the full set, except numbers with a default", func() {
	schema := compile(`{"properties": {"seconds": {"type": "number", "default": 30}, "limit": {"type": "integer"}, "never": false}}`)
	least, _ := schema.Arguments(false)
	full, _ := schema.Arguments(true)
	Expect(tree.Show([]any{least, full})).To(MatchJSON(`[{"seconds": 1}, {"seconds": 1, "limit": 1}]`))
})

var _ = DescribeTable("InvalidArguments",
	func(schema, want string) {
		Expect(tree.Show(compile(schema).InvalidArguments())).To(MatchJSON(want))
	},
	Entry(nil, `{"type": "object"}`, `[]`),
	Entry(nil, requiring(`{"type": "string"}`), `[{}, {"a": {"not": "a string"}}]`),
	Entry(nil, requiring(`{"type": "integer", "default": 2}`), `[{"a": "not a number"}]`),
	Entry(nil, requiring(`{"type": ["string", "object", "null"]}`), `[]`),
	Entry(nil, `{"properties": {"a": {"type": "boolean"}, "b": {"type": "number"}}}`, `[{"b": "not a number"}]`),
)
