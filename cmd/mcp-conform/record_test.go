//go:build unix

package main

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/mcpclient"
	"github.com/mcpconform/mcp-conform/protocol"
)

// recordingsPage runs the examples of docs/recordings.md in a folder of its own.
type recordingsPage struct {
	*WithT
	t   *testing.T
	dir string
}

func newRecordingsPage(t *testing.T) recordingsPage {
	return recordingsPage{NewWithT(t), t, t.TempDir()}
}

func (p recordingsPage) block(language string) string {
	page, err := os.ReadFile("../../docs/recordings.md")
	p.Expect(err).NotTo(HaveOccurred())
	return regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindStringSubmatch(string(page))[1]
}

// command puts the fake in the place of the reader's server.
func (p recordingsPage) command(line string) *exec.Cmd {
	words := strings.Fields(strings.NewReplacer("node server.js", "mcp-conform fake --stdio", "/tmp/", "").Replace(line))
	cmd := exec.CommandContext(p.t.Context(), words[0], words[1:]...)
	cmd.Dir = p.dir
	return cmd
}

func (p recordingsPage) output(line string) string {
	output, err := p.command(line).CombinedOutput()
	p.Expect(err).NotTo(HaveOccurred(), "%s", output)
	return string(output)
}

// callThrough starts a command that prints a URL, calls a tool there, and interrupts the command.
func (p recordingsPage) callThrough(line, path string, revision protocol.Revision) *protocol.CallToolResult {
	cmd := p.command(line)
	stdout, err := cmd.StdoutPipe()
	p.Expect(err).NotTo(HaveOccurred())
	p.Expect(cmd.Start()).To(Succeed())
	url, err := bufio.NewReader(stdout).ReadString('\n')
	p.Expect(err).NotTo(HaveOccurred())
	result := p.call(mcpclient.ConnectURL(p.t.Context(), url[:strings.LastIndex(url, "/")]+path, mcpclient.Options{Revision: revision}))
	p.Expect(cmd.Process.Signal(os.Interrupt)).To(Succeed())
	p.Expect(cmd.Wait()).To(Succeed())
	return result
}

func (p recordingsPage) call(client *mcpclient.Client, err error) *protocol.CallToolResult {
	p.Expect(err).NotTo(HaveOccurred())
	defer client.Close()
	result, err := client.CallTool(p.t.Context(), protocol.CallToolParams{Name: "echo", Arguments: map[string]string{"text": "hi"}})
	p.Expect(err).NotTo(HaveOccurred())
	return result
}

func TestRecordingsPageOverHTTP(t *testing.T) {
	for name, way := range map[string]struct {
		path     string
		revision protocol.Revision
	}{"modern": {"/mcp", protocol.LatestModern}, "legacy": {"/mcp", protocol.LatestLegacy}, "sse": {"/sse", protocol.LatestLegacy}} {
		t.Run(name, func(t *testing.T) {
			p := newRecordingsPage(t)
			server := fakeserver.Start(fakeserver.Options{})
			defer server.Close()
			lines := strings.Split(p.block("sh"), "\n")
			record := strings.Replace(lines[0], "http://127.0.0.1:3000/mcp", strings.TrimSuffix(server.URL, "/mcp")+way.path, 1)
			recorded := p.callThrough(record, way.path, way.revision)
			server.Close()

			report := p.output(lines[1] + " --fail-on advice --report json")
			p.Expect(report).To(And(ContainSubstring(`"revision": %q`, way.revision), ContainSubstring(`"transport": %q`, map[string]string{"/mcp": "http", "/sse": "sse"}[way.path])))
			p.Expect(p.callThrough(lines[2], way.path, way.revision)).To(Equal(recorded))
		})
	}
}

func TestRecordingsPageOnStdio(t *testing.T) {
	p := newRecordingsPage(t)
	var entry struct {
		Command string   `json:"command"`
		Args    []string `json:"args"`
	}
	p.Expect(protocol.Unmarshal([]byte(p.block("json")), &entry)).To(Succeed())
	p.call(mcpclient.ConnectCommand(t.Context(), p.command(entry.Command+" "+strings.Join(entry.Args, " ")), mcpclient.Options{}))
	p.output(strings.Split(p.block("sh"), "\n")[3])
	p.Expect(os.WriteFile(filepath.Join(p.dir, "format.jsonl"), []byte(p.block("jsonl")), 0o600)).To(Succeed())
	for _, name := range []string{"session.jsonl", "run.jsonl", "format.jsonl"} {
		p.Expect(p.output("mcp-conform audit --fail-on advice " + name)).To(ContainSubstring("stdio"))
	}
}
