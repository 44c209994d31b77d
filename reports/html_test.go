package reports_test

import (
	"crypto/sha256"
	"encoding/base64"
	"reflect"
	"strings"
	"unicode/utf8"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/htmlpage/htmltest"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
)

func pageOf(report *reports.Report, options reports.Options) htmltest.Elements {
	GinkgoHelper()
	return htmltest.Parse(written(report, reports.HTML, options))
}

// fillText sets every string under value, so that a new field of the model is tried too.
func fillText(value reflect.Value, text string) {
	switch value.Kind() {
	case reflect.String:
		if value.Type() != reflect.TypeFor[reports.Verdict]() {
			value.SetString(text)
		}
	case reflect.Pointer:
		fillText(value.Elem(), text)
	case reflect.Slice:
		for i := range value.Len() {
			fillText(value.Index(i), text)
		}
	case reflect.Struct:
		for _, field := range value.Fields() {
			fillText(field, text)
		}
	}
}

var _ = Describe("The HTML report", func() {
	var defaults reports.Options

	DescribeTable("starts with a verdict that agrees with the exit code",
		func(verdict reports.Verdict, level, failOn features.Level, want string) {
			result := resultOf("a", verdict, "")
			result.Level = level
			Expect(pageOf(reportOf(result), reports.Options{FailOn: failOn}).Find(".verdict").Text()).To(HavePrefix(want))
		},
		Entry(nil, reports.Fail, features.Must, features.Must, "Failed 1 rule broken at level must."),
		Entry(nil, reports.Warn, features.Should, features.Must, "Passed No finding at level must."),
		Entry(nil, reports.Warn, features.Should, features.Should, "Failed 1 rule broken at level should or stronger."),
		Entry(nil, reports.Error, features.Must, features.Must, "Incomplete"),
	)

	It("opens a finding, with what to do about it, its steps and its exchange in order", func() {
		page := pageOf(reportOf(endedSession(), resultOf("b", reports.Pass, "")), defaults)
		Expect(page.Find(".rule", "summary", ".name", "code").Texts()).To(Equal([]string{"session-ended-404", "b"}))
		finding := page.Find(".rule").Having("open")
		Expect(finding.Find("dd").Texts()).To(Equal([]string{
			"HTTP 404", "HTTP 400", "Only 404 starts a new session.", "Answer 404.", "https://spec.invalid/#sessions", "mcp-conform run --demo",
		}))
		Expect(finding.Find("a").Values("href")).To(Equal([]string{"https://spec.invalid/#sessions"}))
		Expect(finding.Find(".steps", "li").Texts()).To(Equal([]string{"✓ Given a session", "✕ Then the HTTP status is 404"}))
		Expect(finding.Find(".sequence", "li").Texts()).To(HaveExactElements(
			"Client: DELETE /mcp Accept: application/json Mcp-Session-Id: 5f1c0a77",
			"Server: HTTP 200",
			And(HavePrefix("Client: POST /mcp ping "), HaveSuffix(`"method":"ping"}`)),
			`Server: HTTP 400 Content-Type: application/json {"error":1}`,
		))
	})

	It("shows a result that several revisions share once, with the exchange of each", func() {
		older := endedSession()
		older.Revision, older.Evidence = protocol.Rev20250618, []reports.Exchange{{Request: "GET /older"}}
		page := pageOf(reportOf(older, endedSession()), defaults)
		Expect(page.Find(".rule")).To(HaveLen(1))
		Expect(page.Find(".counts", "span").Texts()).To(Equal([]string{"2 fail"}))
		Expect(page.Find(".run").Texts()).To(HaveExactElements(
			And(ContainSubstring("2025-11-25"), ContainSubstring("DELETE /mcp")),
			And(ContainSubstring("2025-06-18"), ContainSubstring("GET /older")),
		))
	})

	It("labels replies, in events and on stdio too", func() {
		result := resultOf("a", reports.Pass, "")
		result.Evidence = []reports.Exchange{{Received: []string{
			"event: message\ndata: {\"result\":{}}", `{"error":{"code":-32601}}`, `{"method":"notifications/progress"}`, "a banner",
		}}}
		Expect(pageOf(reportOf(result), defaults).Find(".received", "b").Texts()).To(Equal([]string{"result", "error -32601", "notifications/progress", ""}))
	})

	It("has a grid that counts each verdict under its own mark, the worst first, and never a skip as a pass", func() {
		older := resultOf("a", reports.Pass, "")
		older.Revision = protocol.Rev20250618
		skipped := resultOf("c", reports.Skip, "no prompts")
		skipped.Topic = "Prompts"
		page := pageOf(reportOf(older, resultOf("a", reports.Pass, ""), endedSession(), resultOf("b", reports.Skip, "no id"), skipped), defaults)
		Expect(page.Find(".grid", "tr").Texts()).To(Equal([]string{"Topic 2025-06-18 2025-11-25", "Sessions ✓ 1 ✕ 1 ✓ 1", "Prompts –"}))
		Expect(page.Find(".counts", "span").Texts()).To(Equal([]string{"1 fail", "2 pass", "2 skip"}))
		Expect(page.Find(".rule").Values("data-verdict")).To(Equal([]string{"fail", "pass", "skip", "skip"}))
		Expect(page.Find(".rule").Texts()[3]).To(ContainSubstring("no prompts"))
		Expect(page.BrokenLinks()).To(BeEmpty())
	})

	It("shows known findings and stale entries", func() {
		report := reportOf(endedSession(), resultOf("fixed", reports.Pass, ""))
		baseline := reports.Baseline{Entries: []reports.BaselineEntry{{Rule: "session-ended-404", Revision: protocol.Rev20251125, Reason: "the SDK does it"}}}
		baseline.Apply(report)
		page := pageOf(report, defaults)
		Expect(page.Find(".verdict").Text()).To(HavePrefix("Passed No new finding"))
		Expect(page.Find(".results", ".known", ".flaw").Text()).To(HaveSuffix("Known the SDK does it"))

		baseline.Entries = append(baseline.Entries, reports.BaselineEntry{Rule: "fixed", Revision: protocol.Rev20251125, Subject: `tool "a"`})
		baseline.Apply(report)
		page = pageOf(report, defaults)
		Expect(page.Find(".verdict").Text()).To(HavePrefix("Failed The baseline is out of date."))
		Expect(page.Find(".counts", "span").Texts()).To(Equal([]string{"1 stale", "1 known", "1 pass"}))
		Expect(page.Find(".results", ".stale").Text()).To(And(ContainSubstring(`fixed tool "a"`), ContainSubstring("--update-baseline")))
	})

	It("gives each server its own verdict, and a dead one its diagnosis", func() {
		report := reportOf(endedSession())
		report.Targets = append(report.Targets, reportOf(resultOf("a", reports.Pass, "")).Targets[0],
			reports.Target{Name: "db", Problem: &reports.Problem{Cause: "it exited", Try: "run it alone", Output: "no DATABASE_URL\n"}})
		page := pageOf(report, defaults)
		Expect(page.Find(".targets", ".badge").Texts()).To(Equal([]string{"Failed", "Passed", "Incomplete"}))
		Expect(page.Find(".problem").Text()).To(Equal("Problem it exited Output no DATABASE_URL Try Run it alone"))
		Expect(page.BrokenLinks()).To(BeEmpty())
	})

	It("allows its own style and script and nothing else, and hides only the filters without the script", func() {
		page := pageOf(reportOf(endedSession()), defaults)
		hash := func(tag string) string {
			Expect(page.Find(tag)).To(HaveLen(1))
			sum := sha256.Sum256([]byte(page.Find(tag)[0].FirstChild.Data))
			return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
		}
		Expect(page.Find("meta").Having("http-equiv").Values("content")).To(Equal([]string{
			"default-src 'none'; style-src " + hash("style") + "; script-src " + hash("script") + "; img-src data:; base-uri 'none'; form-action 'none'",
		}))
		Expect(page.Find("*").Having("src")).To(BeEmpty())
		Expect(page.Find("*").Having("style")).To(BeEmpty())
		Expect(page.Find("*").Having("hidden").Values("id")).To(Equal([]string{"filters"}))
	})

	DescribeTable("keeps every text as text", func(targets int) {
		filled := func(text string) *reports.Report {
			report := reportFullOf("")
			target := &report.Targets[0]
			target.Stale = []reports.BaselineEntry{{}}
			target.Results[0].Findings[0].Known = true
			for range targets - 1 {
				report.Targets = append(report.Targets, report.Targets[0])
			}
			fillText(reflect.ValueOf(report), text)
			return report
		}
		const markup = `"'></pre></title></option><script>1</script><img src=x>`
		out := written(filled("javascript:"+markup+hostile+"\xff"), reports.HTML, defaults)
		Expect(utf8.ValidString(out)).To(BeTrue())
		Expect(out).NotTo(MatchRegexp(`[^\P{C}\n]|\p{Zl}`))
		Expect(out).NotTo(MatchRegexp(`(?m)^\s*::|##\w*\[`))
		page := htmltest.Parse(out)
		Expect(page.Find("*")).To(HaveLen(len(pageOf(filled("plain"), defaults).Find("*"))))
		Expect(page.Find(".got").Text()).To(And(ContainSubstring(markup), ContainSubstring(`\u001b[2J\u009b31m\u202e`)))
		Expect(strings.Join(page.Find("a").Values("href"), " ")).NotTo(ContainSubstring("javascript:"))
	}, Entry("of one server", 1), Entry("of several", 2))
})
