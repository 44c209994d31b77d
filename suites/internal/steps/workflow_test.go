package steps_test

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
	. "github.com/mcpconform/mcp-conform/suites/internal/testbed"
)

func verdictsOf(target reports.Target) (verdicts []reports.Verdict) {
	for _, result := range target.Results {
		verdicts = append(verdicts, result.Verdict)
	}
	return verdicts
}

func inRevision(revision protocol.Revision, options suites.Options) suites.Options {
	options.Revisions = []protocol.Revision{revision}
	return options
}

var _ = Describe("a user's workflow", func() {
	notes := func() fakeserver.Options {
		script, err := fakeserver.ReadScript(InProject("examples/notes.yaml"))
		Expect(err).NotTo(HaveOccurred())
		return fakeserver.Options{Script: script}
	}
	workflow := func() string { return CodeIn("features.md", "gherkin")[0] }

	for _, transport := range []features.Transport{features.HTTP, features.SSE, features.Stdio} {
		It("runs as the docs have it, in each revision on "+string(transport), func() {
			options := Own(strings.Replace(workflow(), "@once", "", 1))
			options.Revisions = protocol.Revisions()[2:] // those with structuredContent
			target := JudgeFake(transport, notes(), options)
			Expect(target.Results).To(And(HaveLen(len(target.Revisions)), HaveEach(HaveField("Verdict", reports.Pass))))
			Expect(len(target.Revisions)).To(BeNumerically(">=", 2))
		})
	}

	It("runs once if it is tagged so", func() {
		target := JudgeFake(features.HTTP, notes(), Own(workflow()))
		Expect(verdictsOf(target)).To(HaveExactElements(reports.Pass, reports.Skip))
		Expect(target.Results[1].Message).To(Equal("it runs once, and ran in 2025-11-25"))
		Expect(verdictsOf(JudgeFake(features.HTTP, notes(), inRevision(protocol.Rev20260728, Own(workflow()))))).To(HaveExactElements(reports.Pass))
	})

	It("has a notification count once, and only in its own scenario", Slow, func() {
		const change = "When the client calls the tool \"add_note\" with {\"text\": \"a\"}\n"
		const subscribe, gets = "Given the client has subscribed to the resource \"notes://today\"\n", "Then the client gets \"notifications/resources/updated\"\n"
		options := Own("Feature: F\nScenario: A\n" + subscribe + change + strings.Replace(gets, "\n", ` with {"uri": "notes://today"}`+"\n", 1) + gets + "Scenario: B\n" + subscribe + change + "Scenario: C\n" + change + gets)
		options.Timeout = time.Second
		target := JudgeFake(features.Stdio, notes(), inRevision(protocol.Rev20251125, options))
		Expect(verdictsOf(target)).To(HaveExactElements(reports.Fail, reports.Pass, reports.Fail))
		Expect(target.Results[0].Line).To(Equal(6))
	})

	for _, transport := range []features.Transport{features.HTTP, features.SSE, features.Stdio} {
		It("tells who gets a notification on "+string(transport), func() {
			server := Scripted(`{"resources": [{"uri": "a://b", "name": "b", "text": "1"}], "prompts": [{"name": "old", "steps": [{"text": "1"}]}], "tools": [
				{"name": "edit", "steps": [{"update": {"uri": "a://b", "text": "2"}}, {"change": {"prompts": [{"name": "new", "steps": [{"text": "2"}]}]}}, {"text": "done"}]}]}`)
			target := JudgeFake(transport, server, OneScenario(`Given the client has subscribed to the resource "a://b"
				And the client "other" reads the resource "a://b"
				When the client calls the tool "edit"
				Then the client gets "notifications/prompts/list_changed"
				And the prompt "new" is listed
				And the client "other" does not get "notifications/resources/updated"
				And the client does not get "notifications/resources/updated"`))
			Expect(target.Results).To(HaveEach(And(HaveField("Verdict", reports.Fail), HaveField("Line", 9))))
		})
	}

	It("gives a named client a process of its own, and keeps it for the scenario", func() {
		target := JudgeFake(features.Stdio, notes(), OneScenario(`When the client "b" calls the tool "add_note" with {"text": "tea"}
			And the client "b" reads the resource "notes://today"
			Then the text is "tea"
			When the client reads the resource "notes://today"
			Then the text is "Nothing yet."`))
		Expect(target.Results).To(And(HaveLen(2), HaveEach(HaveField("Verdict", reports.Pass))))
	})

	It("carries a saved number with all its digits", func() {
		server := Scripted(`{"tools": [{"name": "t", "steps": [{"structured": {"id": 9007199254740993}}]}, {"name": "say", "steps": [{"text": "${arguments}"}]}]}`)
		target := JudgeFake(features.HTTP, server, OneScenario(`When the client calls the tool "t"
			Then the value at "$.structuredContent.id" is not 9007199254740992
			And the value at "$.structuredContent.id" is saved as "id"
			When the client calls the tool "say" with {"id": "${id}"}
			Then the text is "{"id":9007199254740993}"`))
		Expect(target.Results).To(HaveEach(HaveField("Verdict", reports.Pass)))
	})

	It("fails the scenario after whose reply the process ends, and not the next", func() {
		server := Scripted(`{"tools": [{"name": "dies", "steps": [{"text": "bye"}, {"exit": 7}]}, {"name": "lives", "steps": [{"text": "hi"}]}]}`)
		const calls = "When the client calls the tool %q\nThen the call succeeds\n"
		target := JudgeFake(features.Stdio, server, Own(fmt.Sprintf("Feature: F\nScenario: A\n"+calls+"Scenario: B\n"+calls, "dies", "lives")))
		Expect(verdictsOf(target)).To(HaveExactElements(reports.Fail, reports.Pass, reports.Fail, reports.Pass))
		Expect(target.Results[0].Message).To(And(ContainSubstring("expected the server to go on running"), ContainSubstring("7")))
		Expect(target.Results[0].Steps[2]).To(Equal(reports.Step{Keyword: "Then", Text: "the server is still running", Verdict: reports.Fail}))
	})

	It("checks no further behind a step that has failed to give what the next one needs", func() {
		target := JudgeFake(features.HTTP, fakeserver.Options{}, OneScenario("Then the server answers \"tasks/list\"\nAnd every page is a result"))
		Expect(target.Results[0].Steps).To(HaveExactElements(HaveField("Verdict", reports.Fail), HaveField("Verdict", reports.Skip)))
	})

	It("looks for a notification on a client that has sent nothing", func() {
		options := OneScenario("Given a new client that has sent nothing\nThen the client gets \"notifications/message\"")
		options.Timeout = time.Second
		Expect(verdictsOf(JudgeFake(features.HTTP, fakeserver.Options{}, inRevision(protocol.Rev20260728, options)))).To(HaveExactElements(reports.Fail))
	})

	It("does not hide that end behind a fresh server", func() {
		server := Scripted(`{"tools": [{"name": "dies", "steps": [{"text": "bye"}, {"exit": 7}]}]}`)
		target := JudgeFake(features.Stdio, server, OneScenario("When the client calls the tool \"dies\"\nGiven a fresh server"))
		Expect(target.Results).To(And(HaveLen(2), HaveEach(HaveField("Findings", HaveExactElements(HaveField("Expected", "the server to go on running"))))))
	})

	It("says of each tool that a call by its name in another case does not succeed, with no new step", func() {
		options := Own(CodeIn("features.md", "gherkin")[2])
		options.Rules = []string{"my.a-tool-*"}
		server := Scripted(`{"tools": [{"name": "add", "annotations": {"readOnlyHint": true}, "steps": [{"text": "3"}]},
				{"name": "get", "annotations": {"readOnlyHint": true}, "steps": [{"text": "4"}]},
				{"name": "drop", "annotations": {"readOnlyHint": true}, "steps": [{"text": "5"}]}, {"name": "DROP", "steps": [{"text": "not to be called"}]}],
			"reactions": [{"when": {"method": "tools/call", "name": "ADD"}, "steps": [{"text": "3"}]}]}`)
		Expect(JudgeFake(features.HTTP, server, options).Results).To(And(HaveLen(2), HaveEach(HaveField("Findings", HaveExactElements(HaveField("Subject", `tool "add"`))))))
	})

	It("may read the traffic of the whole run", func() {
		options := OneScenario(`Then no result of "tools/call" has "$.result.structuredContent"`)
		Expect(JudgeFake(features.HTTP, fakeserver.Options{}, options).Results).To(And(HaveLen(2), HaveEach(HaveField("Verdict", reports.Fail))))
	})

	It("is refused where it needs HTTP and would run on stdio", func() {
		const steps = "Scenario: It\nWhen the client sends a harmless request\nThen the HTTP status is 200"
		target, stop := Fake(features.Stdio, fakeserver.Options{})
		defer stop()
		Expect(suites.Run(context.Background(), target, Own("Feature: F\n"+steps))).Error().To(MatchError(MatchRegexp(`^my.feature:4: .* needs HTTP.*tag it @http`)))
		Expect(Judge(target, Own("Feature: F\n@http\n"+steps)).Results).To(HaveEach(HaveField("Message", "does not apply to stdio")))
	})

	It("gives steps in Go the state of their scenario, and no other's", func() {
		type counter struct{ n int }
		cleaned := 0
		count := suites.Step{Phrase: "I count to {int}", Run: func(_ context.Context, s *suites.Scenario) error {
			state := suites.State[counter](s)
			s.Cleanup(func() { cleaned++ })
			if state.n++; strconv.Itoa(state.n) != s.Args[0] || state.n > 1 && string(s.Saved("n")) != "1" {
				return fmt.Errorf("at %d", state.n)
			}
			return s.Save("n", state.n)
		}}
		const steps = "When I count to 1\nAnd I count to 2\nAnd the client calls the tool \"echo\" with {\"text\": \"n=${n}\"}\nThen the text contains \"n=2\"\n"
		target := JudgeFake(features.HTTP, fakeserver.Options{}, Own("Feature: F\nScenario: A\n"+steps+"Scenario: B\n"+steps, count))
		Expect(target.Results).To(And(HaveLen(4), HaveEach(HaveField("Verdict", reports.Pass))))
		Expect(cleaned).To(Equal(8))
	})

	It("prefers a step of the user's own to a built-in one with its phrase", func() {
		mine := suites.Step{Phrase: "the prompt {string} is listed", Run: func(context.Context, *suites.Scenario) error { return nil }}
		Expect(verdictsOf(JudgeFake(features.HTTP, fakeserver.Options{}, OneScenario(`Then the prompt "absent" is listed`, mine)))).To(HaveEach(reports.Pass))
	})
})
