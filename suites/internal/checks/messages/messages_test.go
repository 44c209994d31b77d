package messages_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites/internal/checks/checktest"
)

func TestMessages(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "messages")
}

func in(revision protocol.Revision, lines string) checktest.Wire {
	return checktest.Wire{Revision: revision, Lines: lines}
}

func legacy(lines string) checktest.Wire { return in(protocol.Rev20251125, lines) }
func modern(lines string) checktest.Wire { return in(protocol.LatestModern, lines) }

const (
	ping = `{"jsonrpc":"2.0","id":1,"method":"ping"}`
	pong = `{"jsonrpc":"2.0","id":1,"result":{}}`
	note = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
)

// answered is a request on stdio, and a response with the given members.
func answered(members string) string {
	return `> {"jsonrpc":"2.0","id":1,"method":"tools/list"}` + "\n" + `< {"jsonrpc":"2.0","id":1,` + members + "}\n"
}

func refused(code, more string) string {
	return answered(`"error":{"code":` + code + `,"message":"no"` + more + `}`)
}

func posted(body, status, reply string) string {
	return "1> POST " + body + "\n1= " + status + " application/json\n1< " + reply + "\n1. server"
}

func failure(id, code string) string {
	return `{"jsonrpc":"2.0",` + id + `"error":{"code":` + code + `,"message":"no"}}`
}

var _ = DescribeTable("the body of an HTTP error", checktest.HasVerdict,
	Entry("with a string as the code", "error-shape", reports.Fail, legacy(posted(ping, "400", failure(`"id":1,`, `"BAD"`)))),
	Entry("with a string as the error", "error-shape", reports.Fail, legacy(posted(ping, "401", `{"jsonrpc":"2.0","error":"no"}`))),
	Entry("with the id of the request and no version", "message-version", reports.Fail, legacy(posted(ping, "400", `{"id":1,"error":{"code":1,"message":"no"}}`))),
	Entry("with a result too", "message-envelope", reports.Fail, legacy(posted(ping, "400", failure(`"id":1,"result":null,`, "1")))),
	Entry("with no id", "message-envelope", reports.Pass, legacy(posted(ping, "403", failure("", "1")))),
	Entry("from a gateway", "error-shape", reports.Skip, legacy(posted(ping, "403", `{"id":"trace-7","error":"no"}`))),
	Entry("for unreadable input, which is no must", "error-shape", reports.Skip, legacy(posted("{", "400", failure("", `"BAD"`)))),
	Entry("but advice", "malformed-error-code", reports.Advice, legacy(posted("{", "400", failure("", `"BAD"`)))),
)

var _ = DescribeTable("the envelope", checktest.HasVerdict,
	Entry("text beyond ASCII", "message-utf8", reports.Pass, legacy(answered(`"result":{"a":"é"}`))),
	Entry("a byte of a code page", "message-utf8", reports.Fail, legacy(answered(`"result":{"a":"`+"\xe9"+`"}`))),
	Entry("a byte-order mark", "message-utf8", reports.Fail, legacy("> "+ping+"\n< \ufeff"+pong)),
	Entry("a null error beside a result", "message-envelope", reports.Fail, legacy(answered(`"result":{},"error":null`))),
	Entry("a batch in 2025-03-26", "message-envelope", reports.Pass, in(protocol.Rev20250326, "> ["+ping+"]\n< ["+pong+"]")),
	Entry("a batch in another revision", "message-envelope", reports.Fail, legacy("> "+ping+"\n< ["+pong+"]")),
	Entry("null as params", "message-envelope", reports.Fail, legacy(`< {"jsonrpc":"2.0","method":"notifications/tools/list_changed","params":null}`)),
	Entry("a request with the id 0", "message-envelope", reports.Pass, legacy(`< {"jsonrpc":"2.0","id":0,"method":"ping"}`)),
	Entry("a request with a fraction as its id", "message-envelope", reports.Fail, legacy(`< {"jsonrpc":"2.0","id":1.5,"method":"ping"}`)),
	Entry("a request without an id", "message-envelope", reports.Fail, legacy(`< {"jsonrpc":"2.0","method":"ping"}`)),
	Entry("one key in two objects", "message-duplicate-keys", reports.Pass, legacy(answered(`"result":{"a":{"a":1}}`))),
	Entry("one key twice in an object", "message-duplicate-keys", reports.Advice, legacy(answered(`"result":{"a":1,"a":1}`))),
	Entry("a method of the revision", "server-method-known", reports.Pass, legacy(`< {"jsonrpc":"2.0","method":"notifications/tools/list_changed"}`)),
	Entry("a method of clients", "server-method-known", reports.Advice, legacy("< "+note)),
	Entry("a traceparent of a later version", "meta-traceparent", reports.Pass,
		modern(answered(`"result":{"_meta":{"traceparent":"01-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01-more"}}`))),
	Entry("a number as a traceparent", "meta-traceparent", reports.Fail, modern(`< {"jsonrpc":"2.0","method":"notifications/message","params":{"_meta":{"traceparent":7}}}`)),
)

