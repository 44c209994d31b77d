package interop_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
)

var _ = DescribeTable("A user's own scenarios pass on server-everything", Label("findings"),
	func(ctx SpecContext, to reach) {
		report, err := suites.Run(ctx, to(ctx), suites.Options{FeatureDirs: []string{"testdata/features"}, Rules: []string{"everything.*"}})
		Expect(err).NotTo(HaveOccurred())
		Expect(report.Write(GinkgoWriter, reports.Terminal, reports.Options{})).To(Succeed())
		Expect(report.Targets[0].Results).To(And(HaveLen(7), HaveEach(HaveField("Verdict", reports.Pass))))
	},
	Entry("on HTTP", overHTTP(&all.Everything)),
	Entry("on HTTP+SSE", overHTTP(&all.EverythingSSE)),
	Entry("on stdio", overStdio(&all.Everything)),
)
