package clientsteps_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"go.uber.org/goleak"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/clientsteps"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func TestClientSteps(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "clientsteps")
}

var _ = BeforeEach(func() {
	before := goleak.IgnoreCurrent()
	DeferCleanup(func() {
		Expect(goleak.Find(before, goleak.IgnoreAnyFunction("github.com/onsi/ginkgo/v2/internal.(*Suite).runNode.func3"))).To(Succeed())
	})
})

func stepsOf(lines string) (steps []features.Step) {
	for line := range strings.SplitSeq(lines, "\n") {
		steps = append(steps, features.Step{Keyword: "Given", Text: strings.TrimSpace(line)})
	}
	return steps
}

// judge plays a scenario, and returns what its last steps make of it. They get no time to wait.
func judge(ctx context.Context, scene string, last []features.Step) error {
	GinkgoHelper()
	playing, stop := context.WithCancel(ctx)
	defer stop()
	world := clientsteps.NewWorld(playing, protocol.Rev20251125, features.HTTP, time.Minute)
	defer world.Finish()
	first := stepsOf(scene)
	plan, mistakes := clientsteps.Registry().Plan(slices.Concat(first, last))
	Expect(mistakes).To(BeEmpty())
	outcome := plan.Execute(ctx, world, func(i int, err error) error {
		if i == len(first)-1 {
			stop()
		}
		return err
	})
	Expect(outcome.Passed()).To(BeNumerically(">=", len(first)), "%v", outcome.Err)
	return outcome.Err
}

func beBroken(got string) OmegaMatcher {
	return And(BeAssignableToTypeOf(scenario.BrokenError{}), MatchError(MatchRegexp(", got .*"+got)))
}

const (
	call = `the client has the bearer token "sesame"
		the host listens for progress
		on "tools/call" the server reports progress 1
		then it answers {"content": [{"type": "text", "text": "aa"}], "structuredContent": {"row": 9007199254740993}}
		the caller calls the tool "motto"`
	failure = `on "tools/call" the server answers with the error -32602
		the caller calls the tool "motto"`
	list = `on "prompts/list" the server answers {"prompts": [{"name": "a"}, {"name": "b"}]}
		the caller lists the prompts`
	sampling = `the host has a model that says "Lisbon"
		the host approves each request
		the host approves each response
		the caller calls the tool "ask_model"`
	resumption = `on "tools/call" the server ends the stream with a retry time of 1 ms
		the caller calls the tool "motto"`
	login = `the server takes only tokens of the issuer "ORIGIN/tenant"
		the client connects`
	redirect = `the server speaks 2026-07-28
		on "tools/call" the server points Location at a second server
		then it answers with HTTP 307
		the caller calls the tool "motto"`
	recording = `the server is a recording of "go-sdk" in this revision
		the caller calls the tool "add" with {"a": 2, "b": 4}`
)

