package specdoc_test

import (
	"regexp"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/cmd/mcp-conform/internal/specdoc"
	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/htmlpage/htmltest"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites"
)

func builtIn() specdoc.Catalogue {
	return specdoc.Catalogue{Server: features.Server(), Client: features.Client(), Coverage: features.Coverage(), ClientCoverage: features.ClientCoverage(), Phrases: suites.Phrases()}
}

func pageOf(doc specdoc.Document) htmltest.Elements {
	GinkgoHelper()
	page, err := doc.HTML()
	Expect(err).NotTo(HaveOccurred())
	return htmltest.Parse(string(page))
}

func markdownOf(doc specdoc.Document) string {
	GinkgoHelper()
	text, err := doc.Markdown()
	Expect(err).NotTo(HaveOccurred())
	return string(text)
}

func headingsOf(doc specdoc.Document) []string {
	GinkgoHelper()
	return regexp.MustCompile(`(?m)^(##|####) .*`).FindAllString(markdownOf(doc), -1)
}

var _ = Describe("The review", func() {
	It("has every rule and every entry of the coverage, and no link that leads nowhere", func() {
		catalogue := builtIn()
		page, markdown := pageOf(catalogue.Review("")), markdownOf(catalogue.Review(""))
		var ids []string
		for _, rule := range slices.Concat(catalogue.Server, catalogue.Client) {
			ids = append(ids, rule.ID)
			Expect(markdown).To(ContainSubstring(rule.Gherkin+"\n````\n"), rule.ID)
		}
		Expect(page.Find("details").Having("data-level").Values("id")).To(Equal(ids))
		Expect(page.Find(".outcome", "tr").Having("data-item")).To(HaveLen(len(catalogue.Coverage) + len(catalogue.ClientCoverage)))
		Expect(regexp.MustCompile(`(?m)^\| \[`).FindAllString(markdown, -1)).To(HaveLen(len(catalogue.Coverage) + len(catalogue.ClientCoverage)))
		Expect(page.BrokenLinks()).To(BeEmpty())
	})

	It("keeps to one revision, in its rules, links and coverage", func() {
		page := pageOf(builtIn().Review(protocol.Rev20251125))
		Expect(page.Find("*").Values("data-revision")).To(HaveEach(ContainSubstring("2025-11-25")))
		Expect(page.Find("a").Values("href")).To(HaveEach(MatchRegexp(`^#|/specification/2025-11-25|/ext-apps/|/seps/`)))
		Expect(page.BrokenLinks()).To(BeEmpty())
		Expect(markdownOf(builtIn().Review(protocol.Rev20250618))).To(ContainSubstring("coverage is kept only for the newest revision"))
	})

	It("says what is left out and why, with its text as text", func() {
		doc := specdoc.Catalogue{Coverage: []features.Mapping{
			{Revision: protocol.Rev20251125, Page: "basic/index", Anchor: "meta", Lines: []int{3, 5}, Reason: features.Gap, Note: "<b> | _meta"},
		}}.Review("")
		Expect(pageOf(doc).Find(".outcome").Text()).To(Equal("1 Left out: could be checked, and is not Section Statements What basic#meta L3 L5 <b> | _meta"))
		sources := pageOf(doc).Find(".outcome", "td", "a").Values("href")
		const source = `^https://github\.com/modelcontextprotocol/modelcontextprotocol/blob/[0-9a-f]{40}/docs/specification/2025-11-25/basic/index\.mdx\?plain=1`
		Expect(sources).To(HaveExactElements(MatchRegexp(source+"#L3$"), MatchRegexp(source+"#L5$")))
		Expect(markdownOf(doc)).To(HaveSuffix(`| [basic#meta](https://modelcontextprotocol.io/specification/2025-11-25/basic#meta) | ` +
			`[L3](` + sources[0] + `), [L5](` + sources[1] + `) | \<b> \| \_meta |` + "\n"))
	})

	It("has a glossary of the phrases with help, by section", func() {
		doc := specdoc.Catalogue{Phrases: []suites.Phrase{
			{Section: "When", Text: "it {a|b}", Help: "Does <a>."},
			{Section: "Then", Text: "done", Help: "Is done."},
			{Section: "Given", Text: "without help"},
			{Section: "When", Text: "again", Help: "Repeats."},
		}}.Review("")
		Expect(pageOf(doc).Find(".glossary").Texts()).To(Equal([]string{
			"2 When Phrase Meaning it {a|b} Does <a>. again Repeats.", "1 Then Phrase Meaning done Is done.",
		}))
		Expect(markdownOf(doc)).To(ContainSubstring("### When\n\n| Phrase | Meaning |\n|---|---|\n| `it {a\\|b}` | Does \\<a>. |\n| `again` | Repeats. |\n\n### Then\n"))
	})

	It("shows a scenario after its background", func() {
		rule := features.Rule{Line: 9, Gherkin: "Scenario: s", Cases: []features.Case{{Steps: []features.Step{
			{Keyword: "Given", Text: "a", Line: 3, DocString: "{}"},
			{Keyword: "Given", Text: "b", Line: 7, Table: [][]string{{"x", "y"}}},
			{Keyword: "Then", Text: "c", Line: 10},
		}}}}
		Expect(specdoc.Source(rule)).To(Equal("Background:\n  Given a\n    \"\"\"\n    {}\n    \"\"\"\n  Given b\n    | x | y |\n\nScenario: s"))
	})
})

