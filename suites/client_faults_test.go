package suites_test

import (
	"context"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
	"github.com/mcpconform/mcp-conform/suites/internal/faultyclient"
	"github.com/mcpconform/mcp-conform/suites/internal/program"
	"github.com/mcpconform/mcp-conform/suites/internal/testbed"
)

func judgeProgram(ctx context.Context, run program.Program, transport features.Transport, options suites.Options) reports.Target {
	GinkgoHelper()
	if options.Timeout == 0 {
		options.Timeout = time.Minute
	}
	report, err := suites.JudgeProgram(ctx, run, transport, options)
	Expect(err).NotTo(HaveOccurred())
	return report.Targets[0]
}

func brokenRules(target reports.Target) (rules []string) {
	for _, result := range target.Results {
		if result.Verdict.Broken() {
			rules = append(rules, result.Rule)
		}
	}
	return rules
}

func judgesWire(rule features.Rule) bool { return rule.Passive || rule.Driven }

var _ = Describe("The client rules", func() {
	It("each have a faulty client, if the wire can judge them", func() {
		for _, rule := range slices.DeleteFunc(features.Client(), func(rule features.Rule) bool { return !judgesWire(rule) }) {
			Expect(faultyclient.Faults()).To(ContainElement(HaveField("Rule", rule.ID)), rule.ID)
		}
	})

	// With -every-fault, each meets the whole catalogue.
	for _, fault := range faultyclient.Faults() {
		It("hold against the faults: "+fault.Name+", on "+string(fault.Transport), func(ctx SpecContext) {
			options := suites.Options{Revisions: []protocol.Revision{fault.Revision}}
			if !*everyFault {
				options.Rules = []string{fault.Rule}
			}
			if fault.Rule != "client-stream-resumed" {
				options.Skip = []string{"client-stream-resumed"} // it takes over a second
			}
			if fault.Rule != "client-get-stream-optional" {
				options.Skip = append(options.Skip, "client-get-stream-optional") // it pauses too
			}
			broken := brokenRules(judgeProgram(ctx, faultyclient.Program(fault.Name), fault.Transport, options))
			Expect(broken).To(ContainElement(fault.Rule))
			Expect(len(broken)).To(BeNumerically("<=", 3), "one cause gives the findings %v", broken)
		})
	}

	for _, rule := range slices.DeleteFunc(features.Client(), func(rule features.Rule) bool { return !judgesWire(rule) }) {
		It("have a fault for each Then of "+rule.ID, testbed.Slow, func(ctx SpecContext) {
			var results []reports.Result
			for _, fault := range faultyclient.Faults() {
				if fault.Rule == rule.ID {
					options := suites.Options{Revisions: []protocol.Revision{fault.Revision}, Rules: []string{rule.ID}}
					results = append(results, resultOf(judgeProgram(ctx, faultyclient.Program(fault.Name), fault.Transport, options), rule.ID))
				}
			}
			Expect(unprovenThens(rule, results)).To(BeEmpty())
		})
	}

	DescribeTable("find nothing in a correct client that is not mcpclient", func(ctx SpecContext, transport features.Transport) {
		target := judgeProgram(ctx, faultyclient.Program("cancels-too-late", "lists-twice"), transport, suites.Options{Revisions: protocol.Revisions()})
		Expect(target.Problem).To(BeNil())
		Expect(target.Client).To(Equal("faulty 1"))
		Expect(target.Revisions).To(Equal(protocol.Revisions()[1:]))
		for _, result := range target.Results {
			Expect(result.Verdict).To(BeElementOf(reports.Pass, reports.Skip), "%s in %s: %s", result.Rule, result.Revision, result.Message)
		}
	}, Entry("on HTTP", features.HTTP), Entry("on stdio", features.Stdio))

	It("name each mistake of a client that has several", func(ctx SpecContext) {
		run := faultyclient.Program("no-initialized", "no-version-header", "always-id-1", "reads-one-page")
		target := judgeProgram(ctx, run, features.HTTP, suites.Options{Revisions: []protocol.Revision{protocol.LatestLegacy}, Skip: []string{"client-stream-resumed"}})
		Expect(brokenRules(target)).To(ConsistOf("client-initialized-sent", "client-version-header", "client-id-unique", "client-every-page"))
	})

	DescribeTable("stop a client that", func(ctx SpecContext, run program.Program, timeout time.Duration, got string) {
		target := judgeProgram(ctx, run, features.HTTP, suites.Options{Rules: []string{"client-routine"}, Revisions: []protocol.Revision{protocol.LatestLegacy}, Timeout: timeout})
		Expect(target.Results).To(ConsistOf(And(HaveField("Verdict", reports.Fail), HaveField("Message", ContainSubstring(got)))))
	},
		Entry("never ends", func(ctx context.Context, server program.Server) program.End {
			program.BuiltIn(context.WithoutCancel(ctx), server)
			<-ctx.Done()
			return program.End{}
		}, 100*time.Millisecond, "was stopped 100ms after it had connected"),
		Entry("floods", func(ctx context.Context, server program.Server) program.End {
			for ctx.Err() == nil {
				program.BuiltIn(ctx, server)
			}
			return program.End{}
		}, time.Minute, "more than 1000 messages"),
	)

	It("do not blame a 202 for a crash that merely follows it", func(ctx SpecContext) {
		target := judgeProgram(ctx, faultyclient.Program("crashes-after-handshake"), features.HTTP, suites.Options{Revisions: []protocol.Revision{protocol.LatestLegacy}})
		Expect(brokenRules(target)).To(ConsistOf("client-routine"))
	})

	It("leave the other scenarios to the rule that explains a failure of them all", func(ctx SpecContext) {
		target := judgeProgram(ctx, faultyclient.Program("reads-only-json"), features.HTTP, suites.Options{Rules: []string{"client-sse-*"}})
		Expect(brokenRules(target)).To(HaveEach("client-sse-reply"))
		Expect(target.Results).To(ContainElement(And(HaveField("Rule", "client-sse-data-lines"), HaveField("BlockedBy", "client-sse-reply"))))
	})
})
