package steps_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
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

var _ = Describe("a user's own features", func() {
	// Each scenario's title starts with its verdict. One that fails does so at its last step.
	for _, transport := range []features.Transport{features.HTTP, features.SSE, features.Stdio} {
		It("give every step's verdict on "+string(transport), map[features.Transport]Labels{features.Stdio: Slow}[transport], func() {
			// Side by side, because a process is watched for a while after each scenario.
			revisions := protocol.Revisions()[2:]
			results := make([][]reports.Result, len(revisions))
			var running sync.WaitGroup
			for i, revision := range revisions {
				running.Go(func() {
					defer GinkgoRecover()
					options := suites.Options{FeatureDirs: []string{"testdata/features"}, Rules: []string{"steps.*"}}
					results[i] = JudgeFake(transport, fakeserver.Options{}, inRevision(revision, options)).Results
				})
			}
			running.Wait()
			Expect(len(slices.Concat(results...))).To(BeNumerically(">", 120))
			for _, result := range slices.Concat(results...) {
				verdict, _, _ := strings.Cut(result.Title, " ")
				Expect(result.Verdict).To(BeEquivalentTo(verdict), "%s in %s: %s", result.Rule, result.Revision, result.Message)
				Expect(result.Steps[:len(result.Steps)-1]).NotTo(ContainElement(HaveField("Verdict", reports.Fail)), result.Rule)
			}
		})
	}

	It("run the example of the docs", func() {
		target := JudgeFake(features.HTTP, fakeserver.Options{}, Own(CodeIn("features.md", "gherkin")[1]))
		Expect(target.Results).To(And(HaveLen(8), HaveEach(HaveField("Verdict", reports.Pass))))
		target = JudgeFake(features.HTTP, fakeserver.Options{}, Own(CodeIn("features.md", "gherkin")[2]))
		Expect(target.Results).To(And(HaveLen(6), HaveEach(HaveField("Verdict", reports.Pass))))
	})

	It("run last, once and in order, and call no tool if none may be", func() {
		server := fakeserver.Start(fakeserver.Options{Revisions: []protocol.Revision{protocol.Rev20251125}})
		defer server.Close()
		options := Own(`Feature: F
			Scenario Outline: Notes
			When the client calls the tool "send_note" with {"text": "<n>"}
			Examples:
			| n |
			| 1 |
			| 2 |
			Scenario: Raw
			When the client sends "tools/call" with the params {"name": "send_note", "arguments": {"text": "3"}}
			Scenario: Bytes
			When the client sends the text {"jsonrpc":"2.0","id":"x","method":"tools/call","params":{"name":"send_note","arguments":{"text":"4"}}}`)
		options.CallTools = suites.CallNone
		Expect(Judge(suites.Target{URL: server.URL}, options).Results).To(And(HaveLen(3), HaveEach(HaveField("Verdict", reports.Skip))))
		options.CallTools, options.Rules = "", []string{"my.*", "tool-*"}
		Judge(suites.Target{URL: server.URL}, options)
		var calls []string
		for _, received := range server.Received() {
			if received.Message.Method == protocol.MethodCallTool {
				calls = append(calls, string(received.Message.Params))
			}
		}
		first := slices.IndexFunc(calls, func(params string) bool { return strings.Contains(params, "send_note") })
		Expect(first).To(BeNumerically(">", 0))
		Expect(calls[first:]).To(HaveExactElements(ContainSubstring(`"text":"1"`), ContainSubstring(`"text":"2"`), ContainSubstring(`"text":"3"`), ContainSubstring(`"text":"4"`)))
	})

	It("reach a handler at its own path", func() {
		server, err := fakeserver.New(fakeserver.Options{})
		Expect(err).NotTo(HaveOccurred())
		defer server.Close()
		target := Judge(suites.Target{Handler: http.StripPrefix("/api", server), URL: "/api/mcp"}, OneScenario(`Then the tool "absent" is listed`))
		Expect(target.Name).To(Equal("handler at /api/mcp"))
		Expect(target.Results).To(HaveEach(And(HaveField("Verdict", reports.Fail), HaveField("Rerun", ""))))
		Expect(suites.Target{Handler: server, URL: "http://127.0.0.1/mcp"}.Validate()).To(MatchError(ContainSubstring("only a path")))
	})

	It("feed the passive rules", func() {
		options := OneScenario(`When the client calls the tool "write"`)
		options.Rules = []string{"progress-increases"}
		server := Scripted(`{"tools": [{"name": "write", "steps": [{"progress": {"progress": 1}}, {"progress": {"progress": 2}}]}]}`)
		server.Faults = []string{"progress-stands-still"}
		Expect(BrokenRules(JudgeFake(features.HTTP, server, options))).To(HaveKeyWithValue("progress-increases", ContainSubstring(`tool "write"`)))
	})

	It("type a table's cells by the inputSchema, and round no number", func() {
		server := Scripted(`{"tools": [{"name": "t", "steps": [{"text": "${arguments}"}], "inputSchema": {"type": "object",
			"$defs": {"zip": {"type": "string"}},
			"properties": {"a": {"anyOf": [{"$ref": "#/$defs/zip"}, {"type": "null"}]}, "b": {"type": "integer"}, "c": {"type": "array"}, "d": {"enum": ["true"]}, "e": {}}}}]}`)
		target := JudgeFake(features.HTTP, server, OneScenario(`When the client calls the tool "t" with:
			| a | 123 |
			| b | 9007199254740993 |
			| c | [true] |
			| d | true |
			| e | é |`))
		Expect(target.Results).To(HaveEach(HaveField("Evidence", ContainElement(HaveField("Verbatim.Sent",
			ContainSubstring(`{"a":"123","b":9007199254740993,"c":[true],"d":"true","e":"é"}`))))))
	})

	It("fail a call that gets no response, and name the row of an outline", func() {
		options := Own("Feature: F\nScenario Outline: It\nWhen the client calls the tool \"<t>\"\nExamples:\n|t|\n|hang|")
		options.Timeout, options.Revisions = time.Second, []protocol.Revision{protocol.Rev20260728}
		result := JudgeFake(features.HTTP, Scripted(`{"tools": [{"name": "hang", "steps": [{"wait": true}]}]}`), options).Results[0]
		Expect(result.Message).To(HavePrefix("example | hang |: expected a response, got "))
		Expect([]any{result.Verdict, result.File, result.Line}).To(HaveExactElements(reports.Fail, "my.feature", 3))
	})

	DescribeTable("take steps written in Go", func(run func(*suites.Scenario) error, verdict reports.Verdict, message string) {
		step := suites.Step{Phrase: "I try {string} {int} times", Run: func(_ context.Context, s *suites.Scenario) error { return run(s) }}
		target := JudgeFake(features.HTTP, fakeserver.Options{}, OneScenario("When the client calls the tool \"motto\"\nThen I try \"this\" 2 times\n| a | b |", step))
		Expect(target.Results).To(And(HaveLen(2), HaveEach(And(HaveField("Verdict", verdict), HaveField("Message", ContainSubstring(message))))))
	},
		Entry("an error is a finding", func(s *suites.Scenario) error { return fmt.Errorf("%v %v", s.Args, s.Table) }, reports.Fail, "got [this 2] [[a b]]"),
		Entry("the last reply shows", func(s *suites.Scenario) error { return errors.New(string(s.LastReply().Result)) }, reports.Fail, "Say what you do"),
		Entry("a refusal is a reply", func(s *suites.Scenario) error {
			reply, err := s.Send("prompts/get", map[string]string{"name": "absent"})
			return errors.Join(err, fmt.Errorf("code %d", reply.Error.Code))
		}, reports.Fail, "code -32602"),
		Entry("a request is sent", func(s *suites.Scenario) error { _, err := s.Send("tools/list", nil); return err }, reports.Pass, ""),
		Entry("params are written as by encoding/json", func(s *suites.Scenario) error {
			_, err := s.Send("tools/list", map[string]time.Duration{"wait": time.Second})
			return err
		}, reports.Pass, ""),
		Entry("wrong params are no finding", func(s *suites.Scenario) error { _, err := s.Send("tools/list", 7); return err }, reports.Error, "not a JSON object"),
		Entry("a skip is one", func(*suites.Scenario) error { return suites.Skip("not today") }, reports.Skip, "not today"),
		Entry("a panic is an error", func(*suites.Scenario) error { panic("oops") }, reports.Error, "panicked: oops"),
	)

	DescribeTable("are refused before the run", func(steps, message string) {
		Expect(suites.Rules(OneScenario(steps))).Error().To(MatchError(MatchRegexp(message)))
	},
		Entry(nil, `When the client call the tool "a" with {"b": 1}`, `^my.feature:3: undefined step .*\n  the nearest is: the client calls the tool {string} with {json}\n`),
		Entry(nil, `When the client calls the tool "a" with {b: 1}`, `^my.feature:3: the step's JSON is wrong`),
		Entry(nil, `When the client calls the tool "a" with [1]`, `:3: the step takes a JSON object`),
		Entry(nil, `When the client calls the tool "a" with:`, `:3: a table or a doc string goes under`),
		Entry(nil, "When the client calls the tool \"a\"\n| b | 1 |", `:3: a table or a doc string goes under`),
		Entry(nil, "When the client calls the tool \"a\" with:\n| b | c | d |", `:3: the table needs two columns`),
		Entry(nil, `Then the text matches "("`, `:3: error parsing regexp`),
		Entry(nil, `Then the value at "$.a[" is 1`, `:3: .* is not a JSON path`),
		Entry(nil, `Then the value at "$" fits the schema {"type": "text"}`, `:3: the schema is not valid`),
		Entry(nil, `Then the value at "$" fits the schema {"$ref": "other.json"}`, `:3: the schema has to be`),
		Entry(nil, `Given the server declares "tool"`, `:3: no revision has the capability "tool"; the nearest is "tools"`),
		Entry(nil, `Given the server declares "Resources.subscribe"`, `:3: .* the nearest is "resources"`),
		Entry(nil, `Given the server declares "resources.subscibe"`, `:3: .* the nearest is "resources.subscribe"`),
		Entry(nil, `Given the server does not declare "loging"`, `:3: .* the nearest is "logging"`),
		Entry(nil, `When the client sends "ping" loudly`, `:3: undefined step`),
		Entry(nil, `When the client calls the tool "a" with the arguments {"b": 1}`, `:3: undefined step`),
		Entry(nil, `When the client calls the tool "a" with {"b": 1} twice`, `:3: undefined step`),
		Entry(nil, `Then the value at "$.a" is greater than 3`, `:3: undefined step`),
		Entry(nil, `Then the value at "$.a" is 3 items long`, `:3: undefined step`),
		Entry(nil, `Then the value at "$.a" contanes "b"`, `:3: undefined step .*\n  at .*, the nearest is: contains {json}`),
		Entry(nil, `Then the value at "$.a" is saves as "b"`, `:3: undefined step .*\n  the nearest is: the value at {string} is saved as {string}`),
		Entry(nil, `Then the value at "$.a" has 2 elements`, `:3: undefined step .*\n  at .*, the nearest is: has {int} item`),
		Entry(nil, `Then the client receives "notifications/message"`, `:3: undefined step .*\n  the nearest is: the client (gets|sends) `),
		Entry(nil, `Then the client does not get "resources/updated"`, `:3: .* the nearest is "notifications/resources/updated"`),
		Entry(nil, "When the client \"bob\" calls the tool \"a\"\nThen the client \"Bob\" does not get \"notifications/message\"", `:4: .* needs an earlier step in which the client "Bob" does`),
		Entry(nil, "When the client call the tool \"a\" with:\n| b | 1 |", `:3: undefined step .*\n  the nearest is: the client calls the tool {string} with:\n`),
		Entry(nil, "Then the result have:\n| b | 1 |", `:3: undefined step .*\n  the nearest is: the result has:\n`),
		Entry(nil, "Then the value at \"$.a\" is:\n| b | 1 |", `:3: the step takes a doc string, and no table`),
		Entry(nil, "Then the value at \"$.a\" is 1\n| b | 1 |", `:3: a table or a doc string goes under`),
		Entry(nil, `Then the value at "$.a" is:`, `:3: a table or a doc string goes under`),
		Entry(nil, `Then every ordinary request gets a response`, `:3: undefined step`),
		Entry(nil, `Then the call succeeds`, `:3: the step "the call succeeds" needs a reply to look at`),
		Entry(nil, `Then every page is a result`, `:3: .* needs a list to look at`),
		Entry(nil, `Then every tool is a result`, `:3: "is a result" is said of a reply or a message`),
		Entry(nil, "When the client sends \"ping\"\nThen every message has \"$.id\"", `:4: a step that reads the whole run's traffic`),
		Entry(nil, `When the client calls the tool "a" with {"b": ${id}}`, `:3: no earlier step saves the name in \$\{id\}`),
		Entry(nil, `When the client sends "tools/call" for each tool with the params {"name": "${tool.name:shout}"}`, `:3: .* names no filter`),
		Entry(nil, `When the client sends a harmless request for each tool`, `:3: "for each" follows a method`),
		Entry(nil, `Then the client does not get "notifications/resource/updated"`, `:3: .* the nearest is "notifications/resources/updated"`),
		Entry(nil, "Wen the client calls the tool \"a\"\nThen the call fails", `:3: "Wen" is not a Gherkin keyword`),
		Entry(nil, "Then the call fails\nScenario: it\nThen the call fails", `:4: the scenario at my.feature:2 has the id "my.it" too`),
		Entry(nil, "Then the call fails\n@rule:ping-answered\nScenario: Other\nThen the call fails", `:5: a built-in rule has the id`),
	)

	DescribeTable("may name a capability that is no misspelling", func(path string) {
		Expect(suites.Rules(OneScenario(`Given the server declares "` + path + `"`))).To(HaveLen(1))
	}, Entry(nil, "tasks.requests.tools.call"), Entry(nil, "acme"), Entry(nil, "experimental.tool"), Entry(nil, "tools.streaming"), Entry(nil, "roots"))
})
