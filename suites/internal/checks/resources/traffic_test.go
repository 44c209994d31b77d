package resources_test

import (
	. "github.com/onsi/ginkgo/v2"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites/internal/checks/checktest"
)

const (
	subscribe = `
		> {"jsonrpc":"2.0","id":1,"method":"resources/subscribe","params":{"uri":"a:dir"}}`
	subscribed = subscribe + `
		< {"jsonrpc":"2.0","id":1,"result":{}}`
	unsubscribe = `
		> {"jsonrpc":"2.0","id":2,"method":"resources/unsubscribe","params":{"uri":"a:dir"}}`
	unsubscribed = unsubscribe + `
		< {"jsonrpc":"2.0","id":2,"result":{}}`
	update = `
		< {"jsonrpc":"2.0","method":"notifications/resources/updated","params":{"uri":"a:dir/file"}}`
)

var _ = DescribeTable("An update of a resource",
	func(want reports.Verdict, lines string) {
		checktest.HasVerdict("resource-update-subscribed", want, checktest.Wire{Revision: protocol.Rev20251125, Server: `{"resources":{"subscribe":true}}`, Lines: lines})
	},
	Entry("may name a part of what was subscribed to", reports.Pass, subscribed+update),
	Entry("may come ahead of the subscription's result", reports.Pass, subscribe+update),
	Entry("may cross the request to unsubscribe", reports.Pass, subscribed+unsubscribe+update),
	Entry("may not come unasked", reports.Advice, update),
	Entry("may not follow the end of the subscription", reports.Advice, subscribed+unsubscribed+"\n+ 1s"+update),
	Entry("need not come", reports.Skip, subscribed),
)

var _ = DescribeTable("A resource in a prompt",
	func(want reports.Verdict, resource string) {
		checktest.HasVerdict("prompt-resource-mime-type", want, checktest.Wire{Revision: protocol.Rev20251125, Server: `{"prompts":{}}`, Lines: `
			> {"jsonrpc":"2.0","id":1,"method":"prompts/get","params":{"name":"p"}}
			< {"jsonrpc":"2.0","id":1,"result":{"messages":[{"role":"user","content":{"type":"resource","resource":` + resource + `}}]}}`})
	},
	Entry("passes with a mimeType", reports.Pass, `{"uri":"a:b","text":"","mimeType":"text/plain"}`),
	Entry("needs one", reports.Advice, `{"uri":"a:b","text":""}`),
	Entry("is left to the rule for its shape if it is no object", reports.Skip, `"a:b"`),
)
