package suites_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
	. "github.com/mcpconform/mcp-conform/suites/internal/testbed"
)

// toolsCalled judges a fake, and returns the name in every tools/call that it received.
func toolsCalled(server fakeserver.Options, options suites.Options) (map[string]bool, reports.Target) {
	GinkgoHelper()
	fake := fakeserver.Start(server)
	defer fake.Close()
	target := Judge(suites.Target{URL: fake.URL}, options)
	called := map[string]bool{}
	for _, received := range fake.Received() {
		var params protocol.CallToolParams
		if received.Message.Method == protocol.MethodCallTool && protocol.Unmarshal(received.Message.Params, &params) == nil {
			called[params.Name] = true
		}
	}
	return called, target
}

var _ = Describe("calling tools", func() {
	mixed := fakeserver.Options{Script: script(`{"tools": [
		{"name": "reads", "annotations": {"readOnlyHint": true}},
		{"name": "searches", "annotations": {"readOnlyHint": true, "openWorldHint": true}},
		{"name": "writes", "annotations": {"readOnlyHint": false}},
		{"name": "unmarked", "inputSchema": {"type": "object", "required": ["region"],
			"properties": {"region": {"type": "string", "x-mcp-header": "Region"}}}}]}`)}

	It("calls only tools with readOnlyHint by default, in any probe", func() {
		called, _ := toolsCalled(mixed, suites.Options{Revisions: protocol.Revisions()})
		Expect(called).To(Equal(map[string]bool{"reads": true, "mcp-conform-unknown": true, "": true}))
	})

	DescribeTable("says why it calls none", func(tools, reason string) {
		_, target := toolsCalled(fakeserver.Options{Script: script(`{"tools": [` + tools + `]}`)}, suites.Options{Rules: []string{"tool-callable"}})
		Expect(resultOf(target, "tool-callable")).To(SatisfyAll(HaveField("Verdict", reports.Skip), HaveField("Message", ContainSubstring(reason))))
	},
		Entry(nil, `{"name": "writes"}`, "no tool declares readOnlyHint"),
		Entry(nil, `{"name": "writes"}, {"name": "searches", "annotations": {"readOnlyHint": true, "openWorldHint": true}}`, "declares openWorldHint too; name some in the config, under arguments.tools, or use --call-tools open-world"),
	)

	It("sends no tools/call at all when told so", func() {
		called, target := toolsCalled(mixed, suites.Options{CallTools: suites.CallNone})
		Expect(called).To(BeEmpty())
		Expect(resultOf(target, "tool-callable").Verdict).To(Equal(reports.Skip))
	})

	It("calls all when told so", func() {
		called, _ := toolsCalled(mixed, suites.Options{CallTools: suites.CallAll})
		Expect(called).To(And(HaveKey("searches"), HaveKey("writes"), HaveKey("unmarked")))
	})

	It("cancels and skips a slow tool", Slow, func() {
		_, target := toolsCalled(fakeserver.Options{Revisions: []protocol.Revision{protocol.Rev20251125}, Script: script(`{"tools": [
			{"name": "quick", "annotations": {"readOnlyHint": true}},
			{"name": "stuck", "annotations": {"readOnlyHint": true}, "steps": [{"wait": true}]}]}`)}, suites.Options{Timeout: 2 * time.Second})
		expectGreen(target)
		Expect(resultOf(target, "tool-callable").Message).To(ContainSubstring("1 of 2 were too slow"))
	})

	DescribeTable("cancels calls only of a tool whose result it can hold many times", func(size int, want reports.Verdict) {
		_, target := toolsCalled(fakeserver.Options{Revisions: []protocol.Revision{protocol.Rev20251125}, Script: script(`{"tools": [
			{"name": "dump", "annotations": {"readOnlyHint": true}, "steps": [{"text": "` + strings.Repeat("a", size) + `"}]}]}`)},
			suites.Options{Rules: []string{"cancel-survived"}, MaxTrafficMiB: 1})
		Expect(target.Results).To(HaveExactElements(HaveField("Verdict", want)))
	},
		Entry(nil, 8<<10, reports.Pass), Entry(nil, 32<<10, reports.Skip),
	)

	It("calls the read-only ones that reach other systems when told so", func() {
		called, _ := toolsCalled(mixed, suites.Options{CallTools: suites.CallOpenWorld, Rules: []string{"tool-callable", "input-handled"}})
		Expect(called).To(Equal(map[string]bool{"reads": true, "searches": true}))
	})

	It("calls every tool of a large server, or with few inputs the same sample each time, and says so", func() {
		tools := make([]string, 150)
		for i := range tools {
			tools[i] = fmt.Sprintf(`{"name": "t%03d", "annotations": {"readOnlyHint": true}}`, i)
		}
		large := fakeserver.Options{PageSize: 100, Script: script(`{"tools": [` + strings.Join(tools, ",") + `]}`)}
		only := suites.Options{Rules: []string{"tool-callable"}}
		all, target := toolsCalled(large, only)
		Expect(all).To(HaveLen(150))
		Expect(resultOf(target, "tool-callable").Message).To(BeEmpty())
		only.Inputs = suites.InputsFew
		first, target := toolsCalled(large, only)
		second, _ := toolsCalled(large, only)
		Expect(first).To(And(HaveLen(64), HaveKey(HavePrefix("t00")), HaveKey(HavePrefix("t14")), Equal(second)))
		Expect(resultOf(target, "tool-callable").Message).To(Equal("tried a sample of 64 of the 150 tools that may be called"))
	})
})

var _ = It("does not resume the stream of a request that it has cancelled", func() {
	fake := fakeserver.Start(fakeserver.Options{Script: script(`{"tools": [{"name": "stuck", "steps": [{"wait": true}]}]}`)})
	defer fake.Close()
	target := Judge(suites.Target{URL: fake.URL}, suites.Options{
		Revisions: []protocol.Revision{protocol.LatestLegacy}, Rules: []string{"cancel-survived"}, Roles: suites.Roles{Slow: "stuck"},
	})
	Expect(resultOf(target, "cancel-survived").Verdict).To(Equal(reports.Pass))
	Expect(fake.Received()).NotTo(ContainElement(HaveField("Header", HaveKey("Last-Event-Id"))))
})

var _ = It("keeps one target's secrets out of the problems of another", func(ctx SpecContext) {
	const secret = "Zq81xKw0pL"
	file := filepath.Join(GinkgoT().TempDir(), "servers.txt")
	Expect(os.WriteFile(file, []byte("read "+secret), 0o600)).To(Succeed())
	fake, gone := fakeserver.Start(fakeserver.Options{}), fakeserver.Start(fakeserver.Options{})
	defer fake.Close()
	gone.Close()
	report, err := suites.RunEach(ctx, []suites.Target{
		{URL: gone.URL, Start: "sort servers.txt && exit 1", Dir: filepath.Dir(file)},
		{URL: fake.URL, GetToken: func(context.Context) (string, error) { return "", errors.New("read " + secret) }},
		{URL: fake.URL, Token: secret},
	}, suites.Options{Rules: []string{"ping-answered"}})
	Expect(err).NotTo(HaveOccurred())
	Expect(report.Targets[0].Problem.Output).To(ContainSubstring("read [redacted]"))
	Expect(report.Targets[1].Problem.Cause).To(Equal("no access token: read [redacted]"))
})
