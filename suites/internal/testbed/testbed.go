// Package testbed is what the specs that judge the fake have in common.
package testbed

import (
	"context"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"testing"
	"testing/fstest"
	"time"

	"github.com/go-json-experiment/json"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
)

// fakeStdio is the path of the program in internal/fakestdio.
var fakeStdio string

// Main is the TestMain of a package whose specs use the fake on stdio.
func Main(m *testing.M) {
	dir, err := os.MkdirTemp("", "fakestdio")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	fakeStdio = filepath.Join(dir, "fakestdio.exe") // Windows needs the suffix, and no other system minds it
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-o", fakeStdio, InProject("suites/internal/fakestdio")).CombinedOutput(); err != nil {
		log.Panicf("%v\n%s", err, output)
	}
	debug.SetGCPercent(400) // the runs are many, and each leaves little behind
	m.Run()
}

// InProject returns the path of a file of the project, for a test in any of the packages under suites.
func InProject(name string) string {
	dir, _ := os.Getwd() // without one, the file is not found
	for filepath.Base(dir) != "suites" && filepath.Dir(dir) != dir {
		dir = filepath.Dir(dir)
	}
	return filepath.Join(dir, "..", name)
}

// RaceDetector is set if the test was built with it.
var RaceDetector = func() bool {
	build, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}()

// RunTimeout is short because some faults are silence, and long enough for a busy machine. The race detector slows a run tenfold.
var RunTimeout = func() time.Duration {
	if RaceDetector {
		return 16 * time.Second
	}
	return 4 * time.Second
}()

// Fake returns a fake server as a target, and the function that stops it.
func Fake(transport features.Transport, options fakeserver.Options) (suites.Target, func()) {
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

// Judge returns the report on one target.
func Judge(target suites.Target, options suites.Options) reports.Target {
	GinkgoHelper()
	if options.Timeout == 0 {
		options.Timeout = RunTimeout
	}
	report, err := suites.Run(context.Background(), target, options)
	Expect(err).NotTo(HaveOccurred())
	return report.Targets[0]
}

// JudgeFake is Judge for a fake of its own.
func JudgeFake(transport features.Transport, server fakeserver.Options, options suites.Options) reports.Target {
	GinkgoHelper()
	target, stop := Fake(transport, server)
	defer stop()
	return Judge(target, options)
}

// MessagesOf maps the id of each rule with one of the verdicts to its message.
func MessagesOf(target reports.Target, verdicts ...reports.Verdict) map[string]string {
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

// BrokenRules is MessagesOf for the rules with a finding.
func BrokenRules(target reports.Target) map[string]string {
	return MessagesOf(target, reports.Fail, reports.Warn, reports.Advice)
}

// CodeIn returns the code blocks of one language in a page of the docs.
func CodeIn(page, language string) (blocks []string) {
	GinkgoHelper()
	text, err := os.ReadFile(InProject("docs/" + page))
	Expect(err).NotTo(HaveOccurred())
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(string(text), -1) {
		blocks = append(blocks, match[1])
	}
	Expect(blocks).NotTo(BeEmpty())
	return blocks
}

// Own returns the options that run one feature file, and no built-in rule.
func Own(feature string, steps ...suites.Step) suites.Options {
	return suites.Options{Features: fstest.MapFS{"my.feature": {Data: []byte(feature)}}, Steps: steps, Rules: []string{"my.*"}}
}

// OneScenario is Own for the steps of one scenario, which start in line 3.
func OneScenario(steps string, extra ...suites.Step) suites.Options {
	return Own("Feature: F\nScenario: It\n"+steps, extra...)
}

// Scripted returns the options of a fake with a script in JSON.
func Scripted(text string) fakeserver.Options {
	GinkgoHelper()
	var script fakeserver.Script
	Expect(protocol.Unmarshal([]byte(text), &script)).To(Succeed())
	return fakeserver.Options{Script: script}
}
