package reports_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
)

func brokenIn(rule string, verdict reports.Verdict, findings ...reports.Finding) reports.Result {
	result := resultOf(rule, verdict, "")
	result.Level = map[reports.Verdict]features.Level{reports.Fail: features.Must, reports.Warn: features.Should, reports.Advice: features.Advice}[verdict]
	result.Findings = findings
	return result
}

func fromSDK(rule string, verdict reports.Verdict) reports.Result {
	result := brokenIn(rule, verdict, reports.Finding{Expected: "a refusal", Got: "a result"})
	result.Cause, result.Fix, result.Rerun = reports.CauseSDK, "refuse it.", "again"
	return result
}

func notesServer() *reports.Report {
	array := brokenIn("tool-schema-array-items", reports.Advice, reports.Finding{Subject: `tool "tag_note"`}, reports.Finding{Subject: `tool "tag_all"`})
	array.Brief, array.Hosts = `has an array without "items"`, []features.Host{features.VSCode, features.OpenAI}
	output := brokenIn("tool-output-matches-schema", reports.Fail, reports.Finding{Subject: `tool "get_note"`, Path: "$.result.structuredContent.due", Input: `{"id":"n-7"}`})
	output.Brief = "breaks its outputSchema"
	report := reportOf(
		array, fromSDK("cursor-invalid-error", reports.Warn), output, fromSDK("id-large-preserved", reports.Advice),
		brokenIn("request-answered", reports.Fail, reports.Finding{Subject: `tool "find_notes"`, Input: `{"limit":100}`, Fatal: true}),
		resultOf("a", reports.Skip, "no progress; name a tool for it in the config, as roles.progress"), resultOf("b", reports.Skip, "does not apply"),
		resultOf("c", reports.Skip, "none is read-only; use --call-tools all"),
	)
	target := &report.Targets[0]
	target.SDK, target.Tools = features.TypeScript1, []reports.Tool{{Name: "a|b", Reason: "not marked read-only (--call-tools all)"}}
	target.Coverage = &reports.Coverage{Tools: &reports.Count{Listed: 4, Called: 3, Succeeded: 2}, Prompts: &reports.Count{Listed: 1, Called: 1, Succeeded: 1}}
	return report
}

var _ = Describe("The summary", func() {
	const body = `Fix first
  FAIL    find_notes           ends the process on {"limit":100}
  FAIL    get_note             breaks its outputSchema at $.due, on {"id":"n-7"}
  ADVICE  tag_note and 1 more  has an array without "items": breaks vscode, openai

From the SDK, not your code   1 warn · 1 advice (--verbose shows them)
Hosts    known problems in openai, vscode · no known problem in claude, claude-code, codex, cursor, gemini, but see the failures
         openai: tool-schema-array-items
         vscode: tool-schema-array-items
Tools    4 listed · 3 called · 2 succeeded · 1 not marked read-only (--call-tools all)
Fetched  1 of 1 prompt
Rules    1 more with --call-tools all · 1 more with roles in the config (progress)
`
	terminal := func(report *reports.Report, options reports.Options) string {
		return written(report, reports.Terminal, options)
	}

	It("ends the terminal report, behind details that start with the crash", func() {
		Expect(terminal(notesServer(), reports.Options{})).To(And(
			HavePrefix("FAIL request-answered"), Not(ContainSubstring("cursor-invalid-error")),
			HaveSuffix("demo 1.0 · http · 2025-11-25 · TypeScript SDK 1.x\n\n"+body+"\nFAILED  2 fail · 1 warn · 2 advice · 3 skip\n"),
		))
		Expect(terminal(notesServer(), reports.Options{Verbose: true})).To(ContainSubstring("WARN cursor-invalid-error"))
	})

	It("opens the Markdown report, which has a table of tools", func() {
		text := written(notesServer(), reports.Markdown, reports.Options{})
		before, _, found := strings.Cut(text, "```text\n"+body+"```")
		Expect(found).To(BeTrue())
		Expect(before).NotTo(ContainSubstring("####"))
		Expect(text).To(ContainSubstring("\n| `a\\|b` | not called |  | `not marked read-only (--call-tools all)` |\n"))
	})

	It("opens the HTML report, with a row for each host", func() {
		before, _, _ := strings.Cut(written(notesServer(), reports.HTML, reports.Options{}), `<form id="filters"`)
		Expect(before).To(MatchRegexp(`(?s)Fix first.*find_notes.*ends the process.*From the SDK`))
		Expect(before).To(MatchRegexp(`>vscode</th><td><a href="#t1-3"><code>tool-schema-array-items`))
		Expect(strings.Count(before, "no known problem")).To(Equal(5))
	})

	It("keeps what the SDK causes in view if it is a failure, or fails the gate", func() {
		const line = "  WARN    cursor-invalid-error  expected a refusal, got a result (from the SDK)\n          fix    Refuse it.\n          rerun  again\n"
		warning := fromSDK("cursor-invalid-error", reports.Warn)
		Expect(terminal(reportOf(warning), reports.Options{FailOn: features.Should})).To(ContainSubstring(line))
		Expect(terminal(reportOf(fromSDK("batch-accepted", reports.Fail)), reports.Options{})).To(ContainSubstring("  FAIL    batch-accepted"))
		warning.BreaksChosenHost = true
		Expect(terminal(reportOf(warning), reports.Options{})).To(And(ContainSubstring("got a result (--host) (from the SDK)\n"), HaveSuffix("FAILED  1 warn\n")))
	})

	It("shows a finding once, though the revisions word it differently, and loses none", func() {
		older := brokenIn("r", reports.Fail, reports.Finding{Subject: `tool "a"`, Got: "old words"}, reports.Finding{Subject: `tool "b"`, Got: "only then"})
		older.Revision = protocol.Rev20250618
		text := terminal(reportOf(older, brokenIn("r", reports.Fail, reports.Finding{Subject: `tool "a"`, Got: "new words"})), reports.Options{})
		Expect(strings.Count(text, "FAIL r ")).To(Equal(1))
		Expect(text).To(And(ContainSubstring("new words"), ContainSubstring("only then"), Not(ContainSubstring("old words"))))
	})

	It("gives a line to what came if what was expected would crowd that out, and no room to one long name", func() {
		wordy := brokenIn("r", reports.Fail, reports.Finding{Expected: strings.Repeat("this or ", 12), Got: "that"})
		long := brokenIn(strings.Repeat("s", 40), reports.Fail, reports.Finding{Expected: "a", Got: "b"})
		Expect(terminal(reportOf(wordy, long), reports.Options{})).To(ContainSubstring("  FAIL    r  got that\n"))
	})

	It("counts what is beyond 12 lines", func() {
		var results []reports.Result
		for i := range 15 {
			results = append(results, brokenIn(fmt.Sprint("r", i), reports.Fail, reports.Finding{Got: "x"}))
		}
		Expect(terminal(reportOf(results...), reports.Options{})).To(MatchRegexp(`  FAIL    r11 .*\n  and 3 more\n`))
	})

	It("says nothing of hosts that no judged rule is about, and qualifies a part", func() {
		Expect(terminal(reportOf(resultOf("ping-answered", reports.Pass, "")), reports.Options{})).NotTo(ContainSubstring("Hosts"))
		Expect(terminal(reportOf(resultOf("tools-count", reports.Pass, "")), reports.Options{})).To(ContainSubstring("gemini, as far as judged\n"))
	})
})
