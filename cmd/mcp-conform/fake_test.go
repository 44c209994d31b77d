//go:build unix

package main

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"
)

// A script cannot read the URL from a command that is still running.
func TestFakeServesOnLoopbackUntilTerminated(t *testing.T) {
	g := NewWithT(t)
	cmd := exec.CommandContext(t.Context(), "mcp-conform", "fake", "--listen", ":0")
	stdout, err := cmd.StdoutPipe()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(cmd.Start()).To(Succeed())

	lines := bufio.NewReader(stdout)
	url, err := lines.ReadString('\n')
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(url).To(MatchRegexp(`^http://127\.0\.0\.1:\d+/mcp\n$`))
	g.Expect(lines.ReadString('\n')).To(Equal(strings.Replace(url, "/mcp", "/sse", 1)))
	response, err := http.Post(strings.TrimSpace(url), "application/json", strings.NewReader("{"))
	g.Expect(err).NotTo(HaveOccurred())
	defer response.Body.Close()
	g.Expect(response.StatusCode).To(BeNumerically(">=", http.StatusBadRequest))

	g.Expect(cmd.Process.Signal(syscall.SIGTERM)).To(Succeed())
	g.Expect(cmd.Wait()).To(Succeed())
}

func TestFakeAnswersOverHTTPBeforeItsScriptExits(t *testing.T) {
	g := NewWithT(t)
	script := filepath.Join(t.TempDir(), "script.yaml")
	g.Expect(os.WriteFile(script, []byte(`{formatVersion: 1, reactions: [
		{when: {method: initialize}, steps: [{fail: {code: 1, message: Goodbye}}, {exit: 7}]}]}`), 0o600)).To(Succeed())
	cmd := exec.CommandContext(t.Context(), "mcp-conform", "fake", "--script", script, "--json-replies")
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(cmd.Start()).To(Succeed())

	url, err := bufio.NewReader(stdout).ReadString('\n')
	g.Expect(err).NotTo(HaveOccurred())
	response, err := http.Post(strings.TrimSpace(url), "application/json", strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"initialize"}`))
	g.Expect(err).NotTo(HaveOccurred())
	defer response.Body.Close()
	g.Expect(io.ReadAll(response.Body)).To(MatchJSON(`{"jsonrpc":"2.0","id":1,"error":{"code":1,"message":"Goodbye"}}`))

	g.Expect(cmd.Wait()).To(MatchError("exit status 7"))
	g.Expect(stderr.String()).To(Equal("#1 → POST /mcp initialize id=1\n#1 ← 200 error id=1 1 Goodbye\n"))
}

func TestFakeJudgesItsClientWhenInterrupted(t *testing.T) {
	g := NewWithT(t)
	cmd := exec.CommandContext(t.Context(), "mcp-conform", "fake", "--judge", "--log-headers", "--json-replies")
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(cmd.Start()).To(Succeed())

	lines := bufio.NewReader(stdout)
	url, err := lines.ReadString('\n')
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(exec.CommandContext(t.Context(), "sloppy", strings.TrimSpace(url)).Run()).To(Succeed())
	g.Expect(cmd.Process.Signal(syscall.SIGTERM)).To(Succeed())
	g.Expect(io.ReadAll(lines)).To(And(ContainSubstring("FAIL client-version-header "), ContainSubstring("WARN client-every-page ")))
	g.Expect(cmd.Wait()).To(MatchError("exit status 1"))
	g.Expect(stderr.String()).To(ContainSubstring("#1 →   Content-Type: application/json\n"))
}
