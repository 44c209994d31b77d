package reports_test

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/reports"
)

const markup = "\n```\n` </details></script><planted a=\"b\">]]>\"/><planted/> [x](https://planted.invalid) | **planted** ``"

// rendered returns what a Markdown renderer that lets HTML through makes of text.
func rendered(text string) string {
	GinkgoHelper()
	var out strings.Builder
	Expect(goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe())).Convert([]byte(text), &out)).To(Succeed())
	return out.String()
}

func expectNoMarkup(format reports.Format, out string) {
	GinkgoHelper()
	switch format {
	case reports.Terminal:
		return
	case reports.JSON, reports.Cucumber:
		Expect(jsontext.Value(out).IsValid()).To(BeTrue())
		return
	case reports.SARIF:
		Expect(jsontext.Value(out).IsValid()).To(BeTrue())
		Expect(out).NotTo(MatchRegexp(`"text": .*\]\(`))
		return
	case reports.JUnit:
		for decoder := xml.NewDecoder(strings.NewReader(out)); ; {
			_, err := decoder.Token()
			if errors.Is(err, io.EOF) {
				break
			}
			Expect(err).NotTo(HaveOccurred())
		}
	case reports.Markdown:
		out = rendered(out)
	}
	Expect(out).NotTo(MatchRegexp(`<planted|<strong>planted|href="https://planted`))
}

var _ = Describe("Every format", func() {
	for _, format := range reports.Formats() {
		Describe(string(format), func() {
			DescribeTable("keeps server text as text", func(verbose bool) {
				text := hostile + "\xff\ufffe" + markup
				report := reportFullOf(text)
				known := flawed("e", text)
				known.Known, known.Findings[0].Known, known.Findings[0].Reason = true, true, text
				report.Targets[0].Results = append(report.Targets[0].Results, known)
				report.Targets[0].Stale = []reports.BaselineEntry{{Rule: "d", Subject: text, Reason: text}}
				report.Targets = append(report.Targets, report.Targets[0])

				out := written(report, format, reports.Options{Verbose: verbose})
				Expect(utf8.ValidString(out)).To(BeTrue())
				Expect(out).NotTo(MatchRegexp(`[^\P{C}\n\t]|\p{Zl}|\x{fffe}`))
				Expect(out).NotTo(MatchRegexp(`(?m)^\s*::error|##\w*\[`))
				Expect(out).To(And(ContainSubstring(`\u001b[2J`), ContainSubstring("planted")))
				expectNoMarkup(format, out)
			}, Entry("in short", false), Entry("when verbose", true))

			It("shows a problem", func() {
				report := reportOf()
				report.Targets[0].Problem = &reports.Problem{Cause: "the server died", Try: "run it by hand", Output: "no database"}
				Expect(written(report, format, reports.Options{})).To(And(
					ContainSubstring("the server died"), ContainSubstring("it by hand"), ContainSubstring("no database")))
			})

			It("shows a known finding with its reason, and a stale entry", func() {
				report, kept := reportOf(flawed("a", "old-tool"), resultOf("b", reports.Pass, "")), entry("a", "old-tool")
				kept.Reason = "clients rely on it"
				baselineOf(kept, entry("b", "mended-tool")).Apply(report)
				Expect(written(report, format, reports.Options{Unfolded: true})).To(And(MatchRegexp(`(?i)\bknown`), MatchRegexp(`(?i)stale`),
					ContainSubstring("old-tool"), ContainSubstring("clients rely on it"), ContainSubstring("mended-tool")))
			})
		})
	}
})

