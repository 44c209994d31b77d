package suites_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
	. "github.com/mcpconform/mcp-conform/suites/internal/testbed"
)

var _ = Describe("a name under arguments or roles", func() {
	server := Scripted(`{
		"tools": [
			{"name": "fetch", "inputSchema": {"type": "object", "properties": {"query": {"type": "string"}}}},
			{"name": "store", "inputSchema": {"type": "object", "properties": {"key": {}}, "additionalProperties": true}}],
		"resources": [{"uri": "note://today", "name": "today", "text": "Empty."}],
		"templates": [{"uriTemplate": "note://days/{day}", "name": "day", "text": "Empty."}],
		"prompts": [{"name": "review", "arguments": [{"name": "file"}]}]}`)
	tool := func(name, argument string) suites.Arguments {
		return suites.Arguments{Tools: map[string]map[string]any{name: {argument: "a"}}}
	}
	texts := func(name, argument string) map[string]map[string]string {
		return map[string]map[string]string{name: {argument: "a"}}
	}
	judgeWith := func(server fakeserver.Options, arguments suites.Arguments, roles suites.Roles) reports.Target {
		return JudgeFake(features.HTTP, server, suites.Options{Rules: []string{"ping-answered"}, Arguments: arguments, Roles: roles})
	}

	DescribeTable("that the server does not list is a problem, whatever the rules", func(arguments suites.Arguments, roles suites.Roles, want string) {
		target := judgeWith(server, arguments, roles)
		Expect(target.Problem).To(HaveValue(HaveField("Cause", MatchRegexp(want))))
		Expect(MessagesOf(target, reports.Pass)).To(HaveKey("ping-answered"))
	},
		Entry("a tool", tool("fecth", "query"), suites.Roles{}, `^arguments.tools names "fecth", .*did you mean "fetch"\?\)$`),
		Entry("one like no other", tool("something_else", "a"), suites.Roles{}, `"something_else", .*it lists "fetch", "store"`),
		Entry("an argument of a tool", tool("fetch", "qeury"), suites.Roles{}, `arguments.tools.fetch names "qeury", .*"query"`),
		Entry("a prompt", suites.Arguments{Prompts: texts("Review", "file")}, suites.Roles{}, `arguments.prompts names "Review", .*"review"`),
		Entry("an argument of a prompt", suites.Arguments{Prompts: texts("review", "files")}, suites.Roles{}, `"files", .*"file"`),
		Entry("a template", suites.Arguments{Templates: texts("note://day/{day}", "day")}, suites.Roles{}, `arguments.templates .*"note://days/{day}"`),
		Entry("a variable", suites.Arguments{Templates: texts("note://days/{day}", "dya")}, suites.Roles{}, `"dya", .*"day"`),
		Entry("two roles", suites.Arguments{}, suites.Roles{Progress: "fetc", Logs: "stor"}, `roles.logs .*"store".*roles.progress .*"fetch"`),
		Entry("a resource", suites.Arguments{}, suites.Roles{ChangedResource: "note://todya"}, `roles.changedResource .*"note://today"`),
	)

	It("is right if an open schema or a template allows it", func() {
		Expect(judgeWith(server, tool("store", "value"), suites.Roles{ChangedResource: "note://days/monday"}).Problem).To(BeNil())
	})

	It("is right if one of several servers lists it", func(ctx SpecContext) {
		first, stopFirst := Fake(features.HTTP, fakeserver.Options{})
		defer stopFirst()
		second, stopSecond := Fake(features.HTTP, server)
		defer stopSecond()
		report, err := suites.RunEach(ctx, []suites.Target{first, second}, suites.Options{Rules: []string{"ping-answered"}, Arguments: tool("fetch", "query")})
		Expect(err).NotTo(HaveOccurred())
		Expect(report.Targets).To(And(HaveLen(2), HaveEach(HaveField("Problem", BeNil()))))
	})

	It("is not called misspelt if the list cannot be read", func() {
		target := judgeWith(reacting("tools/list", `{"fail": {"code": -32603, "message": "down"}}`), tool("echo", "text"), suites.Roles{})
		Expect(target.Problem).To(HaveValue(HaveField("Cause", ContainSubstring("tools/list could not be read"))))
	})

	It("is right if one revision lists it, and its rules skip in the others", func() {
		server := Scripted(`{"tools": [{"name": "install", "steps": [{"change": {"tools": [{"name": "plugin"}]}}]}], "reactions": [
			{"when": {"method": "tools/list", "params": {"_meta": null}}, "steps": [{"reply": {"tools": []}}]}]}`)
		target := JudgeFake(features.HTTP, server, suites.Options{Rules: []string{"list-change-announced"}, Roles: suites.Roles{ChangesList: "install"}})
		Expect(target.Problem).To(BeNil())
		Expect(target.Results).To(HaveExactElements(
			And(HaveField("Revision", protocol.LatestLegacy), HaveField("Verdict", reports.Skip)), HaveField("Verdict", reports.Pass)))
	})
})
