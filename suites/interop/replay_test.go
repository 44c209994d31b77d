package interop_test

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
	"github.com/mcpconform/mcp-conform/suites/interop/internal/clients"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// serving runs a command of mcp-conform that prints a URL, until stop.
func serving(ctx SpecContext, args ...string) (target suites.Target, stop func()) {
	GinkgoHelper()
	cmd := exec.CommandContext(ctx, all.Binary, args...)
	cmd.Stderr = GinkgoWriter
	stdout, err := cmd.StdoutPipe()
	Expect(err).NotTo(HaveOccurred())
	Expect(cmd.Start()).To(Succeed())
	url, err := bufio.NewReader(stdout).ReadString('\n')
	Expect(err).NotTo(HaveOccurred())
	return suites.Target{URL: strings.TrimSpace(url)}, func() {
		Expect(cmd.Process.Signal(os.Interrupt)).To(Succeed())
		Expect(cmd.Wait()).To(Succeed())
	}
}

func throughRecorder(ctx SpecContext, server suites.Target, path string) (target suites.Target, stop func()) {
	if server.URL != "" {
		return serving(ctx, "record", "-o", path, server.URL)
	}
	return suites.Target{Command: append([]string{all.Binary, "record", "-o", path, "--"}, server.Command...)}, func() {}
}

func auditOf(ctx SpecContext, path string) reports.Target {
	GinkgoHelper()
	file, err := os.Open(path)
	Expect(err).NotTo(HaveOccurred())
	defer file.Close()
	recording, err := transcript.Read(file)
	Expect(err).NotTo(HaveOccurred())
	report, err := suites.Audit(ctx, path, recording, suites.Options{})
	Expect(err).NotTo(HaveOccurred())
	Expect(report.Write(GinkgoWriter, reports.Terminal, reports.Options{})).To(Succeed())
	Expect(report.Targets).To(HaveLen(1))
	return report.Targets[0]
}

var (
	smallPlan = clients.Plan{
		Calls: []clients.Call{{Name: "add", Arguments: map[string]any{"a": 2, "b": 3}}, {Name: "count", Progress: 2}},
		Reads: []string{"note://welcome"},
		Gets:  []clients.Get{{Name: "greet", Arguments: map[string]string{"name": "world"}}},
	}
	everythingPlan = clients.Plan{Calls: []clients.Call{
		{Name: "echo", Arguments: map[string]any{"message": "hi"}},
		{Name: "trigger-sampling-request", Arguments: map[string]any{"prompt": "Say something"}},
		{Name: "trigger-elicitation-request"},
	}}
	askingPlan = clients.Plan{Calls: []clients.Call{{Name: "ask_model"}, {Name: "ask_user"}, {Name: "ask_roots"}}}
)

var _ = DescribeTableSubtree("A conversation that was recorded with the client of", Label("replay"),
	func(drive clients.Driver) {
		DescribeTable("has only true findings, and goes alike in a replay on either transport",
			func(ctx SpecContext, to reach, revision protocol.Revision, plan clients.Plan, findings ...string) {
				path := filepath.Join(GinkgoT().TempDir(), "session.jsonl")
				recorder, stop := throughRecorder(ctx, to(ctx), path)
				seen, err := drive(ctx, recorder, revision, plan)
				stop()
				Expect(err).NotTo(HaveOccurred())
				Expect(seen.Revision).To(Equal(revision))
				Expect(seen.Calls).To(HaveLen(len(plan.Calls)))

				audit := auditOf(ctx, path)
				Expect(audit.Problem).To(BeNil())
				Expect(audit.Revisions).To(ConsistOf(revision))
				Expect(findingsOf(audit)).To(ConsistOf(findings))
				Expect(audit.Results).To(ContainElement(And(HaveField("Rule", "tool-result-shape"), HaveField("Verdict", reports.Pass))))

				onHTTP, stop := serving(ctx, "fake", "--replay", path)
				defer stop()
				Expect(drive(ctx, onHTTP, revision, plan)).To(Equal(seen))
				Expect(drive(ctx, suites.Target{Command: []string{all.Binary, "fake", "--stdio", "--replay", path}}, revision, plan)).To(Equal(seen))
			},
			Entry("server-everything on HTTP", SpecTimeout(time.Minute), overHTTP(&all.Everything), protocol.LatestLegacy, everythingPlan),
			Entry("the TypeScript SDK on stdio", SpecTimeout(time.Minute), overStdio(&all.TypeScript), protocol.LatestLegacy, smallPlan),
			Entry("go-sdk with sessions", SpecTimeout(time.Minute), overHTTP(&all.GoSDK), protocol.LatestLegacy, smallPlan, "warn sse-priming-event", "advice stream-unbuffered"),
			Entry("the TypeScript SDK without sessions", SpecTimeout(time.Minute), overHTTP(&all.TypeScript), protocol.LatestLegacy, smallPlan, "warn sse-priming-event"),
			Entry("the TypeScript SDK on HTTP in 2026-07-28", SpecTimeout(time.Minute), overHTTP(&all.TypeScript), protocol.LatestModern, smallPlan),
			Entry("go-sdk on stdio in 2026-07-28", SpecTimeout(time.Minute), overStdio(&all.GoSDK), protocol.LatestModern, smallPlan),
			Entry("the fake asking for input in 2026-07-28", SpecTimeout(time.Minute), reach(fakeOverStdio), protocol.LatestModern, askingPlan),
		)
	},
	Entry("go-sdk", clients.GoSDK),
	Entry("the TypeScript SDK", clients.TypeScript),
)
