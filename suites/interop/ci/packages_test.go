package ci_test

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
)

var _ = Describe("The release", Ordered, func() {
	var dist string
	BeforeAll(func() {
		dist = GinkgoT().TempDir()
		Expect(bash(root, "scripts/release v1.2.3 "+runtime.GOOS+"/"+runtime.GOARCH, "DIST="+dist)).To(gexec.Exit(0))
	})

	It("needs a version, stamps it, and has the checksum of each file", func() {
		Expect(bash(root, "scripts/release 1.2")).To(gexec.Exit(2))
		Expect(bash(dist, "./mcp-conform_v1.2.3_"+runtime.GOOS+"_"+runtime.GOARCH+" version").Out).To(gbytes.Say(`^mcp-conform v1\.2\.3\n`))
		Expect(bash(dist, `sha256sum -c SHA256SUMS && [ "$(wc -l <SHA256SUMS)" -eq 4 ]`)).To(gexec.Exit(0))
	})

	DescribeTable("judges a real server once it is installed in an empty folder", func(install, program string) {
		dir := GinkgoT().TempDir()
		Expect(bash(dir, install, "DIST="+dist, "PYTHON="+cmp.Or(os.Getenv("INTEROP_PYTHON"), "python3"))).To(gexec.Exit(0))
		server := "SERVER=" + filepath.Join(root, "suites/interop/internal/peers/typescript1.mjs")
		judged := bash(dir, program+` run -- node "$SERVER"`, server)
		Expect(judged).To(gexec.Exit(0))
		Expect(judged.Out).To(gbytes.Say(`(?s)TypeScript SDK 1\.x.*PASSED`))
		Expect(bash(dir, program+` run --fail-on should --rule cursor-invalid-error -- node "$SERVER"`, server)).To(gexec.Exit(1))

		By("passing a signal on to a run, which reports and exits with 3")
		run := exec.Command(filepath.Join(dir, program), "run", "--", "sh", "-c", "echo >started; exec cat >/dev/null")
		run.Dir = dir
		session, err := gexec.Start(run, GinkgoWriter, GinkgoWriter)
		Expect(err).NotTo(HaveOccurred())
		Eventually(filepath.Join(dir, "started"), "1m").Should(BeAnExistingFile())
		Expect(session.Signal(syscall.SIGTERM).Wait("1m")).To(gexec.Exit(3))
		Expect(session.Out).To(gbytes.Say("the run was interrupted"))
	},
		Entry("from the npm tarballs", `npm install --prefix . --offline --ignore-scripts --no-audit --no-fund "$DIST"/*.tgz`, "node_modules/.bin/mcp-conform"),
		Entry("from the wheel", `"$PYTHON" -m venv env && env/bin/pip install --no-index --disable-pip-version-check "$DIST"/*.whl`, "env/bin/mcp-conform"),
	)
})
