package shapes_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/shapes"
)

// lines words each flaw as "kind | entry | got | expected".
func lines(flaws []shapes.Flaw) []string {
	out := []string{}
	for _, f := range flaws {
		out = append(out, strings.Join(slices.DeleteFunc([]string{string(f.Kind), f.Entry, f.Got, f.Expected},
			func(part string) bool { return part == "" }), " | "))
	}
	return out
}

func toolList(count int, inputSchema any) object {
	tools := make([]any, count)
	for i := range tools {
		tools[i] = object{"name": fmt.Sprint("t", i), "description": "A tool.", "inputSchema": inputSchema}
	}
	return object{"tools": tools}
}

var _ = Describe("Result", func() {
	DescribeTable("words flaws for people",
		func(rev protocol.Revision, method, result string, want ...string) {
			Expect(lines(shapes.Result(rev, method, parse(result)))).To(HaveExactElements(want))
		},
		Entry("a missing member", legacy, "tools/call", `{"content":[{"type":"image","data":""}]}`,
			`structure | content[0] is an image without mimeType | a string`),
		Entry("null for absent", legacy, "tools/list", `{"tools":null,"nextCursor":null}`,
			`structure | nextCursor is null | a string`, `structure | tools is null | an array`),
		Entry("an invented content type", march, "tools/call", `{"content":[{"type":"json"}]}`,
			`structure | content[0].type is "json" | "text", "image", "audio" or "resource"`),
		Entry("a content type of a later revision", oldest, "tools/call", `{"content":[{"type":"audio"}]}`,
			`structure | content[0].type is "audio", which 2024-11-05 does not have (it came in 2025-03-26) | "text", "image" or "resource"`),
		Entry("members that are unknown or later", oldest, "tools/call", `{"content":[],"structuredContent":5,"resultType":1,"x":null}`),
		Entry("a tool, by name", legacy, "tools/list", `{"tools":[{"name":"a","inputSchema":{"type":"object","properties":{"b c":true}}},{}]}`,
			`structure | tool "a" | inputSchema.properties["b c"] is true | an object`,
			`structure | tools[1].name is missing | a string`, `structure | tools[1].inputSchema is missing | an object`),
		Entry("a prompt, by name", june, "prompts/list", `{"prompts":[{"name":"a\n","arguments":[{}]}]}`,
			`structure | prompt "a\n" | arguments[0] is an argument without name | a string`),
		Entry("a resource, by URI", june, "resources/list", `{"resources":[{"uri":"a:b","name":"","size":1234567.5}]}`,
			`structure | resource "a:b" | size is 1234567.5 | an integer`),
		Entry("a template, by template", june, "resources/templates/list", `{"resourceTemplates":[{"uriTemplate":"a:{b}"}]}`,
			`structure | template "a:{b}" | name is missing | a string`),
		Entry("empty contents", june, "resources/read", `{"contents":[{"uri":"a:b"}]}`,
			`structure | contents[0] has neither text nor blob | text or blob`),
		Entry("a long value", june, "tools/call", `{"content":"`+strings.Repeat("é", 99)+`"}`,
			`structure | content is "`+strings.Repeat("é", 60)+`…" | an array`),
		Entry("too many completions", oldest, "completion/complete", `{"completion":{"values":[""`+strings.Repeat(`,""`, 100)+`]}}`,
			`structure | completion.values has 101 items | at most 100 items`),
		Entry("no resultType, and bad cache hints", modern, "tools/list", `{"cacheScope":""}`,
			`result-type | resultType is missing | a string`, `cache-hint | ttlMs is missing | an integer, 0 or more`,
			`cache-hint | cacheScope is "" | "public" or "private"`, `structure | tools is missing | an array`),
		Entry("an embedded request", modern, "tools/call", `{"resultType":"input_required","inputRequests":{"a":{"method":"elicitation/create"}}}`,
			`structure | inputRequests.a.params is missing | an object`),
		Entry("an extension's result", modern, "tools/call", `{"resultType":"task"}`),
		Entry("a _meta of the wrong type, once", modern, "subscriptions/listen", `{"resultType":"complete","_meta":1}`,
			`structure | _meta is 1 | an object`),
		Entry("an extension without a prefix", modern, "server/discover",
			`{"resultType":"complete","ttlMs":0,"cacheScope":"public","supportedVersions":[],"capabilities":{"extensions":{"ui":{}}}}`,
			`meta-key | capabilities.extensions has the key "ui", which has no prefix | an id such as com.example/my-extension`),
		Entry("a method the revision lacks", modern, "ping", `{}`),
	)

	It("lists every bad entry of a few hundred, and stops at 2000 flaws", func() {
		Expect(shapes.Result(legacy, "tools/list", toolList(900, nil))).To(HaveLen(900))
		flaws := shapes.Result(legacy, "tools/list", toolList(10_000, nil))
		Expect(flaws).To(HaveLen(2000))
		Expect(flaws[1999].Entry).To(Equal(`tool "t1999"`))
	})

	It("orders the members of a map by name", func() {
		schema := parse(`{"type":"object","properties":{"e":1,"b":1,"d":1,"a":1,"c":1,"g":1,"f":1}}`)
		got := lines(shapes.Result(legacy, "tools/list", toolList(1, schema)))
		Expect(got).To(HaveLen(7))
		Expect(slices.IsSorted(got)).To(BeTrue())
	})
})

var _ = Describe("Other messages", func() {
	It("tells absent params from empty ones", func() {
		flaws, _ := shapes.Params(june, "notifications/resources/updated", nil)
		Expect(lines(flaws)).To(ConsistOf(`structure | params is missing | an object`))
		flaws, _ = shapes.Params(june, "notifications/resources/updated", object{})
		Expect(lines(flaws)).To(ConsistOf(`structure | uri is missing | a string`))
	})

	It("defines no server requests in 2026-07-28", func() {
		_, defined := shapes.Params(modern, "roots/list", nil)
		Expect(defined).To(BeFalse())
	})

	It("checks a new task in the one revision that has them", func() {
		Expect(lines(shapes.TaskCreated(legacy, object{}))).To(ConsistOf(`structure | task is missing | an object`))
		Expect(shapes.TaskCreated(june, object{})).To(BeEmpty())
	})

	It("checks error data where the revision prescribes it", func() {
		Expect(lines(shapes.ErrorData(modern, -32022, nil))).To(ConsistOf(`structure | data is missing | an object`))
		Expect(lines(shapes.ErrorData(legacy, -32042, object{}))).To(ConsistOf(`structure | data.elicitations is missing | an array`))
		Expect(shapes.ErrorData(legacy, -32022, nil)).To(BeEmpty())
		Expect(shapes.ErrorData(modern, -32602, nil)).To(BeEmpty())
	})
})

func BenchmarkTenThousandTools(b *testing.B) {
	text := object{"type": "string"}
	list := toolList(10_000, object{"type": "object", "properties": object{"a": text, "b": text, "c": text}, "required": []any{"a"}})
	for b.Loop() {
		if flaws := shapes.Result(legacy, "tools/list", list); flaws != nil {
			b.Fatal(flaws)
		}
	}
}
