package interop_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/protocol"
)

type officialCheck struct {
	ID     string `json:"id"`
	Status string `json:"status"`
	Error  string `json:"errorMessage"`
}

// checksOf reads what the suite saved about one scenario.
func checksOf(results, scenario string) (checks []officialCheck) {
	GinkgoHelper()
	files, err := filepath.Glob(filepath.Join(results, "server-"+scenario+"-????-??-??T*", "checks.json"))
	Expect(files, err).To(HaveLen(1), scenario)
	text, err := os.ReadFile(files[0])
	Expect(err).NotTo(HaveOccurred())
	Expect(protocol.Unmarshal(text, &checks)).To(Succeed())
	return checks
}

var _ = DescribeTable("The scripted fake, in the official conformance suite, passes every scored scenario", Label("official-server"),
	func(ctx SpecContext, revision string, scored int, unscored []string) {
		script, err := fakeserver.ReadScript("../../examples/official-suite.yaml")
		Expect(err).NotTo(HaveOccurred())
		server := fakeserver.Start(fakeserver.Options{Script: script, PageSize: 100})
		DeferCleanup(server.Close)

		results := GinkgoT().TempDir()
		suite := exec.CommandContext(ctx, "node", officialSuite+"/dist/index.js",
			"server", "--url", server.URL, "--requirements", revision, "--output-dir", results)
		suite.Env, suite.Stdout, suite.Stderr = []string{}, GinkgoWriter, GinkgoWriter
		Expect(suite.Run()).To(Succeed())

		scenarios := scoredScenarios(revision).Server
		Expect(scenarios).To(HaveLen(scored))
		if revision == string(protocol.Rev20260728) { // the suite skips its one check, whatever the server does
			Expect(checksOf(results, "tasks-status-notifications")).To(HaveExactElements(HaveField("Status", "SKIPPED")))
		}
		// Stricter than the suite's exit status, which lets a warning or a skipped check through.
		for _, scenario := range slices.Concat(scenarios, unscored) {
			Expect(checksOf(results, scenario)).To(And(
				ContainElement(HaveField("Status", "SUCCESS")),
				HaveEach(HaveField("Status", BeElementOf("SUCCESS", "INFO"))),
			), scenario)
		}
	},
	Entry("of 2025-11-25", SpecTimeout(5*time.Minute), "2025-11-25", 30,
		[]string{"server-session-lifecycle", "server-sse-polling", "json-schema-2020-12"}),
	Entry("of 2026-07-28", SpecTimeout(5*time.Minute), "2026-07-28", 37,
		[]string{
			"http-header-validation", "http-custom-header-server-validation", "json-schema-2020-12",
			"tasks-lifecycle", "tasks-capability-negotiation", "tasks-wire-fields", "tasks-request-state-removal", "tasks-mrtr-input",
			"tasks-request-headers", "tasks-dispatch-and-envelope", "tasks-required-task-error", "tasks-mrtr-composition",
		}),
)
