package notifications_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites/internal/checks/checktest"
)

func TestNotifications(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "notifications")
}

var _ = DescribeTable("Progress", checktest.HasVerdict,
	Entry("may carry the token of a request", "progress-token-known", reports.Pass, checktest.Wire{Revision: protocol.Rev20251125, Lines: `
		> {"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t","_meta":{"progressToken":1}}}
		< {"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":1,"progress":1}}`}),
	Entry("may not turn a number into a string", "progress-token-known", reports.Fail, checktest.Wire{Revision: protocol.Rev20251125, Lines: `
		> {"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t","_meta":{"progressToken":1}}}
		< {"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":"1","progress":1}}`}),
	Entry("may not come ahead of its request", "progress-token-known", reports.Fail, checktest.Wire{Revision: protocol.Rev20251125, Lines: `
		< {"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":1,"progress":1}}
		> {"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t","_meta":{"progressToken":1}}}`}),
	Entry("may not stand still", "progress-increases", reports.Fail, checktest.Wire{Revision: protocol.Rev20251125, Lines: `
		> {"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t","_meta":{"progressToken":1}}}
		< {"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":1,"progress":1}}
		< {"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":1,"progress":1}}`}),
	Entry("starts again with a token that is used again", "progress-increases", reports.Pass, checktest.Wire{Revision: protocol.Rev20251125, Lines: `
		> {"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t","_meta":{"progressToken":1}}}
		< {"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":1,"progress":2}}
		< {"jsonrpc":"2.0","id":1,"result":{}}
		> {"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"t","_meta":{"progressToken":1}}}
		< {"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":1,"progress":1}}`}),
	Entry("has no order across streams", "progress-increases", reports.Pass, checktest.Wire{Revision: protocol.Rev20251125, Lines: `
		2> GET
		2= 200 text/event-stream
		1> POST {"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t","_meta":{"progressToken":1}}}
		1= 200 text/event-stream
		1< data: {"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":1,"progress":2}}\n\n
		2< data: {"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":1,"progress":1}}\n\n`}),
	Entry("may not follow the response", "progress-stops", reports.Fail, checktest.Wire{Revision: protocol.Rev20251125, Lines: `
		> {"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t","_meta":{"progressToken":1}}}
		< {"jsonrpc":"2.0","id":1,"result":{}}
		< {"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":1,"progress":1}}`}),
	Entry("may lag a little on another stream", "progress-stops", reports.Pass, checktest.Wire{Revision: protocol.Rev20251125, Lines: `
		2> GET
		2= 200 text/event-stream
		1> POST {"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t","_meta":{"progressToken":1}}}
		1= 200 text/event-stream
		1< data: {"jsonrpc":"2.0","id":1,"result":{}}\n\n
		+ 200ms
		2< data: {"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":1,"progress":1}}\n\n`}),
	Entry("may not lag for long", "progress-stops", reports.Fail, checktest.Wire{Revision: protocol.Rev20251125, Lines: `
		2> GET
		2= 200 text/event-stream
		1> POST {"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t","_meta":{"progressToken":1}}}
		1= 200 text/event-stream
		1< data: {"jsonrpc":"2.0","id":1,"result":{}}\n\n
		+ 300ms
		2< data: {"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":1,"progress":1}}\n\n`}),
	Entry("goes on while a task works", "progress-stops", reports.Pass, checktest.Wire{Revision: protocol.Rev20251125, Lines: `
		> {"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t","_meta":{"progressToken":1},"task":{}}}
		< {"jsonrpc":"2.0","id":1,"result":{"task":{"taskId":"a","status":"working"}}}
		< {"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":1,"progress":1}}`}),
	Entry("ends with the task", "progress-stops", reports.Fail, checktest.Wire{Revision: protocol.Rev20251125, Lines: `
		> {"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t","_meta":{"progressToken":1},"task":{}}}
		< {"jsonrpc":"2.0","id":1,"result":{"task":{"taskId":"a","status":"working"}}}
		< {"jsonrpc":"2.0","method":"notifications/tasks/status","params":{"taskId":"a","status":"completed"}}
		< {"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":1,"progress":1}}`}),
)

