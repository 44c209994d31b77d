//go:build linux

package interop_test

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/mcpclient"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites/interop/internal/peers"
)

// hostility is a case of internal/peers/hostile, and what has to come of it.
type hostility struct {
	name       string
	transports string
	// says is a pattern for the Problem, or for the rules that are broken or could not be judged.
	// It is empty where the case breaks no rule, and the run only has to end.
	says string
	// harmless is set where a client has nothing to complain of.
	harmless bool
}

const (
	stalled = "keeps leaving requests unanswered|request-answered"
	flooded = "more than the run can hold"
)

var hostilities = []hostility{
	{"never-answers", "http stdio", "did not answer within", false},
	{"stops-halfway", "http stdio", stalled, false},
	{"stops-at-calls", "http", stalled, false},
	{"dies-halfway", "http stdio", "no longer accepts|keeps ending|request-answered", false},
	{"drips", "http stdio", "no message within|did not answer within|initialize-answered", false},
	{"drips-later", "http stdio", stalled, false},
	{"never-reads", "stdio", "did not answer within", false},
	{"stops-reading", "stdio", stalled, false},
	{"ignores-sigterm", "stdio", "stdin-eof-exit", true},
	{"grandchild", "stdio", "", true},
	{"endless-message", "http stdio", "too large|" + flooded, false},
	{"endless-message-later", "http stdio", "keeps ending|" + flooded, false},
	{"endless-comments", "http", flooded, false},
	{"notification-flood", "http stdio", flooded, false},
	{"request-flood", "http stdio", flooded, false},
	{"endless-pages", "http stdio", "paging-ends", false},
	{"endless-redirects", "http", "redirects without end", false},
	{"endless-rounds", "http stdio", "", false},
	{"gzip-bomb", "http", flooded, false},
	{"deep-nesting", "http stdio", "nested more than", false},
	{"many-values", "http stdio", flooded, false},
	{"cyclic-refs", "stdio", "", true},
	{"exponential-refs", "stdio", "", true},
	{"runaway-pattern", "stdio", "", true},
	{"large-result", "http stdio", "", true},
}

// ordeal is one run of the binary, at its default settings.
type ordeal struct {
	report    reports.Report
	exit      int
	stderr    string
	took      time.Duration
	peakMiB   int64
	leftovers []string
}

// summary is what hostility.says is matched against.
func (o ordeal) summary() string {
	target := o.report.Targets[0]
	words := findingsOf(target)
	if target.Problem != nil {
		words = append([]string{target.Problem.Cause}, words...)
	}
	return strings.Join(words, "; ")
}

// ownCopy links the hostile peer under a name of its own, by which its processes can be told from others'.
func ownCopy(dir, name string) (peers.Peer, error) {
	program := filepath.Join(dir, name)
	return peers.Peer{Stdio: []string{program}, HTTP: []string{program, "-http"}}, os.Link(all.Hostile, program)
}

func processesOf(program string) (found []string) {
	commandLines, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range commandLines {
		if line, _ := os.ReadFile(path); strings.HasPrefix(string(line), program+"\x00") {
			found = append(found, string(line))
		}
	}
	return found
}

func undergo(dir, name, transport string) (o ordeal, err error) {
	// The bound is against a hang. The time itself is reported, not asserted.
	ctx, cancel := context.WithTimeout(context.Background(), 4*time.Minute)
	defer cancel()
	peer, err := ownCopy(dir, name+"-"+transport)
	if err != nil {
		return o, err
	}
	target := []string{"--", peer.Stdio[0], "-case", name}
	if transport == "http" {
		server, err := peer.With("-case", name).Start(ctx)
		if err != nil {
			return o, err
		}
		defer server.Close()
		target = []string{server.URL}
	}
	var stderr strings.Builder
	run := exec.CommandContext(ctx, all.Binary, slices.Concat([]string{"run", "--report", "json"}, target)...)
	run.Stderr = &stderr
	began := time.Now()
	stdout, _ := run.Output() // the exit status is judged
	o.exit, o.stderr, o.took = run.ProcessState.ExitCode(), stderr.String(), time.Since(began)
	o.peakMiB = run.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10
	if transport == "stdio" {
		o.leftovers = processesOf(peer.Stdio[0])
	}
	return o, json.Unmarshal(stdout, &o.report)
}

