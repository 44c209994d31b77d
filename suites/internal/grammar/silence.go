package grammar

import (
	"net/http"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/observed"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// isUnanswered holds for a reply that lacks what its request is owed. An HTTP error answers a negative probe.
func (i Item) isUnanswered() bool {
	reply := i.Reply
	if !i.Awaited || reply.Exchange == nil || reply.Response != nil && (reply.Status < http.StatusBadRequest || observed.ClaimsJSONRPC(reply.Response)) {
		return false
	}
	requests := reply.Exchange.Requests()
	if len(requests) == 0 || requests[0].Method == protocol.MethodListen {
		return reply.Status == 0 && reply.Err != nil
	}
	return reply.Status < http.StatusMultipleChoices || i.Case != nil && observed.StatusIsNoAnswer(requests[0], reply.Status, i.Case.Capabilities())
}

func (i Item) unanswered() Flaw {
	found := Flaw{Key: flaw.NoReply, Expected: "a response", Got: i.Reply.String()}
	if i.Reply.Err == nil {
		found.Got = "none, only " + found.Got
	}
	if !i.Reply.Negative && len(i.Reply.Exchange.Requests()) > 0 {
		found.LeftTo = scenario.BlockedError{By: "request-answered", Reason: "the request got no response"}
	}
	return found
}
