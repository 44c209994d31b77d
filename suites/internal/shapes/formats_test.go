package shapes_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/suites/internal/shapes"
)

// describeFormat specifies the strings that a format takes, and how the wording ends for those it refuses.
func describeFormat(kind shapes.Kind, flawsOf func(string) []shapes.Flaw, good []string, bad map[string]string) {
	Describe(string(kind), func() {
		It("takes what is valid", func() {
			for _, text := range good {
				Expect(flawsOf(text)).To(BeEmpty(), "%q", text)
			}
		})
		It("says what is wrong with the rest", func() {
			for text, ending := range bad {
				Expect(flawsOf(text)).To(ConsistOf(And(HaveField("Kind", kind), HaveField("Got", HaveSuffix(ending)))), "%q", text)
			}
		})
	})
}

func image(changes object) []shapes.Flaw {
	block := merged(object{"type": "image", "data": "", "mimeType": "image/png"}, changes)
	return shapes.Result(legacy, "tools/call", object{"content": []any{block}})
}

func inMeta(key string) func(string) []shapes.Flaw {
	return func(text string) []shapes.Flaw {
		flaws, _ := shapes.Params(modern, "notifications/tools/list_changed", object{"_meta": object{key: text}})
		return flaws
	}
}

// members returns a tracestate of that length.
func members(count int) (list string) {
	for i := range count {
		list += fmt.Sprintf("k%d=v,", i)
	}
	return list
}

