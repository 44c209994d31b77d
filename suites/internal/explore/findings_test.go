package explore_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
	. "github.com/mcpconform/mcp-conform/suites/internal/testbed"
)

const (
	flag   = `{"properties": {"a": {"type": "boolean"}, "noise": {"type": "string"}}}`
	takeID = `{"required": ["id"], "properties": {"id": {"type": "string"}}}`
)

func onFlag(answer any) tool {
	return tool{name: "t", schema: flag, run: func(a tree.Object) any {
		if a["a"] == true {
			return answer
		}
		return "fine"
	}}
}

var (
	hangs   = raw(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	hangsUp = raw(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
)

func page(status int) raw {
	return func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "<html>Oops</html>", status) }
}

// retried is the findings on a server, and the verdicts of the first one's scenario there and on the fixed server.
type retried struct {
	found         []bug
	before, after reports.Verdict
}

func retry(found []bug, broken, fixed suites.Target) (r retried) {
	if r.found = found; found != nil {
		r.before, r.after = verdictOf(broken, found[0]), verdictOf(fixed, found[0])
	}
	return r
}

var _ = DescribeTable("What one input meets gives one finding, whose scenario fails until it is fixed",
	func(answer any, rule string) {
		found := bugsOf(simulated(serving(onFlag(answer)), suites.Options{Rules: append([]string{"request-answered"}, ownCode...), Skip: []string{"cancel-*", "call*"}}))
		Expect(found).To(ConsistOf(aBug(rule, "t", `{"a":true}`)))
		Expect(simulated(serving(onFlag(answer)), regressionTest(found[0])).Results[0].Verdict).To(BeElementOf(reports.Fail, reports.Error))
		Expect(simulated(serving(onFlag(refusal("Not with that."))), regressionTest(found[0])).Results[0].Verdict).To(Equal(reports.Pass))
	},
	Entry("an exception", thrown, "input-handled"),
	Entry("-32603", rpcError{protocol.CodeInternalError, "Internal error"}, "input-handled"),
	Entry("HTTP 503", page(http.StatusServiceUnavailable), "input-handled"),
	Entry("a demand for another argument", refusal("Missing required parameter 'until'"), "tool-arguments-declared"),
	Entry("a page for a reply", page(http.StatusOK), "request-answered"),
	Entry("a connection that is dropped", hangsUp, "request-answered"),
	Entry("silence", hangs, "request-answered"),
)

var _ = It("finds nothing in silence on a large number, which may be a lot of work", func() {
	s := serving(tool{name: "t", schema: `{"properties": {"n": {"type": "integer"}}}`, run: func(a tree.Object) any {
		if number(a, "n") >= 100 {
			return hangs
		}
		return "fine"
	}})
	Expect(bugsOf(simulated(s, suites.Options{Rules: []string{"request-answered"}}))).To(BeEmpty())
	Expect(s.sentTo("t")).To(And(ContainElement(`{"n":100}`), Not(ContainElement(`{"n":1000}`))))
})

var _ = It("finds silence on the plainest input, where another is answered", func() {
	s := serving(tool{name: "t", schema: `{"required": ["page"], "properties": {"page": {"type": "integer", "minimum": 0}}}`, run: func(a tree.Object) any {
		if a["page"] == 0.0 {
			return hangs
		}
		return "fine"
	}})
	target := simulated(s, suites.Options{Rules: []string{"request-answered"}, Skip: []string{"cancel-*", "call*"}})
	Expect(bugsOf(target)).To(ConsistOf(aBug("request-answered", "t", `{"page":0}`)))
})

var _ = Describe("A tool that refuses at once, and works for long", func() {
	s := notes(func(ids []string) any { return asJSON(ids[:1]) }, false)
	open := s.tools[0].run
	s.tools[0].run = func(a tree.Object) any {
		answer := open(a)
		if _, refused := answer.(refusal); !refused {
			<-time.After(1100 * time.Millisecond)
		}
		return answer
	}
	target := ahead(func() reports.Target { return explored(s, suites.Options{}) })
	It("gets its time", func() { Expect(target().Coverage.Tools.Succeeded).To(Equal(2)) })
})

