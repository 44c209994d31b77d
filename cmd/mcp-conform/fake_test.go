//go:build unix

package main

import (
	"bufio"
	"net/http"
	"os/exec"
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

	url, err := bufio.NewReader(stdout).ReadString('\n')
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(url).To(MatchRegexp(`^http://127\.0\.0\.1:\d+/mcp\n$`))
	response, err := http.Post(strings.TrimSpace(url), "application/json", strings.NewReader("{"))
	g.Expect(err).NotTo(HaveOccurred())
	defer response.Body.Close()
	g.Expect(response.StatusCode).To(BeNumerically(">=", http.StatusBadRequest))

	g.Expect(cmd.Process.Signal(syscall.SIGTERM)).To(Succeed())
	g.Expect(cmd.Wait()).To(Succeed())
}