var _ = Describe("Formats", func() {
	describeFormat(shapes.Base64, func(text string) []shapes.Flaw { return image(object{"data": text}) },
		[]string{"", "aGk=", "aGk", "aA", "+/+/", "aGVs\r\nbG8=\n", "aGVs\nbG8"},
		map[string]string{
			"data:image/png;base64,aGk=": "is a data: URL, not bare base64",
			"a-b_":                       `contains "-"`,
			"aG k":                       "contains a space",
			"aGVsb":                      "wrong length or padding",
			"aA==aA==":                   "wrong length or padding",
		})

	describeFormat(shapes.MIMEType, func(text string) []shapes.Flaw { return image(object{"mimeType": text}) },
		[]string{"image/svg+xml", "IMAGE/PNG", "audio/L16; rate=8000", "audio/webm;codecs=vp8,opus"},
		map[string]string{"": "not a media type", "png": "not a media type", "image/": "not a media type", "a/b/c": "not a media type"})

	describeFormat(shapes.URI, func(text string) []shapes.Flaw {
		flaws, _ := shapes.Params(oldest, "notifications/resources/updated", object{"uri": text})
		return flaws
	},
		[]string{
			"file:///a%20b", "file:///C:/a", "file:///résumé/日本", "urn:a:b", "notes://my%20note", "config://", "a:",
			"https://u:p@[::1]:80/a?b=/?#c/?", "x://[v1.a]/", "git+ssh://a_b", "data:image/png;base64,aGk=",
		},
		map[string]string{
			"": "has no scheme", "/a/b": "has no scheme", "1a:b": "has no scheme",
			"file:///a b": "contains a space", `C:\a`: `contains "\\"`, "a://b/{id}": `contains "{"`, "a:b\n": `contains "\n"`,
			"a:100%": "without two hex digits", "a:%4x": "without two hex digits",
			"a://b:c/": "malformed host or port", "a://[b]/": "malformed host or port",
			"a:b#c#d": `a second "#"`, "file:///[id]": "outside its host",
		})

	describeFormat(shapes.URITemplate, func(text string) []shapes.Flaw {
		return shapes.Result(oldest, "resources/templates/list", object{"resourceTemplates": []any{object{"name": "", "uriTemplate": text}}})
	},
		[]string{"a://b", "{+base}/é{/path*}{?a,b:9999}{&c}{#d}{.e}{;f}", "a:{b.c_1}", "a:{%41}%20", "a:it's"},
		map[string]string{
			"a:{b": "incomplete expression", "a:b}": "unacceptable character", "a:b c": "unacceptable character",
			"a:{}": "variable name", "a:{user-id}": "variable name", "a:{b..c}": "variable name", "a:{b?}": "variable name", "a:{{b}}": "variable name",
			"a:{b:path}": "(0, 9999]", "a:{b:0}": "(0, 9999]", "a:{b:10000}": "(0, 9999]", "a:{b:1*}": "value modifier", "a:{=b}": "(op-reserved)",
		})

	describeFormat(shapes.Timestamp, func(text string) []shapes.Flaw { return image(object{"annotations": object{"lastModified": text}}) },
		[]string{"2025-01-12T15:00:58Z", "2024-02-29T15:00:58.123456789-05:30"},
		map[string]string{
			"2025-01-12T15:00:58.123456": "has no time zone", "2025-01-12": "another form of ISO 8601", "2025-01-12 15:00:58Z": "another form of ISO 8601",
			"2025-01-12T15:00:58+0100": "another form of ISO 8601", "2025-01-12T15:00:58+24:00": "not ISO 8601", "2025-02-29T00:00:00Z": "does not exist",
		})

	describeFormat(shapes.Timestamp, func(text string) []shapes.Flaw {
		return shapes.Result(legacy, "tasks/get", object{"taskId": "t", "status": "working", "ttl": nil, "createdAt": text, "lastUpdatedAt": "2025"})
	},
		[]string{
			"2025-01-12T15:00:58Z", "2025-01-12T15:00:58.123456789+05:30", "2025-01-12T15:00:58", "2025-01-12t15:00:58,5z",
			"2025-01-12 15:00:58+0100", "2025-01-12T15:00-03", "20250112T150058Z", "2016-12-31T23:59:60Z",
			"2024-02-29", "2025-01", "2025-W02-7T10:00Z", "2025-012",
		},
		map[string]string{
			"": "not ISO 8601", "1736694058": "not ISO 8601", "Sun, 12 Jan 2025 15:00:58 GMT": "not ISO 8601",
			"2025-01-12T25:00:00Z": "not ISO 8601", "2025-01-12T15:00:58+00:00Z": "not ISO 8601",
			"2025-02-29T00:00:00Z": "does not exist", "2025-13-01": "does not exist",
		})

	const traceID, parentID = "-0af7651916cd43dd8448eb211c80319c", "-00f067aa0ba902b7"
	describeFormat(shapes.TraceContext, inMeta("traceparent"),
		[]string{"00" + traceID + parentID + "-01", "01" + traceID + parentID + "-00-later"},
		map[string]string{
			"": "lower-case hex", "00" + traceID + parentID + "-0A": "lower-case hex", "ff" + traceID + parentID + "-01": "version ff",
			"00" + traceID + parentID + "-01-later":            "after its flags",
			"00-" + strings.Repeat("0", 32) + parentID + "-01": "all zeros", "00" + traceID + "-0000000000000000-01": "all zeros",
		})

	describeFormat(shapes.TraceContext, inMeta("tracestate"),
		[]string{"", "a=1", "a=1 2 ,,\t1b@c=x:y;z", members(32)},
		map[string]string{"a": "in lower case", "A=1": "in lower case", "a=": "in lower case", "a=b=c": "in lower case", "a=1,a=2": "a key twice", members(33): "32 members"})

	describeFormat(shapes.TraceContext, inMeta("baggage"),
		[]string{"userId=a%20b", "a = , b=c=d;e;f = 1"},
		map[string]string{"a": "encoded values", "a=b c": "encoded values", "a=é": "encoded values", `{"a":1}`: "encoded values", "a=1,": "encoded values"})

	It("counts a value of another type as a bad trace context, from 2026-07-28", func() {
		params := parse(`{"_meta":{"baggage":{}}}`)
		flaws, _ := shapes.Params(modern, "notifications/tools/list_changed", params)
		Expect(flaws).To(ConsistOf(HaveField("Kind", shapes.TraceContext)))
		flaws, _ = shapes.Params(legacy, "notifications/tools/list_changed", params)
		Expect(flaws).To(BeEmpty())
	})

	describeFormat(shapes.MetaKey, func(key string) []shapes.Flaw { return shapes.Result(june, "ping", object{"_meta": object{key: nil}}) },
		[]string{"", "a", "1", "a_b-c.d", "com.example/", "com.ex-ample1/a", "openai/outputTemplate"},
		map[string]string{
			"_a": "begin and end with a letter or digit", "a b": "contains a space", "a/b/c": `contains "/"`,
			"/a": "joined by dots", "1a/b": "joined by dots", "a_b/c": "joined by dots", "a..b/c": "joined by dots",
		})

	It("has no naming rules before 2025-06-18", func() {
		Expect(shapes.Result(march, "ping", parse(`{"_meta":{"a b":1}}`))).To(BeEmpty())
	})
})
