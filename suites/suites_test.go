package suites_test

import (
	"context"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
)

// fakeStdio is the path of the program in internal/fakestdio.
var fakeStdio string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "fakestdio")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	fakeStdio = filepath.Join(dir, "fakestdio.exe") // Windows needs the suffix, and no other system minds it
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-o", fakeStdio, "./internal/fakestdio").CombinedOutput(); err != nil {
		log.Panicf("%v\n%s", err, output)
	}
	debug.SetGCPercent(400) // the runs are many, and each leaves little behind
	m.Run()
}

func TestSuites(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "suites")
}

var raceDetector = func() bool {
	build, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}()

// testTimeout is short because some faults are silence, and long enough for a busy machine.
// faultWorkers is how many runs of the table of faults go on at once. The race detector slows each tenfold.
var testTimeout, faultWorkers = func() (time.Duration, int) {
	if raceDetector {
		return 16 * time.Second, 2
	}
	return 4 * time.Second, 4
}()

// fake returns a fake server as a target, and the function that stops it.
func fake(transport features.Transport, options fakeserver.Options) (suites.Target, func()) {
	if transport == features.Stdio {
		encoded, err := json.Marshal(options, json.OmitZeroStructFields(true))
		if err != nil {
			panic(err)
		}
		return suites.Target{Command: []string{fakeStdio}, Env: []string{"FAKE_OPTIONS=" + string(encoded)}}, func() {}
	}
	server := fakeserver.Start(options)
	if transport == features.SSE {
		return suites.Target{URL: server.SSEURL}, server.Close
	}
	return suites.Target{URL: server.URL}, server.Close
}

func judge(target suites.Target, options suites.Options) reports.Target {
	GinkgoHelper()
	if options.Timeout == 0 {
		options.Timeout = testTimeout
	}
	report, err := suites.Run(context.Background(), target, options)
	Expect(err).NotTo(HaveOccurred())
	return report.Targets[0]
}

func judgeFake(transport features.Transport, server fakeserver.Options, options suites.Options) reports.Target {
	GinkgoHelper()
	target, stop := fake(transport, server)
	defer stop()
	return judge(target, options)
}

// messagesOf maps the id of each rule with one of the verdicts to its message.
func messagesOf(target reports.Target, verdicts ...reports.Verdict) map[string]string {
	messages := map[string]string{}
	for _, result := range target.Results {
		for _, verdict := range verdicts {
			if result.Verdict == verdict {
				messages[result.Rule] = result.Message
			}
		}
	}
	return messages
}

func brokenRules(target reports.Target) map[string]string {
	return messagesOf(target, reports.Fail, reports.Warn, reports.Advice)
}

func resultOf(target reports.Target, rule string) reports.Result {
	GinkgoHelper()
	for _, result := range target.Results {
		if result.Rule == rule {
			return result
		}
	}
	Fail("no result for " + rule)
	return reports.Result{}
}
