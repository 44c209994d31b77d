package inputs_test

import (
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites/internal/checks/checktest"
)

func TestInputs(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "inputs")
}

const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t"}}`

// asking is a call that gets one input request.
func asking(client, request string) checktest.Wire {
	return checktest.Wire{Revision: protocol.Rev20260728, Client: client, Lines: "> " + call + `
		< {"jsonrpc":"2.0","id":1,"result":{"resultType":"input_required","inputRequests":{"k":` + request + `}}}`}
}

func sampling(client, params string) checktest.Wire {
	return checktest.Wire{Revision: protocol.Rev20251125, Client: client, Lines: `< {"jsonrpc":"2.0","id":1,"method":"sampling/createMessage","params":{` + params + `}}`}
}

var _ = Describe("A result that asks for input", func() {
	const (
		withTools = `{"method":"sampling/createMessage","params":{"tools":[]}}`
		byForm    = `{"method":"elicitation/create","params":{}}`
		byURL     = `{"method":"elicitation/create","params":{"mode":"url"}}`
	)
	DescribeTable("needs a capability", checktest.HasVerdict,
		Entry("that is declared", "input-required-capability", reports.Pass, asking(`{"sampling":{"tools":{}}}`, withTools)),
		Entry("for tools in sampling", "input-required-capability", reports.Fail, asking(`{"sampling":{}}`, withTools)),
		Entry("for a URL", "input-required-capability", reports.Fail, asking(`{"elicitation":{}}`, byURL)),
		Entry("for a form, which no mode stands for", "input-required-capability", reports.Pass, asking(`{"elicitation":{}}`, byForm)),
		Entry("for a form, beside URLs", "input-required-capability", reports.Pass, asking(`{"elicitation":{"form":{},"url":{}}}`, byForm)),
		Entry("for a form, which URLs do not stand for", "input-required-capability", reports.Fail, asking(`{"elicitation":{"url":{}}}`, byForm)),
	)

	const roots = `{"method":"roots/list"}`
	DescribeTable("has", checktest.HasVerdict,
		Entry("keys that differ", "input-required-shape", reports.Pass, asking("{}", roots+`,"method":`+roots)),
		Entry("no key twice, however it is written", "input-required-shape", reports.Fail, asking("{}", roots+`,"\u006b":`+roots)),
		Entry("a repeat further in, which is another rule's", "input-required-shape", reports.Pass, asking("{}", `{"method":"roots/list","method":"roots/list"}`)),
	)

	It("may answer a call", func() { checktest.HasVerdict("input-required-methods", reports.Pass, asking("{}", byURL)) })

	It("is blamed on any other method that it answers", func() {
		wire := asking("{}", byURL)
		wire.Lines = strings.Replace(wire.Lines, "tools/call", "completion/complete", 1)
		Expect(wire.Judge("input-required-methods").Findings).To(HaveExactElements(HaveField("Subject", "completion/complete")))
	})
})

var _ = Describe("The error for a missing capability", func() {
	const refusal = `{"jsonrpc":"2.0","id":1,"error":{"code":-32021,"message":"m"}}`
	reply := func(head, body string) checktest.Wire {
		return checktest.Wire{Revision: protocol.Rev20260728, Lines: "1> POST " + call + "\n1= " + head + "\n1< " + body + "\n1. server"}
	}
	DescribeTable("comes", checktest.HasVerdict,
		Entry("with 400", "missing-capability-400", reports.Pass, reply("400 application/json", refusal)),
		Entry("not with 200", "missing-capability-400", reports.Fail, reply("200 text/event-stream", `data: `+refusal+`\n\n`)),
		Entry("with any status behind a notification", "missing-capability-400", reports.Skip,
			reply("200 text/event-stream", `data: {"jsonrpc":"2.0","method":"notifications/progress"}\n\n
				1< data: `+refusal+`\n\n`)),
	)
})

