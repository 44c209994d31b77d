package steps_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing/fstest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
	"github.com/mcpconform/mcp-conform/suites/internal/checks"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	. "github.com/mcpconform/mcp-conform/suites/internal/testbed"
)

// samples hold what may stand for each placeholder. The first with which a step loads is taken.
var samples = map[string][]string{
	"{string}": {`"echo"`, `"tools/list"`, `"base64"`, `"inputSchema"`, `"2025-03-26"`, `"nothing"`, `"initialize"`}, "{strings}": {`"a" or "b"`, `"draft-07"`}, "{text}": {"a"}, "{int}": {"2"}, "{ints}": {"1 or 2"},
	"{json}": {`{"type": "object"}`, "7"}, "{values}": {"1 or 2"}, "{path}": {`"$.result"`}, "{paths}": {`"$.a" or "$.b"`}, "{regexp}": {`"a"`},
	"{statuses}": {"200"}, "{types}": {"a string"}, "{verb}": {"GET"}, "{request}": {"a list request"}, "{subject}": {"tool"}, "{predicate}": {`has "$.name"`},
	"{sentence}": {"the reply is a result"}, "{credentials}": {"no token"}, "{requests}": {"GET and DELETE"}, "{bundle}": {"batch"}, "{members}": {"request, notification"},
}

// waysToWrite returns steps that have a phrase in them.
func waysToWrite(phrase suites.Phrase) (steps []string) {
	frames := map[string][]string{
		"Requests":   {"the client sends %s"},
		"Variations": {"the client sends a harmless request %s", `the client sends "tools/call" %s`},
		"Subjects":   {`every %s has "$.a"`, "every %s is a result", "every %s is blank", `every %s has the status 200`},
		"Predicates": {"the reply %s", "no tool %s", "the protected resource metadata %s", "every event %s", "every reply stream %s", "every message %s"},
	}[phrase.Section]
	if frames == nil {
		frames = []string{"%s"}
	}
	for _, frame := range frames {
		for i := range len(samples["{string}"]) {
			step := fmt.Sprintf(frame, regexp.MustCompile(`\{[a-z]+\}`).ReplaceAllStringFunc(phrase.Text, func(placeholder string) string {
				Expect(samples).To(HaveKey(placeholder))
				return samples[placeholder][i%len(samples[placeholder])]
			}))
			if strings.HasSuffix(step, ":") {
				steps = append(steps, step+"\n| a | b |", step+"\n\"\"\"\n{}\n\"\"\"", step+"\n| method | with | declared by | capability |\n| a | | server | b |")
			} else {
				steps = append(steps, step)
			}
		}
	}
	return slices.Compact(steps)
}

var forUsers = sync.OnceValue(func() *scenario.Registry[*judge.Case] { return checks.ForUsers(nil) })

// scenariosWith returns a scenario for each opening behind which a phrase loads on a transport.
func scenariosWith(phrase suites.Phrase, openings []string, on scenario.Fact) (scenarios []string) {
	registry := forUsers()
	for _, opening := range openings {
		for _, step := range waysToWrite(phrase) {
			text := opening + "\nThen " + step
			rules, err := features.Load(fstest.MapFS{"a.feature": {Data: []byte("Feature: F\nScenario: S\n" + text)}}, "")
			Expect(err).NotTo(HaveOccurred())
			if _, mistakes := registry.Plan(rules[0].Cases[0].Steps, on, judge.StartedByRun); mistakes == nil {
				scenarios = append(scenarios, text)
				break
			}
		}
	}
	return scenarios
}

var _ = Describe("each step and term that users are offered", func() {
	openings := []string{
		"",
		"When the client sends a harmless request",
		`When the client sends the notification "notifications/cancelled"`,
		"When the client sends an HTTP GET",
		`When the client calls the tool "absent"`,
		`When the client reads every page of "tools/list"`,
		"When the client calls the tool \"motto\"\nAnd the client watches what that shows",
	}
	everyScenario := sync.OnceValue(func() map[features.Transport][]string {
		all := map[features.Transport][]string{}
		var actions []string
		for _, phrase := range suites.Phrases() {
			if phrase.Section == "Actions" || phrase.Section == "Checks" {
				ways := waysToWrite(phrase)
				for _, way := range ways[:min(2, len(ways))] { // with a table, and with a doc string
					actions = append(actions, "When "+way)
				}
			}
		}
		for _, phrase := range suites.Phrases() {
			Expect(phrase.Help).NotTo(BeEmpty(), phrase.Text)
			load := func(on scenario.Fact) []string {
				if scenarios := scenariosWith(phrase, openings, on); scenarios != nil {
					return scenarios
				}
				return scenariosWith(phrase, actions, on) // it needs what only some step of its topic gives
			}
			transport, scenarios := features.HTTP, load(judge.OnHTTP)
			if scenarios == nil {
				transport, scenarios = features.Stdio, load(judge.OnStdio)
			}
			Expect(scenarios).NotTo(BeEmpty(), "%q loads nowhere", phrase.Text)
			all[transport] = append(all[transport], scenarios...)
		}
		// The workflows try these: one needs a command, and the others would wait out the timeout.
		all[features.HTTP] = slices.DeleteFunc(all[features.HTTP], regexp.MustCompile(`a fresh server|the client gets "`).MatchString)
		return all
	})

	DescribeTable("gives a verdict wherever it loads", Slow, func(transport features.Transport, revision protocol.Revision, server fakeserver.Options) {
		var judging sync.WaitGroup
		var chunks [8][]string // side by side, since some of the steps wait for a while
		for i, text := range everyScenario()[transport] {
			chunks[i%len(chunks)] = append(chunks[i%len(chunks)], text)
		}
		for _, chunk := range chunks {
			judging.Go(func() {
				defer GinkgoRecover()
				feature := "Feature: F\n"
				for i, text := range chunk {
					feature += fmt.Sprintf("@rule:my.%d\nScenario: S\n%s\n", i, text)
				}
				target, stop := Fake(transport, server)
				defer stop()
				if server.Protected {
					target.Token = fakeserver.Token
				}
				report := Judge(target, inRevision(revision, Own(feature)))
				Expect(report.Results).To(HaveLen(len(chunk)))
				for i, result := range report.Results {
					Expect(result.Verdict).NotTo(Equal(reports.Error), "%s\n%s", chunk[i], result.Message)
				}
			})
		}
		judging.Wait()
	},
		Entry("in a session", features.HTTP, protocol.Rev20251125, fakeserver.Options{Protected: true}),
		Entry("without one", features.HTTP, protocol.Rev20260728, fakeserver.Options{}),
		Entry("where it needs stdio", features.Stdio, protocol.Rev20251125, fakeserver.Options{}),
	)
})