var _ = Describe("The diff", func() {
	const older, newer = protocol.Rev20251125, protocol.Rev20260728
	caseIn := func(text string, revisions ...protocol.Revision) features.Case {
		return features.Case{Scope: features.Scope{Revisions: revisions}, Steps: []features.Step{{Keyword: "Then", Text: text, Line: 1}}}
	}
	ruleOf := func(id string, cases ...features.Case) features.Rule {
		rule := features.Rule{ID: id, Cases: cases}
		for _, c := range cases {
			rule.Revisions = append(rule.Revisions, c.Revisions...)
		}
		return rule
	}
	catalogue := specdoc.Catalogue{
		Server: []features.Rule{
			ruleOf("stays", caseIn("a", older, newer)),
			ruleOf("written-twice", caseIn("a", older), caseIn("a", newer)),
			ruleOf("in-neither", caseIn("a", protocol.Rev20241105)),
			ruleOf("goes", caseIn("a", older)),
			ruleOf("changes", caseIn("kept", older, newer), caseIn("old", older), caseIn("new", newer)),
		},
		Client: []features.Rule{ruleOf("comes", caseIn("a", newer))},
	}

	It("lists the rules that come, go or change, in either direction", func() {
		Expect(headingsOf(catalogue.Diff(older, newer))).To(Equal([]string{
			"## Server rules that go", "#### goes", "## Server rules whose cases change", "#### changes", "## Client rules that come", "#### comes",
		}))
		Expect(headingsOf(catalogue.Diff(newer, older))[:2]).To(Equal([]string{"## Server rules that come", "#### goes"}))
	})

	It("shows only the cases that differ", func() {
		changed := pageOf(catalogue.Diff(older, newer)).Find(".rule")[1:2]
		Expect(changed.Find("h4").Texts()).To(Equal([]string{"Only in 2025-11-25", "Only in 2026-07-28"}))
		Expect(changed.Find("pre").Texts()).To(Equal([]string{"Then old", "Then new"}))
	})

	It("gives both places of a rule that moves", func() {
		rules := features.Server()
		i := slices.IndexFunc(rules, func(rule features.Rule) bool { return rule.ID == "stdout-only-messages" })
		doc := specdoc.Catalogue{Server: rules[i : i+1]}.Diff(older, newer)
		Expect(headingsOf(doc)).To(Equal([]string{"## Server rules that move", "#### stdout-only-messages"}))
		Expect(pageOf(doc).Find(".rule", "a").Values("href")).To(Equal([]string{rules[i].SpecURL(older), rules[i].SpecURL(newer)}))
		Expect(pageOf(builtIn().Diff(older, newer)).BrokenLinks()).To(BeEmpty())
	})
})