var _ = DescribeTable("a wrong expectation breaks the rule, and says what happened",
	func(ctx SpecContext, scene, expectation, got string) {
		Expect(judge(ctx, scene, stepsOf(expectation))).To(beBroken(got))
	},
	EntryDescription("%[2]s"),
	Entry(nil, failure, "the call succeeds", "-32602"),
	Entry(nil, failure, "the caller pings", "-32602"),
	Entry(nil, failure, `the call fails as "closed"`, "-32602"),
	Entry(nil, failure, "the call fails with the MCP error -32601", "-32602"),
	Entry(nil, failure, "the call fails with HTTP 500", "-32602"),
	Entry(nil, call, `the call fails as "timeout"`, "the result"),
	Entry(nil, call, `the result is the text "a"`, "aa"),
	Entry(nil, call, `the result has {"content": []}`, "aa"),
	Entry(nil, call, `the result has {"content": null}`, "aa"),
	Entry(nil, call, `the result has {"missing": {}}`, "aa"),
	Entry(nil, call, `the result has {"structuredContent": {"row": 9007199254740992}}`, "9007199254740993"),
	Entry(nil, list, "the result lists: a", "a, b"),
	Entry(nil, list, "the result lists, among others: a, c", "a"),
	Entry(nil, call, "the client is not ready", "true"),
	Entry(nil, "the client closes", "the client is ready", "false"),
	Entry(nil, call, "the client speaks 2026-07-28", "2025-11-25"),
	Entry(nil, call, "the client has sent exactly: initialize, tools/call", "notifications/initialized"),
	Entry(nil, call, `the client has not sent "tools/call"`, "1"),
	Entry(nil, call, `the client has sent "ping" once`, "0"),
	Entry(nil, call, `the client has sent "motto" nowhere`, "tools/call"),
	Entry(nil, call, `the client has sent "sesame" nowhere`, "server/discover"),
	Entry(nil, call, `the last "tools/call" has the params {"name": "echo"}`, "motto"),
	Entry(nil, call, `the second "tools/call" has the params {}`, "only one"),
	Entry(nil, call, `the last "tools/call" has the header "MCP-Protocol-Version: 2025-06-18"`, "2025-11-25"),
	Entry(nil, call, `the last "tools/call" has no header "Mcp-Session-Id"`, "one"),
	Entry(nil, call, `the last "tools/call" got HTTP 202`, "200"),
	Entry(nil, call, `every request has the header "X-Tenant: blue"`, "no such header"),
	Entry(nil, "the server issues no session id\nthe caller pings", "every request since the last handshake carries the session id that it issued", "no such header"),
	Entry(nil, redirect, "no two requests have the same id", "again"),
	Entry(nil, redirect, `the second server was sent no header "Accept"`, "one"),
	Entry(nil, call, `the second server was sent no header "Authorization"`, "none"),
	Entry(nil, call, `the server sees "tools/call" cancelled`, "none"),
	Entry(nil, call, "a GET names the last event id", "none"),
	Entry(nil, resumption, "it has waited 3600000 ms or more for that", "s"),
	Entry(nil, call, "the host hears: progress 2", "progress 1"),
	Entry(nil, call, "the host had heard, when the call returned: progress 1, progress 2", "progress 1"),
	Entry(nil, call, `the host has been warned about "motto"`, "progress 1"),
	Entry(nil, sampling, "the model was given nothing", "Say hello"),
	Entry(nil, sampling, `the model was given {"maxTokens": 5}`, "20"),
	Entry(nil, sampling, `the user was given {}`, "nothing"),
	Entry(nil, sampling, `the client has declared the capabilities {"sampling": null}`, "sampling"),
	Entry(nil, sampling, `the client has answered the server with {"content": {"text": "Oslo"}}`, "Lisbon"),
	Entry(nil, sampling, `the client has answered the server with the error {"code": -1}`, "nothing"),
	Entry(nil, sampling, `the client's capabilities have no "$.sampling"`, "sampling"),
	Entry(nil, sampling, `the client's answer has no "$.content"`, "Lisbon"),
	Entry(nil, login, `the token endpoint was given {"resource": "ORIGIN/mcp/"}`, "ORIGIN/mcp"),
	Entry(nil, login, "the client has fetched, in this order: /about.json", "oauth-protected-resource"),
	Entry(nil, recording, "the call succeeds", "the recording does not hold"),
)

var _ = DescribeTable("the closing step breaks the rule",
	func(ctx SpecContext, scene, got string) {
		Expect(judge(ctx, scene, clientsteps.WithClosing(nil))).To(beBroken(got))
	},
	Entry("for an error that no step expected", failure, "-32602"),
	Entry("for a script that never ran", "on \"ping\" the server never answers\nthe client connects", "no such request"),
	Entry("for a request outside the recording, though no call failed",
		"the server is a recording of \"go-sdk\" in this revision\nthe host has the root \"file:///\"\nthe client connects", "does not hold GET"),
)

var _ = DescribeTable("a mistake shows before anything runs",
	func(lines, message string) {
		steps := stepsOf(lines)
		_, mistakes := clientsteps.Registry().Plan(steps)
		Expect(mistakes).To(ConsistOf(HaveField("Err", MatchError(ContainSubstring(message)))))
	},
	EntryDescription("%[1]s"),
	Entry(nil, `the caller calls the tool "echo" with {"text":}`, "JSON is wrong"),
	Entry(nil, `the result has {"text":}`, "JSON is wrong"),
	Entry(nil, `on "ping" the server answers {"text":}`, "JSON is wrong"),
	Entry(nil, `on "ping" the server dances`, "knows no action"),
	Entry(nil, `the host edits each request to have {"maxTokens": "many"}`, "maxTokens"),
	Entry(nil, `the call fails as "sulking"`, "no error is called"),
	Entry(nil, `the client has the extra header "X-Tenant"`, "Name: value"),
	Entry(nil, `the client's answer has no "$["`, "not a JSON path"),
	Entry(nil, `the third "ping" got HTTP 200`, "undefined step"),
	Entry(nil, "then it never answers", "needs a script"),
	Entry(nil, "the client has no user", "needs an issuer"),
	Entry(nil, `the client has not sent "ping"`, "needs a client"),
	Entry(nil, "the client has been created, but not initialized\nthe call succeeds", "needs the outcome of a call"),
	Entry(nil, "the client connects\nthe model was given nothing", "needs a model"),
)

var _ = It("defines no step that no feature uses", func() {
	var used []string
	for _, rule := range slices.DeleteFunc(features.Client(), func(rule features.Rule) bool { return rule.Passive }) {
		for _, ruleCase := range rule.Cases {
			plan, mistakes := clientsteps.Registry().Plan(clientsteps.WithClosing(ruleCase.Steps))
			Expect(mistakes).To(BeEmpty(), rule.ID)
			used = append(used, plan.Phrases...)
		}
	}
	Expect(slices.DeleteFunc(clientsteps.Definitions(), func(d scenario.Definition[*clientsteps.World]) bool { return slices.Contains(used, d.Phrase) })).To(BeEmpty())
})
