package protocol_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/protocol"
)

var _ = Describe("Header mirroring", func() {
	DescribeTable("encodes and decodes", func(text, value string) {
		Expect(protocol.EncodeHeaderValue(text)).To(Equal(value))
		Expect(protocol.DecodeHeaderValue(value)).To(Equal(text))
	},
		Entry("plain text", "a b", "a b"),
		Entry("padding", " a", "=?base64?IGE=?="),
		Entry("what looks wrapped", "=?base64??=", "=?base64?PT9iYXNlNjQ/Pz0=?="),
	)

	It("finds nested annotations, and takes no property or default for one", func() {
		params, err := protocol.HeaderParams([]byte(`{"properties":{"x-mcp-header":{"default":{"x-mcp-header":""}},
			"a":{"properties":{"b":{"type":"integer","x-mcp-header":"B"}}}}}`))
		Expect(err).NotTo(HaveOccurred())
		Expect(params).To(Equal([]protocol.HeaderParam{{Name: "B", Path: []string{"a", "b"}}}))
		text, _ := params[0].Value([]byte(`{"a":{"b":4.2e1}}`))
		Expect(text).To(Equal("42"))
		_, present := params[0].Value([]byte(`{"a":{"b":null}}`))
		Expect(present).To(BeFalse())
	})

	DescribeTable("finds the type of a parameter that has no type keyword", func(keywords string) {
		Expect(protocol.HeaderParams([]byte(`{"properties":{"a":{"x-mcp-header":"A",` + keywords + `}}}`))).To(HaveLen(1))
	},
		Entry(nil, `"enum":["eu","us",null]`),
		Entry(nil, `"const":7`),
		Entry(nil, `"anyOf":[{"type":"string"},{"type":"null"}]`),
		Entry(nil, `"oneOf":[{"const":true},{"const":false}]`),
		Entry(nil, `"allOf":[{"$ref":"#/$defs/region"}]`),
	)

	DescribeTable("names the broken constraint", func(properties, want string) {
		_, err := protocol.HeaderParams([]byte(`{"properties":{` + properties + `}}`))
		Expect(err).To(MatchError(ContainSubstring(want)))
	},
		Entry("empty", `"a":{"type":"string","x-mcp-header":""}`, "is empty"),
		Entry("token", `"a":{"type":"string","x-mcp-header":"a:b"}`, "not an HTTP token"),
		Entry("type", `"a":{"type":"number","x-mcp-header":"A"}`, "type is not"),
		Entry("no type at all", `"a":{"x-mcp-header":"A"}`, "type is not"),
		Entry("a fraction among the values", `"a":{"enum":[1,1.5],"x-mcp-header":"A"}`, "type is not"),
		Entry("an object among the alternatives", `"a":{"anyOf":[{"type":"string"},{"type":"object"}],"x-mcp-header":"A"}`, "type is not"),
		Entry("place", `"a":{"anyOf":[{"type":"string","x-mcp-header":"A"}]}`, `"/properties/a/anyOf/0" is not on a property`),
		Entry("twice", `"a":{"type":"string","x-mcp-header":"A"},"b":{"type":"string","x-mcp-header":"a"}`, "ignoring case"),
	)
})
