package suites_test

import (
	"context"
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/faultneeds"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
)

var everyFault = flag.Bool("every-fault", false, "run the whole catalogue against each fault on each transport, which takes minutes")

// faultRun is one fault on one transport, in the newest revision where it applies.
type faultRun struct {
	fault     fakeserver.Fault
	transport features.Transport
	// whole runs judge every rule, and the others only the fault's own.
	whole  bool
	report func() (*reports.Report, error)
}

func (r faultRun) title() string {
	title := fmt.Sprintf("%s on %s trips %s", r.fault.Name, r.transport, r.fault.Rule)
	if r.whole {
		title += " and at most two others"
	}
	return title
}

func (r faultRun) judge() (*reports.Report, error) {
	target, stop := fake(r.transport, fakeserver.Options{Faults: []string{r.fault.Name}})
	defer stop()
	options := suites.Options{Revisions: []protocol.Revision{newestOn(r.transport, r.fault.Revisions)}, Timeout: testTimeout, StartTimeout: 2 * testTimeout}
	if !r.whole {
		options.Rules = []string{r.fault.Rule}
	}
	provide(faultneeds.Of(r.fault.Rule), &target, &options)
	if *everyFault {
		return runAndAudit(target, options)
	}
	return suites.Run(context.Background(), target, options)
}

// faultRuns has one whole run for each rule. Without -every-fault, the other faults and transports
// meet only their own rule, unless it is passive: that takes the traffic of a whole run.
func faultRuns() (runs []faultRun) {
	proven := map[string]bool{}
	for _, fault := range fakeserver.Faults() {
		for _, transport := range fault.Transports {
			run := faultRun{fault: fault, transport: features.Transport(transport), whole: !proven[fault.Rule] || *everyFault}
			if run.whole || !isPassive(fault.Rule) {
				proven[fault.Rule], run.report = true, sync.OnceValues(run.judge)
				runs = append(runs, run)
			}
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

// The table comes last and is worked on from the start, so that it overlaps with whatever has to be waited out.
var allFaultRuns = sync.OnceValue(faultRuns)

var _ = BeforeSuite(func() {
	queue := make(chan faultRun, len(allFaultRuns()))
	config, _ := GinkgoConfiguration()
	focus := regexp.MustCompile(strings.Join(config.FocusStrings, "|"))
	for _, run := range allFaultRuns() {
		if focus.MatchString(faultsTitle + " " + run.title()) {
			queue <- run
		}
	}
	close(queue)
	var working sync.WaitGroup
	for range faultWorkers {
		working.Go(func() {
			for run := range queue {
				_, _ = run.report() // its spec reads the outcome
			}
		})
	}
	DeferCleanup(working.Wait)
})

var _ = Describe(faultsTitle, SpecPriority(-1), func() {
	It("has a fault for every rule, on each transport where the rule applies", func() {
		var missing []string
		faults := fakeserver.Faults()
		for _, rule := range features.Server() {
			for _, transport := range rule.Transports {
				trips := func(fault fakeserver.Fault) bool {
					return fault.Rule == rule.ID && slices.Contains(fault.Transports, string(transport))
				}
				if appliesOn(rule, transport) && !slices.ContainsFunc(faults, trips) {
					missing = append(missing, fmt.Sprintf("%s on %s", rule.ID, transport))
				}
			}
		}
		Expect(missing).To(BeEmpty())
	})

	for _, run := range allFaultRuns() {
		It(run.title(), func() {
			report, err := run.report()
			Expect(err).NotTo(HaveOccurred())
			target := report.Targets[0]
			broken := brokenRules(target)
			Expect(broken).To(HaveKey(run.fault.Rule), "problem: %v\nerrors: %v", target.Problem, messagesOf(target, reports.Error))
			Expect(len(broken)).To(BeNumerically("<=", 3), "%v", broken)
			result := resultOf(target, run.fault.Rule)
			Expect(result.Findings).To(HaveEach(HaveField("Code", MatchRegexp(documentedCode()))))
			Expect(result.Evidence).NotTo(BeEmpty())
		})
	}
})