var _ = DescribeTable("Release notes keep server text as text", func(text string) {
	report := reportFullOf(text)
	report.Targets[0].Stale = []reports.BaselineEntry{{Rule: "d", Subject: text}}
	out := written(report, reports.Markdown, reports.Options{ReleaseNotes: true})
	Expect(out).To(And(ContainSubstring("## Stale entries"), ContainSubstring("## Breaking changes"), ContainSubstring("## Compatible changes"), ContainSubstring("planted")))
	Expect(out).NotTo(MatchRegexp(`[^\P{C}\n\t]|\p{Zl}|(?m)^\s*::error|##\w*\[`))
	expectNoMarkup(reports.Markdown, out)
},
	Entry("in quotes", strconv.Quote(hostile+markup)),
	Entry("in quotes that were cut", strconv.Quote(markup)[:len(markup)]),
	Entry("without quotes", hostile+markup),
)

func oneOfEach() *reports.Report {
	warning := flawed("warned", "")
	warning.Verdict, warning.Level = reports.Warn, features.Should
	skipped := resultOf("skipped", reports.Skip, "no tools")
	skipped.Steps = []reports.Step{{Keyword: "Given", Verdict: reports.Pass}, {Keyword: "Given", Verdict: reports.Skip}}
	report := reportOf(endedSession(), warning, flawed("old", ""), resultOf("unjudged", reports.Error, "no reply"), resultOf("passed", reports.Pass, ""), skipped)
	baselineOf(entry("old", ""), entry("passed", "")).Apply(report)
	return report
}

var _ = DescribeTable("The totals are the same", func(format reports.Format) {
	Expect(written(oneOfEach(), format, reports.Options{})).To(ContainSubstring("1 fail · 1 warn · 1 stale · 1 known · 1 error · 1 pass · 1 skip"))
}, EntryDescription("in %s"), Entry(nil, reports.Terminal), Entry(nil, reports.Markdown), Entry(nil, reports.JUnit), Entry(nil, reports.SARIF))

var _ = DescribeTable("The Cucumber report passes only a pass, and fails what the gate does", func(failOn features.Level, warned string) {
	var read []struct {
		Elements []struct {
			Name  string
			Steps []struct{ Result struct{ Status string } }
		}
	}
	out := written(oneOfEach(), reports.Cucumber, reports.Options{FailOn: failOn})
	Expect(json.Unmarshal([]byte(out), &read, json.MatchCaseInsensitiveNames(true))).To(Succeed())
	statuses := map[string]string{}
	for _, feature := range read {
		for _, scenario := range feature.Elements {
			rule, _, _ := strings.Cut(scenario.Name, ":")
			for _, step := range scenario.Steps {
				statuses[rule] = strings.TrimSpace(statuses[rule] + " " + step.Result.Status)
			}
		}
	}
	Expect(statuses).To(Equal(map[string]string{
		"session-ended-404": "passed failed", "warned": warned, "old": "skipped", "unjudged": "failed",
		"passed": "passed", "skipped": "passed skipped", "baseline-stale": "failed",
	}))
}, Entry("on must", features.Must, "skipped"), Entry("on should", features.Should, "failed"))

var _ = Describe("The Markdown report", func() {
	It("unfolds only what fails the chosen gate", func() {
		Expect(written(oneOfEach(), reports.Markdown, reports.Options{})).To(And(
			HavePrefix("## mcp-conform: FAILED\n"), ContainSubstring("<summary>1 warn</summary>"), Not(ContainSubstring("#### `warned`"))))
		Expect(written(oneOfEach(), reports.Markdown, reports.Options{FailOn: features.Should})).To(ContainSubstring("#### `warned`"))
	})

	It("fits a job summary, and says what it left out", func() {
		report := reportOf()
		for i := range 12 {
			report.Targets[0].Results = append(report.Targets[0].Results, resultOf(fmt.Sprint("rule-", i), reports.Fail, strings.Repeat("x", 90_000)))
		}
		out := written(report, reports.Markdown, reports.Options{})
		Expect(len(out)).To(BeNumerically("<", 1<<20))
		Expect(rendered(out)).To(And(ContainSubstring("12 fail"), ContainSubstring("<strong>Left out to fit a job summary: 1 section.")))
	})
})
