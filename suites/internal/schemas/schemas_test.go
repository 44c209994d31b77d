package schemas_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/schemas"
)

func TestSchemas(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "schemas")
}

const draft7 = `"$schema": "http://json-schema.org/draft-07/schema#"`

func parse(text string) any {
	GinkgoHelper()
	value, err := tree.Parse([]byte(text))
	Expect(err).NotTo(HaveOccurred())
	return value
}

func compile(text string) *schemas.Schema {
	GinkgoHelper()
	return schemas.Compile(tree.AsObject(parse(text)), protocol.LatestModern)
}

func textsOf(problems []schemas.Problem) (texts []string) {
	for _, problem := range problems {
		texts = append(texts, problem.Text)
	}
	return texts
}

// doubling returns a schema that applies its last definition 2^60 times.
func doubling(keyword string) string {
	var defs strings.Builder
	for i := range 60 {
		fmt.Fprintf(&defs, `"d%d": {%q: [{"$ref": "#/$defs/d%[3]d"}, {"$ref": "#/$defs/d%[3]d"}]},`, i, keyword, i+1)
	}
	return `{"$ref": "#/$defs/d0", "$defs": {` + defs.String() + `"d60": {"type": "string"}}}`
}

var _ = DescribeTable("Validate",
	func(schema, value string, want ...string) {
		problems, judged := compile(schema).Validate(parse(value))
		Expect(judged).To(BeTrue())
		Expect(textsOf(problems)).To(HaveExactElements(want))
	},
	Entry("words each problem, in order",
		`{"required": ["z"], "additionalProperties": false, "properties": {"a b": {"items": {"type": "integer"}}, "n": {"minimum": 2}}}`,
		`{"a b": [1, "x"], "n": 1, "y": 0, "x": 0}`,
		`$ has "x", which additionalProperties forbids`, `$ has "y", which additionalProperties forbids`, `$ lacks the required "z"`,
		`$.n is 1, below the minimum of 2`, `$["a b"][1] is "x", not of type integer`),
	Entry("picks the alternative that is meant", `{"anyOf": [{"type": "null"}, {"required": ["a"]}]}`, `{}`, `$ lacks the required "a"`),
	Entry("joins the types of alternatives", `{"anyOf": [{"type": "null"}, {"type": "string"}]}`, `1`, `$ is 1, not of type null or string`),
	Entry("asserts no format", `{"format": "email"}`, `"x"`),
	Entry("asserts no format in draft-07", `{`+draft7+`, "items": {"format": "date"}}`, `["x"]`),
	Entry("knows lookahead", `{"pattern": "^(?!a)"}`, `"a"`, `$ is "a", which does not match ^(?!a)`),
	Entry("knows Unicode classes", `{"pattern": "^\\p{L}+$"}`, `"é"`),
	Entry("takes a sloppy escape", `{"pattern": "^a\\_b$"}`, `"a_b"`),
	Entry("follows recursion", `{"type": "array", "items": {"$ref": "#"}}`, `[[[1]]]`, `$[0][0][0] is 1, not of type array`),
	Entry("judges a large value", `{"items": {"type": "number"}}`, `[`+strings.Repeat("1,", 30_000)+`1]`),
)

var _ = DescribeTable("a schema that cannot be used judges nothing and gives no arguments",
	func(schema, value string) {
		_, judged := compile(schema).Validate(parse(value))
		Expect(judged).To(BeFalse())
		_, ok := compile(`{"required": ["a"], "properties": {"a": {"$ref": "inner"}}, "$defs": {"a": {"$id": "inner", ` + schema[1:] + `}}`).Arguments(true)
		Expect(ok).To(BeFalse())
	},
	Entry("invalid", `{"properties": []}`, `{}`),
	Entry("in an unknown dialect", `{"$schema": "https://dialect.invalid/"}`, `{}`),
	Entry("a cycle", `{"$ref": "#"}`, `{}`),
	Entry("exponential allOf", doubling("allOf"), `"a"`),
	Entry("exponential oneOf", doubling("oneOf"), `1`),
	Entry("a runaway pattern", `{"type": "string", "minLength": 60, "pattern": "^(\\w+\\w?)+\\1(?=!)"}`, `"`+strings.Repeat("a", 60)+`"`),
	Entry("a bad pattern", `{"pattern": "("}`, `"a"`),
	Entry("deep nesting", strings.Repeat(`{"not":`, 2000)+`{}`+strings.Repeat(`}`, 2000), `1`),
)

