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

var _ = Describe("The terminal report", func() {
	short := func(results ...reports.Result) string {
		return written(reportOf(results...), reports.Terminal, reports.Options{})
	}
	verbose := func(results ...reports.Result) string {
		return written(reportOf(results...), reports.Terminal, reports.Options{Verbose: true})
	}

	It("shows the message in an event, unless the finding is about events", func() {
		result := endedSession()
		result.Evidence = []reports.Exchange{{Request: "POST /mcp", Status: 200, Received: []string{"id: 1\ndata: ", "id: 2\ndata: {}"}}}
		Expect(short(result)).To(And(ContainSubstring("← 200 {}\n"), Not(ContainSubstring("id: 1"))))
		result.Title = "Event ids are unique"
		Expect(short(result)).To(ContainSubstring("← 200 id: 1"))
	})

	It("shows a finding with its evidence, fix, link and rerun line", func() {
		result := endedSession()
		result.Hosts = []features.Host{features.Claude}
		Expect(short(result)).To(Equal(`FAIL session-ended-404  An ended session is answered with 404                MUST · 2025-11-25
  expected  HTTP 404
  got       HTTP 400
  → DELETE /mcp  Mcp-Session-Id: 5f1c…                                       ← 200
  → POST /mcp    {"jsonrpc":"2.0","id":2,"method":"ping"}                    ← 400 {"error":1}
  hosts  claude
  fix    Answer 404.
  spec   https://spec.invalid/#sessions
  rerun  mcp-conform run --demo

http://127.0.0.1:3000/mcp  demo 1.0 · http · 2025-11-25

Fix first
  FAIL    session-ended-404  expected HTTP 404, got HTTP 400: breaks claude

Hosts    known problems in claude · no known problem in claude-code, openai, codex, cursor, vscode, gemini, but see the failures
         claude: session-ended-404

FAILED  1 fail
`))
	})

	It("shows the header that a scenario is about", func() {
		result := endedSession()
		result.Steps[0].Text = `the header "Origin: http://foreign.invalid"`
		result.Evidence[1].RequestHeaders = []string{"Accept: */*", "Origin: http://foreign.invalid"}
		Expect(short(result)).To(ContainSubstring(`→ POST /mcp    Origin: http://foreign.invalid  {"jsonrpc"`))
	})

	It("keeps room for that header behind a long URL", func() {
		result := endedSession()
		result.Steps[0].Text = `the header "Origin: http://localhost.foreign.invalid"`
		result.Evidence[1].Request = "POST /message?sessionId=ae9ab147-f52d-407a-b6df-541bc8958e5c"
		result.Evidence[1].RequestHeaders = []string{"Origin: http://localhost.foreign.invalid"}
		Expect(short(result)).To(MatchRegexp(`→ POST /message\?\S*…  Origin: http://localhost\.foreign\.invalid`))
	})

	It("lists forty subjects in one finding, and all of them when verbose", func() {
		result := resultOf("tool-name", reports.Fail, "")
		for i := range 40 {
			result.Findings = append(result.Findings, reports.Finding{Subject: fmt.Sprint("t", i), Expected: "a name", Got: "none"})
		}
		Expect(short(result)).To(ContainSubstring("  got       none\n  in        t0, t1, t2, t3, t4, t5 and 34 more\n\n"))
		Expect(verbose(result)).To(ContainSubstring("t38, t39\n"))
	})

	It("counts the flaws that it leaves out", func() {
		result := resultOf("tool-name", reports.Fail, "")
		for i := range 7 {
			result.Findings = append(result.Findings, reports.Finding{Subject: fmt.Sprint("t", i), Expected: "a name", Got: fmt.Sprint(i)})
		}
		Expect(short(result)).To(ContainSubstring("  and       2 more, in t5, t6\n"))
	})

	It("shows the same finding in two revisions once", func() {
		older := endedSession()
		older.Revision = protocol.Rev20250618
		out := short(older, endedSession())
		Expect(strings.Count(out, "FAIL session")).To(Equal(1))
		Expect(out).To(ContainSubstring("MUST · 2025-06-18, 2025-11-25\n"))
	})

	It("cuts long evidence, unless verbose", func() {
		result, long := endedSession(), strings.Repeat("é", 2000)
		result.Evidence[1].Received = []string{long}
		Expect(short(result)).To(MatchRegexp(`← 400 é{20,80}…\n`))
		Expect(verbose(result)).To(ContainSubstring(long))
	})

	It("sums up blocked errors, passes and skips", func() {
		a, b := resultOf("a", reports.Error, "blocked"), resultOf("b", reports.Error, "blocked")
		a.BlockedBy, b.BlockedBy = "handshake", "handshake"
		out := short(a, b, resultOf("c", reports.Error, "no reply"),
			resultOf("d", reports.Pass, ""), resultOf("e", reports.Pass, "only a sample"),
			resultOf("f", reports.Skip, "no tools"), resultOf("g", reports.Skip, "no prompts"), resultOf("h", reports.Skip, "no tools"))
		Expect(out).To(HavePrefix("ERROR 2 rules blocked by handshake: a, b\n"))
		Expect(out).To(MatchRegexp(`\nERROR c  Title .*\n  note   no reply\n`))
		Expect(out).To(HaveSuffix(`
Fix first
  ERROR   3 rules  could not be judged

INCOMPLETE  3 error · 2 pass · 3 skip
`))
	})

	It("gives remarks and the reasons for skips when unfolded", func() {
		report := reportOf(resultOf("d", reports.Pass, ""), resultOf("e", reports.Pass, "only a sample"), resultOf("f", reports.Skip, "no tools"), resultOf("h", reports.Skip, "no tools"))
		Expect(written(report, reports.Terminal, reports.Options{Unfolded: true})).To(MatchRegexp(`^PASS e .*\n  note   only a sample\n\nno tools\n  f, h\n`))
	})

	It("sums up many errors that have one reason", func() {
		results := []reports.Result{resultOf("z", reports.Error, "no reply")}
		for _, rule := range "abcdefgh" {
			results = append(results, resultOf(string(rule), reports.Error, "the run stopped early"))
		}
		Expect(short(results...)).To(And(
			ContainSubstring("\nERROR 8 rules not judged: the run stopped early\n      a, b, c, d, e, f and 2 more\n\n"),
			HavePrefix("ERROR z  Title"),
		))
		Expect(verbose(results...)).To(ContainSubstring("\nERROR h  Title"))
	})

	It("shows steps, headers and every result when verbose", func() {
		Expect(verbose(endedSession(), resultOf("d", reports.Pass, ""), resultOf("f", reports.Skip, "no tools"))).To(And(
			ContainSubstring("  ✓ Given a session\n  ✗ Then the HTTP status is 404\n"),
			ContainSubstring("    Mcp-Session-Id: 5f1c0a77\n"),
			ContainSubstring("  ← 400\n    Content-Type: application/json\n    │ {\"error\":1}\n"),
			ContainSubstring("\nPASS d  Title"), ContainSubstring("\nSKIP f  Title"),
		))
	})

	It("shows a problem as one message", func() {
		report := reportOf()
		report.Targets[0].Problem = &reports.Problem{Cause: "it died", Try: "run it by hand", Output: "one\r\ntwo"}
		Expect(written(report, reports.Terminal, reports.Options{})).To(HaveSuffix(
			"\n\nERROR it died\n  │ one\n  │ two\n  try    run it by hand\n\nINCOMPLETE  no rule was judged\n"))
	})

	It("closes with the verdict of the chosen gate", func() {
		result := resultOf("a", reports.Warn, "")
		result.Level = features.Should
		Expect(short(result)).To(HaveSuffix("\nPASSED  1 warn\n"))
		Expect(written(reportOf(result), reports.Terminal, reports.Options{FailOn: features.Should})).To(HaveSuffix("\nFAILED  1 warn\n"))
	})

	It("has colour only when asked", func() {
		Expect(written(reportOf(endedSession()), reports.Terminal, reports.Options{Color: true})).To(ContainSubstring("\x1b[1;31mFAIL "))
		Expect(short(endedSession())).NotTo(ContainSubstring("\x1b"))
	})
})
