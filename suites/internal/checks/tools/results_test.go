package tools_test

import (
	. "github.com/onsi/ginkgo/v2"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites/internal/checks/checktest"
)

func listed(id, outputSchema string) string {
	return `
		> {"jsonrpc":"2.0","id":"` + id + `","method":"tools/list"}
		< {"jsonrpc":"2.0","id":"` + id + `","result":{"tools":[{"name":"t","inputSchema":{"type":"object"},"outputSchema":` + outputSchema + `}]}}`
}

func called(result string) string {
	return `
		> {"jsonrpc":"2.0","id":"call","method":"tools/call","params":{"name":"t"}}
		< {"jsonrpc":"2.0","id":"call","result":` + result + `}`
}

func hasVerdict(rule string) func(reports.Verdict, string) {
	return func(want reports.Verdict, lines string) {
		checktest.HasVerdict(rule, want, checktest.Wire{Revision: protocol.Rev20251125, Server: `{"tools":{}}`, Lines: lines})
	}
}

const (
	needsN = `{"type":"object","required":["n"]}`
	needsM = `{"type":"object","required":["m"]}`
	hasN   = `{"content":[],"structuredContent":{"n":1}}`
)

var _ = DescribeTable("A tool with an outputSchema", hasVerdict("tool-output-matches-schema"),
	Entry("may keep to it", reports.Pass, listed("a", needsN)+called(hasN)),
	Entry("may not break it", reports.Fail, listed("a", needsM)+called(hasN)),
	Entry("may not leave structuredContent out", reports.Fail, listed("a", needsN)+called(`{"content":[]}`)),
	Entry("owes none when it fails", reports.Skip, listed("a", needsN)+called(`{"content":[],"isError":true}`)),
	Entry("is held to the latest definition before the call", reports.Pass, listed("a", needsM)+listed("b", needsN)+called(hasN)+listed("c", needsM)),
	Entry("is not judged by a schema in another document", reports.Skip, listed("a", `{"$ref":"https://example.invalid/s"}`)+called(hasN)),
)

var _ = DescribeTable("Structured content", hasVerdict("tool-structured-as-text"),
	Entry("may be spaced and ordered otherwise in the text", reports.Pass,
		called(`{"content":[{"type":"text","text":"{\"b\": 2, \"a\": 1}"}],"structuredContent":{"a":1,"b":2}}`)),
	Entry("may be shown without its wrapper", reports.Pass, called(`{"content":[{"type":"text","text":"hi"}],"structuredContent":{"result":"hi"}}`)),
	Entry("may be shown as a block for each item", reports.Pass,
		called(`{"content":[{"type":"text","text":"a"},{"type":"text","text":"b"}],"structuredContent":{"result":["a","b"]}}`)),
	Entry("may not be summed up in prose alone", reports.Warn, called(`{"content":[{"type":"text","text":"done"}],"structuredContent":{"a":1,"b":2}}`)),
	Entry("is optional", reports.Skip, called(`{"content":[]}`)),
)

var _ = DescribeTable("A resource in a tool's result",
	func(want reports.Verdict, capabilities, block string) {
		wire := checktest.Wire{Revision: protocol.Rev20251125, Server: capabilities, Lines: called(`{"content":[` + block + `]}`)}
		checktest.HasVerdict("embedded-resource-capability", want, wire)
	},
	Entry("passes with the capability", reports.Pass, `{"tools":{},"resources":{}}`, `{"type":"resource","resource":{"uri":"a:b","text":""}}`),
	Entry("needs the capability", reports.Warn, `{"tools":{}}`, `{"type":"resource","resource":{"uri":"a:b","text":""}}`),
	Entry("needs none as a link", reports.Skip, `{"tools":{}}`, `{"type":"resource_link","uri":"a:b","name":"b"}`),
)
