package reports_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
)

func flawed(rule string, subjects ...string) reports.Result {
	result := resultOf(rule, reports.Fail, "")
	for _, subject := range subjects {
		result.Findings = append(result.Findings, reports.Finding{Subject: subject, Expected: "a name", Got: "none"})
	}
	return result
}

func entry(rule, subject string) reports.BaselineEntry {
	return reports.BaselineEntry{Rule: rule, Revision: protocol.Rev20251125, Subject: subject}
}

func baselineOf(entries ...reports.BaselineEntry) *reports.Baseline {
	return &reports.Baseline{Entries: entries}
}

func gate(baseline *reports.Baseline, report *reports.Report) reports.Outcome {
	baseline.Apply(report)
	return report.Outcome(features.Must)
}

func update(baseline *reports.Baseline, report *reports.Report) {
	GinkgoHelper()
	Expect(baseline.Update(report)).Error().NotTo(HaveOccurred())
}

var _ = Describe("A baseline", func() {
	older := flawed("a", "x")
	older.Revision = protocol.Rev20250618

	DescribeTable("that lists the subject x of rule a", func(want reports.Outcome, stale int, results ...reports.Result) {
		report := reportOf(results...)
		Expect(gate(baselineOf(entry("a", "x")), report)).To(Equal(want))
		Expect(report.Targets[0].Stale).To(HaveLen(stale))
	},
		Entry("excuses it", reports.Clean, 0, flawed("a", "x")),
		Entry("fails on a new subject", reports.Findings, 0, flawed("a", "x", "y")),
		Entry("fails on another rule", reports.Findings, 0, flawed("b", "x")),
		Entry("fails on another revision", reports.Findings, 0, older),
		Entry("is stale when the rule passes", reports.Findings, 1, resultOf("a", reports.Pass, "")),
		Entry("is stale when only another subject is flawed", reports.Findings, 1, flawed("a", "y")),
		Entry("is not stale when the rule is skipped", reports.Clean, 0, resultOf("a", reports.Skip, "")),
		Entry("is not stale when the rule is not selected", reports.Clean, 0, resultOf("b", reports.Pass, "")),
		Entry("is not stale when the rule is not judged", reports.Incomplete, 0, resultOf("a", reports.Error, "")),
		Entry("does not excuse what it blocks", reports.Incomplete, 0, flawed("a", "x"), reports.Result{Rule: "b", Verdict: reports.Error, BlockedBy: "a"}),
	)

	It("learns nothing from a run that did not finish", func() {
		baseline, report := baselineOf(entry("a", "x")), reportOf(resultOf("a", reports.Pass, ""))
		report.Targets[0].Problem = &reports.Problem{Cause: "interrupted"}
		Expect(gate(baseline, report)).To(Equal(reports.Incomplete))
		Expect(baseline.Update(report)).Error().To(MatchError(ContainSubstring("not judged to the end")))
		Expect(baseline).To(Equal(baselineOf(entry("a", "x"))))
	})

	It("keeps reasons and what was not judged in an update", func() {
		reasoned := entry("b", "x")
		reasoned.Reason = "until version 2"
		baseline := baselineOf(entry("unselected", ""), entry("skipped", ""), entry("mended", ""), reasoned)
		added, removed, err := baseline.Update(reportOf(flawed("b", "y", "x", "y"), flawed("a", ""), resultOf("mended", reports.Pass, ""), resultOf("skipped", reports.Skip, "")))
		Expect([]int{added, removed}, err).To(Equal([]int{2, 1}))
		Expect(baseline).To(Equal(baselineOf(entry("a", ""), reasoned, entry("b", "y"), entry("skipped", ""), entry("unselected", ""))))
	})

	DescribeTable("follows a server to another address", func(before, after string) {
		at := func(origin string) *reports.Report {
			report := reportOf(flawed("a", `authorization server "`+origin+`/auth"`))
			report.Targets[0].Name = origin + "/mcp"
			return report
		}
		baseline := baselineOf()
		update(baseline, at(before))
		Expect(baseline).To(Equal(baselineOf(entry("a", `authorization server "<origin>/auth"`))))
		Expect(gate(baseline, at(after))).To(Equal(reports.Clean))
	}, Entry("on loopback", "http://127.0.0.1:3000", "http://[::1]:4000"), Entry("elsewhere", "https://one.invalid", "https://two.invalid:8443"))

	It("tells several servers apart", func() {
		pair := func(first, second reports.Result) *reports.Report {
			return &reports.Report{Targets: []reports.Target{{Name: "files", Results: []reports.Result{first}}, {Name: "mail", Results: []reports.Result{second}}}}
		}
		baseline, pass := baselineOf(), resultOf("a", reports.Pass, "")
		update(baseline, pair(flawed("a", "x"), pass))
		Expect(baseline.Entries).To(ConsistOf(HaveField("Server", "files")))
		Expect(gate(baseline, pair(flawed("a", "x"), pass))).To(Equal(reports.Clean))
		Expect(gate(baseline, pair(flawed("a", "x"), flawed("a", "x")))).To(Equal(reports.Findings))
	})

	It("leads with the new subject in a report", func() {
		report := reportOf(flawed("a", "old", "new"))
		baselineOf(entry("a", "old")).Apply(report)
		Expect(written(report, reports.Terminal, reports.Options{})).To(ContainSubstring("  in        new\n  known     old\n"))
		Expect(written(report, reports.JUnit, reports.Options{})).To(ContainSubstring(`<failure message="fail: new: `))
	})
})

