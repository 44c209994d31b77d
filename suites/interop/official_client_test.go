package interop_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"go.yaml.in/yaml/v3"
)

const officialSuite = "node_modules/@modelcontextprotocol/conformance"

// timedScenario measures how soon the client reconnects, so it fails on a busy machine.
const timedScenario = "sse-retry"

// Scenarios run one by one because only then does the suite count the driver's exit status.
var _ = DescribeTable("The client, in the official conformance suite, passes every scored scenario", Label("official-client"),
	func(ctx SpecContext, revision string, timed bool, scored int) {
		driverDir := GinkgoT().TempDir()
		output, err := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-o", driverDir, "./cmd/official-client").CombinedOutput()
		Expect(err).NotTo(HaveOccurred(), "%s", output)

		var passed, failed []string
		for _, scenario := range scoredScenarios(revision).Client {
			if timed != (scenario == timedScenario) {
				continue
			}
			suite := exec.CommandContext(ctx, "node",
				"-r", "./internal/peers/loopback.cjs", "-r", "./cmd/official-client/bind-at-once.cjs", officialSuite+"/dist/index.js",
				"client", "--command", "official-client", "--scenario", scenario, "--spec-version", revision, "--force")
			// The suite splits its command at spaces, so the driver is found through PATH.
			suite.Env = []string{"PATH=" + driverDir + string(os.PathListSeparator) + os.Getenv("PATH")}
			if output, err := suite.CombinedOutput(); err != nil {
				failed = append(failed, scenario)
				GinkgoWriter.Printf("%s: %v\n%s\n", scenario, err, output)
			} else {
				Expect(string(output)).To(MatchRegexp(`Passed: [1-9]\d*/\d+, 0 failed`), scenario)
				passed = append(passed, scenario)
			}
		}
		Expect(failed).To(BeEmpty())
		Expect(passed).To(HaveLen(scored))
	},
	Entry("of 2025-11-25 that is timed", Label("timed"), Serial, SpecTimeout(5*time.Minute), "2025-11-25", true, 1),
	Entry("of 2025-11-25 that is not", SpecTimeout(10*time.Minute), "2025-11-25", false, 17),
	Entry("of 2026-07-28", SpecTimeout(10*time.Minute), "2026-07-28", false, 32),
)

func scoredScenarios(revision string) (requirements struct{ Client, Server []string }) {
	text, err := os.ReadFile(filepath.Join(officialSuite, "requirements", revision+".yaml"))
	Expect(err).NotTo(HaveOccurred(), "run npm ci in suites/interop")
	Expect(yaml.Unmarshal(text, &requirements)).To(Succeed())
	return requirements
}
