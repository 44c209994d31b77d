package protocol_test

import (
	"runtime"
	"strings"
	"testing/iotest"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/protocol"
)

var _ = Describe("a block of content", func() {
	hello := protocol.TextContent("a\nb")

	DescribeTable("decodes alike from bytes and from a stream, and encodes as it came",
		func(block string, want protocol.Content) {
			list := "[" + block + " , " + block + "]"
			var whole, dripped []protocol.Content
			Expect(protocol.Unmarshal([]byte(list), &whole)).To(Succeed())
			Expect(json.UnmarshalRead(iotest.OneByteReader(strings.NewReader(list)), &dripped)).To(Succeed())
			Expect(whole).To(HaveExactElements(want, want))
			Expect(dripped).To(Equal(whole))
			Expect(protocol.Marshal(want)).To(WithTransform(jsontext.Value.String, MatchJSON(block)))
		},
		Entry("with its kind first", `{ "type": "text", "text": "a\nb" }`, hello),
		Entry("with its kind last", `{"text":"a\nb","type":"text"}`, hello),
		Entry("of an unknown kind", `{"type":"texture","text":[1]}`, protocol.Content{Type: "texture", Raw: []byte(`{"type":"texture","text":[1]}`)}),
		Entry("with blocks in it", `{"type":"tool_result","content":[{"type":"text","text":"a\nb"},{"type":"x"}]}`,
			protocol.Content{Type: protocol.ContentToolResult, Content: []protocol.Content{hello, {Type: "x", Raw: []byte(`{"type":"x"}`)}}}),
	)

	DescribeTable("is refused if a known kind has a member of the wrong shape",
		func(block string) {
			Expect(protocol.Unmarshal([]byte(block), new(protocol.Content))).To(MatchError(ContainSubstring("/text")))
		},
		Entry(nil, `{"type":"text","text":1}`),
		Entry(nil, `{"text":1,"type":"text"}`),
		Entry(nil, `{"type":"tool_result","content":[{"type":"text","text":1}]}`),
	)

	DescribeTable("allocates in proportion to its size, however deep it nests",
		func(open, innermost, end string, valid bool) {
			const depth = 4000
			text := []byte(strings.Repeat(open, depth) + innermost + strings.Repeat(end, depth))
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			err := protocol.Unmarshal(text, new(protocol.Content))
			runtime.ReadMemStats(&after)
			Expect(err == nil).To(Equal(valid))
			Expect(after.TotalAlloc - before.TotalAlloc).To(BeNumerically("<", 100*len(text)))
		},
		Entry("with the kinds last", `{"content":[`, `{"type":"text"}`, `],"type":"tool_result"}`, true),
		Entry("with unknown kinds", `{"type":"x","content":[`, `{"type":"x"}`, `]}`, true),
		Entry("with the kinds first", `{"type":"text","content":[`, `{"type":"text"}`, `]}`, true),
		Entry("with a flaw at the bottom", `{"type":"text","content":[`, `{"type":"text","text":1}`, `]}`, false),
	)
})