var _ = Describe("A sampling request", func() {
	const (
		uses    = `{"role":"assistant","content":[{"type":"tool_use","id":"a"},{"type":"tool_use","id":"b"}]}`
		a, b    = `{"type":"tool_result","toolUseId":"a"}`, `{"type":"tool_result","toolUseId":"b"}`
		context = `"includeContext":"thisServer"`
	)
	DescribeTable("pairs its tool uses", func(want reports.Verdict, messages string) {
		checktest.HasVerdict("sampling-tool-results-paired", want, sampling("{}", `"messages":[`+messages+`]`))
	},
		Entry("in any order", reports.Pass, uses+`,{"role":"user","content":[`+b+`,`+a+`]}`),
		Entry("all of them", reports.Fail, uses+`,{"role":"user","content":`+a+`}`),
		Entry("also at its end", reports.Fail, uses),
		Entry("and has no result without one", reports.Fail, `{"role":"user","content":`+a+`}`),
	)

	embedded := `{"method":"sampling/createMessage","params":{` + context + `}}`
	DescribeTable("asks for context", checktest.HasVerdict,
		Entry("from a client that offers it", "sampling-context-declared", reports.Pass, sampling(`{"sampling":{"context":{}}}`, context)),
		Entry("from no other", "sampling-context-declared", reports.Warn, sampling(`{"sampling":{}}`, context)),
		Entry("or for none", "sampling-context-declared", reports.Pass, sampling(`{"sampling":{}}`, `"includeContext":"none"`)),
		Entry("in a result, if the request offers it", "sampling-context-declared", reports.Pass, asking(`{"sampling":{"context":{}}}`, embedded)),
		Entry("in no other result", "sampling-context-declared", reports.Warn, asking(`{"sampling":{}}`, embedded)),
	)
})

var _ = Describe("The end of an elicitation", func() {
	const (
		end     = `< {"jsonrpc":"2.0","method":"notifications/elicitation/complete","params":{"elicitationId":"e"}}` + "\n"
		request = `< {"jsonrpc":"2.0","id":1,"method":"elicitation/create","params":{"mode":"url","elicitationId":"e"}}` + "\n"
		refusal = "> " + call + "\n" + `< {"jsonrpc":"2.0","id":1,"error":{"code":-32042,"message":"m","data":{"elicitations":[{"elicitationId":"e"}]}}}` + "\n"
	)
	DescribeTable("names one", func(want reports.Verdict, lines string) {
		checktest.HasVerdict("elicitation-complete-known", want, checktest.Wire{Revision: protocol.Rev20251125, Lines: lines})
	},
		Entry("of a request, which it may overtake", reports.Pass, end+request),
		Entry("of an error", reports.Pass, refusal+end),
		Entry("that the session was given", reports.Fail, end),
	)
})

var _ = DescribeTable("A form", func(want reports.Verdict, message, fields string) {
	form := `{"method":"elicitation/create","params":{"message":"` + message + `","requestedSchema":{"properties":{` + fields + `}}}}`
	checktest.HasVerdict("elicitation-form-no-secrets", want, asking("{}", form))
},
	Entry(nil, reports.Advice, "Sign in", `"user":{},"db_password":{"type":"string"}`),
	Entry(nil, reports.Advice, "Set up", `"openaiAPIKey":{}`),
	Entry(nil, reports.Advice, "Pay", `"cvv":{"type":"integer"}`),
	Entry(nil, reports.Advice, "Set up", `"field1":{"title":"Access token (optional)"}`),
	Entry(nil, reports.Advice, "Please enter your GitHub password:", `"value":{"title":"Value"}`),
	Entry(nil, reports.Pass, "Your name, not your password", `"name":{}`),
	Entry(nil, reports.Pass, "Who may reset the password?", `"value":{}`),
	Entry(nil, reports.Pass, "Options", `"max_tokens":{},"pageToken":{},"secret_name":{},"passwordHint":{},"spin":{},"email":{}`),
	Entry(nil, reports.Pass, "Options", `"reset_password":{"type":"boolean"},"credentials":{"enum":["work","home"]}`),
)
