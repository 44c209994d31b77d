package hostconfig_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/cmd/mcp-conform/internal/hostconfig"
)

func TestHostConfig(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "hostconfig")
}

var _ = Describe("a host's config", func() {
	var workspace string
	BeforeEach(func() {
		workspace = GinkgoT().TempDir()
		Expect(os.Mkdir(filepath.Join(workspace, ".cursor"), 0o700)).To(Succeed())
	})
	write := func(name, text string) string {
		path := filepath.Join(workspace, name)
		Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
		return path
	}
	only := func(text string) hostconfig.Server {
		file, err := hostconfig.Read(write(".cursor/mcp.json", text))
		Expect(err).NotTo(HaveOccurred())
		servers, _, err := file.Servers(nil)
		Expect(err).NotTo(HaveOccurred())
		Expect(servers).To(HaveLen(1))
		return servers[0]
	}

	It("expands each host's variables, and takes only the environment's for secrets", func() {
		GinkgoT().Setenv("HELD", "${userHome}")
		target := only(`{"editor.tabSize": 2, "mcp": {
			"inputs": [{"id": "region", "default": "north"}],
			"servers": {"s": {
				"command": "${workspaceFolder}${/}run", "cwd": ".cursor",
				"args": ["${env:HELD}", "${NOT_SET:-x}", "${input:region}", "$HELD", "Key:${OWN}", 8],
				"env": {"OWN": 1.50, "NONE": null}
			}}}} // the end`).Target
		Expect(target.Command).To(Equal([]string{filepath.Join(workspace, "run"), "${userHome}", "x", "north", "$HELD", "Key:${OWN}", "8"}))
		Expect(target.Dir).To(Equal(filepath.Join(workspace, ".cursor")))
		Expect(target.Env).To(Equal([]string{"NONE", "OWN=1.50"}))
		Expect(target.Secrets).To(And(ContainElement("${userHome}"), Not(ContainElement(workspace))))
	})

	It("reads an envFile, under env", func() {
		write(".env", "\uFEFF# note\r\nA=pa$s#1\r\nexport B = \"x\\ny\" # note\r\nC='a # b'\r\nD= # none\r\nE = two words\r\n")
		target := only(`{"mcpServers": {"s": {"command": "x", "envFile": ".env", "env": {"A": "wins"}}}}`).Target
		Expect(target.Env).To(Equal([]string{"A=pa$s#1", "B=x\ny", "C=a # b", "D=", "E=two words", "A=wins"}))
		Expect(target.Secrets).To(ContainElement("two words"))
	})

	DescribeTable("gives a server that cannot be run a problem", func(entry, cause string) {
		write(".env", "A=1\nB=\"hunter2")
		problem := only(`{"mcp.servers": {"s": ` + entry + `}}`).Failed.Problem
		Expect(problem.Cause).To(And(ContainSubstring(cause), Not(ContainSubstring("hunter2"))))
	},
		Entry(nil, `{}`, `either a "command" or a "url"`),
		Entry(nil, `{"command": "${command:pick}"}`, "only its host can resolve ${command:pick}"),
		Entry(nil, `{"command": "x", "cwd": "gone"}`, `no directory "gone"`),
		Entry(nil, `{"command": "x", "envFile": ".env"}`, ".env:2: expected NAME=VALUE"),
		Entry(nil, `{"command": "x", "env": {"NOT_SET": "${NOT_SET}"}}`, "NOT_SET is not set"),
	)

	DescribeTable("is refused with the line", func(text, want string) {
		_, err := hostconfig.Read(write("f.json", text))
		Expect(err).To(MatchError(And(ContainSubstring("f.json"+want), Not(ContainSubstring("hunter2")))))
	},
		Entry(nil, "{\n\"a\": \"C:\\hunter2\"}", `:2: this is not valid JSON: text needs double quotes around it, and each \ in it doubled`),
		Entry(nil, "{\n\"caf\xe9\": 1}", ":2: this line is not UTF-8"),
		Entry(nil, "{}", ": there are no servers"),
		Entry("endless nesting", strings.Repeat("[", 1<<20), ": the file has more than"),
	)
})
