package headers

import (
	"net/http"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
)

// sharesWrongRefusal lets a rule leave a server that refuses every mismatch in one wrong way to the rule for Mcp-Method.
func sharesWrongRefusal([]grammar.Arg) (grammar.Test, error) {
	return grammar.Test{
		Holds: func(item grammar.Item) bool {
			reply := item.Reply
			if reply.Result() != nil || reply.ErrorCode() == protocol.CodeHeaderMismatch && reply.Status == http.StatusBadRequest {
				return false
			}
			usual, err := mismatchedMethod(item.Case)
			return err == nil && usual.Result() == nil && reply.Status == usual.Status && probe.SameErrorCode(reply, usual)
		},
		Explain: grammar.ReplyTest("the refusal that a mismatched Mcp-Method gets", judge.OutcomeOf, nil).Explain,
	}, nil
}

type usualRefusal struct{ conns.Memo[probe.Reply] }

func mismatchedMethod(c *judge.Case) (probe.Reply, error) {
	known := judge.PerRun[usualRefusal](c)
	if c.Custom { // the server may have been started again since
		known = judge.PerCase[usualRefusal](c)
	}
	return known.Get(func() (probe.Reply, error) {
		request := probe.Request{Method: protocol.MethodDiscover, Negative: true}
		request.SetHeader(protocol.HeaderMethod, protocol.MethodListTools)
		return c.Pool.Conn(c.Ctx).Ask(request)
	})
}