var _ = DescribeTable("A log message", checktest.HasVerdict,
	Entry("may not be below a confirmed level", "logging-level-respected", reports.Advice, checktest.Wire{Revision: protocol.Rev20251125, Lines: `
		> {"jsonrpc":"2.0","id":1,"method":"logging/setLevel","params":{"level":"error"}}
		< {"jsonrpc":"2.0","id":1,"result":{}}
		< {"jsonrpc":"2.0","method":"notifications/message","params":{"level":"info","data":"x"}}`}),
	Entry("may cross the request that sets the level", "logging-level-respected", reports.Pass, checktest.Wire{Revision: protocol.Rev20251125, Lines: `
		> {"jsonrpc":"2.0","id":1,"method":"logging/setLevel","params":{"level":"error"}}
		< {"jsonrpc":"2.0","method":"notifications/message","params":{"level":"info","data":"x"}}
		< {"jsonrpc":"2.0","id":1,"result":{}}`}),
	Entry("may lag a little behind the confirmation, on another stream", "logging-level-respected", reports.Pass, checktest.Wire{Revision: protocol.Rev20251125, Lines: `
		2> GET
		2= 200 text/event-stream
		1> POST {"jsonrpc":"2.0","id":1,"method":"logging/setLevel","params":{"level":"error"}}
		1= 200 application/json
		1< {"jsonrpc":"2.0","id":1,"result":{}}
		1. server
		+ 200ms
		2< data: {"jsonrpc":"2.0","method":"notifications/message","params":{"level":"info","data":"x"}}\n\n`}),
	Entry("may not lag for long", "logging-level-respected", reports.Advice, checktest.Wire{Revision: protocol.Rev20251125, Lines: `
		2> GET
		2= 200 text/event-stream
		1> POST {"jsonrpc":"2.0","id":1,"method":"logging/setLevel","params":{"level":"error"}}
		1= 200 application/json
		1< {"jsonrpc":"2.0","id":1,"result":{}}
		1. server
		+ 300ms
		2< data: {"jsonrpc":"2.0","method":"notifications/message","params":{"level":"info","data":"x"}}\n\n`}),
	Entry("cannot lag in the reply to a later request", "logging-level-respected", reports.Advice, checktest.Wire{Revision: protocol.Rev20251125, Lines: `
		2> GET
		2= 200 text/event-stream
		1> POST {"jsonrpc":"2.0","id":1,"method":"logging/setLevel","params":{"level":"error"}}
		1= 200 application/json
		1< {"jsonrpc":"2.0","id":1,"result":{}}
		1. server
		3> POST {"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"t"}}
		3= 200 text/event-stream
		3< data: {"jsonrpc":"2.0","method":"notifications/message","params":{"level":"info","data":"x"}}\n\n`}),
	Entry("may follow either of two settings that overlapped", "logging-level-respected", reports.Pass, checktest.Wire{Revision: protocol.Rev20251125, Lines: `
		> {"jsonrpc":"2.0","id":1,"method":"logging/setLevel","params":{"level":"debug"}}
		> {"jsonrpc":"2.0","id":2,"method":"logging/setLevel","params":{"level":"error"}}
		< {"jsonrpc":"2.0","id":1,"result":{}}
		< {"jsonrpc":"2.0","id":2,"result":{}}
		< {"jsonrpc":"2.0","method":"notifications/message","params":{"level":"info","data":"x"}}`}),
	Entry("may follow the lowest level of the requests in flight", "logging-level-respected", reports.Pass, checktest.Wire{Revision: protocol.Rev20260728, Lines: `
		> {"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t","_meta":{"io.modelcontextprotocol/logLevel":"error"}}}
		> {"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"t","_meta":{"io.modelcontextprotocol/logLevel":"debug"}}}
		< {"jsonrpc":"2.0","method":"notifications/message","params":{"level":"info","data":"x"}}`}),
	Entry("may belong to any request in flight on stdio", "logging-only-on-request", reports.Pass, checktest.Wire{Revision: protocol.Rev20260728, Lines: `
		> {"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t","_meta":{"io.modelcontextprotocol/logLevel":"info"}}}
		> {"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"t"}}
		< {"jsonrpc":"2.0","method":"notifications/message","params":{"level":"info","data":"x"}}`}),
	Entry("may not follow the response", "logging-only-on-request", reports.Fail, checktest.Wire{Revision: protocol.Rev20260728, Lines: `
		> {"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t","_meta":{"io.modelcontextprotocol/logLevel":"info"}}}
		< {"jsonrpc":"2.0","id":1,"result":{}}
		< {"jsonrpc":"2.0","method":"notifications/message","params":{"level":"info","data":"x"}}`}),
	Entry("belongs to the request of its stream on HTTP", "logging-only-on-request", reports.Fail, checktest.Wire{Revision: protocol.Rev20260728, Lines: `
		1> POST {"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t","_meta":{"io.modelcontextprotocol/logLevel":"info"}}}
		1= 200 text/event-stream
		2> POST {"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"t"}}
		2= 200 text/event-stream
		2< data: {"jsonrpc":"2.0","method":"notifications/message","params":{"level":"info","data":"x"}}\n\n`}),
)
