package suites_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/mcpconform/mcp-conform/suites/internal/testbed"
)

// A failing test can be watched only from outside, so these build one, with the examples of docs/library.md.
var _ = Describe("the adapters, in a module of a user's", Slow, Ordered, ContinueOnFailure, func() {
	var dir string
	write := func(name, text string) {
		Expect(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)).To(Succeed())
	}
	inModule := func(env []string, program string, args ...string) (string, error) {
		cmd := exec.Command(program, args...)
		cmd.Dir, cmd.Env = dir, append(append(os.Environ(), "GOWORK="+filepath.Join(dir, "go.work"), "GOFLAGS="), env...)
		output, err := cmd.CombinedOutput()
		return string(output), err
	}
	test := func(env []string, args ...string) (string, error) {
		return inModule(env, filepath.Join(dir, "notes.exe"), append(args, "-test.v", "-ginkgo.no-color")...)
	}

	BeforeAll(func() {
		if RaceDetector {
			Skip("the module is built without the race detector, so these would only repeat the plain tests")
		}
		dir = GinkgoT().TempDir()
		Expect(os.CopyFS(dir, os.DirFS("testdata/consumer"))).To(Succeed())
		root, err := filepath.Abs("..")
		Expect(err).NotTo(HaveOccurred())
		write("go.mod", "module notes.invalid/notes\n\ngo 1.26.0\n")
		write("go.work", fmt.Sprintf("go 1.26.0\n\nuse .\nuse %q\n", root))
		for i, example := range CodeIn("library.md", "go") {
			write(fmt.Sprintf("example%d_test.go", i), example)
		}
		write("known.json", `{"baselineVersion": 1, "entries": [{"rule": "session-ended-404", "revision": "2025-11-25"}]}`)
		write("idle.feature", "Feature: Odd (a/b), c\nScenario: No such part\n"+`When the client sends "ping" for each tool with the params {"a": "${tool.absent}"}`)
		output, err := inModule(nil, "go", "test", "-c", "-vet=off", "-ldflags=-s -w", "-o", "notes.exe")
		Expect(err).NotTo(HaveOccurred(), output)
	})

	It("runs the examples of the docs", func() {
		output, err := test(nil, "-update", "-test.skip=TestGate", "-ginkgo.skip=the gate")
		Expect(err).NotTo(HaveOccurred(), output)
		Expect(output).To(And(
			ContainSubstring("--- PASS: TestConformance/session-ended-404"),
			ContainSubstring("--- PASS: TestEcho/echo.nothing-is-lost"),
			MatchRegexp(`SUCCESS! -- \d\d+ Passed`),
			Not(ContainSubstring("the target is made"))))
		Expect(filepath.Join(dir, "mcp-baseline.json")).To(BeARegularFile())
	})

	It("keeps Ginkgo out of conformtest", func() {
		output, err := inModule(nil, "go", "list", "-deps", "github.com/mcpconform/mcp-conform/suites/conformtest")
		Expect(err).NotTo(HaveOccurred(), output)
		Expect(output).To(And(ContainSubstring("godog"), Not(ContainSubstring("onsi"))))
	})

	It("labels each spec, and judges the server once", func() {
		output, err := test([]string{"RULES=session-* ping-*"}, "-test.run=TestGinkgo", "-ginkgo.focus=the gate", "-ginkgo.v", "-ginkgo.label-filter=topic:sessions && level:must")
		Expect(err).NotTo(HaveOccurred(), output)
		Expect(output).To(And(ContainSubstring("[rule:session-ended-404, level:must, topic:sessions]"), MatchRegexp(`Ran [2-9] of`), Not(ContainSubstring("ping-answered"))))
		Expect(strings.Count(output, "the target is made")).To(Equal(1))
	})

	const ended, advice = "RULES=session-ended-404", "RULES=endpoint-no-redirect"
	for _, adapter := range []string{"TestGate", "TestGinkgo"} {
		DescribeTable(adapter, func(passes bool, says string, env ...string) {
			output, err := test(env, "-test.run="+adapter, "-ginkgo.focus=the gate", "-ginkgo.v")
			Expect(err == nil).To(Equal(passes), output)
			Expect(output).To(MatchRegexp(says))
		},
			Entry("fails on a finding", false, `FAIL session-ended-404 .*\n +expected +HTTP 404.*\n +got +HTTP 400`, ended, "FAULTS=session-400-after-delete"),
			Entry("logs a weaker finding", true, `ADVICE endpoint-no-redirect`, advice, "FAULTS=trailing-slash-redirect"),
			Entry("fails on it if asked to", false, `ADVICE endpoint-no-redirect`, advice, "FAULTS=trailing-slash-redirect", "FAIL_ON=advice"),
			Entry("logs a known finding", true, `KNOWN session-ended-404`, ended, "FAULTS=session-400-after-delete", "BASELINE=known.json"),
			Entry("fails on a stale entry", false, `STALE session-ended-404`, ended, "BASELINE=known.json"),
			Entry("fails without its baseline", false, `absent.json`, ended, "BASELINE=absent.json"),
			Entry("skips with the reason", true, `(?s)SKIP.*does not apply to Streamable HTTP|does not apply to Streamable HTTP.*SKIP`, "RULES=stdout-only-messages ping-answered"),
			Entry("fails if nothing was judged", false, `nothing was judged`, "RULES=stdout-only-messages"),
			Entry("fails on an error verdict", false, `ERROR idle.no-such-part`, "FEATURES=.", "RULES=idle.*"),
			Entry("fails on a server that cannot be judged", false, `ERROR .*404`, "FAULTS=not-found"),
			Entry("fails on a wrong selection", false, `no rule matches "absent"`, "RULES=absent"),
			Entry("fails on a wrong level", false, `"shall" is not a level`, "FAIL_ON=shall"),
			Entry("fails on an update without a baseline", false, `Options.UpdateBaseline needs Options.Baseline`, ended, "UPDATE=1"),
			Entry("fails on a baseline that cannot be written", false, `cannot write the baseline`, ended, "UPDATE=1", "BASELINE=absent/new.json"),
		)

		It(adapter+" creates a baseline, and updates it only from a run that was judged to the end", func() {
			const fault = "FAULTS=session-400-after-delete"
			path := filepath.Join(GinkgoT().TempDir(), "new.json")
			run := func(passes bool, env ...string) string {
				GinkgoHelper()
				output, err := test(append(env, ended, "BASELINE="+path), "-test.run="+adapter, "-ginkgo.focus=the gate", "-ginkgo.v")
				Expect(err == nil).To(Equal(passes), output)
				return output
			}
			Expect(run(false, "UPDATE=1", "FAULTS=not-found")).To(ContainSubstring("not updated"))
			Expect(path).NotTo(BeAnExistingFile())

			Expect(run(true, "UPDATE=1", fault)).To(ContainSubstring("1 added, 0 removed, 1 in all"))
			run(false, "UPDATE=1", "FAULTS=not-found")
			Expect(run(true, fault)).To(ContainSubstring("KNOWN session-ended-404"))

			Expect(run(false)).To(ContainSubstring("STALE session-ended-404"))
			Expect(run(true, "UPDATE=1")).To(ContainSubstring("0 added, 1 removed, 0 in all"))
			Expect(run(false, fault)).To(ContainSubstring("FAIL session-ended-404"))
		})
	}
})
