//go:build unix

package suites_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
	. "github.com/mcpconform/mcp-conform/suites/internal/testbed"
)

var _ = Describe("A run on stdio", func() {
	for _, revision := range protocol.Revisions() {
		It("launches the server at most 7 times for "+string(revision), func() {
			target, stop := Fake(features.Stdio, fakeserver.Options{})
			defer stop()
			tally := filepath.Join(GinkgoT().TempDir(), "launches")
			target.Command = slices.Concat([]string{"sh", "-c", `echo >>"$0"; exec "$@"`, tally}, target.Command)
			Expect(Judge(target, suites.Options{Revisions: []protocol.Revision{revision}}).Problem).To(BeNil())
			lines, err := os.ReadFile(tally)
			Expect(err).NotTo(HaveOccurred())
			Expect(bytes.Count(lines, []byte("\n"))).To(BeNumerically("<=", 7))
		})
	}
})

var _ = It("A process that is slow to start may be slow to exit", Slow, func() {
	target, stop := Fake(features.Stdio, fakeserver.Options{})
	DeferCleanup(stop)
	target.Command = append([]string{"sh", "-c", `sleep 3; "$@"; sleep 1.2`, "sh"}, target.Command...)
	options := suites.Options{Rules: []string{"stdin-eof-exit-legacy"}, Revisions: []protocol.Revision{protocol.LatestLegacy}, Timeout: time.Second, StartTimeout: time.Minute}
	Expect(Judge(target, options).Results).To(HaveExactElements(HaveField("Verdict", reports.Pass)))
})
