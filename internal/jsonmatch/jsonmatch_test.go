package jsonmatch_test

import (
	"regexp"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/protocol"
)

func TestJSONMatch(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "jsonmatch")
}

func parse(text string) any {
	GinkgoHelper()
	value, err := jsonmatch.Parse([]byte(text))
	Expect(err).NotTo(HaveOccurred())
	return value
}

var _ = DescribeTable("Equal", func(a, b string, want bool) {
	Expect(jsonmatch.Equal(parse(a), parse(b))).To(Equal(want))
},
	Entry(nil, `1`, `1.0`, true),
	Entry(nil, `0.1`, `1e-1`, true),
	Entry(nil, `9007199254740993`, `9007199254740992`, false),
	Entry(nil, `9007199254740993`, `9007199254740993.0`, true),
	Entry(nil, `1e999`, `1e999`, true),
	Entry(nil, `1`, `"1"`, false),
	Entry(nil, `{"a":null}`, `{}`, false),
	Entry(nil, `"a"`, `["a"]`, false),
)

var _ = DescribeTable("Compare", func(value, pattern, where string) {
	if mismatch := jsonmatch.Compare(parse(value), parse(pattern)); where == "" {
		Expect(mismatch).To(BeNil())
	} else {
		Expect(mismatch).To(HaveField("Path", where))
	}
},
	Entry("more members", `{"a":1,"b":2}`, `{"a":1}`, ""),
	Entry("items in order", `[{"a":1,"b":2},{"c":3}]`, `[{"a":1},{}]`, ""),
	Entry("more items", `{"a":[1,2]}`, `{"a":[1]}`, "$.a"),
	Entry("another order", `[1,2]`, `[2,1]`, "$[0]"),
	Entry("null for null or absent", `{"a":null}`, `{"a":null,"b":null}`, ""),
	Entry("a zero value for null", `{"a":0}`, `{"a":null}`, "$.a"),
	Entry("absence for a zero value", `{}`, `{"a/b":""}`, `$["a/b"]`),
	Entry("no object", `{"a":null}`, `{"a":{}}`, "$.a"),
)

var _ = DescribeTable("A path", func(text, shown string, singular bool, want string) {
	path, err := jsonmatch.ParsePath(text)
	Expect(err).NotTo(HaveOccurred())
	values := []any{}
	for _, node := range path.Select(parse(`{"a":[{"id":1},{"id":2,"x-y":null}],"b.c":{"$ref":9007199254740993}}`)) {
		values = append(values, node.Value)
	}
	Expect(protocol.Marshal(values)).To(BeEquivalentTo(want))
	Expect(path.String()).To(Equal(shown))
	Expect(path.Singular()).To(Equal(singular))
},
	Entry(nil, "a[-1].x-y", "$.a[-1].x-y", true, `[null]`),
	Entry(nil, "$['b.c'].$ref", `$["b.c"].$ref`, true, `[9007199254740993]`),
	Entry(nil, "$.a[*].id", "$.a[*].id", false, `[1,2]`),
	Entry(nil, "$..id", "$..id", false, `[1,2]`),
	Entry(nil, "$.a[?@.id>1].id", "$.a[*].id", false, `[2]`),
	Entry(nil, "$.a[2]", "$.a[2]", true, `[]`),
)

var _ = Describe("Variables", func() {
	variables := func() jsonmatch.Variables {
		return jsonmatch.Variables{"id": parse(`9007199254740993`), "note": parse(`{"text":"a \"B\" ${id}"}`)}
	}
	DescribeTable("in JSON", func(text, want string) { Expect(variables().JSON(text)).To(Equal(want)) },
		Entry(nil, `{"a":"${id}","b":${id},"c":1.0}`, `{"a":9007199254740993,"b":9007199254740993,"c":1.0}`),
		Entry(nil, `["n-${id}","${id:text}"]`, `["n-9007199254740993","9007199254740993"]`),
		Entry(nil, `"<${note.text:swapcase}>"`, `"<A \"b\" ${ID}>"`),
		Entry(nil, `"${note.text}"`, `"a \"B\" ${id}"`),
		Entry(nil, `"${HOME} ${PORT:-80}"`, `"${HOME} ${PORT:-80}"`),
	)
	It("escapes a value in text", func() {
		Expect(jsonmatch.Variables{"a": "1.5"}.Text("^${a}$", regexp.QuoteMeta)).To(Equal(`^1\.5$`))
	})
	DescribeTable("refuses", func(text, want string) {
		_, err := variables().JSON(text)
		Expect(err).To(MatchError(ContainSubstring(want)))
	},
		Entry(nil, `"${id:shout}"`, "names no filter"),
		Entry(nil, `"x${note.title}"`, "no such part"),
	)
})