var _ = Describe("A baseline file", func() {
	const clean = `{
  "baselineVersion": 2,
  "entries": [
    {
      "rule": "a",
      "revision": "2025-11-25",
      "reason": ""
    },
    {
      "rule": "b",
      "revision": "2025-11-25",
      "subject": "tool \"größe\"",
      "reason": ""
    }
  ]
}
`
	var path string
	BeforeEach(func() { path = filepath.Join(GinkgoT().TempDir(), "bekannt-ü.json") })
	read := func(text string) (*reports.Baseline, error) {
		Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
		return reports.ReadBaseline(path)
	}

	It("is sorted, and leaves no other file", func() {
		Expect(baselineOf(entry("b", `tool "größe"`), entry("a", "")).WriteFile(path)).To(Succeed())
		Expect(os.ReadFile(path)).To(BeEquivalentTo(clean))
		Expect(os.ReadDir(filepath.Dir(path))).To(HaveLen(1))
	})

	It("is replaced in one step, behind its link and with its mode", func() {
		if runtime.GOOS == "windows" {
			Skip("links need a privilege")
		}
		Expect(read(clean)).NotTo(BeNil())
		Expect(os.Link(path, path+".old")).To(Succeed())
		Expect(os.Symlink(path, path+".link")).To(Succeed())
		Expect(baselineOf().WriteFile(path + ".link")).To(Succeed())
		Expect(reports.ReadBaseline(path)).To(Equal(baselineOf()))
		Expect(os.Stat(path)).To(HaveField("Mode()", os.FileMode(0o600)))
		Expect(os.ReadFile(path + ".old")).To(BeEquivalentTo(clean))
	})

	It("still matches a hostile subject when read back", func() {
		baseline, report := baselineOf(), reportOf(flawed("a", hostile+"\xff\xfe"))
		update(baseline, report)
		Expect(baseline.WriteFile(path)).To(Succeed())
		baseline, err := reports.ReadBaseline(path)
		Expect(err).NotTo(HaveOccurred())
		Expect(gate(baseline, report)).To(Equal(reports.Clean))
	})

	windows := strings.ReplaceAll(clean, "\n", "\r\n")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	DescribeTable("reads the same", func(text string) {
		Expect(read(text)).To(Equal(baselineOf(entry("a", ""), entry("b", `tool "größe"`))))
	}, Entry("with CRLF", windows), Entry("with a byte-order mark", "\ufeff"+clean), Entry("in UTF-16", utf16))

	DescribeTable("is refused with its line and cause", func(from, to, want string) {
		Expect(read(strings.Replace(clean, from, to, 1))).Error().To(MatchError(HavePrefix(path + want)))
	},
		Entry("when empty", clean, "", ":1: the file is empty"),
		Entry("when it is a report", "baselineVersion", "formatVersion", ":1: this is not a baseline"),
		Entry("when it is an array", clean, "[]", ":1: expected an object"),
		Entry("from a later version", "2,", `3, "new": true,`, ":2: the baseline has version 3"),
		Entry("with a merge conflict", "    {\n", "<<<<<<< HEAD\n", ":4: a merge conflict is unresolved"),
		Entry("in a Windows code page", "ö", "\xf6", ":12: not JSON: invalid UTF-8"),
		Entry("with a misspelt key", `"subject"`, `"subjet"`, `:12: unknown key "subjet"`),
		Entry("with a number for a rule", `"b"`, "7", ":10: expected a string"),
		Entry("without a rule", `"rule": "b",`, "", `:9: the entry has no "rule"`),
		Entry("with an unknown revision", "2025-11-25", "2025", `:4: the entry has the revision "2025"`),
		Entry("with a path and no code", `"subject"`, `"path"`, `:9: the entry has a "path" and no "code"`),
		Entry("with an entry twice", "    }\n", `},`+"\n"+`{"rule": "a", "revision": "2025-11-25"}`, ":15: the entry repeats"),
	)
})
