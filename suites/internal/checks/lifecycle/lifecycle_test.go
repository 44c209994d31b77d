package lifecycle_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites/internal/checks/checktest"
)

func TestLifecycle(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "lifecycle")
}

var _ = DescribeTable("A capability", checktest.HasVerdict,
	Entry("covers the change that it announces", "capabilities-respected", reports.Pass, checktest.Wire{Revision: protocol.Rev20251125, Server: `{"tools":{"listChanged":true}}`, Lines: `
		< {"jsonrpc":"2.0","method":"notifications/tools/list_changed"}`}),
	Entry("covers none if it is false", "capabilities-respected", reports.Fail, checktest.Wire{Revision: protocol.Rev20251125, Server: `{"tools":{"listChanged":false}}`, Lines: `
		< {"jsonrpc":"2.0","method":"notifications/tools/list_changed"}`}),
	Entry("covers plain sampling", "capabilities-respected", reports.Pass, checktest.Wire{Revision: protocol.Rev20251125, Client: `{"sampling":{}}`, Lines: `
		< {"jsonrpc":"2.0","id":1,"method":"sampling/createMessage","params":{"messages":[]}}`}),
	Entry("does not cover tools in sampling unasked", "capabilities-respected", reports.Fail, checktest.Wire{Revision: protocol.Rev20251125, Client: `{"sampling":{}}`, Lines: `
		< {"jsonrpc":"2.0","id":1,"method":"sampling/createMessage","params":{"tools":[]}}`}),
	Entry("covers a form", "capabilities-respected", reports.Pass, checktest.Wire{Revision: protocol.Rev20251125, Client: `{"elicitation":{}}`, Lines: `
		< {"jsonrpc":"2.0","id":1,"method":"elicitation/create","params":{"mode":"form"}}`}),
	Entry("does not cover a URL unasked", "capabilities-respected", reports.Fail, checktest.Wire{Revision: protocol.Rev20251125, Client: `{"elicitation":{}}`, Lines: `
		< {"jsonrpc":"2.0","id":1,"method":"elicitation/create","params":{"mode":"url"}}`}),
	Entry("is not needed for a ping", "capabilities-respected", reports.Skip, checktest.Wire{Revision: protocol.Rev20251125, Lines: `
		< {"jsonrpc":"2.0","id":1,"method":"ping"}`}),
	Entry("covers log messages", "logging-declared", reports.Pass, checktest.Wire{Revision: protocol.Rev20251125, Server: `{"logging":{}}`, Lines: `
		< {"jsonrpc":"2.0","method":"notifications/message","params":{"level":"info","data":"x"}}`}),
	Entry("is needed for them", "logging-declared", reports.Fail, checktest.Wire{Revision: protocol.Rev20251125, Lines: `
		< {"jsonrpc":"2.0","method":"notifications/message","params":{"level":"info","data":"x"}}`}),
)

var _ = DescribeTable("A stateless server", checktest.HasVerdict,
	Entry("may add a result type for an extension", "result-type-present", reports.Pass, checktest.Wire{Revision: protocol.Rev20260728, Client: `{"extensions":{"com.example/a":{}}}`, Lines: `
		> {"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t"}}
		< {"jsonrpc":"2.0","id":1,"result":{"resultType":"stream"}}`}),
	Entry("may not without one", "result-type-present", reports.Fail, checktest.Wire{Revision: protocol.Rev20260728, Client: `{"extensions":{}}`, Lines: `
		> {"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t"}}
		< {"jsonrpc":"2.0","id":1,"result":{"resultType":"stream"}}`}),
	Entry("may not leave the type out for one", "result-type-present", reports.Fail, checktest.Wire{Revision: protocol.Rev20260728, Client: `{"extensions":{"com.example/a":{}}}`, Lines: `
		> {"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t"}}
		< {"jsonrpc":"2.0","id":1,"result":{}}`}),
	Entry("may not send a request, even to a negative probe", "server-sends-no-requests", reports.Fail, checktest.Wire{Revision: protocol.Rev20260728, Lines: `
		>! {"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t"}}
		< {"jsonrpc":"2.0","id":"a","method":"ping"}`}),
	Entry("sends none by giving a notification an id", "server-sends-no-requests", reports.Pass, checktest.Wire{Revision: protocol.Rev20260728, Lines: `
		< {"jsonrpc":"2.0","id":"a","method":"notifications/message"}`}),
)

var _ = It("places a missing serverInfo by method, and does without it at the end of a subscription", func() {
	result := checktest.Wire{Revision: protocol.Rev20260728, Lines: `
		> {"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t"}}
		< {"jsonrpc":"2.0","id":1,"result":{}}
		> {"jsonrpc":"2.0","id":2,"method":"subscriptions/listen","params":{"notifications":{"toolsListChanged":true}}}
		< {"jsonrpc":"2.0","id":2,"result":{}}
		> {"jsonrpc":"2.0","id":3,"method":"tools/list"}
		< {"jsonrpc":"2.0","id":3,"result":{"_meta":{"io.modelcontextprotocol/serverInfo":{}}}}`}.Judge("server-info-present")
	Expect(result.Findings).To(ConsistOf(HaveField("Code", "missing@server/discover"), HaveField("Code", "missing@tools/call")))
	Expect(result.Findings).To(HaveEach(HaveField("Subject", "")))
})

var _ = It("names only the first capability that a request lacks", func() {
	result := checktest.Wire{Revision: protocol.Rev20251125, Lines: `< {"jsonrpc":"2.0","id":1,"method":"sampling/createMessage","params":{"tools":[]}}`}.Judge("capabilities-respected")
	Expect(result.Findings).To(HaveExactElements(And(HaveField("Subject", "sampling/createMessage"), HaveField("Code", "undeclared:sampling"))))
})