var _ = Describe("A server whose tools all fail", func() {
	both := func(answer any) *workshop {
		return serving(tool{name: "a", schema: takeID, run: always(answer)}, tool{name: "b", schema: flag, run: always(answer)})
	}

	DescribeTable("inside it is not judged, and hears the way out", func(answer any) {
		target := simulated(both(answer), suites.Options{Rules: ownCode})
		Expect(MessagesOf(target, reports.Error)).To(HaveKeyWithValue("tool-succeeds", ContainSubstring("callTools: none")))
		Expect((&reports.Report{Targets: []reports.Target{target}}).Outcome(features.Advice)).To(Equal(reports.Incomplete))
	},
		Entry("with -32603", rpcError{protocol.CodeInternalError, "Internal error"}),
		Entry("for its backend", refusal("connect ECONNREFUSED 127.0.0.1:5432")),
		Entry("in the same words", refusal("Something went wrong.")),
		Entry("by hanging", hangs),
	)

	It("on made-up values is judged, but its refusals prove no validation", func() {
		target := explored(serving(tool{name: "t", schema: takeID, run: func(a tree.Object) any {
			return rpcError{protocol.CodeInternalError, fmt.Sprintf("Record %v not found", a["id"])}
		}}), suites.Options{Rules: append([]string{"tool-input-validated"}, ownCode...)})
		Expect(MessagesOf(target, reports.Advice, reports.Error)).To(BeEmpty())
		Expect(MessagesOf(target, reports.Skip)).To(HaveKeyWithValue("tool-input-validated", HavePrefix("valid calls are refused in the same way")))
	})

	It("but one has a finding for the one that takes nothing", func() {
		target := explored(serving(healthy, tool{name: "t", run: always(refusal("The index is being built."))}), suites.Options{})
		Expect(bugsOf(target)).To(ConsistOf(aBug("tool-succeeds", "t", "{}")))
	})
})

var _ = Describe("Annotations", func() {
	// inbox has a message that is read once for each id, whatever the session.
	inbox := func(marks bool) *workshop {
		ids, read := []string{"m-1", "m-2", "m-3", "m-4", "m-5", "m-6"}, map[string]bool{}
		return serving(
			tool{name: "list_messages", run: func(tree.Object) any { return object{"ids": ids, "unread": len(ids) - len(read)} }},
			tool{name: "peek", schema: takeID, run: func(a tree.Object) any {
				if !slices.Contains(ids, a.Text("id")) {
					return refusal("No such message")
				}
				if marks {
					read[a.Text("id")] = true
				}
				return "Hello."
			}},
		)
	}

	It("a read-only tool that changes something only once is found, even on a server that cannot be restarted", func() {
		found := bugsOf(explored(inbox(true), suites.Options{}))
		Expect(found).To(ConsistOf(SatisfyAll(aBug("tool-read-only-kept", "peek", HavePrefix(`{"id":"m-`)), HaveField("Got", ContainSubstring("$.unread")))))
		Expect(verdictOf(suites.Target{Handler: inbox(true)}, found[0])).To(Equal(reports.Fail))
		Expect(verdictOf(suites.Target{Handler: inbox(false)}, found[0])).To(Equal(reports.Pass))
	})

	It("clocks, chance and a log of the calls are no change", func() {
		began, calls := time.Now(), 0
		counted := func(name string) tool {
			return tool{name: name, schema: flag, run: func(tree.Object) any { calls++; return "fine" }}
		}
		target := explored(serving(
			tool{name: "list_calls", run: func(tree.Object) any { return object{"served": calls} }},
			tool{name: "now", run: func(tree.Object) any { return time.Now().Format(time.RFC3339) }},
			tool{name: "ticks", run: func(tree.Object) any { return object{"ticks": time.Since(began).Milliseconds() / 20} }},
			tool{name: "coin", run: func(tree.Object) any { return []string{"heads", "tails"}[rand.IntN(2)] }},
			counted("a"), counted("b"), counted("c"),
		), suites.Options{})
		Expect(MessagesOf(target, reports.Pass)).To(HaveKey("tool-read-only-kept"))
	})

	It("nothing is watched once the only quick read has hung too often", func() {
		target := simulated(serving(
			tool{name: "hanging", schema: `{"properties": {"a": {"enum": ["w", "x", "y", "z"]}}}`, run: func(a tree.Object) any {
				if a.Text("a") > "w" {
					return hangs
				}
				return "fine"
			}},
			tool{name: "slow", takes: time.Second / 5, run: always("fine")},
		), suites.Options{Rules: ownCode})
		Expect(MessagesOf(target, reports.Error)).To(BeEmpty())
		Expect(MessagesOf(target, reports.Skip)).To(HaveKey("tool-read-only-kept"))
	})

	It("an idempotent tool may change something once, and its time stamp each time", func() {
		tags, updated := map[string]int{}, ""
		tagging := func(name string, step func(int) int) tool {
			return tool{name: name, hints: `{"idempotentHint": true}`, schema: flag, run: func(tree.Object) any {
				tags[name], updated = step(tags[name]), time.Now().Format(time.RFC3339Nano)
				return "Tagged."
			}}
		}
		target := explored(serving(
			tool{name: "show", run: func(tree.Object) any { return fmt.Sprintf("%v\nUpdated %s", tags, updated) }},
			tagging("set_tag", func(int) int { return 1 }), tagging("push_tag", func(n int) int { return n + 1 }),
		), suites.Options{CallTools: suites.CallAll})
		Expect(bugsOf(target)).To(ConsistOf(aBug("tool-idempotent-kept", "push_tag", "{}")))
	})
})

