package suites_test

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
	. "github.com/mcpconform/mcp-conform/suites/internal/testbed"
)

func baselineFrom(target reports.Target) *reports.Baseline {
	GinkgoHelper()
	baseline := new(reports.Baseline)
	Expect(baseline.Update(reportOn(target))).Error().NotTo(HaveOccurred())
	Expect(baseline.Entries).NotTo(BeEmpty())
	return baseline
}

// against returns the findings of target that baseline does not excuse, and the entries that are stale.
func against(baseline *reports.Baseline, target reports.Target) (fresh []reports.Finding, stale []reports.BaselineEntry) {
	GinkgoHelper()
	Expect(target.Problem).To(BeNil())
	report := reportOn(target)
	baseline.Apply(report)
	for _, result := range report.Targets[0].Results {
		fresh = append(fresh, slices.DeleteFunc(slices.Clone(result.Findings), func(f reports.Finding) bool { return f.Known })...)
	}
	return fresh, report.Targets[0].Stale
}

// afterChange takes a baseline of one server, and holds another to it.
func afterChange(options suites.Options, before, after fakeserver.Options) ([]reports.Finding, []reports.BaselineEntry) {
	GinkgoHelper()
	return against(baselineFrom(JudgeFake(features.HTTP, before, options)), JudgeFake(features.HTTP, after, options))
}

func answeringList(method, member string, entries ...string) fakeserver.Options {
	return reacting(method, `{"reply": {"`+member+`": [`+strings.Join(entries, ",")+`]}}`)
}

func offering(tools ...string) fakeserver.Options {
	return Scripted(`{"tools": [` + strings.Join(tools, ",") + `]}`)
}

// readOnly returns a tool that a run may call, and that takes one step.
func readOnly(name, step string, members ...string) string {
	return `{` + strings.Join(append(members, `"name": "`+name+`", "annotations": {"readOnlyHint": true}, "steps": [`+step+`]`), ",") + `}`
}

