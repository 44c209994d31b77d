package suites_test

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
)

// faultRun is one fault on one transport, in the newest revision where it applies.
type faultRun struct {
	fault     fakeserver.Fault
	transport features.Transport
	report    func() (*reports.Report, error)
}

func (r faultRun) title() string {
	return fmt.Sprintf("%s on %s trips %s and at most two others", r.fault.Name, r.transport, r.fault.Rule)
}

func faultRuns() (runs []faultRun) {
	for _, fault := range fakeserver.Faults() {
		for _, name := range fault.Transports {
			transport := features.Transport(name)
			runs = append(runs, faultRun{fault, transport, sync.OnceValues(func() (*reports.Report, error) {
				target, stop := fake(transport, fakeserver.Options{Faults: []string{fault.Name}})
				defer stop()
				if strings.HasPrefix(fault.Rule, "auth-") {
					target.Token = fakeserver.Token
				}
				if fault.Rule == "origin-remote-open" {
					target = seemRemote(target)
				}
				return suites.Run(context.Background(), target, suites.Options{
					Revisions: []protocol.Revision{newestOn(transport, fault.Revisions)}, Timeout: testTimeout, StartTimeout: 2 * testTimeout,
				})
			})})
		}
	}
	return runs
}

// newestOn returns the newest of revisions that exists on transport, or none.
func newestOn(transport features.Transport, revisions []protocol.Revision) (newest protocol.Revision) {
	for _, revision := range revisions {
		if transport != features.SSE || !revision.Modern() {
			newest = max(newest, revision)
		}
	}
	return newest
}

func appliesOn(rule features.Rule, transport features.Transport) bool {
	return newestOn(transport, rule.Revisions) != ""
}

const faultsTitle = "the catalogue against the faults"

var _ = Describe(faultsTitle, Ordered, ContinueOnFailure, func() {
	runs := faultRuns()

	BeforeAll(func() {
		// Working ahead of the specs overlaps the faults that have to be waited out.
		const workers = 6
		queue := make(chan faultRun, len(runs))
		config, _ := GinkgoConfiguration()
		focus := regexp.MustCompile(strings.Join(config.FocusStrings, "|"))
		for _, run := range runs {
			if focus.MatchString(faultsTitle + " " + run.title()) {
				queue <- run
			}
		}
		close(queue)
		var working sync.WaitGroup
		for range workers {
			working.Go(func() {
				for run := range queue {
					_, _ = run.report() // its spec reads the outcome
				}
			})
		}
		DeferCleanup(working.Wait)
	})

	It("has a fault for every rule, on each transport where the rule applies", func() {
		var missing []string
		for _, rule := range features.Server() {
			for _, transport := range rule.Transports {
				if appliesOn(rule, transport) && !slices.ContainsFunc(runs, func(run faultRun) bool { return run.fault.Rule == rule.ID && run.transport == transport }) {
					missing = append(missing, fmt.Sprintf("%s on %s", rule.ID, transport))
				}
			}
		}
		Expect(missing).To(BeEmpty())
	})

	for _, run := range runs {
		It(run.title(), func() {
			report, err := run.report()
			Expect(err).NotTo(HaveOccurred())
			target := report.Targets[0]
			broken := brokenRules(target)
			Expect(broken).To(HaveKey(run.fault.Rule), "problem: %v\nerrors: %v", target.Problem, messagesOf(target, reports.Error))
			Expect(len(broken)).To(BeNumerically("<=", 3), "%v", broken)
			result := resultOf(target, run.fault.Rule)
			Expect(result.Findings).NotTo(BeEmpty())
			Expect(result.Evidence).NotTo(BeEmpty())
		})
	}
})
