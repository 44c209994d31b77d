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

var _ = Describe("what the user says of a server", func() {
	// No tool is read-only, so a run calls none by itself.
	server := fakeserver.Options{Script: script(`{
		"tools": [
			{"name": "build", "steps": [{"progress": {"progress": 1}}, {"progress": {"progress": 2}}]},
			{"name": "chat", "steps": [{"log": {"level": "info", "data": "Hello."}}]},
			{"name": "confirm", "steps": [{"ask": [{"key": "user", "method": "elicitation/create",
				"params": {"message": "Sure?", "requestedSchema": {"type": "object", "properties": {}}}}]}]},
			{"name": "watch", "steps": [{"wait": true}]},
			{"name": "install", "steps": [{"change": {"tools": [{"name": "plugin"}]}}]},
			{"name": "edit", "steps": [{"update": {"uri": "note://today", "text": "Edited."}}]},
			{"name": "fetch", "inputSchema": {"type": "object", "properties": {"id": {"type": "string"}}}},
			{"name": "erase"}],
		"resources": [{"uri": "note://today", "name": "today", "text": "Empty."}],
		"templates": [{"uriTemplate": "note://days/{day}", "name": "day", "text": "Empty."}],
		"prompts": [{"name": "review", "arguments": [{"name": "file"}]}]}`)}
	roles := suites.Roles{
		Progress: "build", Logs: "chat", AsksForInput: "confirm", Slow: "watch",
		ChangesList: "install", ChangesResource: "edit", ChangedResource: "note://today",
	}
	keys := map[string]string{
		"progress-increases": "roles.progress", "logging-declared": "roles.logs", "input-required-shape": "roles.asksForInput",
		"cancel-stops-work": "roles.slow", "list-change-announced": "roles.changesList", "resource-update-announced": "roles.changesResource",
	}
	modern := []protocol.Revision{protocol.LatestModern}

	It("is named by each rule that skips without it", func() {
		skips := MessagesOf(JudgeFake(features.Stdio, server, suites.Options{Revisions: modern}), reports.Skip)
		for rule, key := range keys {
			Expect(skips).To(HaveKeyWithValue(rule, ContainSubstring(key)))
		}
	})

	DescribeTable("switches those rules on",
		func(transport features.Transport, revision protocol.Revision) {
			target := JudgeFake(transport, server, suites.Options{Revisions: []protocol.Revision{revision}, Roles: roles, Timeout: RunTimeout / 2})
			Expect(MessagesOf(target, reports.Fail, reports.Warn, reports.Advice, reports.Error)).To(And(HaveLen(1), HaveKey("tool-content-present"))) // the script gives no results
			for rule := range keys {
				if rule != "input-required-shape" || revision.Modern() {
					Expect(MessagesOf(target, reports.Pass)).To(HaveKey(rule))
				}
			}
		},
		Entry("on stdio", features.Stdio, protocol.LatestModern),
		Entry("on HTTP", features.HTTP, protocol.LatestLegacy),
	)

	It("supplies arguments, and allows no other tool", func() {
		fake := fakeserver.Start(server)
		defer fake.Close()
		Judge(suites.Target{URL: fake.URL}, suites.Options{Revisions: modern, Arguments: suites.Arguments{
			Tools:     map[string]map[string]any{"fetch": {"id": "A-17"}},
			Prompts:   map[string]map[string]string{"review": {"file": "main.go"}},
			Templates: map[string]map[string]string{"note://days/{day}": {"day": "monday"}},
		}})
		var bodies []string
		for _, received := range fake.Received() {
			bodies = append(bodies, string(received.Message.Params))
		}
		Expect(bodies).To(ContainElements(ContainSubstring(`{"id":"A-17"}`), ContainSubstring(`{"file":"main.go"}`), ContainSubstring("note://days/monday")))
		Expect(bodies).NotTo(ContainElement(ContainSubstring("erase")))
	})

	It("allows nothing against --call-tools none", func() {
		called, _ := toolsCalled(server, suites.Options{Revisions: modern, Roles: roles, CallTools: suites.CallNone})
		Expect(called).To(BeEmpty())
	})

	It("is an error where it names a tool that does not exist", func() {
		target := JudgeFake(features.HTTP, server, suites.Options{Roles: suites.Roles{ChangesList: "instal"}, Rules: []string{"list-change-announced"}})
		Expect(MessagesOf(target, reports.Error)).To(HaveKeyWithValue("list-change-announced", ContainSubstring(`"instal", which the server does not list`)))
	})
})
