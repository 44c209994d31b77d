//go:build unix

package suites_test

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
	. "github.com/mcpconform/mcp-conform/suites/internal/testbed"
)

// inShell is for the fake on stdio as "$@" in a script, which runs in a directory of its own.
func inShell(text string, server fakeserver.Options, options suites.Options) judging {
	return func() (*reports.Report, error) {
		dir, err := os.MkdirTemp("", "shell")
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(dir)
		// In a file, the script is no part of the command line, whose values a report hides.
		file := filepath.Join(dir, "script")
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			return nil, err
		}
		target, _ := Fake(features.Stdio, server)
		target.Command, target.Dir = slices.Concat([]string{"sh", file}, target.Command), dir
		return judgeNow(target, options)
	}
}

var _ = Describe("A stdio server", func() {
	discovery := suites.Options{Rules: []string{"discover-*"}}
	only := func(rule string) suites.Options {
		return suites.Options{Revisions: inLegacy.Revisions, Rules: []string{rule}}
	}
	inBothEras := func(target reports.Target) { Expect(target.Revisions).To(HaveLen(2)) }

	const locking = `mkdir lock 2>/dev/null || { echo "already running"; exit 1; }; trap 'rmdir lock' EXIT TERM; "$@"`
	itJudges("that runs once at a time gets no finding", inShell(locking, fakeserver.Options{}, suites.Options{}), func(target reports.Target) {
		expectNoFinding(target)
		inBothEras(target)
		Expect(target.Notes).To(ConsistOf(ContainSubstring("once at a time")))
	})

	modern := fakeserver.Options{Revisions: []protocol.Revision{protocol.Rev20260728}}
	itJudges("that speaks only 2026-07-28, and takes longer to start than to reply, is judged in that",
		inShell(`sleep 1.1; exec "$@"`, modern, suites.Options{Rules: []string{"discover-answered"}, Timeout: time.Second}),
		func(target reports.Target) { Expect(target.Revisions).To(ConsistOf(protocol.Rev20260728)) })

	slow := fakeserver.Options{Script: script(`{"reactions": [{"when": {"method": "server/discover"}, "steps": [{"delay": "2200ms"}]}]}`)}
	itJudges("whose discovery is slow is judged in 2026-07-28 too", ofFake(features.Stdio, slow, suites.Options{Rules: []string{"discover-answered"}}), inBothEras)

	// The second launch is the one that gets both requests.
	const racing = `if ! mkdir first 2>/dev/null && mkdir second 2>/dev/null; then
		read -r discover; id=${discover#*\"id\":}
		"$@" | { read -r result; echo "$result"; echo '{"jsonrpc":"2.0","id":'${id%%,*}',"error":{"code":-32601,"message":"no"}}'; cat; }
	else exec "$@"; fi`
	itJudges("that refuses a discovery which the handshake has overtaken is judged in 2026-07-28 too", inShell(racing, fakeserver.Options{}, discovery), inBothEras)

	const losingIDs = `"$@" | while read -r line; do printf '%s\n' "$line" | sed -E 's/"id":("[^"]*-[^"]*"|"")/"id":null/'; done`
	brief := only("id-preserved")
	brief.Timeout, brief.StartTimeout = RunTimeout/2, 2*RunTimeout
	itJudges("that answers several odd ids with null is not said to be silent", inShell(losingIDs, fakeserver.Options{}, brief), func(target reports.Target) {
		lost := HaveField("Got", ContainSubstring("a response with the id null"))
		Expect(resultOf(target, "id-preserved").Findings).To(ConsistOf(lost, lost))
	})

	dies := func(title, steps, when string) {
		const tracing = `"$@" 2>/dev/null; printf 'Traceback:\n  File "s.py"\nKeyError: 7\nbye\n' >&2; exit 3`
		dying := fakeserver.Options{Script: script(`{"tools": [{"name": "well", "annotations": {"readOnlyHint": true}},
			{"name": "fatal", "annotations": {"readOnlyHint": true}, "steps": ` + steps + `}]}`)}
		itJudges("that dies "+title+" has the request named which ends it", inShell(tracing, dying, only("request-answered")), func(target reports.Target) {
			Expect(resultOf(target, "request-answered")).To(SatisfyAll(HaveField("Verdict", reports.Fail), HaveField("Findings", ConsistOf(SatisfyAll(
				HaveField("Subject", `tool "fatal"`),
				HaveField("Got", "tools/call ends the process"+when+", also when sent alone (exit status 3); its stderr says: KeyError: 7"),
			)))))
		})
	}
	dies("before its reply", `[{"cut": true}]`, "")
	dies("after its reply", `[{"text": "done"}, {"cut": true}]`, " just after its reply")
	dies("a while later", `[{"text": "done"}, {"delay": "150ms"}, {"cut": true}]`, " just after its reply")

	itJudges("that logs, undeclared, only about the run's garbage gets advice, with that garbage as evidence",
		ofFake(features.Stdio, fakeserver.Options{Faults: []string{"garbage-logged-undeclared"}}, only("logging-declared")), func(target reports.Target) {
			result := resultOf(target, "logging-declared")
			Expect(result).To(SatisfyAll(HaveField("Verdict", reports.Advice), HaveField("Level", features.Advice)))
			Expect(result.Evidence[0].Request).To(Equal("stdin"))
		})
})