var _ = It("resolves no $ref to a URL or a file", func() {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	file := filepath.Join(GinkgoT().TempDir(), "schema.json")
	Expect(os.WriteFile(file, []byte(`{}`), 0o600)).To(Succeed())
	for _, target := range []string{server.URL, "file://" + filepath.ToSlash(file)} {
		for _, keyword := range []string{"$ref", "$schema"} {
			_, judged := schemas.Compile(map[string]any{keyword: target}, protocol.LatestModern).Validate(1.0)
			Expect(judged).To(BeFalse())
		}
	}
	Expect(requests.Load()).To(BeZero())
})

var _ = DescribeTable("Problems",
	func(revision protocol.Revision, schema string, want ...string) {
		problems, judged := schemas.Compile(tree.AsObject(parse(schema)), revision).Problems()
		Expect(judged).To(BeTrue())
		Expect(textsOf(problems)).To(HaveExactElements(want))
	},
	Entry(nil, protocol.Rev20241105, `{"properties": []}`, `$.properties is an array, not of type object`),
	Entry(nil, protocol.Rev20241105, `{"properties": {"a": {"required": false}}}`, `$.properties.a.required is false, not of type array`),
	Entry(nil, protocol.Rev20251125, `{"type": "int"}`, `$.type is "int", not one of ["array","boolean","integer","null","number","object","string"]`),
	Entry(nil, protocol.Rev20251125, `{"items": [{}]}`, `$.items is an array, not of type boolean or object`),
	Entry(nil, protocol.Rev20251125, `{`+draft7+`, "items": [{}]}`),
	Entry(nil, protocol.Rev20251125, `{`+draft7+`, "enum": [1, 1]}`),
	Entry(nil, protocol.Rev20250618, `{"items": [{}]}`),
	Entry(nil, protocol.Rev20250618, `{"minimum": 0, "exclusiveMinimum": true}`),
	Entry(nil, protocol.Rev20251125, `{"pattern": "(", "$ref": "https://other.invalid/"}`),
	Entry(nil, protocol.Rev20251125, `{"$ref": "#/x", "x": {"minLength": -1}}`, `$.x.minLength is -1, below the minimum of 0`),
	Entry(nil, protocol.Rev20251125, `{"$schema": 7}`, `$.$schema is 7, not of type string`),
)

var _ = DescribeTable("Unresolved",
	func(schema string, wantDangling, wantExternal []schemas.Ref) {
		dangling, external := compile(schema).Unresolved()
		Expect(dangling).To(Equal(wantDangling))
		Expect(external).To(Equal(wantExternal))
	},
	Entry("pointers, anchors and embedded documents resolve", `{"$id": "urn:x:root", "$defs": {"a/b c": {"$anchor": "here"},
		"e": {"$id": "https://e.invalid/e", "$defs": {"f": true}, "$ref": "#/$defs/f"}},
		"anyOf": [{"$ref": "#/$defs/a~1b%20c"}, {"$ref": "#here"}, {"$ref": "https://e.invalid/e"}]}`, nil, nil),
	Entry("data and property names are no references", `{"properties": {"$ref": {"default": {"$ref": "a.json"}}}}`, nil, nil),
	Entry("the others do not", `{"anyOf": [{"$ref": "#/$defs/a"}, {"$ref": "#nowhere"}, {"$ref": "a.json"}]}`,
		[]schemas.Ref{{Path: "$.anyOf[0].$ref", Target: "#/$defs/a"}, {Path: "$.anyOf[1].$ref", Target: "#nowhere"}},
		[]schemas.Ref{{Path: "$.anyOf[2].$ref", Target: "a.json"}}),
)
