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

var _ = Describe("The client, in the official conformance suite", Ordered, ContinueOnFailure, Label("official-client"), func() {
	var driverDir string
	BeforeAll(func(ctx SpecContext) {
		driverDir = GinkgoT().TempDir()
		output, err := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-o", driverDir, "./cmd/official-client").CombinedOutput()
		Expect(err).NotTo(HaveOccurred(), "%s", output)
	})

	// Scenarios run one by one because only then does the suite count the driver's exit status,
	// and because one of them times a reconnection.
	DescribeTable("passes every scored scenario",
		func(ctx SpecContext, revision string, scored int) {
			var passed, failed []string
			for _, scenario := range scoredScenarios(revision).Client {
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
		Entry("of 2025-11-25", SpecTimeout(5*time.Minute), "2025-11-25", 18),
		Entry("of 2026-07-28", SpecTimeout(5*time.Minute), "2026-07-28", 32),
	)
})

func scoredScenarios(revision string) (requirements struct{ Client, Server []string }) {
	text, err := os.ReadFile(filepath.Join(officialSuite, "requirements", revision+".yaml"))
	Expect(err).NotTo(HaveOccurred(), "run npm ci in suites/interop")
	Expect(yaml.Unmarshal(text, &requirements)).To(Succeed())
	return requirements
}
