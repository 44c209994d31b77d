package subscriptions_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites/internal/checks/checktest"
)

func TestSubscriptions(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "subscriptions")
}

var _ = DescribeTable("A subscription", checktest.HasVerdict,
	Entry("may get what it asked for", "listen-filter-respected", reports.Pass, checktest.Wire{Revision: protocol.Rev20260728, Lines: `
		> {"jsonrpc":"2.0","id":1,"method":"subscriptions/listen","params":{"notifications":{"toolsListChanged":true}}}
		< {"jsonrpc":"2.0","method":"notifications/tools/list_changed","params":{"_meta":{"io.modelcontextprotocol/subscriptionId":1}}}`}),
	Entry("may not get what it turned down", "listen-filter-respected", reports.Fail, checktest.Wire{Revision: protocol.Rev20260728, Lines: `
		> {"jsonrpc":"2.0","id":1,"method":"subscriptions/listen","params":{"notifications":{"toolsListChanged":false}}}
		< {"jsonrpc":"2.0","method":"notifications/tools/list_changed","params":{"_meta":{"io.modelcontextprotocol/subscriptionId":1}}}`}),
	Entry("may hear of a part of its resource", "listen-filter-respected", reports.Pass, checktest.Wire{Revision: protocol.Rev20260728, Lines: `
		> {"jsonrpc":"2.0","id":1,"method":"subscriptions/listen","params":{"notifications":{"resourceSubscriptions":["a://dir/"]}}}
		< {"jsonrpc":"2.0","method":"notifications/resources/updated","params":{"_meta":{"io.modelcontextprotocol/subscriptionId":1},"uri":"a://dir/file"}}`}),
	Entry("may not hear of another resource", "listen-filter-respected", reports.Fail, checktest.Wire{Revision: protocol.Rev20260728, Lines: `
		> {"jsonrpc":"2.0","id":1,"method":"subscriptions/listen","params":{"notifications":{"resourceSubscriptions":["a://dir/"]}}}
		< {"jsonrpc":"2.0","method":"notifications/resources/updated","params":{"_meta":{"io.modelcontextprotocol/subscriptionId":1},"uri":"a://other"}}`}),
	Entry("may not be granted more than it asked for", "listen-filter-respected", reports.Fail, checktest.Wire{Revision: protocol.Rev20260728, Lines: `
		> {"jsonrpc":"2.0","id":1,"method":"subscriptions/listen","params":{"notifications":{"resourceSubscriptions":["a://dir/"]}}}
		< {"jsonrpc":"2.0","method":"notifications/subscriptions/acknowledged","params":{"_meta":{"io.modelcontextprotocol/subscriptionId":1},"notifications":{"toolsListChanged":true}}}`}),
	Entry("gets its changes on its own stream", "listen-notifications-tagged", reports.Pass, checktest.Wire{Revision: protocol.Rev20260728, Lines: `
		1> POST {"jsonrpc":"2.0","id":1,"method":"subscriptions/listen","params":{"notifications":{"toolsListChanged":true}}}
		1= 200 text/event-stream
		1< data: {"jsonrpc":"2.0","method":"notifications/tools/list_changed","params":{"_meta":{"io.modelcontextprotocol/subscriptionId":1}}}\n\n`}),
	Entry("does not get them on the stream of a call", "listen-notifications-tagged", reports.Fail, checktest.Wire{Revision: protocol.Rev20260728, Lines: `
		1> POST {"jsonrpc":"2.0","id":1,"method":"subscriptions/listen","params":{"notifications":{"toolsListChanged":true}}}
		1= 200 text/event-stream
		2> POST {"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"t"}}
		2= 200 text/event-stream
		2< data: {"jsonrpc":"2.0","method":"notifications/tools/list_changed","params":{"_meta":{"io.modelcontextprotocol/subscriptionId":1}}}\n\n`}),
	Entry("is not named by the id of another request", "listen-notifications-tagged", reports.Fail, checktest.Wire{Revision: protocol.Rev20260728, Lines: `
		> {"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t"}}
		< {"jsonrpc":"2.0","method":"notifications/tools/list_changed","params":{"_meta":{"io.modelcontextprotocol/subscriptionId":1}}}`}),
	Entry("may be closed behind its response", "listen-ends-gracefully", reports.Pass, checktest.Wire{Revision: protocol.Rev20260728, Lines: `
		1> POST {"jsonrpc":"2.0","id":1,"method":"subscriptions/listen","params":{"notifications":{"toolsListChanged":true}}}
		1= 200 text/event-stream
		1< data: {"jsonrpc":"2.0","id":1,"result":{}}\n\n
		1. server`}),
	Entry("may not be closed without one", "listen-ends-gracefully", reports.Warn, checktest.Wire{Revision: protocol.Rev20260728, Lines: `
		1> POST {"jsonrpc":"2.0","id":1,"method":"subscriptions/listen","params":{"notifications":{"toolsListChanged":true}}}
		1= 200 text/event-stream
		1. server`}),
	Entry("needs none if the client hangs up", "listen-ends-gracefully", reports.Skip, checktest.Wire{Revision: protocol.Rev20260728, Lines: `
		1> POST {"jsonrpc":"2.0","id":1,"method":"subscriptions/listen","params":{"notifications":{"toolsListChanged":true}}}
		1= 200 text/event-stream
		1. client`}),
	Entry("may get a change one round trip after its cancellation", "listen-cancel-stops", reports.Pass, checktest.Wire{Revision: protocol.Rev20260728, Lines: `
		> {"jsonrpc":"2.0","id":1,"method":"subscriptions/listen","params":{"notifications":{"toolsListChanged":true}}}
		> {"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}
		> {"jsonrpc":"2.0","id":2,"method":"tools/list"}
		< {"jsonrpc":"2.0","id":2,"result":{}}
		< {"jsonrpc":"2.0","method":"notifications/tools/list_changed","params":{"_meta":{"io.modelcontextprotocol/subscriptionId":1}}}`}),
	Entry("may not get one after two", "listen-cancel-stops", reports.Fail, checktest.Wire{Revision: protocol.Rev20260728, Lines: `
		> {"jsonrpc":"2.0","id":1,"method":"subscriptions/listen","params":{"notifications":{"toolsListChanged":true}}}
		> {"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}
		> {"jsonrpc":"2.0","id":2,"method":"tools/list"}
		< {"jsonrpc":"2.0","id":2,"result":{}}
		> {"jsonrpc":"2.0","id":3,"method":"tools/list"}
		< {"jsonrpc":"2.0","id":3,"result":{}}
		< {"jsonrpc":"2.0","method":"notifications/tools/list_changed","params":{"_meta":{"io.modelcontextprotocol/subscriptionId":1}}}`}),
)
