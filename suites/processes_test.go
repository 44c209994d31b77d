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

// inShell is the fake on stdio as "$@" in a script, whose $0 is a path to use.
func inShell(text string, options fakeserver.Options) suites.Target {
	target, _ := Fake(features.Stdio, options)
	target.Command = slices.Concat([]string{"sh", "-c", text, filepath.Join(GinkgoT().TempDir(), "scratch")}, target.Command)
	return target
}

var _ = Describe("A stdio server", func() {
	It("that runs once at a time gets no finding", func() {
		const locking = `mkdir "$0" 2>/dev/null || { echo "already running"; exit 1; }; trap 'rmdir "$0"' EXIT TERM; "$@"`
		target := Judge(inShell(locking, fakeserver.Options{}), suites.Options{})
		expectNoFinding(target)
		Expect(target.Revisions).To(HaveLen(2))
		Expect(target.Notes).To(ConsistOf(ContainSubstring("once at a time")))
	})

	It("that speaks only 2026-07-28, and takes longer to start than to reply, is judged in that", func() {
		modern := fakeserver.Options{Revisions: []protocol.Revision{protocol.Rev20260728}}
		target := Judge(inShell(`sleep 0.3; exec "$@"`, modern), suites.Options{Rules: []string{"discover-answered"}, Timeout: 200 * time.Millisecond})
		Expect(target.Revisions).To(ConsistOf(protocol.Rev20260728))
	})

	It("whose discovery is slow is judged in 2026-07-28 too", func() {
		slow := Scripted(`{"reactions": [{"when": {"method": "server/discover"}, "steps": [{"delay": "2200ms"}]}]}`)
		Expect(JudgeFake(features.Stdio, slow, suites.Options{Rules: []string{"discover-answered", "initialize-answered"}}).Revisions).To(HaveLen(2))
	})

	DescribeTable("that dies has the request named which ends it", func(steps, when string) {
		dying := Scripted(`{"reactions": [{"when": {"method": "tools/call", "name": "motto"}, "steps": ` + steps + `}]}`)
		target := inShell(`"$@" 2>/dev/null; cat "$0" >&2; exit 3`, dying)
		Expect(os.WriteFile(target.Command[3], []byte("Traceback:\n  File \"s.py\"\nKeyError: 'city'\nbye\n"), 0o600)).To(Succeed())
		result := resultOf(Judge(target, suites.Options{Revisions: inLegacy.Revisions, Rules: []string{"request-answered"}}), "request-answered")
		Expect(result.Findings).To(ConsistOf(SatisfyAll(
			HaveField("Subject", `tool "motto"`),
			HaveField("Got", "tools/call ends the process"+when+", also when sent alone (exit status 3); its stderr says: KeyError: 'city'"),
		)))
		Expect(result.Verdict).To(Equal(reports.Fail))
	},
		Entry("before its reply", `[{"cut": true}]`, ""),
		Entry("after its reply", `[{"text": "done"}, {"cut": true}]`, " just after its reply"),
		Entry("a while later", `[{"text": "done"}, {"delay": "150ms"}, {"cut": true}]`, " just after its reply"),
	)

	It("that refuses discovery where a handshake has overtaken it is judged in 2026-07-28 too", func() {
		// The second launch is the one that gets both.
		const racing = `if mkdir "$0" 2>/dev/null; then :; elif mkdir "$0.2" 2>/dev/null; then
			read -r discover; id=${discover#*\"id\":}; "$@" | { read -r result; echo "$result"
			echo '{"jsonrpc":"2.0","id":'${id%%,*}',"error":{"code":-32601,"message":"no"}}'; cat; }; exit; fi; exec "$@"`
		Expect(Judge(inShell(racing, fakeserver.Options{}), suites.Options{Rules: []string{"discover-*"}}).Revisions).To(HaveLen(2))
	})

	It("that logs, undeclared, only about the run's garbage gets advice, with that garbage as evidence", func() {
		flawed := fakeserver.Options{Faults: []string{"garbage-logged-undeclared"}}
		result := resultOf(JudgeFake(features.Stdio, flawed, suites.Options{Revisions: inLegacy.Revisions, Rules: []string{"logging-declared"}}), "logging-declared")
		Expect(result).To(SatisfyAll(HaveField("Verdict", reports.Advice), HaveField("Level", features.Advice)))
		Expect(result.Evidence[0].Request).To(Equal("stdin"))
	})
})
