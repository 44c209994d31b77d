package steps_test

import (
	. "github.com/onsi/ginkgo/v2"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites/internal/checks/checktest"
)

var _ = DescribeTable("A rule about the whole traffic", checktest.HasVerdict,
	Entry("passes a correct opening", "message-version", reports.Pass, checktest.Wire{Revision: protocol.Rev20260728}),
	Entry("fails one message among correct ones", "message-version", reports.Fail, checktest.Wire{Revision: protocol.Rev20251125, Lines: `
		> {"jsonrpc":"2.0","id":1,"method":"ping"}
		< {"jsonrpc":"1.0","id":1,"result":{}}`}),
	Entry("leaves the reply to a negative probe alone", "message-version", reports.Pass, checktest.Wire{Revision: protocol.Rev20251125, Lines: `
		>! {"jsonrpc":"2.0","id":1,"method":"ping"}
		< {"jsonrpc":"1.0","id":1,"result":{}}`}),
	Entry("reads event streams", "tools-list-shape", reports.Fail, checktest.Wire{Revision: protocol.Rev20251125, Lines: `
		1> POST {"jsonrpc":"2.0","id":1,"method":"tools/list"}
		1= 200 text/event-stream
		1< data: {"jsonrpc":"2.0","id":1,"result":{"tools":null}}\n\n
		1. server`}),
	Entry("skips with nothing to look at", "tools-list-shape", reports.Skip, checktest.Wire{Revision: protocol.Rev20260728, Lines: `
		1> POST {"jsonrpc":"2.0","id":1,"method":"prompts/list"}
		1= 200 application/json
		1< {"jsonrpc":"2.0","id":1,"result":{"prompts":[]}}
		1. server`}),
)