var _ = Describe("a baseline", func() {
	const (
		legacy, modern = protocol.LatestLegacy, protocol.LatestModern
		fine           = `{"text": "Done."}`
		noText         = `{"reply": {"content": [{"type": "text"}]}}`
		toolError      = `{"reply": {"content": [], "isError": true}}`
		badImage       = `{"type": "image", "data": "!", "mimeType": "image/png"}`
		hangs          = `{"wait": true}`
		logs           = `{"notify": {"method": "notifications/message", "params": {"level": "chatty", "data": 1}}}`
		typed          = `"outputSchema": {"type": "object", "additionalProperties": false,
			"properties": {"a": {"type": "string"}, "b": {"type": "string"}, "map": {"additionalProperties": {"type": "string"}}}}`
	)
	tools := func(entries ...string) fakeserver.Options { return answeringList("tools/list", "tools", entries...) }
	withProperties := func(properties string) fakeserver.Options {
		return tools(`{"name": "t", "inputSchema": {"type": "object", "properties": {` + properties + `}}}`)
	}
	nameless := func(description, argument string) string {
		return `{"description": "` + description + `", "inputSchema": {"type": "object", "properties": {"` + argument + `": {}}}}`
	}
	giving := func(blocks string) fakeserver.Options {
		return offering(readOnly("t", `{"reply": {"content": [`+blocks+`]}}`))
	}
	structured := func(content string) fakeserver.Options {
		return offering(readOnly("t", `{"structured": `+content+`}`, typed))
	}
	refusing := func(conditions ...string) fakeserver.Options {
		for i, when := range conditions {
			conditions[i] = `{"when": ` + when + `, "steps": [{"fail": {"code": -32500, "message": "no"}}]}`
		}
		return Scripted(`{"reactions": [` + strings.Join(conditions, ",") + `]}`)
	}
	level := func(name string) string { return `{"method": "logging/setLevel", "params": {"level": "` + name + `"}}` }
	twoChecks := OneScenario(`When the client calls the tool "t"
		Then the value at "$.structuredContent.a" is "right"
		And the value at "$.structuredContent.b" is "right"`)
	twoChecks.Revisions = []protocol.Revision{legacy}
	twoCalls := OneScenario(`When the client calls the tool "a"
		Then the call succeeds
		When the client calls the tool "b"
		Then the call succeeds`)

	DescribeTable("excuses one flaw, and not", Slow, func(options suites.Options, before, after fakeserver.Options) {
		fresh, _ := afterChange(options, before, after)
		Expect(fresh).NotTo(BeEmpty())
	},
		Entry("another member of the tool", only(legacy, "tools-list-shape"),
			tools(`{"name": "t", "description": null, "inputSchema": {"type": "object"}}`), tools(`{"name": "t", "description": null}`)),
		Entry("another member of the same type", only(legacy, "tools-list-shape"),
			tools(`{"name": "t", "description": null, "inputSchema": {"type": "object"}}`),
			tools(`{"name": "t", "description": null, "title": null, "inputSchema": {"type": "object"}}`)),
		Entry("another tool without a name", only(legacy, "tools-list-shape"),
			tools(nameless("One.", "a")), tools(nameless("One.", "a"), nameless("Two.", "a"))),
		Entry("another tool without a name, described alike", only(legacy, "tools-list-shape"),
			tools(nameless("One.", "a")), tools(nameless("One.", "a"), nameless("One.", "b"))),
		Entry("another resource without a URI", only(legacy, "resources-list-shape"),
			answeringList("resources/list", "resources", `{"name": "a"}`), answeringList("resources/list", "resources", `{"name": "a"}`, `{"name": "b"}`)),
		Entry("a block of another type beside it", only(legacy, "content-base64"), giving(badImage), giving(badImage+`, {"type": "audio", "data": "?", "mimeType": "audio/wav"}`)),
		Entry("a block of another type in its place", only(legacy, "tool-result-shape"),
			giving(`{"type": "image", "mimeType": "image/png"}`), giving(`{"type": "audio", "mimeType": "audio/wav"}`)),
		Entry("another argument of the prompt", only(legacy, "prompts-list-shape"),
			answeringList("prompts/list", "prompts", `{"name": "p", "arguments": [{"name": "a", "required": 1}]}`),
			answeringList("prompts/list", "prompts", `{"name": "p", "arguments": [{"name": "b", "required": 1}]}`)),
		Entry("another property of the schema", only(legacy, "tool-schema-array-items"),
			withProperties(`"a": {"type": "array"}`), withProperties(`"a": {"type": "array"}, "b": {"type": "array"}`)),
		Entry("another annotation", only(modern, "tool-header-annotation-valid"),
			withProperties(`"a": {"x-mcp-header": 1}`), withProperties(`"a": {"x-mcp-header": 1}, "b": {"x-mcp-header": 1}`)),
		Entry("another member of the output", only(legacy, "tool-output-matches-schema"), structured(`{"a": 1}`), structured(`{"a": 1, "b": 1}`)),
		Entry("another extra member of the output", only(legacy, "tool-output-matches-schema"), structured(`{"x": 1}`), structured(`{"x": 1, "y": 1}`)),
		Entry("another row of the examples", only(legacy, "logging-set-level"), refusing(level("debug")), refusing(level("debug"), level("alert"))),
		Entry("another method", only(legacy, "error-code-undefined"),
			refusing(`{"method": "prompts/get"}`), refusing(`{"method": "prompts/get"}`, `{"method": "resources/read"}`)),
		Entry("a result where there was a wrong error", only(legacy, "prompt-unknown-error"),
			refusing(`{"method": "prompts/get"}`), reacting("prompts/get", `{"reply": {"messages": []}}`)),
		Entry("a later check of a rule", only(modern, "method-unknown-404"),
			reacting("mcp-conform/unknown", `{"status": 404}`), reacting("mcp-conform/unknown", `{"status": 410}`)),
		Entry("an earlier step of a feature", twoChecks, structured(`{"a": "right", "b": ""}`), structured(`{"a": "", "b": "right"}`)),
		Entry("a later check of a feature", twoChecks, structured(`{"a": "", "b": "right"}`), structured(`{"a": "", "b": ""}`)),
		Entry("the same check after another call", twoCalls,
			offering(readOnly("a", fine), readOnly("b", toolError)), offering(readOnly("a", toolError), readOnly("b", fine))),
	)

	plain := func(name string) string { return readOnly(name, fine) }
	ignoringTasks := func(tools ...string) fakeserver.Options {
		return Scripted(`{"tools": [` + strings.Join(tools, ",") + `], "reactions": [
			{"when": {"method": "tools/call", "params": {"task": {}}}, "steps": [{"fail": {"code": -32603, "message": "no"}}]}]}`)
	}
	DescribeTable("still matches", Slow, func(options suites.Options, before, after fakeserver.Options) {
		fresh, stale := afterChange(options, before, after)
		Expect(fresh).To(BeEmpty())
		Expect(stale).To(BeEmpty())
	},
		Entry("a flaw in other words", only(legacy, "prompt-unknown-error"),
			reacting("prompts/get", `{"fail": {"code": 0, "message": "this"}}`), reacting("prompts/get", `{"fail": {"code": 0, "message": "that"}}`)),
		Entry("a nameless tool at another index", only(legacy, "tools-list-shape"), tools(`{}`), tools(`{"name": "t", "inputSchema": {"type": "object"}}`, `{}`)),
		Entry("nameless tools in another order", only(legacy, "tools-list-shape"),
			tools(nameless("One.", "a"), nameless("Two.", "b")), tools(nameless("Two.", "b"), nameless("One.", "a"))),
		Entry("a block at another index", only(legacy, "tool-result-shape"), offering(readOnly("t", noText)),
			offering(readOnly("t", `{"reply": {"content": [{"type": "text", "text": ""}, {"type": "text"}]}}`))),
		Entry("a flaw under a key that is data", only(legacy, "tool-output-matches-schema"), structured(`{"map": {"n-1": 1}}`), structured(`{"map": {"n-2": 1}}`)),
		Entry("a flaw of the server that another tool shows", only(legacy, "task-param-ignored"), ignoringTasks(plain("m")), ignoringTasks(plain("a"), plain("m"))),
	)

	It("holds nothing that a tool gave", func() {
		target := JudgeFake(features.HTTP, structured(`{"planted": 1, "map": {"planted": 1}, "a": ["planted"]}`), only(legacy, "tool-output-matches-schema"))
		Expect(fmt.Sprint(baselineFrom(target))).NotTo(ContainSubstring("planted"))
	})

	Describe("has no stale entry", func() {
		other := readOnly("other", `{"log": {"level": "info", "data": 1}}, {"structured": {}}`, typed)

		It("for a tool that times out, in any rule, or for what it would have logged", Slow, func() {
			options := only(legacy, "tool-callable", "tool-result-shape", "server-message-shape")
			disowned := readOnly("u", `{"fail": {"code": -32601, "message": "no"}}`)
			baseline := baselineFrom(JudgeFake(features.HTTP, offering(other, readOnly("t", logs+","+noText), disowned), options))
			Expect(baseline.Entries).To(HaveLen(3))
			options.Timeout = RunTimeout / 2
			_, stale := against(baseline, JudgeFake(features.HTTP, offering(other, readOnly("t", hangs), readOnly("u", hangs)), options))
			Expect(stale).To(BeEmpty())
		})

		DescribeTable("for a tool", Slow, func(rule, before, after string) {
			_, stale := afterChange(only(legacy, rule), offering(other, before), offering(other, after))
			Expect(stale).To(BeEmpty())
		},
			Entry("that may no longer be called", "tool-result-shape", readOnly("t", noText), `{"name": "t"}`),
			Entry("that only fails today", "tool-result-shape", readOnly("t", noText), readOnly("t", toolError)),
			Entry("that gives no output today", "tool-output-matches-schema", readOnly("t", fine, typed), readOnly("t", toolError, typed)),
		)

		It("for a step that did not run", func() {
			_, stale := afterChange(twoCalls, offering(plain("a"), readOnly("b", toolError)), offering(readOnly("a", toolError), readOnly("b", toolError)))
			Expect(stale).To(BeEmpty())
		})

		It("for a tool on a page that failed", func() {
			_, stale := afterChange(only(legacy, "tool-name-portable"), offering(plain("a"), plain("b"), plain("c.d")), Scripted(`{
				"tools": [{"name": "a"}, {"name": "b"}, {"name": "c.d"}],
				"reactions": [{"when": {"method": "tools/list", "nth": 2}, "steps": [{"fail": {"code": -32603, "message": "no"}}]}]}`))
			Expect(stale).To(BeEmpty())
		})

		It("for the resource of a template, if the templates cannot be listed", func() {
			const offer = `"resources": [{"uri": "note://today", "name": "n", "text": ""}], "templates": [{"uriTemplate": "note://days/{day}", "name": "d", "text": ""}]`
			_, stale := afterChange(only(legacy, "resource-contents-shape"),
				Scripted(`{`+offer+`, "reactions": [{"when": {"method": "resources/read", "name": "note://days/1"}, "steps": [{"reply": {}}]}]}`),
				Scripted(`{`+offer+`, "reactions": [{"when": {"method": "resources/templates/list"}, "steps": [{"fail": {"code": -32603, "message": "no"}}]}]}`))
			Expect(stale).To(BeEmpty())
		})

		It("when a tool is added to more than are sampled", func() {
			var many []string
			for i := range 102 {
				many = append(many, readOnly(fmt.Sprintf("t%03d", i), `{"fail": {"code": -32601, "message": "no"}}`))
			}
			before := offering(many...)
			slices.Reverse(many)
			after := offering(append(many, plain("a"))...)
			before.PageSize, after.PageSize = 200, 200
			fresh, stale := afterChange(only(legacy, "tool-callable"), before, after)
			Expect(fresh).To(BeEmpty())
			Expect(stale).To(BeEmpty())
		})
	})

	It("judges an audit by what the recording holds", func() {
		audit := func(server fakeserver.Options, steps string) reports.Target {
			options := OneScenario(steps)
			options.Revisions, options.Record = []protocol.Revision{legacy}, filepath.Join(GinkgoT().TempDir(), "run.jsonl")
			JudgeFake(features.HTTP, server, options)
			recording, err := readRecording(options.Record)
			Expect(err).NotTo(HaveOccurred())
			report, err := suites.Audit(context.Background(), "run.jsonl", recording, suites.Options{})
			Expect(err).NotTo(HaveOccurred())
			return report.Targets[0]
		}
		const callA, callB, list = "When the client calls the tool \"a\"\n", "When the client calls the tool \"b\"\n", "Given the tool \"b\" is listed\n"
		baseline := baselineFrom(audit(offering(readOnly("a", noText), plain("b")), callA))
		staleIn := func(server fakeserver.Options, steps string) []reports.BaselineEntry {
			_, stale := against(baseline, audit(server, steps))
			return stale
		}
		Expect(staleIn(offering(plain("a"), plain("b")), list+callB)).To(BeEmpty(), "not called")
		Expect(staleIn(offering(plain("b")), callB)).To(BeEmpty(), "removed, but no list shows it")
		Expect(staleIn(offering(plain("b")), list+callB)).To(HaveLen(1), "removed")
		Expect(staleIn(offering(plain("a"), plain("b")), callA)).To(HaveLen(1), "fixed")
	})

	DescribeTable("has a stale entry for", Slow, func(options suites.Options, before, after fakeserver.Options) {
		fresh, stale := afterChange(options, before, after)
		Expect(fresh).To(BeEmpty())
		Expect(stale).To(HaveLen(1))
	},
		Entry("a tool that is fixed", only(legacy, "tool-result-shape"), offering(readOnly("t", noText)), offering(plain("t"))),
		Entry("a tool that is removed", only(legacy, "tool-result-shape"), offering(readOnly("t", noText), plain("u")), offering(plain("u"))),
		Entry("the last such tool, though the rule then skips", only(legacy, "tool-output-matches-schema", "ping-answered"), structured(`{"a": 1}`), offering(plain("u"))),
		Entry("one of two flaws", only(legacy, "tool-output-matches-schema"), structured(`{"a": 1, "b": 1}`), structured(`{"a": 1}`)),
		Entry("one of two rows", only(legacy, "logging-set-level"), refusing(level("debug"), level("alert")), refusing(level("debug"))),
		Entry("one of two checks", twoChecks, structured(`{"a": "", "b": ""}`), structured(`{"a": "right", "b": ""}`)),
		Entry("a notification that is no longer sent", only(legacy, "server-method-known"),
			offering(readOnly("t", `{"notify": {"method": "notifications/odd"}}`), readOnly("u", logs)), offering(plain("t"), readOnly("u", logs))),
	)
})