var _ = DescribeTable("answers", checktest.HasVerdict,
	Entry("the id of the request", "response-id", reports.Pass, legacy(answered(`"result":{}`))),
	Entry("the id as a string", "response-id", reports.Fail, legacy("> "+ping+"\n"+`< {"jsonrpc":"2.0","id":"1","result":{}}`)),
	Entry("an id that the client uses again", "response-once", reports.Pass, legacy(answered(`"result":{}`)+answered(`"result":{}`))),
	Entry("a second response", "response-once", reports.Fail, legacy(answered(`"result":{}`)+"< "+pong)),
	Entry("a valid request that gets HTTP 400 and a page", "request-answered", reports.Fail, legacy(posted(ping, "400", "<html>"))),
	Entry("or a gateway's JSON", "request-answered", reports.Fail, legacy(posted(ping, "422", `{"id":"trace-7","error":"no"}`))),
	Entry("or an error", "request-answered", reports.Pass, legacy(posted(ping, "400", failure(`"id":1,`, "-32600")))),
	Entry("a method that is not offered, with HTTP 400", "request-answered", reports.Pass, legacy(posted(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`, "400", "no"))),
	Entry("a session that has ended", "request-answered", reports.Pass, legacy(posted(ping, "404", "gone"))),
	Entry("HTTP 404 where there is no session", "request-answered", reports.Fail, modern(posted(`{"jsonrpc":"2.0","id":1,"method":"server/discover"}`, "404", "gone"))),
	Entry("no id in a refusal that may precede reading", "response-id", reports.Pass, legacy(posted(ping, "400", failure(`"id":null,`, "-32000")))),
	Entry("no id in a refusal of the method", "response-id", reports.Fail, legacy(posted(ping, "400", failure(`"id":null,`, "-32601")))),
	Entry("a request that gets a bare HTTP 500", "request-answered", reports.Fail, legacy(posted(ping, "500", ""))),
	Entry("a request that is accepted like a notification", "request-answered", reports.Fail, legacy("1> POST "+ping+"\n1= 202\n1. server")),
	Entry("a notification that is refused over HTTP", "notification-unanswered", reports.Pass,
		legacy(posted(note, "400", `{"jsonrpc":"2.0","id":null,"error":{"code":-32600,"message":"no"}}`))),
	Entry("a notification that gets a result", "notification-unanswered", reports.Fail, legacy(posted(note, "200", `{"jsonrpc":"2.0","id":null,"result":{}}`))),
)

var _ = DescribeTable("errors", checktest.HasVerdict,
	Entry("the code 0", "error-shape", reports.Pass, legacy(refused("0", ""))),
	Entry("a string as the code", "error-shape", reports.Fail, legacy(refused(`"-32601"`, ""))),
	Entry("a code that JSON-RPC defines", "error-code-undefined", reports.Pass, legacy(refused("-32601", ""))),
	Entry("the last code that JSON-RPC keeps", "error-code-undefined", reports.Advice, legacy(refused("-32100", ""))),
	Entry("the old code for a resource, which has its own rule", "error-code-legacy-range", reports.Pass, modern(refused("-32002", ""))),
	Entry("the last code of the old range", "error-code-legacy-range", reports.Advice, modern(refused("-32019", ""))),
	Entry("a missing capability", "error-code-reserved", reports.Pass, modern(refused("-32021", ""))),
	Entry("a header mismatch on stdio", "error-code-reserved", reports.Fail, modern(refused("-32020", ""))),
	Entry("a refusal of the version in use", "error-code-reserved", reports.Fail, modern(refused("-32022", ""))),
	Entry("the old code for a resource", "error-code-reserved", reports.Fail, modern(refused("-32002", ""))),
	Entry("no error at all", "error-data-shape", reports.Skip, modern(answered(`"result":{}`))),
	Entry("a code of another revision, without data", "error-data-shape", reports.Skip, modern(refused("-32042", ""))),
	Entry("an empty set of capabilities", "error-data-shape", reports.Pass, modern(refused("-32021", `,"data":{"requiredCapabilities":{}}`))),
	Entry("no requested version", "error-data-shape", reports.Fail, modern(refused("-32022", `,"data":{"supported":[]}`))),
	Entry("a number among the versions", "error-data-shape", reports.Fail, modern(refused("-32022", `,"data":{"supported":[1],"requested":"x"}`))),
	Entry("an elicitation without its members", "error-data-shape", reports.Fail, legacy(refused("-32042", `,"data":{"elicitations":[{}]}`))),
	Entry("silence about unreadable input", "malformed-error-code", reports.Pass, legacy(">! {")),
	Entry("any code with HTTP 400 for it", "malformed-error-code", reports.Pass, legacy(posted("{", "400", `{"jsonrpc":"2.0","id":null,"error":{"code":1,"message":"no"}}`))),
	Entry("HTTP 500 for it", "malformed-error-code", reports.Advice, legacy(posted("{", "500", ""))),
)

var _ = It("quotes no error's text in a finding about its code", func() {
	result := legacy(answered(`"error":{"code":-32404,"message":"the diary of Ada"}`)).Judge("error-code-undefined")
	Expect(result.Findings).To(ConsistOf(HaveField("Code", "wrong-error:-32404@tools/list")))
	Expect(result.Message).NotTo(ContainSubstring("Ada"))
})
