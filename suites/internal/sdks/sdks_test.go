package sdks

import (
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/reports"
)

func TestSDKs(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "sdks")
}

var _ = It("has a fix, or the lack of an option, for each finding that comes with an SDK", func() {
	rules, lacking := features.Server(), map[string]bool{}
	for _, line := range slices.Collect(strings.Lines(quickStarts))[1:] {
		fields := strings.Fields(line)
		rule := rules[slices.IndexFunc(rules, func(r features.Rule) bool { return r.ID == fields[3] })]
		if rule.FixIn(features.SDK(fields[0])) == rule.Fix {
			lacking[rule.ID+" in "+fields[0]] = true
		}
	}
	Expect(lacking).To(BeEmpty())
})

var _ = DescribeTable("A result comes from the SDK", func(build Build, transport features.Transport, want bool, findings ...reports.Finding) {
	Expect(build.Causes(transport, reports.Result{Rule: "tool-unknown-protocol-error", Verdict: reports.Advice, Findings: findings})).To(Equal(want))
},
	Entry("if its quick start has the finding", Build{SDK: features.Python}, features.Stdio, true, reports.Finding{Code: "tool-error"}),
	Entry("not with another code beside it", Build{SDK: features.Python}, features.Stdio, false, reports.Finding{Code: "tool-error"}, reports.Finding{Code: "tool"}),
	Entry("not on another SDK", Build{SDK: features.GoSDK}, features.Stdio, false, reports.Finding{Code: "tool-error"}),
	Entry("not from the author's own handler", Build{SDK: features.Python, OwnHandlers: true}, features.Stdio, false, reports.Finding{Code: "tool-error"}),
	Entry("not with an input of its own", Build{SDK: features.Python}, features.Stdio, false, reports.Finding{Code: "tool-error", Input: "{}"}),
	Entry("not on a server that was not recognized", Build{}, features.Stdio, false, reports.Finding{Code: "tool-error"}),
)
