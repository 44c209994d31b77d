package suites_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/faultneeds"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
	. "github.com/mcpconform/mcp-conform/suites/internal/testbed"
)

var everyFault = flag.Bool("every-fault", false, "run the whole catalogue against each fault on each transport, which takes minutes")

// faultRun is one fault on one transport, in the newest revision where it applies.
type faultRun struct {
	fault     fakeserver.Fault
	transport features.Transport
	// whole runs judge every rule, and the others only the fault's own.
	whole  bool
	report judging
}

func (r faultRun) title() string {
	title := fmt.Sprintf("%s on %s trips %s", r.fault.Name, r.transport, r.fault.Rule)
	if r.whole {
		title += " and at most two others"
	}
	return title
}

func (r faultRun) judge() (*reports.Report, error) {
	target, stop := Fake(r.transport, fakeserver.Options{Faults: []string{r.fault.Name}})
	defer stop()
	options := suites.Options{Revisions: []protocol.Revision{newestOn(r.transport, r.fault.Revisions)}, Timeout: RunTimeout, StartTimeout: 2 * RunTimeout}
	if r.fault.Rule == "start-prompt" {
		options.StartTimeout = max(options.StartTimeout, suites.DefaultStartTimeout)
	}
	if !r.whole {
		options.Rules = []string{r.fault.Rule}
	}
	if !*everyFault && !explores(r.fault.Rule) {
		options.Inputs = suites.InputsFew
	}
	needs := faultneeds.Of(r.fault.Rule)
	if provide(needs, &target, &options); needs.Contract {
		dir, err := os.MkdirTemp("", "contract")
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(dir)
		options.Contract = filepath.Join(dir, "contract.json")
		if err := writeContract(r.transport, options.Contract); err != nil {
			return nil, err
		}
	}
	if *everyFault {
		return runAndAudit(target, options)
	}
	return suites.Run(context.Background(), target, options)
}

// faultRuns has a whole run for each fault on each transport with -every-fault. Without it, a fault meets
// only its own rule, on one transport, except that the race detector needs one whole run for each rule, to see it fail beside the others.
// A passive rule takes the traffic of a whole run anyway, so it meets a second fault only if it has
// another Then to prove.
func faultRuns() (runs []faultRun) {
	proven := map[string]bool{}
	for _, fault := range fakeserver.Faults() {
		for i, transport := range fault.Transports {
			passive := isPassive(fault.Rule)
			whole := *everyFault || !proven[fault.Rule] && (passive || RaceDetector)
			run := faultRun{fault: fault, transport: features.Transport(transport), whole: whole}
			if whole || i == 0 && (!passive || hasSeveralThens(fault.Rule)) {
				proven[fault.Rule], run.report = true, early(faultsTitle+" "+run.title()+"\n"+faultsTitle+" "+thensTitle(fault.Rule), run.judge)
				runs = append(runs, run)
			}
		}
	}
	return runs
}

// thensOf returns the positions of a rule's Thens among its steps, which are the same for each row of its examples.
func thensOf(rule features.Rule) (positions []int) {
	for i, step := range rule.Cases[0].Steps {
		if step.Keyword == "Then" {
			positions = append(positions, i)
		}
	}
	return positions
}

func explores(id string) bool {
	return slices.ContainsFunc(features.Server(), func(rule features.Rule) bool { return rule.ID == id && strings.HasSuffix(rule.File, "/inputs.feature") })
}

func hasSeveralThens(id string) bool {
	return slices.ContainsFunc(features.Server(), func(rule features.Rule) bool { return rule.ID == id && len(thensOf(rule)) > 1 })
}

// unprovenThens names each Then of a rule that is broken in none of the results.
func unprovenThens(rule features.Rule, results []reports.Result) (unproven []string) {
	for _, i := range thensOf(rule) {
		breaks := func(result reports.Result) bool { return i < len(result.Steps) && result.Steps[i].Verdict.Broken() }
		if !slices.ContainsFunc(results, breaks) {
			step := rule.Cases[0].Steps[i]
			unproven = append(unproven, fmt.Sprintf("%s:%d: Then %s", rule.File, step.Line, step.Text))
		}
	}
	return unproven
}

// wireOf writes out results, each with its steps and its evidence.
func wireOf(results ...reports.Result) string {
	var text strings.Builder
	for _, result := range results {
		fmt.Fprintf(&text, "\n%s %s (%s): %s\n", result.Verdict, result.Rule, result.Revision, result.Message)
		for _, step := range result.Steps {
			fmt.Fprintf(&text, "  %-6s %s %s\n", step.Verdict, step.Keyword, step.Text)
		}
		for _, exchange := range result.Evidence {
			if exchange.Verbatim != nil {
				exchange = *exchange.Verbatim
			}
			if exchange.Request != "" {
				fmt.Fprintf(&text, "  > %s %q %s\n", exchange.Request, exchange.RequestHeaders, exchange.Sent)
			}
			if exchange.Status != 0 {
				fmt.Fprintf(&text, "  < %d %q\n", exchange.Status, exchange.ResponseHeaders)
			}
			for _, received := range exchange.Received {
				fmt.Fprintf(&text, "  < %s\n", received)
			}
		}
	}
	return text.String()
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

func thensTitle(rule string) string { return "breaks each Then of " + rule }

var _ = Describe(faultsTitle, SpecPriority(-2), func() {
	runs := faultRuns()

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

	for _, run := range runs {
		It(run.title(), func() {
			report, err := run.report()
			Expect(err).NotTo(HaveOccurred())
			target := report.Targets[0]
			result := resultOf(target, run.fault.Rule)
			Expect(result.Verdict.Broken()).To(BeTrue(), "the rule was not tripped\n%s\nproblem: %v\nerrors: %v", wireOf(result), target.Problem, MessagesOf(target, reports.Error))
			broken := slices.DeleteFunc(slices.Clone(target.Results), func(result reports.Result) bool { return !result.Verdict.Broken() })
			Expect(len(broken)).To(BeNumerically("<=", 3), "too many rules were tripped\n%s", wireOf(broken...))
			Expect(result.Findings).To(HaveEach(HaveField("Code", MatchRegexp(documentedCode()))), "%s", wireOf(result))
			if faultneeds.Of(run.fault.Rule).Contract { // whose evidence is the file, and no traffic
				Expect(result.Findings).To(HaveEach(HaveField("Subject", Not(BeEmpty()))))
			} else {
				Expect(result.Evidence).NotTo(BeEmpty(), "%s", wireOf(result))
			}
		})
	}

	for _, rule := range features.Server() {
		It(thensTitle(rule.ID), func() {
			var results []reports.Result
			for _, run := range runs {
				if run.fault.Rule == rule.ID {
					report, err := run.report()
					Expect(err).NotTo(HaveOccurred())
					results = append(results, resultOf(report.Targets[0], rule.ID))
				}
			}
			Expect(thensOf(rule)).NotTo(BeEmpty(), "%s has no Then", rule.ID)
			if unproven := unprovenThens(rule, results); unproven != nil {
				Fail(fmt.Sprintf("no fault of %s breaks\n  %s\nits faults gave:\n%s", rule.ID, strings.Join(unproven, "\n  "), wireOf(results...)))
			}
		})
	}
})
