package specdoc_test

import (
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/cmd/mcp-conform/internal/specdoc"
	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites"
)

var _ = Describe("The shapes", func() {
	const hasShape = " has the shape that the revision defines"
	reviewOf := func(subject string, revision protocol.Revision) specdoc.Document {
		scope := features.Scope{Revisions: protocol.Revisions()}
		only := features.Case{Scope: scope, Steps: []features.Step{{Keyword: "Then", Text: subject + hasShape, Line: 1}}}
		return specdoc.Catalogue{Server: []features.Rule{{ID: "shaped", Scope: scope, Cases: []features.Case{only}}}}.Review(revision)
	}

	DescribeTable("are linked from their rule", func(subject string, revision protocol.Revision, names ...string) {
		page := pageOf(reviewOf(subject, revision))
		Expect(page.Find(".fields", "a").Texts()).To(Equal(names))
		Expect(page.BrokenLinks()).To(BeEmpty())
	},
		Entry("a result", `every result of "prompts/get"`, protocol.Revision(""), "Result of prompts/get"),
		Entry("a call, or its task", `every result of "tools/call"`, protocol.Rev20251125, "Result of tools/call", "Result of a call that runs as a task"),
		Entry("the end of a task", `every result of "tasks/result"`, protocol.Revision(""), "Result of tools/call"),
		Entry("a request for input", "every result that asks for input", protocol.Revision(""), "Result that asks for input"),
		Entry("the server's own messages", "every request or notification", protocol.Rev20241105,
			"Message ping", "Message roots/list", "Message sampling/createMessage",
			"Message notifications/cancelled", "Message notifications/progress", "Message notifications/message",
			"Message notifications/tools/list_changed", "Message notifications/prompts/list_changed",
			"Message notifications/resources/list_changed", "Message notifications/resources/updated"),
	)

	It("say in which revisions a field differs", func() {
		Expect(markdownOf(reviewOf("every request or notification", ""))).To(ContainSubstring(
			"| `params.requestId` | a string or an integer | no | 2025-11-25 |\n" +
				"| `params.requestId` | a string or an integer | yes | 2024-11-05 2025-03-26 2025-06-18 2026-07-28 |\n" +
				"| `params.reason` | a string | no |  |\n"))
	})

	It("keep to one revision, with formats and conditions", func() {
		markdown := markdownOf(reviewOf(`every result of "tools/call"`, protocol.Rev20241105))
		Expect(markdown).To(ContainSubstring("| `content` | an array, each item: [Content block](#shape.content-block) | yes |\n"))
		Expect(markdown).To(ContainSubstring("| `data` | a string: base64 | yes | type is \"image\" |\n"))
		Expect(markdown).NotTo(Or(ContainSubstring("audio"), ContainSubstring("Only in")))
	})

	It("are there for every built-in step that speaks of one", func() {
		steps := 0
		for _, rule := range features.Server() {
			for _, c := range rule.Cases {
				for _, step := range c.Steps {
					if !strings.Contains(step.Text, hasShape) {
						continue
					}
					steps++
					Expect(c.Revisions).To(ContainElement(Satisfy(func(r protocol.Revision) bool { return suites.ShapesOf(step.Text, r) != nil })), step.Text)
				}
			}
		}
		Expect(steps).NotTo(BeZero())
	})

	It("each stand once in the Markdown, where the links lead", func() {
		markdown := markdownOf(builtIn().Review(""))
		links := regexp.MustCompile(`\(#(shape\.[^)]*)\)`).FindAllStringSubmatch(markdown, -1)
		Expect(links).NotTo(BeEmpty())
		for _, link := range links {
			Expect(strings.Count(markdown, `<a id="`+link[1]+`">`)).To(Equal(1), link[1])
		}
	})
})
