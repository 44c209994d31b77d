package interop_test

import (
	"path/filepath"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
	"github.com/mcpconform/mcp-conform/suites/interop/internal/peers"
)

var _ = It("A server that moves to another SDK or schema library breaks only what it now refuses", Label("findings"), func(ctx SpecContext) {
	contractOf := func(peer peers.Peer, variant string) string {
		GinkgoHelper()
		path := filepath.Join(GinkgoT().TempDir(), "contract.json")
		_, err := suites.Run(ctx, suites.Target{Command: append(slices.Clone(peer.Stdio), variant)},
			suites.Options{Contract: path, UpdateContract: true, Rules: []string{"contract-*"}})
		Expect(err).NotTo(HaveOccurred())
		return path
	}
	breaks := func(before, after string) (found []string) {
		GinkgoHelper()
		report, err := suites.Diff(ctx, before, after, suites.Options{})
		Expect(err).NotTo(HaveOccurred())
		for _, result := range report.Targets[0].Results {
			for _, f := range result.Findings {
				if result.Verdict == reports.Fail {
					found = append(found, f.Subject+": "+f.Got)
				}
			}
		}
		return found
	}
	zod3, fastmcp := contractOf(all.TwinZod, "zod3"), contractOf(all.TwinPydantic, "fastmcp")
	// These three take arguments that they do not name.
	open := []string{contractOf(all.TwinZod, "zod4"), contractOf(all.TwinZod, "sdk2"), contractOf(all.TwinPydantic, "sdk")}
	for _, before := range append([]string{zod3, fastmcp}, open...) {
		for _, after := range open {
			Expect(breaks(before, after)).To(BeEmpty())
		}
	}
	Expect(breaks(zod3, fastmcp)).To(BeEmpty())
	Expect(breaks(open[0], fastmcp)).To(ConsistOf(
		`tool "file": the input no longer takes members that it does not name`,
		`tool "search": the input no longer takes members that it does not name`,
	))
})
