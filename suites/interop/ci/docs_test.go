package ci_test

import (
	"fmt"
	"net"
	"regexp"
	"strings"

	"github.com/joshdk/go-junit"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"

	"github.com/mcpconform/mcp-conform/reports"
)

var _ = Describe("docs/ci.md", func() {
	var dir, address string
	page := func(path string) string { return strings.ReplaceAll(read(root, path), "127.0.0.1:3000", address) }
	blocks := func(language string) (texts []string) {
		text, _, _ := strings.Cut(page("docs/ci.md"), "## Releases") // the packages have specs of their own
		for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(text, -1) {
			texts = append(texts, match[1])
		}
		return texts
	}

	// The reader's project is a server with one tool whose name has a dot.
	BeforeEach(func() {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		Expect(err).NotTo(HaveOccurred())
		dir, address = GinkgoT().TempDir(), listener.Addr().String()
		Expect(listener.Close()).To(Succeed())
		write(dir, "package.json", fmt.Sprintf(`{"scripts": {"start": "mcp-conform fake --fault tool-name-with-dot --listen %s"}}`, address))
		write(dir, "server.js", `require("child_process").spawn("mcp-conform", ["fake", "--stdio"], {stdio: "inherit"})`)
		write(dir, "mcp-baseline.json", blocks("json")[0])
	})

	It("has commands that run", func() {
		Expect(bash(dir, strings.Join(blocks("sh"), ""))).To(And(gexec.Exit(0), gbytes.Say("ADVICE tool-name-portable"), gbytes.Say("PASSED  2 known")))
		Expect(read(dir, "mcp-baseline.json")).To(And(ContainSubstring("2026-07-28"), ContainSubstring("Renamed in 2.0")))
	})

	It("has a step that runs", func() {
		Expect(runAction(dir, parseYAML[[]step](blocks("yaml")[0])[0].With)).To(gexec.Exit(0))
		Expect(read(dir, "summary")).To(ContainSubstring("`stdio`"))
	})

	It("links to a workflow that runs", func() {
		workflow := parseYAML[struct {
			Permissions map[string]string
			Jobs        map[string]struct{ Steps []step }
		}](page("docs/examples/github-workflow.yml"))
		Expect(workflow.Permissions).To(Equal(map[string]string{"actions": "read", "contents": "read", "security-events": "write"}))
		steps := workflow.Jobs["conform"].Steps
		Expect(bash(dir, blocks("sh")[1])).To(gexec.Exit(0))
		Expect(runAction(dir, steps[2].With)).To(gexec.Exit(0))
		Expect(parseSARIF(read(dir, steps[3].With["sarif_file"])).Results).To(HaveLen(1), "the baseline has the flaw in one of the two revisions")

		contract := steps[2].With["contract"]
		write(dir, contract, strings.Replace(read(dir, contract), `"motto"`, `"slogan"`, 1))
		Expect(runAction(dir, steps[2].With)).To(gexec.Exit(1))
		Expect(read(dir, "summary")).To(ContainSubstring(`the tool is renamed to "motto"`))
	})

	It("has a GitLab job whose script runs", func() {
		job := parseYAML[map[string]struct {
			Script    []string
			Artifacts struct{ Reports struct{ JUnit string } }
		}](blocks("yaml")[1])["mcp-conform"]
		Expect(bash(dir, strings.Join(job.Script, "\n"))).To(gexec.Exit(0))
		Expect(junit.Ingest([]byte(read(dir, job.Artifacts.Reports.JUnit)))).To(ConsistOf(HaveField("Totals.Passed", BeNumerically(">", 0))))
	})

	It("names every format", func() {
		for _, format := range reports.Formats() {
			Expect(page("docs/ci.md")).To(ContainSubstring("`" + string(format) + "`"))
		}
	})
})
