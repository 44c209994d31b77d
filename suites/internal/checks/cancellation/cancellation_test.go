package cancellation_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites/internal/checks/checktest"
)

func TestCancellation(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "cancellation")
}

var _ = DescribeTable("A server", checktest.HasVerdict,
	Entry("may cancel its own request", "cancel-own-requests-only", reports.Pass, checktest.Wire{Revision: protocol.Rev20251125, Lines: `
		< {"jsonrpc":"2.0","id":1,"method":"ping"}
		< {"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`}),
	Entry("may not cancel the client's", "cancel-own-requests-only", reports.Fail, checktest.Wire{Revision: protocol.Rev20251125, Lines: `
		> {"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t"}}
		< {"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`}),
	Entry("may cancel a subscription", "cancel-own-requests-only", reports.Pass, checktest.Wire{Revision: protocol.Rev20260728, Lines: `
		> {"jsonrpc":"2.0","id":1,"method":"subscriptions/listen","params":{"notifications":{"toolsListChanged":true}}}
		< {"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`}),
	Entry("may not cancel a call in its place", "cancel-own-requests-only", reports.Fail, checktest.Wire{Revision: protocol.Rev20260728, Lines: `
		> {"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t"}}
		< {"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`}),
	Entry("may cancel a request that was lost with a stream which the client gave up", "cancel-own-requests-only", reports.Pass, checktest.Wire{Revision: protocol.Rev20251125, Lines: `
		2> GET
		2= 200 text/event-stream
		1> POST {"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t"}}
		1= 200 text/event-stream
		3> POST {"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}
		3= 202
		1. client
		2< data: {"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":"lost"}}\n\n`}),
)
