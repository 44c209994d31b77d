// Package ci_test checks what CI systems consume: the Action, the recipes, the release script and the report formats.
package ci_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
	"go.yaml.in/yaml/v3"
)

func TestCI(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "ci")
}

var root, runnerTemp string

// The binary under test is the one that the Action's own step builds.
var _ = BeforeSuite(func() {
	var err error
	root, err = filepath.Abs("../../..")
	Expect(err).NotTo(HaveOccurred())
	runnerTemp = GinkgoT().TempDir()
	GinkgoT().Setenv("PATH", filepath.Join(runnerTemp, "mcp-conform")+string(os.PathListSeparator)+os.Getenv("PATH"))
	GinkgoT().Setenv("npm_config_update_notifier", "false")
	Expect(bash(runnerTemp, readAction().step("Build mcp-conform").Run)).To(gexec.Exit(0))
})

// bash runs a script to its end, with the options and variables that a GitHub runner gives it.
func bash(dir, script string, env ...string) *gexec.Session {
	GinkgoHelper()
	cmd := exec.Command("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), append(env, "GITHUB_ACTION_PATH="+root, "RUNNER_TEMP="+runnerTemp)...)
	session, err := gexec.Start(cmd, GinkgoWriter, GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	return session.Wait("10m")
}

func read(path ...string) string {
	GinkgoHelper()
	data, err := os.ReadFile(filepath.Join(path...))
	Expect(err).NotTo(HaveOccurred())
	return string(data)
}

func write(dir, name, text string) {
	GinkgoHelper()
	Expect(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)).To(Succeed())
}

func parseYAML[T any](text string) (value T) {
	GinkgoHelper()
	Expect(yaml.Unmarshal([]byte(text), &value)).To(Succeed())
	return value
}
