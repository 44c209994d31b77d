package suites_test

import (
	"context"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
	. "github.com/mcpconform/mcp-conform/suites/internal/testbed"
)

var _ = Describe("a list that the server fails", func() {
	const (
		legacy, modern = protocol.LatestLegacy, protocol.LatestModern
		internalError  = `{"fail": {"code": -32603, "message": "down"}}`
		unknownMethod  = `{"fail": {"code": -32601, "message": "no"}}`
	)

	DescribeTable("makes an error of each rule that needs it", Slow, func(revision protocol.Revision, method, step string, rules ...string) {
		target := JudgeFake(features.HTTP, reacting(method, step), only(revision, rules...))
		for _, rule := range rules {
			Expect(MessagesOf(target, reports.Error)).To(HaveKeyWithValue(rule, ContainSubstring(method)))
		}
	},
		Entry("tools", legacy, "tools/list", internalError,
			"tools-list-shape", "tool-result-shape", "tool-output-matches-schema", "tool-structured-as-text", "embedded-resource-capability"),
		Entry("prompts", legacy, "prompts/list", internalError, "prompts-list-shape", "prompt-result-shape", "prompt-resource-mime-type"),
		Entry("resources", modern, "resources/list", internalError, "resources-list-shape", "resource-contents-shape"),
		Entry("with an HTTP status", legacy, "tools/list", `{"status": 500}`, "tools-list-shape"),
		Entry("as unknown, where it has to be offered", modern, "tools/list", unknownMethod, "tools-list-shape", "tools-order-stable"),
	)

	It("does so for completion, if no template has an argument either", func() {
		target := JudgeFake(features.HTTP, Scripted(`{"prompts": [{"name": "p", "arguments": [{"name": "a"}]}],
			"completions": [{"prompt": "p", "argument": "a", "values": ["x"]}],
			"reactions": [{"when": {"method": "prompts/list"}, "steps": [`+internalError+`]}]}`),
			only(legacy, "completion-offered", "completion-shape"))
		Expect(MessagesOf(target, reports.Error)).To(HaveLen(2))
	})

	DescribeTable("leaves a skip", func(options suites.Options, method, step string) {
		Expect(resultOf(JudgeFake(features.HTTP, reacting(method, step), options), options.Rules[0]).Verdict).To(Equal(reports.Skip))
	},
		Entry("if the revision lets it be unknown", only(legacy, "tools-list-shape"), "tools/list", unknownMethod),
		Entry("if it is that of the templates", only(modern, "templates-list-shape"), "resources/templates/list", unknownMethod),
		Entry("if no tool may be called anyway", suites.Options{Rules: []string{"tool-result-shape"}, Revisions: []protocol.Revision{legacy}, CallTools: suites.CallNone},
			"tools/list", internalError),
	)

	It("makes an error in an audit only of the rule about that list", func() {
		options := only(legacy, "tools-list-offered")
		options.Record = filepath.Join(GinkgoT().TempDir(), "run.jsonl")
		JudgeFake(features.HTTP, reacting("tools/list", internalError), options)
		recording, err := readRecording(options.Record)
		Expect(err).NotTo(HaveOccurred())
		report, err := suites.Audit(context.Background(), "run.jsonl", recording, suites.Options{})
		Expect(err).NotTo(HaveOccurred())
		Expect(MessagesOf(report.Targets[0], reports.Error)).To(And(HaveLen(1), HaveKey("tools-list-shape")))
	})
})
