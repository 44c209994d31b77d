package suites_test

import (
	"context"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
	. "github.com/mcpconform/mcp-conform/suites/internal/testbed"
)

func reportOn(target reports.Target) *reports.Report {
	return &reports.Report{Targets: []reports.Target{target}}
}

var _ = Describe("where nothing was judged", func() {
	expectIncomplete := func(report *reports.Report, reason string) {
		GinkgoHelper()
		Expect(report.Outcome(features.Must)).To(Equal(reports.Incomplete))
		for _, format := range reports.Formats() {
			var out strings.Builder
			Expect(report.Write(&out, format, reports.Options{})).To(Succeed())
			Expect(out.String()).To(MatchRegexp("nothing was judged: .*"+reason), string(format))
		}
		Expect(new(reports.Baseline).Update(report)).Error().To(HaveOccurred())
	}

	DescribeTable("a run is incomplete", func(options suites.Options, reason string) {
		expectIncomplete(reportOn(JudgeFake(features.HTTP, fakeserver.Options{}, options)), reason)
	},
		Entry("if every rule skips", suites.Options{Rules: []string{"auth-*"}}, "the server asks for no credentials"),
		Entry("if no rule is in the revision", only(protocol.LatestModern, "ping-answered"), "no selected rule exists in 2026-07-28"),
	)

	It("a run that judged one rule is not", func() {
		target := JudgeFake(features.HTTP, fakeserver.Options{}, suites.Options{Rules: []string{"auth-*", "ping-answered"}})
		Expect(reportOn(target).Outcome(features.Must)).To(Equal(reports.Clean))
	})

	It("an audit is incomplete", func() {
		options := only(protocol.LatestLegacy, "ping-answered")
		options.Record = filepath.Join(GinkgoT().TempDir(), "run.jsonl")
		JudgeFake(features.HTTP, fakeserver.Options{}, options)
		recording, err := readRecording(options.Record)
		Expect(err).NotTo(HaveOccurred())
		report, err := suites.Audit(context.Background(), "run.jsonl", recording, suites.Options{Rules: []string{"progress-*"}})
		Expect(err).NotTo(HaveOccurred())
		expectIncomplete(report, "the server sent no progress")
	})

	It("a run of the client is incomplete, unless another transport was judged", func() {
		in := func(revision protocol.Revision, transport features.Transport) (ids []string) {
			for _, rule := range features.Client() {
				if rule.Covers(revision, transport) {
					ids = append(ids, rule.ID)
				}
			}
			return ids
		}
		options := only(protocol.LatestModern)
		options.Skip = append(in(protocol.LatestModern, features.HTTP), in(protocol.LatestModern, features.Stdio)...)
		report, err := suites.RunClient(context.Background(), options)
		Expect(err).NotTo(HaveOccurred())
		expectIncomplete(report, "skipped on request")

		options.Skip = in(protocol.LatestModern, features.HTTP)
		report, err = suites.RunClient(context.Background(), options)
		Expect(err).NotTo(HaveOccurred())
		Expect(report.Outcome(features.Must)).To(Equal(reports.Clean))
	})
})