// bulky cases have to deliver many MiB before a timeout, which a busy machine does not let them.
func (h hostility) bulky() bool {
	return strings.Contains(h.says, flooded) || h.name == "large-result" || h.name == "endless-pages"
}

var (
	_ = Describe("Against a hostile server", Ordered, ContinueOnFailure, Label("hostile"), longestFirst, func() { describeOrdeals(false) })
	_ = Describe("Against a hostile server that sends much", Ordered, ContinueOnFailure, Label("hostile", "timed"), Serial, func() { describeOrdeals(true) })
)

func describeOrdeals(bulky bool) {
	var dir string
	var ordeals []func() (ordeal, error)

	BeforeAll(func() {
		// Most cases are waited out, so they run ahead of their specs, a few at a time.
		dir = filepath.Dir(all.Hostile)
		slots := make(chan struct{}, 6)
		var running sync.WaitGroup
		for _, run := range ordeals {
			running.Go(func() {
				slots <- struct{}{}
				_, _ = run() // its spec reads the outcome
				<-slots
			})
		}
		DeferCleanup(running.Wait)
	})

	for _, h := range hostilities {
		if h.bulky() != bulky {
			continue
		}
		for transport := range strings.FieldsSeq(h.transports) {
			run := sync.OnceValues(func() (ordeal, error) { return undergo(dir, h.name, transport) })
			ordeals = append(ordeals, run)

			It("the binary ends cleanly: "+h.name+" on "+transport, func() {
				o, err := run()
				Expect(err).NotTo(HaveOccurred(), o.stderr)
				AddReportEntry("measured", ReportEntryVisibilityFailureOrVerbose, []any{h.name, transport, o.took.Round(100 * time.Millisecond).String(), o.peakMiB, "MiB", o.exit})
				Expect(o.exit).To(BeElementOf(0, 1, 3))
				Expect(o.stderr).To(BeEmpty())
				Expect(o.peakMiB).To(BeNumerically("<", 512))
				Expect(o.leftovers).To(BeEmpty())
				Expect(o.summary()).To(MatchRegexp(h.says))
				if h.harmless {
					Expect(o.report.Targets[0].Problem).To(BeNil())
					Expect(o.report.Targets[0].Revisions).To(HaveLen(2))
				}
				if h.name == "large-result" {
					shapes := And(HaveField("Rule", "tool-callable"), HaveField("Verdict", reports.Pass))
					Expect(o.report.Targets[0].Results).To(ContainElements(shapes, shapes))
				}
			})
		}
	}
}

var _ = Describe("The client, against a hostile server", Label("hostile-client"), func() {
	for _, h := range hostilities {
		for transport := range strings.FieldsSeq(h.transports) {
			It("returns: "+h.name+" on "+transport, SpecTimeout(2*time.Minute), func(ctx SpecContext) {
				peer, err := ownCopy(filepath.Dir(all.Hostile), "client-"+h.name+"-"+transport)
				Expect(err).NotTo(HaveOccurred())
				options := mcpclient.Options{Timeout: time.Second, ProbeTimeout: time.Second, MaxPages: 500}
				if h.harmless {
					options = mcpclient.Options{}
				}
				// A deadline on the context would replace the client's own.
				var client *mcpclient.Client
				if transport == "http" {
					client, err = mcpclient.ConnectURL(context.Background(), started(ctx, peer.With("-case", h.name)), options)
				} else {
					client, err = mcpclient.ConnectCommand(context.Background(), exec.Command(peer.Stdio[0], "-case", h.name), options)
				}
				if err == nil {
					err = useUntilError(client)
					Expect(client.Close()).To(Succeed())
				}
				Expect(err == nil).To(Equal(h.harmless), "%v", err)
				if transport == "stdio" {
					Eventually(processesOf).WithArguments(peer.Stdio[0]).Should(BeEmpty())
				}
			})
		}
	}
})

func useUntilError(client *mcpclient.Client) error {
	for range 7 {
		if _, err := client.ListTools(context.Background()); err != nil {
			return err
		}
		if _, err := client.CallTool(context.Background(), protocol.CallToolParams{Name: "work"}); err != nil {
			return err
		}
	}
	return nil
}