var _ = DescribeTableSubtree("On stdio, an input that ends or pollutes the process",
	func(steps, rule string) {
		server := func(steps string) suites.Target {
			target, _ := Fake(features.Stdio, Scripted(`{
				"tools": [{"name": "t", "annotations": {"readOnlyHint": true}, "steps": [{"text": "fine"}], "inputSchema": {"type": "object", "properties": {"a": {"enum": ["x", "y", "z"]}}}},
					{"name": "u", "annotations": {"readOnlyHint": true}, "steps": [{"text": "fine"}], "inputSchema": {"type": "object", "properties": {"n": {"type": "integer"}}}}],
				"reactions": [{"when": {"method": "tools/call", "arguments": {"a": "z"}}, "steps": `+steps+`},
					{"when": {"method": "tools/call", "arguments": {"n": 0}}, "steps": [{"fail": {"code": -32603, "message": "Internal error"}}]}]}`))
			return target
		}
		options := suites.Options{Revisions: []protocol.Revision{protocol.Rev20251125}, Rules: []string{"request-answered", "stdout-only-messages", "input-handled"}}
		broken, fixed := server(steps), server(`[{"text": "fine"}]`)
		outcome := ahead(func() retried { return retry(bugsOf(Judge(broken, options)), broken, fixed) })
		It("is named, and the other tools are still tried", func() {
			Expect(outcome().found).To(HaveExactElements(aBug(rule, "t", `{"a":"z"}`), aBug("input-handled", "u", `{"n":0}`)))
			Expect(outcome().before).To(Equal(reports.Fail))
			Expect(outcome().after).To(Equal(reports.Pass))
		})
	},
	Entry("before its reply", `[{"cut": true}]`, "request-answered"),
	Entry("a while after it", `[{"text": "done"}, {"delay": "20ms"}, {"cut": true}]`, "request-answered"),
	Entry("with a reply that is not JSON", `[{"raw": {"chunks": ["{\"jsonrpc\":\"2.0\",\"result\":{\"mean\":NaN}}\n"]}}, {"proceed": true}]`, "stdout-only-messages"),
	Entry("with a print", `[{"raw": {"chunks": ["debug: z\n"]}}, {"proceed": true}]`, "stdout-only-messages"),
)

var _ = Describe("A crash that comes so late that several calls of another tool pass the time", func() {
	target := ahead(func() reports.Target {
		server, _ := Fake(features.Stdio, Scripted(`{
			"tools": [{"name": "a", "annotations": {"readOnlyHint": true}, "steps": [{"text": "fine"}], "inputSchema": {"type": "object", "properties": {"crash": {"type": "boolean"}}}},
				{"name": "b", "annotations": {"readOnlyHint": true}, "steps": [{"delay": "150ms"}, {"text": "fine"}], "inputSchema": {"type": "object", "properties": {"n": {"type": "integer"}}}}],
			"reactions": [{"when": {"method": "tools/call", "arguments": {"crash": true}}, "steps": [{"text": "done"}, {"delay": "600ms"}, {"cut": true}]}]}`))
		return Judge(server, suites.Options{Revisions: []protocol.Revision{protocol.Rev20251125}, Rules: []string{"request-answered"}, Skip: []string{"cancel-*", "call*"}})
	})
	It("is put down to its own call", func() {
		Expect(bugsOf(target())).To(ConsistOf(aBug("request-answered", "a", `{"crash":true}`)))
	})
})

var _ = It("A crash that comes late, behind another tool's request that is dropped, is found too", Slow, func() {
	server, _ := Fake(features.Stdio, Scripted(`{
		"tools": [{"name": "a", "annotations": {"readOnlyHint": true}, "steps": [{"text": "fine"}], "inputSchema": {"type": "object", "properties": {"drop": {"type": "boolean"}}}},
			{"name": "b", "annotations": {"readOnlyHint": true}, "steps": [{"text": "fine"}], "inputSchema": {"type": "object", "properties": {"crash": {"type": "boolean"}}}}],
		"reactions": [{"when": {"method": "tools/call", "arguments": {"drop": true}}, "steps": [{"delay": "1h"}]},
			{"when": {"method": "tools/call", "arguments": {"crash": true}}, "steps": [{"text": "done"}, {"delay": "20ms"}, {"cut": true}]}]}`))
	target := Judge(server, suites.Options{Revisions: []protocol.Revision{protocol.Rev20251125}, Rules: []string{"request-answered"}, Skip: []string{"cancel-*", "call*"}, Timeout: RunTimeout / 2})
	Expect(bugsOf(target)).To(ConsistOf(aBug("request-answered", "a", `{"drop":true}`), aBug("request-answered", "b", `{"crash":true}`)))
})
